"""The site that scripts/docs has built: its files, and if Chromium is installed, its looks and its search."""

import re
import unittest
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

from browser import BrowserTest

ROOT = Path(__file__).resolve().parents[2]
SITE = ROOT / "build/docs"
EXPLORER = SITE / "explorer.html"

# Markdown, HTML, MyST, reStructuredText or Doxygen that a reader would see as it was typed.
MARKUP = re.compile(
    r"`|\]\(|\*\*|\|\s*-{3}|^#+ |</\w+>|<(a|br|tt|img|code)\b|<!--|&(lt|gt|amp);|\{\.?[a-z-]+\}|\)=|^\.\. |"
    r"[@\\](t?param|file|throws|returns?|cond)\b",
    re.M,
)


class Page(HTMLParser):
    """`prose` is the text outside code."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.prose = ""
        self.ids: set[str] = set()
        self.links: list[str] = []
        self.resources: list[str] = []
        self.next: str | None = None
        self.code: list[str] = []
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag in ("pre", "code", "script", "style", "dt", "title"):
            self.code.append(tag)
        if "id" in given:
            self.ids.add(given["id"])
        if address := given.get("href", given.get("src")):
            (self.links if tag == "a" else self.resources).append(address)
        if given.get("class") == "next-page":
            self.next = given["href"]

    def handle_endtag(self, tag: str) -> None:
        if self.code[-1:] == [tag]:
            self.code.pop()

    def handle_data(self, data: str) -> None:
        self.prose += " " if self.code else data


def broken_links(path: Path, pages: dict[Path, Page]) -> list[str]:
    """The explorer's fragments are its state, not anchors. What a page loads must be in the site, to work offline."""

    def leads_somewhere(address: str) -> bool:
        parts = urlsplit(address)
        file = (path.parent / unquote(parts.path)).resolve() if parts.path else path
        if parts.netloc or not file.is_relative_to(SITE) or not file.is_file():
            return False
        return not parts.fragment or file == EXPLORER or unquote(parts.fragment) in pages[file].ids

    addresses = [link for link in pages[path].links if not link.startswith("https://")]
    addresses += [resource for resource in pages[path].resources if not resource.startswith("data:")]
    return [address for address in addresses if not leads_somewhere(address)]


class Files(unittest.TestCase):
    pages: dict[Path, Page]

    @classmethod
    def setUpClass(cls) -> None:
        cls.pages = {path: Page(path.read_text()) for path in SITE.rglob("*.html")}

    def test_no_markup_leaks(self) -> None:
        for path, page in self.pages.items():
            leaks = [page.prose[max(0, leak.start() - 30) : leak.end() + 30] for leak in MARKUP.finditer(page.prose)]
            self.assertEqual(leaks, [], path)

    def test_no_link_is_broken(self) -> None:
        for path in self.pages:
            self.assertEqual(broken_links(path, self.pages), [], path)

    def test_those_checks_can_fail(self) -> None:
        for leak in ["[MIT licence](LICENSE)", "&lt;tt&gt;gemm&lt;/tt&gt;", "`ld`", "| a |\n|---|", "@param ld"]:
            self.assertRegex(Page(f"<p>{leak}</p>").prose, MARKUP)
        links = ["nowhere.html", "index.html#nowhere", "../../README.md"]
        page = Page("".join(f'<a href="{link}">' for link in links) + '<script src="https://example.com/a.js">')
        self.assertEqual(len(broken_links(SITE / "new.html", {**self.pages, SITE / "new.html": page})), 4)

    def test_next_leads_through_every_page(self) -> None:
        path, seen = SITE / "index.html", []
        while following := self.pages[path].next:
            path = (path.parent / following).resolve()
            seen.append(path.relative_to(SITE).with_suffix(".md"))
        self.assertEqual(seen[0], Path("docs/install.md"))
        self.assertLessEqual({page.relative_to(ROOT) for page in ROOT.glob("docs/**/*.md")}, set(seen))

    def test_each_chapter_links_its_program(self) -> None:
        programs = list(ROOT.glob("docs/course/*.hip"))
        self.assertTrue(programs)
        for program in programs:
            self.assertIn(f"{program.name}.html", self.pages[SITE / f"docs/course/{program.stem}.html"].links)

    def test_the_reference_lists_instructions(self) -> None:
        links = self.pages[SITE / "docs/reference/instruction-list.html"].links
        for name in ["v_mfma_f32_16x16x16_f16", "v_swmmac_f32_16x16x32_f16", "mma_f32_16x8x16_bf16"]:
            self.assertTrue(any(link.endswith(f"instruction={name}") for link in links), name)


class InChromium(BrowserTest):
    def test_search_works_from_files(self) -> None:
        for word, page in [
            ("swizzle", "docs/course/3-lds.html"),
            ("matrix_sync", "docs/reference/memory.html"),
            ("explorer", "docs/explorer.html"),
        ]:
            self.open(f"{SITE.as_uri()}/search.html?q={word}")
            self.page.wait_for_function("document.querySelector('.search-summary')?.innerText")
            found = self.page.evaluate("[...document.querySelectorAll('ul.search a')].map((a) => a.pathname)")
            self.assertIn(str(SITE / page), found[:5], word)

    def test_a_function_has_one_row_in_the_search(self) -> None:
        self.open(f"{SITE.as_uri()}/search.html?q=load_matrix_sync")
        self.page.wait_for_function("document.querySelector('.search-summary')?.innerText")
        self.assertEqual(self.page.locator("ul.search .kind-object a").all_inner_texts(), ["load_matrix_sync"])
        self.assertEqual(self.page.locator("ul.search .kind-index").count(), 0)

    def test_a_function_leads_with_its_main_form(self) -> None:
        self.open(f"{SITE.as_uri()}/docs/reference/memory.html")
        entry = self.page.locator("section#load-matrix-sync")
        (form,) = entry.locator("dt:visible").all_inner_texts()
        self.assertRegex(form, r"load_matrix_sync\(Fragment &frag, Pointer data, unsigned ld\)")
        self.assertEqual(entry.locator("td:first-child:visible").all_inner_texts(), ["frag", "data", "ld"])
        entry.locator("summary").click()
        self.assertGreater(entry.locator("dt:visible").count(), 5)

    def test_pictures_keep_their_size_on_a_phone(self) -> None:
        self.resize(390, 800)
        measure = "(all) => all.map((image) => [image.width / image.naturalWidth, image.getBoundingClientRect().right])"
        for page, count in [("course/3-lds", 2), ("course/4-by-hand", 9)]:
            self.open(f"{SITE.as_uri()}/docs/{page}.html")
            sizes = self.page.locator("article img:visible").evaluate_all(measure)
            self.assertEqual([(scale >= 1, right <= 390) for scale, right in sizes], [(True, True)] * count, page)

    def test_the_explorer_and_the_manual_lead_to_each_other_in_one_theme(self) -> None:
        self.page.emulate_media(color_scheme="light")
        self.open(f"{SITE.as_uri()}/docs/course/3-lds.html")
        self.page.click(".content .theme-toggle")
        explorer = self.page.evaluate("document.querySelector('.explorer-link').href")
        for view in ["list", "instruction", "fragment", "tile"]:
            self.open(f"{explorer}#view={view}")
            self.assertEqual(self.page.evaluate("document.documentElement.dataset.theme"), "dark")
            for link in ["manual", "guide"]:
                self.assertTrue(
                    Path(unquote(self.page.evaluate(f"document.getElementById('{link}').pathname"))).is_file()
                )

    def test_links_into_the_explorer_are_understood(self) -> None:
        links = {link for path in SITE.rglob("*.html") for link in Page(path.read_text()).links}
        states = [link.partition("#")[2] for link in links if "/explorer.html#" in link and "=" in link]
        self.assertTrue(states)
        self.open(EXPLORER.as_uri())
        faults = """(state) => {
            const choice = resolveUrl(state);
            return [choice.refused, choice.remarks];
        }"""
        self.assertEqual(self.page.evaluate(f"{states}.map({faults}).flat(2)"), [])

    def test_pages_fit_a_phone(self) -> None:
        self.resize(390, 800)
        for page in ["index", "docs/support", "docs/course/3-lds", "docs/reference/memory", "docs/timings"]:
            self.open(f"{SITE.as_uri()}/{page}.html")
            self.assertGreater(self.page.evaluate("document.querySelector('article').clientWidth"), 330, page)
            self.assertLessEqual(self.page.evaluate("document.documentElement.scrollWidth"), 390, page)

    def test_light_and_dark(self) -> None:
        for scheme, background in [("dark", "rgb(16, 19, 23)"), ("light", "rgb(255, 255, 255)")]:
            self.page.emulate_media(color_scheme="dark" if scheme == "dark" else "light")
            self.open(f"{SITE.as_uri()}/index.html")
            self.assertEqual(self.style("body", "backgroundColor"), background)


if __name__ == "__main__":
    unittest.main()
