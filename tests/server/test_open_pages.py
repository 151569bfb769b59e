"""Pages that are left open in a real browser: the start, news, and the deadline."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.harness import SHORTEST
from tests.server.browsing import follow, press
from tests.server.serving import Person, Server, arena_at

expect = pytest.importorskip("playwright.sync_api").expect

PUBLIC = "serve: {standings: public, join_code: open sesame}"
FAR = "2999-01-01T00:00:00Z"


def soon(seconds):
    return f"{datetime.now(UTC) + timedelta(seconds=seconds):%FT%TZ}"


@pytest.fixture
def server(tmp_path, host):
    with Server(arena_at(tmp_path)) as started:
        yield started


@pytest.fixture
def opened(new_page, server):
    """Pages whose clocks can be put forward."""

    def at(path, person=None):
        page = new_page(f"{server.url}enter#token={person.token}" if person else server.url)
        if person:
            expect(page.locator("footer")).to_contain_text("Signed in")
        page.clock.install()
        page.goto(server.url + path)
        return page

    return at


def let_them_ask(*pages):
    for page in pages:
        page.clock.fast_forward(20_000)


def test_each_countdown_turns_into_the_page_at_its_address(server, opened):
    server.edit(f"start: {FAR}")
    entrant, stranger = server.invite("early").signed_in(), Person(server.url)
    assert stranger.get("standings").headers["Location"] == "./enter"
    server.edit(f"{PUBLIC}\nstart: {FAR}")
    assert stranger.get("task").headers["Location"] == "./enter"
    assert [each.api("GET", "standings").status_code for each in (stranger, entrant)] == [401, 403]
    assert entrant.get("kit.zip").status_code == 403

    pages = board, task, home = opened("standings"), opened("task", entrant), opened("", entrant)
    joining = opened("enter")
    joining.get_by_label("Your name").fill("half typed")
    expect(home.locator("nav a")).to_have_text(["Entry", "Questions"])
    board.set_viewport_size({"width": 1920, "height": 1080})
    clock = board.locator("[role=timer] b")
    expect(clock).not_to_have_text(clock.inner_text())
    assert clock.bounding_box()["height"] > 200

    # The organiser brings the start forward, and one page's requests are lost for a while.
    lost = []
    task.route(
        "**/news?*", lambda r: r.fallback() if lost[1:] else lost.append(r.fulfill(status=502))
    )
    server.edit(f"{PUBLIC}\nstart: {soon(4)}")
    let_them_ask(*pages, joining)
    expect(board.locator("main")).to_contain_text("No entry has been judged yet")
    expect(home.locator("nav a")).to_have_text(["Entry", "Task", "Standings", "Questions"])
    assert lost
    task.clock.run_for(20_000)
    expect(joining.locator(".status")).to_have_text("Open for entries")
    expect(joining.get_by_label("Your name")).to_have_value("half typed")
    let_them_ask(task)
    expect(task.locator("main")).to_contain_text("A step replaces exactly one letter")


def test_an_open_page_notices_news_and_the_deadline_and_keeps_what_is_typed(server, opened):
    server.edit(f"deadline: {FAR}")
    entrant, organiser = server.invite("reader").signed_in(), server.organiser()
    id_ = entrant.judged({"a.sh": SHORTEST})["id"]
    pages = home, source = opened("", entrant), opened(f"submissions/{id_}/source", entrant)
    home.get_by_text("Or paste your source").click()
    home.get_by_label("Source").fill("echo half")
    answering = opened("people", organiser)

    organiser.fill("announcements", text="Mind the <gap>.")
    entrant.fill("questions", text="Why?")
    let_them_ask(*pages, answering)
    for page in pages:
        expect(page.locator("#news .typed")).to_have_text("Mind the <gap>.")
        expect(page.locator("#news .typed")).to_be_in_viewport()
    home.get_by_role("button", name="Hide").click()
    expect(home.locator("#news")).to_be_hidden()
    follow(answering, "2 new messages")
    answering.get_by_label("Your answer").fill("Because.")
    press(answering, "Answer")

    server.edit(f"deadline: {soon(2)}")
    let_them_ask(*pages)
    for page in pages:
        expect(page.locator(".status")).to_have_text("Closed")
        expect(page.locator("#news .typed")).to_have_text(["Why?", "Because."])
    expect(home.locator("#news")).to_be_in_viewport()
    expect(home.get_by_role("button", name="Submit")).to_have_count(0)
    expect(home.get_by_label("Source")).to_have_value("echo half")
    expect(home.get_by_label("Source")).to_be_visible()

    follow(source, "2 new messages")
    follow(source, "Task")
    expect(source.locator("#news")).to_be_empty()
