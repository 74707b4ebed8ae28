"""A test case with a tab of the system's Chromium, which Playwright drives."""

import shutil
import unittest

from playwright.sync_api import Browser, Page, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


@unittest.skipUnless(CHROMIUM, "Chromium is not installed")
class BrowserTest(unittest.TestCase):
    """Each test has a new profile. None may cause an exception in a page, or a request that fails."""

    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        playwright = sync_playwright().start()
        cls.addClassCleanup(playwright.stop)
        # The protection would drop navigations that follow each other quickly.
        arguments = ["--disable-gpu", "--disable-quic", "--disable-ipc-flooding-protection"]
        cls.browser = playwright.chromium.launch(executable_path=CHROMIUM, args=arguments)
        cls.addClassCleanup(cls.browser.close)

    def setUp(self) -> None:
        self.page: Page = self.browser.new_page(viewport={"width": 1440, "height": 1000})
        self.addCleanup(self.page.close)
        self.page.set_default_timeout(120_000)  # It only ends a run that hangs.
        self.faults: list[str] = []
        self.page.on("pageerror", lambda error: self.faults.append(error.stack or error.message))
        self.page.on("requestfailed", lambda request: self.faults.append(request.url))

    def tearDown(self) -> None:
        self.assertEqual(self.faults, [])

    def resize(self, width: int, height: int) -> None:
        self.page.set_viewport_size({"width": width, "height": height})

    def open(self, url: str) -> None:
        """Loads the page afresh, even if only the URL's fragment differs."""
        self.page.goto("about:blank")
        self.page.goto(url)

    def style(self, selector: str, name: str) -> str:
        return str(self.page.locator(selector).first.evaluate("(node, name) => getComputedStyle(node)[name]", name))
