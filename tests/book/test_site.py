"""The committed edition, rendered and read in a browser."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from reglib.book.authoring import init
from reglib.book.project import Project
from reglib.book.render import render

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
pytestmark = pytest.mark.skipif(BROWSER is None, reason="needs Chromium or Chrome on the PATH")


@pytest.fixture(scope="module")
def html(tmp_path_factory):
    root = tmp_path_factory.mktemp("book")
    init(root)
    project = Project(root)
    return render(project, project.chapters(), {}).parent


@pytest.fixture(scope="module")
def site(html):
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=html)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()


@pytest.fixture
def page(site):
    """A tab that may ask only the site for anything, and that must meet no fault."""
    with sync_playwright() as playwright:
        tab, faults = playwright.chromium.launch(executable_path=BROWSER).new_page(), []
        tab.route(
            lambda url: not url.startswith(site),
            lambda r: (faults.append(r.request.url), r.abort()),
        )
        tab.on("response", lambda response: response.status >= 400 and faults.append(response.url))
        yield tab
        assert not faults


def test_navigation(page, site):
    page.goto(f"{site}/index.html")
    page.locator(".right-next").click()
    expect(page.locator("article h1")).to_contain_text("A first study")
    page.locator(".bd-sidebar-primary").get_by_role("link", name="Glossary").click()
    expect(page.locator("article h1")).to_contain_text("Glossary")


def test_search(page, site):
    page.goto(f"{site}/book/index.html")
    page.locator(".search-button__button:visible").first.click()
    page.keyboard.type("Jensen")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results")).to_contain_text("How well can anyone do?")


def test_formulas_are_typeset(page, site):
    page.goto(f"{site}/book/bayesian-comparison.html")
    base, index = (page.locator("article math msub > *").nth(n).bounding_box() for n in (0, 1))
    assert index["y"] + index["height"] / 2 > base["y"] + base["height"] / 2
    assert "\\delta" not in page.locator("article").inner_text()


def test_every_page_fits_a_phone_and_its_links_lead_somewhere(page, site, html):
    page.set_viewport_size({"width": 375, "height": 700})
    for file in sorted((html / "book").glob("*.html")):
        page.goto(f"{site}/book/{file.name}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, file.name
        for link in set(
            page.locator("article a[href]").evaluate_all("all => all.map(a => a.href)")
        ):
            if link.startswith(site):
                parts = urlsplit(link)
                target = (html / unquote(parts.path[1:])).read_bytes()
                assert not parts.fragment or f'id="{unquote(parts.fragment)}"'.encode() in target, (
                    link
                )
