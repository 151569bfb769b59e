"""The queue, the worker, and the contest's files changing under them."""

import io
import time
import zipfile
from datetime import UTC, datetime

import pytest

from tests.harness import LONGER, SHORTEST, Shell, verdicts, write
from tests.in_process import typed
from tests.problems import ADDS, PUZZLES
from tests.server.serving import OPEN, Server, arena_at, is_alive, until

ENDLESS = "while :; do :; done"


def test_endless_loops_and_a_flood_hold_up_nobody_and_judge_run_pauses_them(tmp_path, host):
    arena = arena_at(tmp_path, f"{OPEN}\nlimits: {{cpu_seconds: 0.3}}\nattempts: 100")
    with Server(arena) as server:
        *loopers, honest = server.invite("loop-1", "loop-2", "loop-3", "honest")
        first = [each.sent({"a.sh": f"{ENDLESS} # {each.token}"}) for each in loopers]
        for number in range(10):
            loopers[0].sent({"a.sh": f"{ENDLESS} # {number}"})
        assert verdicts(honest.judged({"a.sh": SHORTEST})["entry"]) == ["AC"]
        assert {p.submission(id_)["state"] for p, id_ in zip(loopers, first, strict=True)} == {
            "judging"
        }

        write(tmp_path, {"few/slow.sh": f"sleep 0.005\n{SHORTEST}"})
        worker = server.worker()
        with arena.start("run", "few", "--sample", "--rounds", 100_000) as run:
            until(lambda: not is_alive(worker))
            waiting = honest.signed_in().sent({"a.sh": LONGER})
            until(lambda: "Judging is paused" in honest.get(f"submissions/{waiting}").text)
            assert not server.family()
            run.terminate()
        assert verdicts(honest.verdict(waiting)["entry"]) == ["WA"]


@pytest.fixture(scope="module")
def edited(tmp_path_factory, host):
    with Server(arena_at(tmp_path_factory.mktemp("edited"))) as server:
        yield server


def test_an_edit_takes_effect_and_a_faulty_one_leaves_the_last_in_force(edited):
    entrant, organiser = edited.invite("edits").signed_in(), edited.organiser()
    edited.edit("title: Second\nserve: {cooldown_seconds: 600, live: secret}")
    entrant.judged({"a.sh": LONGER})
    reply = entrant.upload({"a.sh": SHORTEST})
    assert (reply.status_code, 590 < int(reply.headers["Retry-After"]) <= 600) == (429, True)
    assert [run["puzzle"] for run in entrant.standings()["edits"]["runs"]] == [
        "puzzle-1",
        "puzzle-2",
    ]
    assert entrant.standings()["edits"]["steps"] == 4

    edited.edit("title: Third\nlimts: {}")
    assert "contest.yaml:3: unknown key" in organiser.get("queue").text
    assert "<h1>Second</h1>" in (page := entrant.get("").text)
    assert "unknown key" not in page
    edited.worker().kill()  # the next one gets the last good settings too
    assert entrant.judged({"a.sh": SHORTEST}, trial="yes")["passed"]

    edited.edit("require_optimal: true\nserve: {live: secret}")
    assert "unknown key" not in organiser.get("queue").text
    until(lambda: entrant.standings().get("edits", {}).get("valid") is False)

    away = (edited.folder / "puzzles").rename(edited.folder / "away")
    assert "there is no such folder" in organiser.get("queue").text
    away.rename(edited.folder / "puzzles")
    assert "there is no such folder" not in organiser.get("queue").text


def test_an_upload_is_in_time_if_it_had_arrived_however_long_the_queue(edited):
    entrant = edited.invite("just-in-time")
    edited.edit(OPEN)
    id_ = entrant.sent({"a.sh": f"sleep 2\n{SHORTEST}"})
    deadline = datetime.now(UTC).replace(microsecond=0)
    edited.edit(f"{OPEN}\ndeadline: {deadline.isoformat()}")
    time.sleep(1)  # a deadline lasts to the end of its second
    reply = entrant.upload({"a.sh": LONGER})
    assert (reply.status_code, "after the deadline" in reply.json()["error"]) == (403, True)
    done = entrant.verdict(id_)
    assert (done["passed"], done["submission"]["late"], done["submission"]["counts"]) == (
        True,
        False,
        True,
    )

    edited.edit(
        f"{OPEN}\ndeadline: {deadline.isoformat()}\nscoring: points\nlate: {{per_day: 0.25}}"
    )
    assert "WHICH COSTS 25%" in entrant.judged({"a.sh": SHORTEST})["reply"]
    assert entrant.standings()["just-in-time"]["score"] == 0.75


def test_a_fault_of_the_host_is_the_organisers_to_see_and_is_tried_again(edited):
    entrant, organiser = edited.invite("unlucky"), edited.organiser()
    edited.edit(f"{OPEN}\nlanguages: {{perl: {{programs: [/nowhere/perl]}}}}")
    done = entrant.judged({"a.pl": 'print "cat\\ncot\\ncog\\ndog\\n"'})
    assert (verdicts(done["entry"]), done["passed"]) == (["JE"], None)
    assert "/nowhere" not in str(done) + entrant.api("GET", "standings").text
    assert "/nowhere" in organiser.get("queue").text
    edited.edit(OPEN)
    until(
        lambda: entrant.submission(done["id"])["passed"] and entrant.standings()["unlucky"]["valid"]
    )


def test_odd_things_among_the_entries_stop_no_other(edited):
    edited.edit(OPEN)
    entrant, organiser = edited.invite("damaged"), edited.organiser()
    entrant.judged({"a.sh": SHORTEST})
    damage = {".submissions/damaged/1/receipt.json": "{"}
    write(edited.folder / "entries", damage | {"twin.sh": SHORTEST, "twin.py": "print()"})
    until(lambda: verdicts(entrant.standings().get("damaged", {"runs": []})) == ["JE"])
    assert "receipt.json: is damaged" in organiser.get("queue").text
    until(lambda: {"twin.sh", "twin.py"} <= entrant.standings().keys())


def test_a_mended_entry_does_not_wait_for_the_one_that_it_replaces(edited):
    edited.edit("serve: {cooldown_seconds: 0, live: secret}\nattempts: 100")
    entrant = edited.invite("mends")
    slow = entrant.sent({"a.sh": f"[ $2 = cat ] || sleep 1\n{SHORTEST}"})
    until(lambda: entrant.submission(slow)["entry"])  # on the sample; the rest would take 100 s
    assert entrant.judged({"a.sh": SHORTEST})["passed"]
    assert entrant.standings()["mends"]["valid"]


def test_the_first_download_of_the_kit_seals_the_contest_and_no_edit_unseals_it(edited):
    def kit():
        with zipfile.ZipFile(io.BytesIO(entrant.get("kit.zip").content)) as archive:
            return archive.read("kit/fingerprint.txt").decode(), archive.read(
                "kit/RULES.md"
            ).decode()

    edited.edit(OPEN)
    entrant, seal = edited.invite("reader").signed_in(), edited.folder / "puzzles/seal.json"
    assert not seal.exists()
    fingerprint, _ = kit()
    assert fingerprint.strip() in seal.read_text()
    edited.edit("title: Renamed")
    assert (kit()[0], kit()[1][:9]) == (fingerprint, "# Renamed")
    edited.edit("limits: {cpu_seconds: 7}")
    assert kit()[0] == fingerprint
    assert "not as the last kit sealed" in edited.organiser().get("queue").text
    typed(edited.folder, "kit", "kit")
    assert kit()[0] == (edited.folder / "kit/fingerprint.txt").read_text() != fingerprint


def test_several_problems_are_sent_one_by_one_and_scored_together(tmp_path, host):
    write(tmp_path, PUZZLES)
    (tmp_path / "puzzles/sum").symlink_to((tmp_path / "puzzles/sum").rename(tmp_path / "linked"))
    with Server(Shell(tmp_path)) as server:
        entrant = server.invite("student").signed_in()
        assert "say which it is for" in entrant.upload({"a.sh": ADDS}).json()["error"]
        assert "did you mean 'sum'" in entrant.upload({"a.sh": ADDS}, problem="sun").json()["error"]
        first = entrant.judged({"a.sh": ADDS}, problem="sum")
        assert first["passed"]
        last = entrant.judged({"words.sh": SHORTEST})
        assert last["submission"]["problem"] == "words"
        assert entrant.standings()["student"]["problems"] == {"words": 50, "sum": 30, "tour": 0}
        assert entrant.get("").text.count(">counts<") == 2
        assert "earns 100" not in entrant.get(f"submissions/{last['id']}").text
        assert "Two numbers" in entrant.get("task").text

        worker = server.worker()  # it would look for the file where it was
        for suffix in ("in", "ans"):
            (tmp_path / f"linked/sample/1.{suffix}").rename(tmp_path / f"linked/sample/2.{suffix}")
        until(lambda: not is_alive(worker))
        write(tmp_path, {"linked/sample/2.ans": "12\n"})
        until(lambda: entrant.submission(first["id"])["passed"] is False)

        write(tmp_path / "puzzles/tour", {"check.c": "int main( {"})
        write(tmp_path / "puzzles/tour", {"contest.yaml": "game: custom\nchecker: check.c\n"})
        organiser = server.organiser()
        until(lambda: "the checker cannot be used" in organiser.get("queue").text)
        assert entrant.judged({"tour.sh": "echo 1"})["passed"]


def test_without_a_sandbox_it_serves_only_on_loopback(tmp_path):
    for flags in (("--host", "0.0.0.0"), ("--url", "https://example.org/")):
        assert (
            "loopback only"
            in typed(tmp_path, "serve", "--sandbox", "none", *flags, status=2).stderr
        )


def test_a_second_server_and_a_port_in_use_are_refused(edited):
    assert "another server" in typed(edited.folder, "serve", "--port", 0, status=2).stderr
    assert "cannot listen" in typed(edited.folder, "serve", "--port", edited.port, status=3).stderr
