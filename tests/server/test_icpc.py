"""A timed contest on the server: what a team is told, what the freeze hides, and practice."""

import json
import re
import time
from datetime import UTC, datetime, timedelta

import pytest

from judge.judging.progress import Progress
from judge.server.editions import load_edition
from judge.server.web.app import ROUTES
from tests.harness import Shell, write
from tests.in_process import typed
from tests.packages.examples import ADDS, ADDS_SMALL, NEW, PLAIN, SUBTRACTS
from tests.server.browsing import follow, press, reload
from tests.server.serving import Person, Server, until
from tests.server.test_secrets import walk

expect = pytest.importorskip("playwright.sync_api").expect

SERVE = "serve: {cooldown_seconds: 0, standings: public, join_code: open sesame}"
PAGES = [each for each in ROUTES if each.method == "GET" and each.path != "/kit.zip"]
IN_PYTHON = "print(sum(map(int, input().split())))"


def configure(folder, scoring="scoring: icpc", **times):
    stated = "".join(f"{key}: {each.isoformat()}\n" for key, each in times.items())
    settings = f"{scoring}\nproblems: {{sum: 1, plus: 1}}\n{stated}{SERVE}\n"
    write(folder, {"puzzles/contest.yaml": settings})


def now(**later):
    return datetime.now(UTC) + timedelta(**later)


@pytest.fixture
def club(tmp_path, host):
    for id_ in ("sum", "plus"):
        write(tmp_path / "puzzles" / id_, PLAIN)
    return Shell(tmp_path)


def close_and_reveal(folder, **settings):
    configure(folder, **settings, deadline=now())
    time.sleep(1)  # a deadline lasts to the end of its second
    final = json.loads(typed(folder, "run", "--json").stdout)
    typed(folder, "publish", "site", "--reveal")
    return final


@pytest.mark.parametrize("samples", [True, False])
def test_a_team_cannot_tell_which_secret_case_it_failed(club, samples):
    configure(club.folder, start=now(minutes=-5))
    for path in () if samples else list(club.folder.glob("puzzles/*/data/sample/*")):
        path.unlink()
    fails_first = 'read -r a b; [ "$a" = 30 ] && echo 0 || echo $((a + b))\n'
    with Server(club) as server:
        told = []
        for name, source in (("first", fails_first), ("second", ADDS_SMALL)):
            team = server.invite(name).signed_in()
            said = team.judged({"A.sh": source})
            assert (said["verdict"], said["score"], said["passed"]) == ("WA", 0, False)
            row = until(lambda team=team, name=name: team.standings().get(name))
            pages = (team.get(path).text for path in ("", f"submissions/{said['id']}"))
            text = json.dumps([said["reply"], row["runs"], row["cells"], *pages])
            assert not re.search(r"secret/|puzzle-\d\W*:|[23] puzzles", text)
            told.append((row["runs"], [run["verdict"] for run in said["entry"]["runs"]]))
    assert told[0] == told[1]


@pytest.mark.parametrize("scoring", ["scoring: icpc", "counts: best"])
def test_nothing_gives_the_freeze_away(club, scoring):
    """A rival's view is the same whether the late submission was right or wrong."""
    start, views = now(minutes=-5), []
    configure(club.folder, scoring, start=start)
    with Server(club) as server:
        team, rival = (each.signed_in() for each in server.invite("team", "rival"))
        stranger, organiser = Person(server.url), server.organiser()
        team.judged({"sum.sh": SUBTRACTS})
        rival.judged({"plus.sh": ADDS})
        configure(club.folder, scoring, start=start, freeze=(freeze := now()))
        id_ = team.judged({"sum.py": IN_PYTHON})["id"]
        rival.judged({"sum.sh": ADDS})
        [sent] = club.folder.glob("entries/.submissions/team/2/sent/*")
        for verdict in ("AC", "WA"):
            until(lambda verdict=verdict: team.submission(id_)["verdict"] == verdict)
            is_solved = verdict == "AC"
            until(lambda is_solved=is_solved: organiser.standings()["team"]["score"] == is_solved)
            assert team.standings()["team"]["score"] == is_solved
            replies = (each for who in (rival, stranger) for each in walk(who, PAGES, [id_]))
            views.append([(route.path, each.status_code, each.content) for route, each in replies])
            assert "frozen" in organiser.get("standings?frozen").text
            sent.with_suffix(".new").write_text("print(0)")
            sent.with_suffix(".new").replace(sent)
        assert views[0] == views[1]
        assert [who.standings()["rival"]["score"] for who in (rival, team, stranger)] == [2, 1, 1]

        configure(club.folder, scoring, start=start, freeze=freeze, deadline=now())
        time.sleep(1)
        assert stranger.standings()["rival"]["score"] == 1
        assert team.upload({"sum.sh": ADDS}).status_code == 403
        typed(club.folder, "run")
        typed(club.folder, "publish", "site", "--reveal")
        until(lambda: stranger.standings()["rival"]["score"] == 2)


def test_a_ruling_on_a_final_tie_waits_for_the_reveal(club):
    settings = "scoring: icpc\nrulings: [{order: [two, one], reason: a toss}]"
    configure(club.folder, settings, start=now(minutes=-5), freeze=now(minutes=-1))
    with Server(club) as server:
        for team in server.invite("one", "two"):
            team.judged({"A.sh": SUBTRACTS})
        organiser, stranger = server.organiser(), Person(server.url)
        until(lambda: organiser.standings().get("one", {}).get("rank") == 2)
        until(lambda: len(stranger.standings()) == 2)
        assert [row["rank"] for row in stranger.standings().values()] == [1, 1]


def test_a_contest_from_the_countdown_to_practice(club, new_page):
    def send(page, letter, source, button="Submit"):
        follow(page, "Entry")
        page.get_by_label("Problem").select_option(label=f"{letter}: Sum")
        file = {"name": "x.sh", "mimeType": "text/plain", "buffer": source.encode()}
        page.locator("[type=file]").set_input_files(file)
        press(page, button)
        expect(page.locator("#state")).to_have_attribute("data-state", "done")
        expect(page.locator("h2.name")).to_contain_text(f"for {letter} (")
        return page.locator("#live").inner_text()

    configure(club.folder, start=now(hours=1))
    with Server(club) as server:
        rival = server.invite("herons")
        page = new_page(f"{server.url}enter#token={server.invite('<b>otters').token}")
        expect(page.locator(".status")).to_have_text("Not started")
        assert "Sum" not in page.content()
        configure(club.folder, start=(start := now(seconds=3)))
        reload(page)
        expect(page.get_by_role("button", name="Submit")).to_be_visible()

        projector = new_page(f"{server.url}standings")
        projector.set_viewport_size({"width": 1920, "height": 1080})
        projector.evaluate("window.wasNotReloaded = true")
        assert send(page, "A", ADDS_SMALL) == "On the secret puzzles: wrong answer."
        assert send(page, "A", ADDS) == "On the secret puzzles: accepted."
        rival.judged({"B.sh": ADDS})
        rows = projector.locator("#standings tbody tr")
        expect(rows).to_have_text([re.compile(r"herons\s+1\s+0"), re.compile(r"otters\s+1\s+20")])
        expect(rows.nth(1).locator(".better")).to_have_text("A0★2 tries")
        assert projector.evaluate("window.wasNotReloaded")

        configure(club.folder, start=start, freeze=(freeze := now()))
        reload(page)
        assert send(page, "B", ADDS) == "On the secret puzzles: accepted."
        expect(rows.nth(1).locator(".over")).to_have_text("B?0 + 1")
        follow(page, "Standings")
        expect(page.locator(".board").first.locator(".total")).to_have_text("2")
        expect(page.locator("#standings .total")).to_have_text(["1", "1"])

        final = close_and_reveal(club.folder, start=start, freeze=freeze)
        assert (final["work"]["builds"], final["work"]["checks"]) == (0, 0)
        expect(rows.first).to_contain_text(re.compile(r"<b>otters\s+2\s+20"))
        reload(page)
        assert send(page, "B", SUBTRACTS, "Submit for practice").endswith("wrong answer.")
        practice = rival.judged({"A.sh": ADDS})
        assert (practice["verdict"], practice["submission"]["counts"]) == ("AC", False)
        assert "Audit passed" in typed(club.folder, "audit", server.url).stdout
        configure(club.folder, start=start, deadline=now(hours=1))
        assert rival.standings()["herons"]["score"] == 1  # it was sent with the answers in hand


def test_the_first_kit_takes_no_verdict_off_the_board(club):
    def keys():
        edition = load_edition(club.folder / "puzzles", "auto", Progress(), None)
        return {part: each.terms for part, each in edition.keys.items()}

    configure(club.folder, start=now(minutes=-5))
    before = keys()
    typed(club.folder, "kit", "kit")
    assert keys() == before


def test_before_the_start_no_page_tells_of_a_fault_or_offers_the_task(club):
    write(club.folder, {"puzzles/sum/problem.yaml": NEW})
    configure(club.folder, start=now(hours=1))
    with Server(club) as server:
        assert "derived from its own submissions" in server.log
        assert "The host's faults" not in server.organiser().get("queue").text
        team = server.invite("early").signed_in()
        team.fill("account")
        page = team.get("account").text
        assert "Wait for the start" in page
        assert "Read the task" not in page


def test_verify_names_a_package_that_is_not_listed(club):
    configure(club.folder, start=now(hours=1))
    write(club.folder / "puzzles" / "spare", PLAIN)
    said = typed(club.folder, "verify", "--no-data").stderr
    assert "add 'spare: 1' under problems" in said
    assert said.count("is not in the contest") == 1
