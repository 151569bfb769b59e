"""Entries by mail, revealed with their history, which the audit holds the standings to."""

import csv
import json
import shutil

import pytest

from tests.harness import write
from tests.in_process import contents, typed
from tests.packages.examples import ADDS, ADDS_SMALL, PLAIN, SUBTRACTS
from tests.publishing.forging import edit, repack

TIMES = "start: 2020-03-06T10:00:00+01:00\ndeadline: 2020-03-06T15:00:00+01:00\n"
ICPC = f"scoring: icpc\nproblems: {{sum: 1, plus: 1}}\n{TIMES}freeze: 2020-03-06T14:00:00+01:00\n"
MAIL = (  # not filed in the order received
    ("otters", "10:30:59", "A.sh", ADDS),
    ("otters", "10:10:00", "A.sh", ADDS_SMALL),
    ("otters", "10:12:00", "sum.c", "no C"),
    ("herons", "10:20:00", "a.sh", ADDS),
    ("otters", "14:30:00", "B.sh", ADDS),
    ("herons", "14:40:00", "plus.sh", SUBTRACTS),
)


def mailed(folder, settings, ids, mail):
    write(folder, {"puzzles/contest.yaml": settings})
    for id_ in ids:
        write(folder / "puzzles" / id_, PLAIN)
    for team, time, name, source in mail:
        write(folder / "mail", {name: source})
        when = f"2020-03-06T{time}+01:00"
        status = 0 if source in (ADDS, ADDS_SMALL) else 1
        typed(folder, "submit", f"mail/{name}", "--name", team, "--received", when, status=status)
    return json.loads(typed(folder, "run", "--json").stdout)


def published(folder, site, *flags):
    typed(folder, "publish", site, *flags)
    rows = json.loads((folder / site / "leaderboard.json").read_text())["entries"]
    return [(row["name"], row["score"], row.get("penalty")) for row in rows]


@pytest.fixture(scope="module")
def club(tmp_path_factory, host):
    folder = tmp_path_factory.mktemp("club")
    mailed(folder, ICPC, ("sum", "plus"), MAIL)
    assert published(folder, "frozen") == [("herons", 1, 20), ("otters", 1, 50)]
    typed(folder, "feedback", "early")
    assert published(folder, "site", "--reveal") == [("otters", 2, 320), ("herons", 1, 20)]
    return folder


def test_a_site_is_frozen_until_the_reveal(club):
    rows = json.loads((club / "frozen/leaderboard.json").read_text())["entries"]
    assert [row["cells"]["plus"]["pending"] for row in rows] == [1, 1]
    assert {run["verdict"] for row in rows for run in row["runs"][1:]} == {"NA"}
    assert not (club / "frozen/clics").exists()
    assert published(club, "later")[0] == ("otters", 2, 320)


def test_no_file_of_a_frozen_site_calls_a_pending_problem_not_attempted(club):
    with (club / "frozen/leaderboard.csv").open(encoding="utf-8-sig") as sheet:
        assert [row["plus/all"] for row in csv.DictReader(sheet)] == ["pending"] * 2
    texts = (each for each in (club / "frozen").rglob("*") if each.suffix in (".html", ".md"))
    assert [each.name for each in texts if "not attempted" in each.read_text()] == []


def test_feedback_tells_no_rank_until_the_reveal(club):
    assert "Rank" not in (club / "early/herons.txt").read_text()
    typed(club, "feedback", "late")
    assert "Rank 2" in (club / "late/herons.txt").read_text()


def test_the_site_has_every_submission_and_passes_its_audit(club):
    page = (club / "site/entries/otters.html").read_text()
    assert all(each in page for each in ("10:10:00", "wrong answer", "10:12:00", "not built"))
    assert "the history of 6 submissions" in typed(club, "audit", "site").stdout


def test_the_event_feed_gives_the_same_standings(club):
    lines = (club / "site/clics/event-feed.ndjson").read_text().splitlines()
    known, cells = {}, {}
    for event in map(json.loads, lines):
        known[event["type"], event["id"]] = data = event["data"]
        if event["type"] == "judgements":  # all that it refers to has come before it
            sent = known["submissions", data["submission_id"]]
            kind = known["judgement-types", data["judgement_type_id"]]
            team, problem = known["teams", sent["team_id"]], known["problems", sent["problem_id"]]
            assert ("languages", sent["language_id"]) in known
            assert bool(known["state", None]["frozen"]) == (sent["contest_time"] > "4")
            cell = cells.setdefault((team["name"], problem["label"]), [])
            cell.append((sent["contest_time"], kind["solved"], kind["penalty"]))
    assert cells["otters", "A"] == [
        ("0:10:00.000", False, True),
        ("0:12:00.000", False, False),
        ("0:30:59.000", True, False),
    ]
    assert json.loads(lines[-1])["data"]["end_of_updates"]
    assert known["awards", "first-to-solve-sum"]["team_ids"] == ["1"]


def forged(folder, tmp_path, name, change, status=1):
    site = shutil.copytree(folder / "site", tmp_path / "forged")

    def change_entry(evidence):
        change(next(each for each in evidence["entries"] if each["name"] == name))

    edit(site / "evidence.json", change_entry)
    repack(site)
    return typed(tmp_path, "audit", "forged", status=status).output


def last_run_of_the_first_try(verdict, run):
    def change(entry):
        first = entry["history"][0]
        first["verdict"], first["runs"][2] = verdict, {"verdict": run}

    return change


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (last_run_of_the_first_try("AC", "NA"), "skipped a puzzle, although it failed none"),
        (last_run_of_the_first_try("JE", "JE"), "a submission that could change it is unjudged"),
        (lambda e: e["history"].pop(0), "its penalty is published as 320, but works out as 300"),
        (lambda e: e["history"][0].update(verdict="CE"), "is not the one that its runs give"),
        (lambda e: e["history"].reverse(), "not in the order"),
        (lambda e: e["history"].pop(), "not what its submissions give"),
        (lambda e: e.pop("history"), "not what its submissions give"),
        (
            lambda e: e["history"][0]["runs"][2].update(answer=e["runs"][2]["answer"]),
            "otters's submission 2 on sum/secret/2: published as wrong answer",
        ),
    ],
)
def test_a_forged_history_fails_the_audit(club, tmp_path, change, said):
    assert said in forged(club, tmp_path, "otters", change)


def test_a_time_at_the_end_of_the_calendar_is_refused(club, tmp_path):
    def change(entry):
        entry["history"][-1]["received"] = "9999-12-31T23:59:59Z"

    assert "a time is out of range" in forged(club, tmp_path, "otters", change, status=2)


def test_the_same_file_sent_again_after_the_run_is_a_change(club, tmp_path):
    folder = shutil.copytree(club, tmp_path / "copy")
    (folder / ".judge/revealed.json").unlink()
    when = "2020-03-06T10:11:00+01:00"
    write(folder / "mail", {"A.sh": ADDS_SMALL})
    typed(folder, "submit", "mail/A.sh", "--name", "otters", "--received", when)
    assert "changed: otters" in typed(folder, "publish", "site", status=2).output


SMALL = 'read -r a b; [ "$a" -lt 100 ] && echo $((a + b))\n'
LARGE = 'read -r a b; [ "$a" -gt 30 -o "$a" = 1 ] && echo $((a + b))\n'


@pytest.mark.parametrize(("counts", "score"), [("last", 30), ("best", 70), ("best_per_group", 100)])
def test_the_audit_picks_what_counts_from_the_history(tmp_path, host, counts, score):
    cases = {"sample/1": (1, 2), "small/1": (30, 4), "large/1": (500, 60)}
    for name, (a, b) in cases.items():
        write(tmp_path / "puzzles", {f"{name}.in": f"{a} {b}\n", f"{name}.ans": f"{a + b}\n"})
    settings = "game: custom\nscoring: points\ngroups: {small: 30, large: 70}\n"
    write(tmp_path, {"puzzles/contest.yaml": f"{settings}counts: {counts}\n"})
    for source in (LARGE, SMALL):
        write(tmp_path, {"mail/sum.sh": source})
        typed(tmp_path, "submit", "mail/sum.sh", "--name", "pupil")
    typed(tmp_path, "run")
    assert published(tmp_path, "site", "--reveal") == [("pupil", score, None)]
    [entry] = json.loads((tmp_path / "site/evidence.json").read_text())["entries"]
    assert [(each["verdict"], "received" in each) for each in entry["history"]] == [
        ("RTE", True)
    ] * 2
    typed(tmp_path, "audit", "site")

    def swap_in_the_other(entry):
        entry["runs"] = entry["history"][counts != "last"]["runs"]

    assert "not what its submissions give" in forged(tmp_path, tmp_path, "pupil", swap_in_the_other)


def cells_after_a_run(folder):
    rows = json.loads(typed(folder, "run", "--json").stdout)["entries"]
    return {row["name"]: row["cells"] for row in rows}


def test_files_that_come_together_may_be_named_after_letters(tmp_path, host):
    mailed(tmp_path, ICPC, ("sum", "plus"), MAIL[:1])
    write(tmp_path, {"both/A.sh": ADDS, "both/plus.sh": ADDS, "entries/one/b/main.sh": ADDS})
    typed(tmp_path, "submit", "both", "--name", "both", "--received", "2020-03-06T11:00:00+01:00")
    cells = cells_after_a_run(tmp_path)
    assert [each["minute"] for each in cells["both"].values()] == [60, 60]
    assert [each["tries"] for each in cells["one"].values()] == [0, 1]


def test_a_file_put_in_by_hand_gains_nothing_by_having_no_time(tmp_path, host):
    write(tmp_path, {"entries/hand/sum.sh": ADDS, "entries/otters/sum.sh": ADDS})
    mailed(tmp_path, ICPC, ("sum", "plus"), MAIL[:1])
    assert published(tmp_path, "site") == [("otters", 1, 30), ("hand", 0, 0)]
    assert published(tmp_path, "site", "--reveal") == [("otters", 1, 30), ("hand", 1, 300)]
    write(tmp_path, {"puzzles/contest.yaml": ICPC.partition("deadline")[0]})
    cells = cells_after_a_run(tmp_path)
    assert cells["hand"]["sum"]["minute"] > cells["otters"]["sum"]["minute"] == 30


def test_an_extension_is_pointed_out_and_a_frozen_alias_is_not_given_away(tmp_path, host):
    ruling = "rulings: [{adjust: otters, by: 1, reason: x, public_reason: As Herons asked}]\n"
    extension = "extensions: {herons: 2020-03-06T16:00:00+01:00}\n"
    mail = ("otters", "10:30:00", "sum.sh", ADDS), ("herons", "15:30:00", "sum.sh", ADDS)
    mailed(
        tmp_path, ICPC.replace("scoring: icpc\n", "") + extension + ruling, ("sum", "plus"), mail
    )
    assert len(published(tmp_path, "frozen", "--anonymous")) == 1
    assert not any(b"Herons" in each for each in contents(tmp_path / "frozen").values())
    published(tmp_path, "site", "--reveal")
    assert "For 1 submission the organiser did not go by" in typed(tmp_path, "audit", "site").stdout
