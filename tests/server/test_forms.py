"""Forms in a real browser with no script: asking first, refusals, reloads, and rejudging."""

import pytest

from judge.store.locks import right_of_way
from tests.harness import SHORTEST, Shell, write
from tests.problems import ADDS, PUZZLES
from tests.server.browsing import follow, press
from tests.server.serving import Person, Server, until

expect = pytest.importorskip("playwright.sync_api").expect

SETTINGS = "problems: {words: 50, sum: 30, tour: 20}\nserve: {join_code: open sesame, live: secret}"
CANVAS = """Student,ID,Section,HW4 (77)
,,,Manual Posting
    Points Possible,,,10.00
"One, Student",101,S1,
"Two, Student",102,S1,
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory, host):
    folder = tmp_path_factory.mktemp("forms")
    write(folder, PUZZLES | {"puzzles/contest.yaml": SETTINGS})
    with Server(Shell(folder)) as started:
        yield started


@pytest.fixture
def signed_in(new_page, server):
    def as_(person):
        return new_page(f"{server.url}enter?token={person.token}", java_script_enabled=False)

    return as_


def is_valid(server, link):
    return Person(server.url, link[-40:]).api("GET", "standings").status_code == 200


def test_a_roster_is_shown_first_its_links_outlast_a_reload_and_revoking_asks(server, signed_in):
    page = signed_in(organiser := server.organiser())
    follow(page, "People")
    roster, names = page.get_by_label("One name a line"), page.locator("#understood b")
    roster.fill("\nsame\nSame")
    page.get_by_label("As organisers").check()
    press(page, "Check the names")
    expect(page.get_by_role("alert")).to_contain_text("is there twice")
    expect(roster).to_have_value("\nsame\nSame")
    expect(page.get_by_label("As organisers")).to_be_checked()

    page.get_by_label("As organisers").uncheck()
    roster.fill(CANVAS)
    press(page, "Check the names")
    expect(names).to_have_text(["One, Student", "Two, Student"])
    roster.fill(CANVAS.replace("Two", "Three"))
    press(page, "Invite 2 entrants")
    expect(names).to_have_text(["One, Student", "Three, Student"])
    assert "Student" not in organiser.get("people").text
    press(page, "Invite 2 entrants")
    links = page.locator("#links").input_value()
    page.reload()
    expect(page.locator("#links")).to_have_value(links)
    one, three = links.splitlines()

    press(page, "Revoke One, Student")
    follow(page, "Cancel")
    assert is_valid(server, one)
    press(page, "Revoke One, Student")
    press(page, "Revoke")
    assert (is_valid(server, one), is_valid(server, three)) == (False, True)
    expect(page.locator("#links")).to_have_value(f"{three}\n")


def test_a_personal_link_outlasts_a_reload(server, new_page):
    page, links = new_page(server.url, java_script_enabled=False), []
    page.get_by_label("Your name").fill("joiner")
    page.get_by_label("The join code").fill("open sesam")
    press(page, "Join")
    expect(page.get_by_label("Your name")).to_have_value("joiner")
    page.get_by_label("The join code").fill("open sesame")
    for button in ("Join", "Make another link"):
        press(page, button)
        links.append(page.locator("#link").inner_text())
        page.reload()
        expect(page.locator("#link")).to_have_text(links[-1])
        assert (page.url, is_valid(server, links[-1])) == (f"{server.url}account", True)
        page.get_by_label("End my earlier links").check()
    assert not is_valid(server, links[0])


def test_a_refused_form_comes_back_as_it_was_typed(server, signed_in):
    entrant = server.invite("hasty")
    entrant.sent({"sum.sh": ADDS})
    page = signed_in(entrant)
    page.get_by_label("Problem").select_option("sum")
    page.get_by_text("Or paste your source").click()
    page.get_by_label("Language").select_option(".sh")
    page.get_by_label("Source").fill(source := f"\n# </textarea>\n{ADDS}")
    press(page, "Submit")
    expect(page.get_by_role("alert")).to_contain_text("must be 30 s apart")
    for label, value in (("Problem", "sum"), ("Language", ".sh"), ("Source", source)):
        expect(page.get_by_label(label)).to_have_value(value)
        expect(page.get_by_label(label)).to_be_visible()
    press(page, "Only try it")
    expect(page.locator("h2.name")).to_contain_text("Trial 1 for sum")

    def is_kept(page, label, button):
        page.get_by_label(label).evaluate("(each, text) => { each.value = text }", "long " * 801)
        press(page, button)
        expect(page.get_by_role("alert")).to_contain_text("over 4000 characters")
        assert page.locator("textarea", has_text="long").count() == 1
        return page.get_by_label(label).input_value() == "long " * 801

    follow(page, "Questions")
    assert is_kept(page, "Your question", "Ask")
    page.get_by_label("Your question").fill("Short?")
    press(page, "Ask")
    page = signed_in(server.organiser())
    follow(page, "Questions")
    assert is_kept(page, "To all entrants", "Announce")
    page.get_by_label("Show both to everyone").check()
    assert is_kept(page, "Your answer", "Answer")
    expect(page.get_by_label("Show both to everyone")).to_be_checked()


def test_one_problem_is_rejudged_behind_new_uploads_and_no_other(server, signed_in):
    def draws():
        runs = whole.verdict(id_)["entry"]["runs"]
        return {each["puzzle"].split("/")[0]: (each["steps"], each["stderr"]) for each in runs}

    whole, other, late = server.invite("whole", "other", "late")
    id_ = whole.sent({"words.sh": "date +%N >&2", "tour.sh": "date +%s%N | cut -c6-"})
    other.judged({"words.sh": SHORTEST, "sum.sh": ADDS})
    other.judged({"tour.sh": "echo 7"}, trial="yes")
    server.invite("steady").judged({"tour.sh": "echo 7"})
    before, page = draws(), signed_in(organiser := server.organiser())

    page.get_by_label("Problem").select_option("tour")
    press(page, "Rejudge all its submissions")
    expect(page.locator("h2")).to_have_text("Rejudge 2 submissions for tour?")
    assert draws() == before
    with right_of_way(server.folder / ".judge", pytest.fail):  # which pauses the judging
        press(page, "Rejudge")
        expect(page.locator(".rejudging")).to_contain_text("Rejudging tour: 0 of 2")
        late.sent({"sum.sh": ADDS})
        assert "<small>late, steady, whole</small>" in organiser.get("queue").text
    until(lambda: "Rejudged tour: 2 of 2" in organiser.get("queue").text)
    page.reload()
    expect(page.locator(".rejudging")).to_contain_text("1 changed: submission 1 of whole.")
    after = draws()
    assert [each for each in before if before[each] != after[each]] == ["tour"]

    follow(page, "submission 1 of whole")
    press(page, "Judge it again")
    assert draws() == after
    press(page, "Rejudge")
    assert draws()["words"] != after["words"]
    assert organiser.fill("rejudge", problem="none").status_code == 404
