"""Print the built book to ``_build/book.pdf``.

The pages are joined into one document first, so that links between them work.
"""

import sys
from pathlib import Path
from urllib.parse import urlsplit

from bs4 import BeautifulSoup, Tag
from playwright.sync_api import Page, sync_playwright
from pypdf import PdfReader

from book.tools.site import HTML, NO_BROWSER, find_browser, pages, parts

PDF = HTML.parent / "book.pdf"
STYLE = Path(__file__).with_name("pdf.css")


def read_page(name: str) -> BeautifulSoup:
    text = (HTML / "book" / f"{name}.html").read_text("utf-8")
    return BeautifulSoup(text, "html.parser")


def read_article(name: str) -> Tag:
    """Return a page's text, its ids and links prefixed with the names of pages."""
    (article,) = read_page(name).select("article.bd-article")
    for element in article.select(".headerlink, details.hide"):
        element.decompose()
    for element in article.select("[id]"):
        element["id"] = f"{name}-{element['id']}"
    for link in article.select("a[href]"):
        url = urlsplit(str(link["href"]))
        if not url.scheme:
            link["href"] = f"#{Path(url.path).stem or name}-{url.fragment}"
    article["id"] = f"{name}-"
    return article


def join_pages() -> str:
    """Return the whole book as one document, with a list of contents."""
    articles = {name: read_article(name) for name in pages()}
    titles = {name: articles[name].select("h1")[0].get_text() for name in articles}
    contents = ""
    for part, names in parts().items():
        contents += f"<p>{part}</p>"
        for name in names:
            contents += f'<a href="#{name}-">{titles[name]}<span></span></a>'
    assets = read_page("notation").select(
        "link[rel=stylesheet], script[src*=mathjax], script:-soup-contains(MathJax)"
    )
    title = titles["index"]
    return f"""<!DOCTYPE html>
        <html lang="en" data-theme="light"><meta charset="utf-8"><title>{title}</title>
        {"".join(map(str, assets))}<style>{STYLE.read_text("utf-8")}</style>
        <body class="bd-content"><nav id="contents"><b>{title}</b>{contents}</nav>
        {"".join(map(str, articles.values()))}</body></html>"""


def print_book(page: Page) -> None:
    """Print twice: the first copy tells the contents where each chapter starts."""
    page.evaluate("MathJax.startup.promise.then(() => document.fonts.ready)")
    page.pdf(path=PDF, prefer_css_page_size=True)
    draft = PdfReader(PDF)
    for name in pages():
        index = draft.get_destination_page_number(draft.named_destinations[f"/{name}-"])
        entry = page.locator(f'#contents a[href="#{name}-"] span')
        entry.evaluate("(span, index) => { span.textContent = index + 1; }", index)
    page.pdf(path=PDF, prefer_css_page_size=True, outline=True, tagged=True)


def main() -> None:
    browser = find_browser() or sys.exit(NO_BROWSER)
    joined = HTML / "book" / "joined.html"  # beside the pages, for their relative paths
    joined.write_text(join_pages(), "utf-8")
    try:
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=browser).new_page()
            page.goto(joined.as_uri(), timeout=0)
            print_book(page)
    finally:
        joined.unlink()
    print(PDF)


if __name__ == "__main__":
    main()
