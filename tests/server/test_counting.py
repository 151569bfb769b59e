"""Which submission counts, as the entrant is told and as the final run finds."""

import json
import shutil

import pytest

from tests.harness import LONGER, SHORTEST, Shell, write
from tests.in_process import append, contents, typed
from tests.packages.examples import ADDS, ADDS_SMALL, NEW, PLAIN, QUICK, beneath, case
from tests.server.serving import OPEN, Server, arena_at, until

ADDS_LARGE = ADDS_SMALL.replace("-lt", "-ge")
SUBTASKS = {name: text for name, text in PLAIN.items() if "secret" not in name} | {
    "problem.yaml": f"{NEW}type: scoring\n{QUICK}".replace("0.2", "2"),
    **case("secret/small/1", 30, 4),
    **case("secret/large/1", 500, 60),
    "data/secret/small/test_group.yaml": "max_score: 30",
    "data/secret/large/test_group.yaml": "max_score: 70",
}
QUESTIONS = {
    "puzzles/contest.yaml": f"game: custom\nproblems: {{add: 60, echo: 40}}\n{OPEN}",
    "puzzles/add/contest.yaml": "entries: {main: adder}",
    "puzzles/add/1.in": "1 2\n",
    "puzzles/add/1.ans": "3\n",
    "puzzles/add/sample/1.in": "2 3\n",
    "puzzles/add/sample/1.ans": "5\n",
    "puzzles/echo/contest.yaml": "entries: {main: echoer}",
    "puzzles/echo/1.in": "x\n",
    "puzzles/echo/1.ans": "x\n",  # and it has no samples
}


def final(folder, *flags):
    return json.loads(typed(folder, "run", "--json", *flags).stdout)


def said(document):
    return " ".join(document["reply"].split())


def test_each_has_its_own_score_and_counts_picks_among_them(tmp_path, host):
    def settle(keys):
        write(tmp_path, {"puzzles/contest.yaml": f"problems: {{sum: 100}}\n{OPEN}\n{keys}"})

    write(tmp_path, beneath("puzzles/sum", SUBTASKS))
    settle("")
    with Server(Shell(tmp_path)) as server:
        pupil = server.invite("pupil").signed_in()
        sent = [pupil.judged({"attempt.sh": each}) for each in (ADDS_LARGE, ADDS_SMALL)]
        assert [(e["verdict"], e["score"], e["passed"]) for e in sent] == [
            ("WA", 70, False),
            ("WA", 30, False),
        ]
        assert "On the secret puzzles: wrong answer, with a score of 30." in said(sent[1])
        assert "On the samples alone:" in said(sent[1])
        page = pupil.get(f"submissions/{sent[1]['id']}").text
        assert (">partly right<" in page, "on the samples alone" in page) == (True, True)
        assert "from submission 1 and this submission" in said(sent[1])
        for keys, score, counting in (
            ("counts: last", 30, [False, True]),
            ("counts: best", 70, [True, False]),
            ("", 100, [True, True]),
        ):
            settle(keys)
            assert pupil.standings()["pupil"]["score"] == score
            assert [pupil.submission(e["id"])["submission"]["counts"] for e in sent] == counting
            assert pupil.get("").text.count(">counts<") == sum(counting)
            run = final(tmp_path)
            assert run["entries"][0]["score"] == score
            assert run["entries"][0]["counted"] == {"sum": [n for n in (1, 2) if counting[n - 1]]}
            assert (run["work"]["builds"], run["work"]["checks"]) == (0, 0)
    typed(tmp_path, "feedback", "marks")
    told = (tmp_path / "marks/pupil.txt").read_text()
    assert "What counted for sum: submission 1 and submission 2." in told
    typed(tmp_path, "kit", "kit")
    assert "your best result counts" in (tmp_path / "kit/RULES.md").read_text()
    typed(tmp_path, "publish", "site", "--reveal", "--sources")
    page = (tmp_path / "site/entries/pupil.html").read_text()
    assert all(each["submission"]["sha256"] in page for each in sent)
    assert "1 gave the published verdicts" in typed(tmp_path, "audit", "site", "--rerun").stdout


def test_an_upload_replaces_just_the_answers_that_it_has(tmp_path, host):
    write(tmp_path, QUESTIONS)
    with Server(Shell(tmp_path)) as server:
        student = server.invite("student").signed_in()
        whole = student.judged({"adder.sh": "echo 0", "echoer.sh": "cat"})
        again = student.judged({"adder.sh": ADDS})
        assert "For add, this is the submission that counts." in said(again)
        assert final(tmp_path)["entries"][0]["problems"] == {"add": 60, "echo": 40}

        helped = student.judged({"adder.sh": "echo 0", "helper.sh": "true"})
        assert "For echo, submission 1 still counts." in said(helped)
        assert "IS THE ONE THAT COUNTS FOR add, NOT ANY" in said(helped)
        counts = [student.submission(e["id"])["submission"]["counts"] for e in (whole, again)]
        assert (counts, ">counts for echo<" in student.get("").text) == ([True, False], True)
        assert "</a> counts for add, and it is broken" in student.get("").text
        assert final(tmp_path)["entries"][0]["problems"] == {"add": 0, "echo": 40}
    write(tmp_path, {"mail/adder.sh": ADDS, "mail/notes.sh": "true"})
    reply = typed(tmp_path, "submit", "mail", "--name", "student").stdout
    assert "For echo, submission 1 still counts." in reply
    assert final(tmp_path)["entries"][0]["score"] == 100
    typed(tmp_path, "kit", "kit")
    typed(tmp_path, "publish", "site", "--reveal", "--sources")
    assert "1 gave the published verdicts" in typed(tmp_path, "audit", "site", "--rerun").stdout


@pytest.fixture(scope="module")
def server(tmp_path_factory, host):
    arena = arena_at(tmp_path_factory.mktemp("live"), "serve: {cooldown_seconds: 0, live: secret}")
    with Server(arena) as started:
        yield started


def test_one_that_passes_only_the_samples_has_not_passed(server):
    entrant = server.invite("half-right").signed_in()
    done = entrant.judged({"a.sh": "printf 'cat\\ncot\\ncog\\ndog\\n'"})
    assert (done["entry"]["valid"], done["passed"], done["verdict"]) == (True, False, "WA")
    assert "is broken: wrong answer on puzzle-2" in entrant.get("").text
    done = entrant.judged({"a.sh": SHORTEST})
    assert (done["passed"], done["verdict"], done["score"]) == (True, "AC", 3)


def test_the_standings_follow_a_ruling_and_a_withdrawal(server):
    entrant = server.invite("withdraws")
    for source in (LONGER, SHORTEST):
        entrant.judged({"a.sh": source})
    shutil.rmtree(server.folder / "entries/.submissions/withdraws/2")
    until(lambda: entrant.standings()["withdraws"]["steps"] == 4)
    server.edit("serve: {live: secret}\nrulings: [{adjust: withdraws, by: 2, reason: x}]")
    assert entrant.standings()["withdraws"]["score"] == 6
    server.edit("serve: {cooldown_seconds: 0, live: secret}")


def test_names_stay_as_typed_from_the_invitation_to_the_site(server, tmp_path):
    names = ["Vue.js Fans", "C/C++", ".hidden gems", "\U0001f469\u200d\U0001f4bb"]
    for name, entrant in zip(names, server.invite(*names), strict=True):
        done = entrant.judged({"a.sh": SHORTEST})
        assert (done["submission"]["name"], name in done["reply"]) == (name, True)
        assert name in entrant.signed_in().get("standings").text
    assert set(names) <= {each["name"] for each in final(server.folder, "--rounds", 0)["entries"]}
    typed(server.folder, "publish", site := tmp_path / "site")
    typed(server.folder, "feedback", tmp_path / "feedback")
    for path in (
        site / "index.html",
        site / "leaderboard.txt",
        tmp_path / "feedback/gradebook.csv",
    ):
        assert all(name in path.read_text() for name in names), path
    assert len(list(site.glob("entries/*.html"))) == len(entrant.standings())


def test_a_site_never_has_a_source_that_came_too_late(tmp_path, host):
    write(tmp_path, QUESTIONS | {"first/notes.sh": "true", "second/adder.sh": ADDS})
    for day, (path, status) in enumerate((("first", 1), ("second", 0)), 1):
        flags = "--name", "tardy", "--received", f"2020-01-0{day}T00:00:00Z"
        typed(tmp_path, "submit", path, *flags, status=status)
    append(tmp_path / "puzzles/contest.yaml", "\ndeadline: 2020-01-01T12:00:00Z")
    assert final(tmp_path)["entries"][0]["score"] == 0
    typed(tmp_path, "kit", "kit")
    typed(tmp_path, "publish", "site", "--reveal", "--sources")
    assert ADDS.encode() not in contents(tmp_path / "site").values()
    typed(tmp_path, "audit", "site", "--rerun")
