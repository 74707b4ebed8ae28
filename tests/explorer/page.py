"""What the tests of the web page share."""

import tempfile
import unittest
from pathlib import Path
from typing import Any

from browser import CHROMIUM, Browser
from program import run


def cell(grid: str, width: int, y: int, x: int) -> str:
    return f'[data-grid="{grid}"] rect:nth-child({1 + y * width + x})'


@unittest.skipUnless(CHROMIUM, "Chromium is not installed")
class PageTest(unittest.TestCase):
    """No test may cause an exception in the page, or a request for any other file."""

    folder: Path
    browser: Browser
    url: str

    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        run("page", "-o", f"{cls.folder}/explorer.html")
        cls.url = (cls.folder / "explorer.html").as_uri()
        cls.browser = Browser(cls.folder)
        cls.addClassCleanup(cls.browser.close)
        cls.browser.open(cls.url)

    def tearDown(self) -> None:
        self.browser.resize(1440, 1000)
        self.assertEqual(self.browser.reported("Runtime.exceptionThrown"), [])
        requests = self.browser.reported("Network.requestWillBeSent")
        self.assertEqual({each["request"]["url"] for each in requests} - {"data:,"}, {self.url})

    def navigate(self, statement: str) -> None:
        """Runs a statement that changes the URL, and waits until the page has followed."""
        listen = "addEventListener('hashchange', () => done(), { once: true })"
        self.browser.evaluate(f"new Promise((done) => {{ {listen}; {statement}; }})")

    def go_to(self, choice: str) -> None:
        """As when a link is pasted into the address bar."""
        self.browser.point_at("header")
        self.navigate(f"history.replaceState(null, '', '#left'); scrollTo(0, 0); location.hash = {choice!r}")

    def follow(self, selector: str) -> None:
        self.navigate(f"document.querySelector({selector!r}).click()")

    def of(self, identifier: str, attribute: str = "innerText") -> Any:  # noqa: ANN401 - JSON
        return self.browser.evaluate(f"document.getElementById('{identifier}')?.{attribute}")

    def select(self, identifier: str, value: str) -> None:
        self.browser.evaluate(
            f"Object.assign(document.getElementById('{identifier}'), {{ value: '{value}' }})"
            ".dispatchEvent(new Event('change'))"
        )

    def type_into(self, identifier: str, text: str) -> None:
        self.of(identifier, "focus()")
        self.browser.type(text)

    def table(self, identifier: str) -> list[list[str]]:
        rows = f"[...document.querySelectorAll('#{identifier} tbody tr')]"
        return list(self.browser.evaluate(f"{rows}.map((row) => [...row.cells].map((cell) => cell.textContent))"))

    def lit(self, grid: str, width: int) -> set[tuple[int, int]]:
        """The (y, x) of the cells that are lit."""
        cells = f"[...document.querySelectorAll('[data-grid=\"{grid}\"] .cell')]"
        flags = self.browser.evaluate(f"{cells}.map((node) => node.classList.contains('lit'))")
        return {divmod(index, width) for index, is_lit in enumerate(flags) if is_lit}

    def style(self, selector: str, name: str) -> str:
        return str(self.browser.evaluate(f"getComputedStyle(document.querySelector({selector!r})).{name}"))

    def assert_in_view(self, selector: str) -> None:
        """Its middle is in the window, and nothing covers it."""
        box = self.browser.box_of(selector)
        found = f"document.elementFromPoint({box['x'] + box['width'] / 2}, {box['y'] + box['height'] / 2})"
        self.assertTrue(self.browser.evaluate(f"document.querySelector({selector!r}).contains({found})"), selector)
