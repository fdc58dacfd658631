"""The built book, as a reader meets it in a browser. Run by `make test-site`."""

import re
import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

from book.tools.site import HTML, NO_BROWSER, find_browser, pages

pytestmark = pytest.mark.site

SCREENS = {
    "desktop": {"viewport": {"width": 1366, "height": 800}},
    "phone": {"viewport": {"width": 360, "height": 740}, "has_touch": True},
}

# Formulas that MathJax refused or never saw, and TeX or MyST left in the prose.
UNRENDERED = r"""() => {
  const article = document.querySelector('article').cloneNode(true);
  const failed = [...article.querySelectorAll('.math')].filter(
    math => !math.querySelector('mjx-container') || math.querySelector('mjx-merror'));
  const sources = failed.map(math => math.textContent);
  article.querySelectorAll('.math, pre, code, style').forEach(node => node.remove());
  const raw = /.{0,30}(\$|\\[a-zA-Z(]|:::|\{(eq|ref|cite|prf)\b).{0,30}/g;
  return sources.concat(article.textContent.match(raw) ?? []);
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def site():
    assert (HTML / "index.html").exists(), "Build the book first, with `make book`."
    handler = partial(QuietHandler, directory=HTML)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    path = find_browser() or pytest.skip(NO_BROWSER)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(params=SCREENS)
def screen(request):
    return request.param


@pytest.fixture
def page(browser, site, screen):
    """A tab that fails the test on any error, missing file or outside request."""
    faults = []

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    page = browser.new_page(base_url=site, reduced_motion="reduce", **SCREENS[screen])
    page.route(re.compile(f"^(?!{re.escape(site)}/)http"), refuse)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on(
        "console", lambda m: m.type == "error" and faults.append((m.text, m.location))
    )
    yield page
    page.close()
    assert not faults


def visit(page, url):
    page.goto(url)
    page.evaluate("window.MathJax?.startup?.promise.then(() => document.fonts.ready)")


def check_slider(slider, screen):
    """Each position of each control shows the one frame that was drawn for it."""
    frame = slider.locator("img:visible")
    for control in slider.get_by_role("slider").all():
        label = control.get_attribute("aria-label")
        values = control.get_attribute("data-values").split("|")
        control.press("Home")
        for value in values:
            alt = re.compile(re.escape(f"{label}: {value}") + "[,)]")
            expect(frame).to_have_attribute("alt", alt)
            expect(control.locator("+ span")).to_have_text(value)
            control.press("ArrowRight")
        (control.tap if screen == "phone" else control.click)()  # in the middle
        assert int(control.input_value()) < len(values) - 1 or len(values) == 2
    images = slider.locator("img")
    assert images.evaluate_all("all => all.every(image => image.naturalWidth > 0)")
    assert images.evaluate_all("all => new Set(all.map(image => image.src)).size") > 1


@pytest.mark.parametrize("name", pages())
def test_page(page, screen, name):
    visit(page, f"book/{name}.html")
    assert page.evaluate(UNRENDERED) == []
    for slider in page.locator(".book-slider").all():
        check_slider(slider, screen)
    for solution in page.locator(".solution").all():
        expect(solution).to_have_class(re.compile("toggle-hidden"))
        solution.locator("button.toggle-button").press("Enter")
        expect(solution).not_to_have_class(re.compile("toggle-hidden"))
    page.locator("details").evaluate_all("all => all.forEach(d => { d.open = true; })")
    width = page.evaluate("document.documentElement.scrollWidth")
    assert width <= page.viewport_size["width"], "the page scrolls sideways"


def test_broken_tex_would_be_found(page):
    formulas = r'<p class="math">\(\nosuchcommand\)</p><p class="math">\(x^\)</p>'
    visit(page, "book/notation.html")
    page.locator("article section").first.evaluate(
        "(section, html) => { section.innerHTML = html; }", formulas + "<p>$x$</p>"
    )
    page.evaluate("MathJax.typesetPromise()")
    assert len(page.evaluate(UNRENDERED)) == 3


def test_menu(page, screen):
    page.goto("index.html")
    page.wait_for_url("**/book/index.html")
    link = page.locator('.bd-sidebar-primary a[href="01_knn.html"]')
    if screen == "phone":
        expect(link).not_to_be_in_viewport()
        page.locator(".primary-toggle:visible").tap()
    link.click()
    page.wait_for_url("**/01_knn.html")


def test_search(page):
    visit(page, "book/index.html")
    page.locator(".search-button__button:visible").first.click()
    page.locator("input[type=search]:visible").fill("impostor")
    page.keyboard.press("Enter")
    page.locator('#search-results a[href*="05_lmnn_loss"]').first.click()
    expect(page.locator("article")).to_contain_text("impostor")


def test_mathematics_renders_without_a_server(browser, site):
    page = browser.new_page()  # from a file, the theme's font hints log harmless errors
    visit(page, (HTML / "book" / "notation.html").as_uri())
    assert page.locator("mjx-container").count() > 0
    assert page.evaluate(UNRENDERED) == []


@cache
def parse(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@cache
def anchors(path):
    return {element["id"] for element in parse(path).select("[id]")}


@pytest.mark.parametrize("name", pages())
def test_links_lead_somewhere(site, name):
    source = HTML / "book" / f"{name}.html"
    for link in parse(source).select("a[href]"):
        url = urlsplit(link["href"])
        if not url.scheme:
            target = source.parent / unquote(url.path or source.name)
            assert target.is_file(), link
            assert not url.fragment or unquote(url.fragment) in anchors(target), link


@pytest.mark.parametrize("name", pages())
def test_pictures_are_numbered_figures(site, name):
    for image in parse(HTML / "book" / f"{name}.html").select("article img"):
        assert " " in image["alt"]
        assert image.find_parent("figure").select("figcaption .caption-number")
