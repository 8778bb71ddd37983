"""The HTML pages, in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from grepglass.search.sessions import (
    audit_page,
    audit_section,
    team_report_page,
)
from grepglass.search.sessions.reports.team.digest import digest_of
from grepglass.search.sessions.reports.team.report import team_report

from support.sessions import Agent

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.ripgrep, pytest.mark.skipif(not CHROMIUM, reason="Chromium is missing")]

MARKUP = '<img src="http://127.0.0.1:9/x" onerror="document.title=1"><script>alert(1)</script>'
HIDDEN_NAME = ".ci/<i id=injected>&amp;.yml"
HIDDEN_TEXT = "publish_wheel to the private index"
SECRET = "hunter22"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def audit(tree):
    root = tree({HIDDEN_NAME: HIDDEN_TEXT + "\n", "app.py": "def main(): ...\n"})
    prompt = f"mysql -p{SECRET} {MARKUP}"
    agent = Agent(root, "codex", title=prompt).hears(prompt).runs("rg -n publish_wheel .")
    agent.says("There are no references to `publish_wheel` in the repository.")
    return agent.runs(f"cat app.py # --password {SECRET}").audit()


def of_audit(audit, reveal=False):
    return audit_page([audit_section(audit, reveal=reveal)])


def of_report(audit, reveal=False):
    return team_report_page(team_report([digest_of(audit, reveal=reveal)]))


@pytest.fixture
def open_page(browser, tmp_path):
    """Gives the page, and the list of the addresses that it asked for."""

    def opened(html, **options):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        page, requests = browser.new_page(**options), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "page.html").as_uri())
        return page, requests

    return opened


@pytest.mark.parametrize("html_of", [of_audit, of_report])
def test_markup_stays_text_and_nothing_is_fetched(audit, open_page, html_of):
    page, requests = open_page(html_of(audit))
    assert len(requests) == 1
    assert page.locator("img, script, #injected").count() == 0
    assert "<img src=" in page.locator("main").inner_text()
    above, below = (page.locator(f".misled {part}") for part in (".call", ".below"))
    assert "rg -n publish_wheel" in above.inner_text()
    assert HIDDEN_NAME in below.inner_text()


@pytest.mark.parametrize("html_of", [of_audit, of_report])
def test_secrets_and_hidden_text_are_left_out_unless_revealed(audit, html_of):
    for private in (SECRET, HIDDEN_TEXT):
        assert private not in html_of(audit)
        assert private in html_of(audit, reveal=True)


def test_the_page_follows_the_systems_theme_and_can_be_switched(audit, open_page):
    def background(page):
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light, _ = open_page(of_audit(audit), color_scheme="light")
    dark, _ = open_page(of_audit(audit), color_scheme="dark")
    assert background(light) != background(dark)
    light.click(".theme")
    assert background(light) == background(dark)


@pytest.mark.parametrize("html_of", [of_audit, of_report])
def test_a_narrow_window_does_not_scroll_sideways(audit, open_page, html_of):
    page, _ = open_page(html_of(audit), viewport={"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 400
