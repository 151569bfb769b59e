"""The site in a real browser, opened from a folder."""

from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest

from judge.report.site.names import slug
from judge.report.site.pages import site_files
from tests.harness import write
from tests.in_process import typed
from tests.problems import ENTRANTS, PUZZLES
from tests.publishing.crowd import crowd

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 320, "height": 740}
OVERFLOW = "document.documentElement.scrollWidth - innerWidth"
BEYOND_THEIR_CARDS = (
    "[...document.querySelectorAll('.duel')].filter(d => d.scrollWidth > d.clientWidth).length"
)


@pytest.fixture
def new_page(browser):
    """Every test also fails on a console message, a dialog, or a request that leaves the disk."""
    trouble, pages = [], []

    def opened(**options):
        pages.append(page := browser.new_page(**options))
        for event in ("console", "pageerror", "requestfailed"):
            page.on(event, lambda what: trouble.append(str(what)))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda r: r.url.startswith("file:") or trouble.append(r.url))
        return page

    yield opened
    for page in pages:
        page.close()
    assert not trouble


@pytest.mark.parametrize(("viewport", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")])
def test_every_page_fits_is_styled_and_links_only_to_files_that_exist(
    new_page, site, viewport, scheme
):
    page = new_page(viewport=viewport, color_scheme=scheme)
    paths = sorted(site.rglob("*.html"))
    assert len(paths) == 5 + 8
    for path in paths:
        page.goto(path.as_uri())
        overflow, paper, links = page.evaluate(
            f"[{OVERFLOW}, getComputedStyle(document.body).backgroundColor,"
            " [...document.links].map(link => link.href)]"
        )
        assert overflow <= 0, path.name
        assert paper == {"light": "rgb(247, 245, 240)", "dark": "rgb(18, 23, 24)"}[scheme]
        assert all(Path(unquote(urlparse(link).path)).is_file() for link in links)


def test_the_keyboard_leads_to_a_ladder_without_any_script(new_page, site):
    page = new_page(viewport=DESKTOP, java_script_enabled=False)
    page.goto((site / "index.html").as_uri())
    names = page.locator("#standings .who a").all_inner_texts()
    assert {"<b>x", "=1+1", "a|b"} < set(names)
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "Skip to the content"
    for key in ("Enter", "Tab"):
        page.keyboard.press(key)
    assert page.locator(":focus").inner_text() == names[0]
    page.keyboard.press("Enter")
    page.wait_for_url(f"**/{slug(names[0])}.html")
    assert page.locator("#puzzle-1 li").all_inner_texts() == ["cat", "cot", "cog", "dog"]
    assert page.locator("#puzzle-1 mark").all_inner_texts() == ["o", "g", "d"]

    page.goto((site / f"entries/{slug('=1+1')}.html").as_uri())
    assert "<script>alert(1)</script>" in page.locator("#puzzle-1 .faulty").inner_text()
    assert page.locator("#puzzle-1 .reason").inner_text().startswith("line 1: ")


def test_among_hundreds_of_entries_one_is_found_and_the_plot_is_in_order(new_page, tmp_path):
    files = site_files(crowd(300))
    write(tmp_path, {name: text for name, text in files.items() if "/" not in name})
    page = new_page(viewport=PHONE)
    for name in ("puzzles.html", "times.html", "index.html"):
        assert len(files[name]) < 200_000
        page.goto((tmp_path / name).as_uri())
        assert page.evaluate(OVERFLOW) <= 0, name
    page.set_viewport_size(DESKTOP)
    dots = page.evaluate(
        "[...document.querySelectorAll('#standings .track b')].slice(0, 50)"
        ".map(dot => dot.getBoundingClientRect().x)"
    )
    assert dots == sorted(dots)
    assert dots[-1] - dots[0] > 10
    page.locator(".filter input").fill("ENTRY-277")
    assert page.locator("#standings tr:not([hidden]) .who a").all_inner_texts() == ["entry-277"]
    assert page.locator("output").inner_text() == "1 of 300"


def test_search_folds_accents_and_hyphens_knows_authors_and_survives_back(new_page, tmp_path):
    write(tmp_path, site_files(crowd(20)))
    page = new_page(viewport=PHONE)
    for name, table in (("index", "standings"), ("puzzles", "grid"), ("times", "times")):
        page.goto((tmp_path / f"{name}.html").as_uri())
        box, shown = page.locator(".filter input"), f"#{table} tr:not([hidden]) .who a"
        box.fill("detour")
        assert [each[:7] for each in page.locator(shown).all_inner_texts()] == ["Dé-tour"]
        box.fill("71 yrtne")
        assert page.locator(shown).all_inner_texts() == ["entry-17"]
        page.locator(shown).click()
        assert page.locator(".duel[open] tbody tr").first.is_visible()
        assert page.evaluate(OVERFLOW) <= 0
        page.go_back()
        page.locator("output", has_text="1 of").wait_for()
        assert page.locator(shown).all_inner_texts() == ["entry-17"]


def test_a_failure_leads_to_its_line(new_page, site):
    page = new_page(viewport=PHONE)
    page.goto((site / "index.html").as_uri())
    page.locator(".remark a[href*=echoes]").click()
    line = page.locator(":target")
    assert line.get_attribute("data-n") == "2"
    assert 0 < line.bounding_box()["y"] < PHONE["height"]


def test_names_that_differ_never_share_a_page():
    names = ["a-b", "A-B", "a b", "a|b", "../a-b", "Zoë", "zoe", "語", "話", "x" * 200, "x" * 201]
    slugs = {slug(name) for name in names}
    assert len(slugs) == len(names)
    assert all(each.replace("-", "").isalnum() and each.isascii() for each in slugs)


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_several_problems_fit_and_each_one_shows_its_score(new_page, tmp_path, host, viewport):
    write(tmp_path, PUZZLES | ENTRANTS)
    typed(tmp_path, "run", "entries")
    typed(tmp_path, "publish", "site", "--reveal")
    page = new_page(viewport=viewport)
    for path in sorted(tmp_path.glob("site/**/*.html")):
        page.goto(path.as_uri())
        assert page.evaluate(OVERFLOW) <= 0, path.name
        assert page.evaluate(BEYOND_THEIR_CARDS) == 0, path.name
    page.goto((tmp_path / "site/index.html").as_uri())
    row = page.locator("#standings tbody tr").nth(1).inner_text()
    assert all(text in row for text in ("zipped", "57.50", "37.5", "20"))
