"""Statements in a real browser, on the server and on a site, and what an audit makes of them."""

import json
import shutil
from functools import partial

import pytest

from tests.harness import Shell, write
from tests.in_process import contents, typed
from tests.packages.examples import ADDS, GUESS, PLAIN, beneath, make
from tests.publishing.forging import edit, repack, swap
from tests.server.serving import Server
from tests.statements.test_drawing import PNG

expect = pytest.importorskip("playwright.sync_api").expect

SUM = PLAIN | {
    "statement/problem.en.md": None,
    "statement/problem.en.tex": r"""% SECRET
        \illustration{0.3}{dot}{A dot} \includegraphics{loud.svg} \iffalse SECRET \fi
        Print \[ \frac{a + b}{1} \] \odd{kept}""",
    "statement/problem.sv.md": "Addera.\n\n{{nextsample}}\n\nKlart. <!-- SECRET -->",
    "statement/dot.png": PNG,
    "statement/loud.svg": '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>',
    "attachments/the tool.html": "<script>alert(2)</script>",
    "data/sample/1.in": "1 2" + " " * 200 + "\n",
}


@pytest.fixture(scope="module")
def contest(tmp_path_factory, host):
    files = beneath("sum", SUM) | beneath("guess", GUESS)
    files["contest.yaml"] = "problems: {sum: 60, guess: 40}\ntie_break: none"
    folder = tmp_path_factory.mktemp("statements")
    make(folder, beneath("puzzles", files) | {"entries/ann/sum.sh": ADDS})
    typed(folder, "run", "--rounds", 0)
    typed(folder, "publish", "site", "--reveal")
    return folder


def read_through(browser, first_url, tab):
    trouble = []
    with browser.new_page(viewport={"width": 320, "height": 640}) as page:
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(str(what)))
        link = partial(page.get_by_role, "link", exact=True)

        def copied(button):
            page.get_by_role("button", name=button).click()
            page.evaluate("document.body.append(document.createElement('textarea'))")
            (box := page.locator("textarea").last).press("Control+V")
            return box.input_value()

        page.goto(first_url)
        link(name=tab).click()
        expect(page.locator(".contents tbody tr").first).to_contain_text("Sum sum600.2 s")
        link(name="Sum").first.click()
        page.wait_for_url("**/sum*")
        assert page.evaluate("[...document.images].map(each => each.naturalWidth > 0)") == [1, 1]
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        above, below = (each.bounding_box() for each in page.locator("mfrac > *").all())
        assert above["y"] + above["height"] <= below["y"]
        assert copied("Copy sample input 1") == SUM["data/sample/1.in"]
        with page.expect_download() as download:
            link(name="the tool.html").click()
        assert download.value.path().read_text() == SUM["attachments/the tool.html"]
        link(name="Svenska").click()
        expect(page.locator("article[lang=sv]")).to_contain_text("3 Klart.")
        link(name="guess").click()
        page.wait_for_url("**/guess*")
        assert copied("Copy what is read") == "<\n=\n"
    assert not trouble
    return download.value.suggested_filename


def test_a_site_shows_them_from_a_folder(browser, contest):
    read_through(browser, (contest / "site/index.html").as_uri(), "Tasks")
    assert not any(b"SECRET" in each for each in contents(contest / "site").values())


def test_the_server_shows_them(browser, contest, tmp_path):
    shutil.copytree(contest / "puzzles", tmp_path / "puzzles")
    with Server(Shell(tmp_path)) as server:
        assert read_through(browser, server.link, "Task") == "the tool.html"


def test_a_site_from_before_the_start_has_nothing_of_them(tmp_path, host):
    settings = "package: sum\nstart: 2999-01-01T00:00:00Z"
    make(tmp_path, beneath("puzzles/sum", SUM) | {"puzzles/contest.yaml": settings})
    write(tmp_path, {"entries/ann.sh": ADDS})
    typed(tmp_path, "run", "--sample", "--rounds", 0)
    typed(tmp_path, "publish", "site", "--sample")
    assert "states the task separately" in (tmp_path / "site/task.html").read_text()
    assert not list(tmp_path.glob("site/*/problem.*")) + list(tmp_path.glob("site/statements"))


def test_verify_names_an_unknown_command(contest):
    said = typed(contest, "verify", "--puzzles", "puzzles/sum", "--no-data", "--json").stdout
    [warning] = json.loads(said)["warnings"]
    assert r"statement/problem.en.tex:3: \odd is not known" in warning


def test_an_audit_takes_a_drawing_as_it_is_but_passes_no_script(contest, tmp_path):
    site = shutil.copytree(contest / "site", tmp_path / "site")

    def audited_with(old, new, status):
        def change(evidence):
            statement = evidence["statements"]["sum"]["statements"][0]
            statement["html"] = statement["html"].replace(old, new)

        edit(site / "evidence.json", change)
        swap(site / "tasks/sum.html", old, new)
        repack(site)
        return typed(tmp_path, "audit", "site", status=status).stdout

    assert "Files: all" in audited_with("<mi>a</mi>", "<mi>\N{MATHEMATICAL ITALIC SMALL A}</mi>", 0)
    assert "tasks/sum.html is not what" in audited_with("kept", "kept<script>a()</script>", 1)


def test_a_homeworks_page_names_each_class_and_worth_and_shows_plain_samples(tmp_path, host):
    question = {
        "contest.yaml": "game: custom\nscoring: points\ntask: Add.\nentries: {main: Adder}",
        "1.in": "5 6\n",
        "1.ans": "11\n",
        "sample/1.in": "20 22\n",
        "sample/1.ans": "42\n",
    }
    write(tmp_path / "puzzles", beneath("add", question) | {"contest.yaml": "problems: {add: 35}"})
    with Server(Shell(tmp_path)) as server:
        page = server.invite("ann").signed_in().get("task").text
    for part in ("Worth 35", "<code>Adder</code>", "<samp>20 22\n", "<samp>42\n"):
        assert part in page
    assert "5 6" not in page
