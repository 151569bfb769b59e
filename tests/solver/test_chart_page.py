"""The proof chart in a real browser."""

import pytest

from judge.report.solving.chart import chart_page
from reference_solver import commuting_letters

api = pytest.importorskip("playwright.sync_api")
expect = api.expect

# The proof of en has three steps, which is more than the phone's screen holds.
WORDS = ["dire", "ride", "dirten", "rident", "ten", "net", "bury", "ruby"]
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 320, "height": 400}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    path = tmp_path_factory.mktemp("chart") / "chart.html"
    path.write_text(chart_page(commuting_letters(WORDS), "words.txt", WORDS), encoding="utf-8")
    return path.as_uri()


@pytest.fixture
def visit(browser, address):
    """Every test also fails on a console message, or a request for anything but the page."""
    trouble, pages = [], []

    def opened(fragment="", **options):
        pages.append(page := browser.new_page(**options))
        page.set_default_timeout(10_000)
        for event in ("console", "pageerror"):
            page.on(event, lambda what: trouble.append(str(what)))
        page.on("request", lambda r: r.url.startswith(address) or trouble.append(r.url))
        page.goto(address + fragment)
        return page

    yield opened
    for page in pages:
        page.close()
    assert not trouble


def tap_large(link):
    box = link.bounding_box()
    assert min(box["width"], box["height"]) >= 44
    link.tap()


def test_a_finger_picks_a_pair_follows_its_proof_and_comes_back(visit):
    page = visit(**PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    tap_large(page.locator('.picker [href="#n"]'))
    tap_large(page.locator('#n [href="#en"]'))
    expect(page.locator("main")).to_be_hidden()

    panel, citation = page.locator("#en"), page.locator('#en-3 [href="#en-2"]')
    place = panel.evaluate("panel => (panel.scrollTop = panel.scrollHeight, panel.scrollTop)")
    assert place > 0
    expect(page.locator("#en .close")).to_be_in_viewport(ratio=1)
    citation.tap()
    expect(page.locator("#en-2")).to_be_focused()
    header = page.locator("#en header").bounding_box()
    assert header["height"] <= page.locator("#en-2").bounding_box()["y"] < 100

    page.go_back()
    expect(citation).to_be_focused()
    assert panel.evaluate("panel => panel.scrollTop") == place
    tap_large(page.locator("#en .close"))
    expect(page.locator('.picker [href="#n"]')).to_be_focused()


def test_the_keyboard_opens_a_square_and_escape_returns_to_it(visit):
    page = visit(**DESKTOP)
    page.locator('.picker [href="#z"]').focus()
    for key in ("Tab", "ArrowDown", "End", "ArrowLeft", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    # Going down from ab steps over the empty diagonal, to row c.
    expect(page.locator("#by")).to_be_focused()
    expect(page.locator("#by .example li")).to_have_text(["bury → by", "ruby → by"])
    expect(page.locator("#by")).to_contain_text("A witness shows")
    expect(page.locator('.chart [aria-current][href="#by"]')).to_have_count(2)

    page.keyboard.press("Escape")
    expect(page.locator("#by")).to_be_hidden()
    expect(page.locator('.chart [href="#by"]').first).to_be_focused()
    assert page.locator('.chart a[tabindex="0"]').count() == 1
    page.go_back()
    expect(page.locator("#by")).to_be_focused()


def test_links_and_close_need_no_script(visit):
    page = visit("#en-3", java_script_enabled=False, **PHONE)
    page.locator('#en-3 [href="#en-2"]').tap()
    expect(page.locator("#en-2 h3")).to_be_in_viewport()
    page.locator("#en .close").tap()
    page.locator('.picker [href="#y"]').tap()
    page.locator('#y [href="#by"]').tap()
    expect(page.locator("#by")).to_be_visible()
    expect(page.locator('.chart [href="#by"]').first).to_have_css("outline-width", "3px")
    page.go_back()
    expect(page.locator("#y")).to_be_visible()
