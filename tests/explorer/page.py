"""What the tests of the web page share."""

import os
import shlex
import time
from pathlib import Path
from typing import Any

from browser import BrowserTest


def cell(grid: str, width: int, y: int, x: int) -> str:
    return f'[data-grid="{grid}"] rect:nth-child({1 + y * width + x})'


class PageTest(BrowserTest):
    """The page may ask for no other file."""

    url = Path(os.environ["MFMAFRAG_PAGE"]).as_uri()

    def setUp(self) -> None:
        super().setUp()
        self.page.on("request", lambda request: None if request.url == self.url else self.faults.append(request.url))
        self.page.goto(f"{self.url}#view=list")  # The view that is quickest to draw.

    def navigate(self, statement: str) -> None:
        """Runs a statement that changes the URL, and waits until the page has followed."""
        self.page.mouse.move(0, 0)  # Off the grids, as on its way to a link or a control.
        listen = "addEventListener('hashchange', () => done(), { once: true })"
        self.page.evaluate(f"new Promise((done) => {{ {listen}; {statement}; }})")

    def go_to(self, choice: str) -> None:
        """As when a link is pasted into the address bar."""
        self.navigate(f"history.replaceState(null, '', '#left'); scrollTo(0, 0); location.hash = {choice!r}")

    def follow(self, selector: str) -> None:
        self.navigate(f"document.querySelector({selector!r}).click()")

    def of(self, identifier: str, attribute: str = "innerText") -> Any:  # noqa: ANN401 - JSON
        return self.page.evaluate(f"document.getElementById('{identifier}')?.{attribute}")

    def select(self, identifier: str, value: str) -> None:
        self.page.mouse.move(0, 0)
        self.page.focus(f"#{identifier}")
        self.page.select_option(f"#{identifier}", value)

    def type_into(self, identifier: str, text: str) -> None:
        """A drop-down starts a new word after a second. So the letters are stamped, however long each takes to draw."""
        self.page.focus(f"#{identifier}")
        session, start = self.page.context.new_cdp_session(self.page), time.time()
        for index, letter in enumerate(text):
            event = {"type": "keyDown", "key": letter, "text": letter, "timestamp": start + index / 1000}
            session.send("Input.dispatchKeyEvent", event)

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)

    def table(self, identifier: str) -> list[list[str]]:
        rows = self.page.locator(f"#{identifier} tbody tr")
        return list(rows.evaluate_all("(rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))"))

    def command(self) -> list[str]:
        """The arguments that the page gives for the same question on the command line."""
        return shlex.split(self.of("command"))[1:]

    def lit(self, grid: str, width: int) -> set[tuple[int, int]]:
        """The (y, x) of the cells that are lit."""
        cells = self.page.locator(f'[data-grid="{grid}"] .cell')
        flags = cells.evaluate_all("(cells) => cells.map((node) => node.classList.contains('lit'))")
        return {divmod(index, width) for index, is_lit in enumerate(flags) if is_lit}

    def assert_in_view(self, selector: str) -> None:
        """Its middle is in the window, and nothing covers it."""
        is_uncovered = """(node) => {
            const { x, y, width, height } = node.getBoundingClientRect();
            return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }"""
        self.assertTrue(self.page.locator(selector).evaluate(is_uncovered), selector)
