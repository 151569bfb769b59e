"""What `judge publish` writes, what it keeps back, and when it refuses."""

import csv
import dataclasses
import json
import re
import shutil
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from judge.contest.load import load_contest
from judge.submissions.admission import admit
from judge.submissions.log import Log
from tests.harness import SHORTEST, Arena, Shell, write
from tests.in_process import append, contents, typed
from tests.publishing.conftest import ENTRIES
from tests.publishing.crowd import crowd

SECRETS = ("qzj", "xvk", "wqx", "Quagga", "okapi", "1-pets", "2-stuck", "alert(1)")
LOGS = ("stderr-said", "compiler-said")


def published(contest, *flags):
    typed(contest, "publish", "site", *flags)
    return {name: content.decode() for name, content in contents(contest / "site").items()}


def found(texts, files):
    return {text for text in texts for name in files if text in name + files[name]}


def entries(files):
    return {entry["name"]: entry for entry in json.loads(files["leaderboard.json"])["entries"]}


def test_nothing_of_a_secret_puzzle_is_published_before_the_reveal(contest):
    channels = (*SECRETS, "exit status 93", "status other than 0")
    assert found(channels, published(contest, "--reveal")) == set(channels) - {"okapi"}
    files = published(contest)  # over the reveal, which has to go
    assert not found(channels, files)
    assert not found(["<mark>", 'class="faulty"'], files)
    assert [run["verdict"] for run in entries(files)["echoes"]["runs"]] == ["WA"] * 3
    assert [run["steps"] for run in entries(files)["longer"]["runs"]] == [4, 0, 0]


def test_logs_are_in_an_entrys_own_feedback_and_never_published(contest):
    assert not found(LOGS, published(contest, "--reveal"))
    typed(contest, "feedback", "private")
    feedback = {name: text.decode() for name, text in contents(contest / "private").items()}
    assert found(LOGS, feedback) == set(LOGS)
    assert "stderr-said qzj xvk" in feedback["echoes.txt"]
    assert "echoes" not in feedback["shortest.txt"]
    assert (contest / "private/echoes.txt").stat().st_mode & 0o077 == 0


def test_names_and_output_stay_text_in_every_format(contest):
    files = published(contest, "--reveal")
    pages = {name: text for name, text in files.items() if name.endswith((".html", ".md"))}
    assert not found(["<b>x", "<script>a", "<u>=", "\x1b"], pages)
    assert "&lt;b&gt;x" in files["index.html"]

    rows = list(csv.DictReader(files["leaderboard.csv"].splitlines()))
    assert {"'=1+1", "<b>x", "a|b"} <= {row["name"] for row in rows}
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@"))]

    table = [line for line in files["leaderboard.md"].split("\n") if line.startswith("|")]
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in table} == {8}
    assert r"\[a\](b)" in files["leaderboard.md"]

    assert "[a](b)" in files["leaderboard.txt"]
    assert max(map(len, files["leaderboard.txt"].split("\n"))) <= 80
    assert {"<b>x", "=1+1", "a|b"} <= set(entries(files))
    assert files["leaderboard.csv"].startswith("\ufeffrank,name,author,language,passed,score,")


def test_aliases_last_and_nothing_else_tells_who_is_who(contest):
    append(
        contest / "puzzles/contest.yaml",
        "rulings: [{disqualify: twin, reason: x, public_reason: A copy of Shortest_12.}]",
    )
    files = published(contest, "--anonymous", "--reveal")
    aliases = json.loads((contest / ".judge/aliases.json").read_text())["aliases"]
    names = ["twin", "Shortest", "longer", "echoes", "Authored", "alert(1)", "=1+1"]
    assert not found(names, files)
    ruling = entries(files)[aliases["twin"]]["ruling"]
    assert ruling == {"kind": "disqualify", "reason": f"A copy of {aliases['shortest']}_12."}
    evidence = json.loads(files["evidence.json"])
    for listed in ([entry["name"] for entry in evidence["entries"]], list(evidence["rounds"][0])):
        assert listed == sorted(listed)
    assert published(contest, "--anonymous", "--reveal") == files
    assert set(entries(published(contest, "--anonymous", "--key", "other.json"))) != set(
        entries(files)
    )


def test_a_key_that_is_not_there_is_reported(contest):
    assert "no such key" in typed(contest, "feedback", "out", "--key", "typo", status=2).stderr
    typed(contest, "publish", "site", "--anonymous", "--key", "absent/key", status=2)


def test_standings_wait_for_a_submission_that_came_after_the_run(contest):
    def submit(name, source):
        write(contest, {"mail.sh": source})
        loaded = load_contest(contest / "puzzles", part="secret")
        log = Log(contest / "entries", loaded.rules)
        admit(
            contest / "mail.sh", loaded, log, name=name, received=datetime.now(UTC), take_late=True
        )

    submit("shortest", SHORTEST)  # as it was judged
    submit("longer", SHORTEST)
    submit("newcomer", SHORTEST)
    said = typed(contest, "publish", "site", status=2).stderr
    assert "(added: newcomer; changed: longer)" in said


def test_standings_wait_for_entries_that_were_added_changed_or_removed_by_hand(contest):
    write(contest / "entries", {"twin/.DS_Store": "", "notes.docx": ""})
    assert "Standings" in published(contest)["index.html"]
    crlf = ENTRIES["shortest.sh"].replace("\n", "\r\n")
    write(contest / "entries", {"new.sh": "", "shortest.sh": crlf, "twin/entry.yaml": "author: x"})
    (contest / "entries/echoes.sh").rename(contest / "entries/echoes.pl")
    (contest / "entries/longer.sh").unlink()
    changes = "(added: new; changed: echoes, shortest, twin; removed: longer)"
    assert changes in typed(contest, "publish", "site", "--reveal", status=2).stderr
    assert changes in typed(contest, "feedback", "private").stderr
    text = published(contest, "--reveal", "--force")["leaderboard.txt"]
    assert "Provisional standings" in text
    assert "5 entries were added, changed or removed after this was judged" in text
    assert "Audit passed" in typed(contest, "audit", "site").stdout


def test_so_does_the_status_on_the_samples_whichever_folder_was_judged(arena):
    write(arena.folder, {"week/faulty.zip": "not an archive"})
    typed(arena.folder, "run", "week", "--sample")
    published(arena.folder, "--sample")
    write(arena.folder, {"week/faulty.zip": "still not an archive"})
    assert "changed: faulty" in typed(arena.folder, "publish", "site", "--sample", status=2).stderr


def test_entries_that_have_moved_are_found_with_an_option(arena):
    arena.enter({"faulty.zip": "not an archive"})
    typed(arena.folder, "run", "entries")
    (arena.folder / "entries").rename(arena.folder / "moved")
    assert "with --entries" in typed(arena.folder, "publish", "site", status=2).stderr
    assert "Provisional standings" in published(arena.folder, "--force")["leaderboard.txt"]
    published(arena.folder, "--entries", "moved")
    said = typed(arena.folder, "publish", "moved", "--entries", "moved", status=2).stderr
    assert "must stay private" in said


def test_what_appears_by_itself_or_is_the_judges_own_is_no_change(arena):
    write(arena.folder, {"faulty/main.c": ""})
    (arena.folder / "entries").rmdir()
    typed(arena.folder, "run", ".")
    write(arena.folder, {"faulty/Desktop.ini": "[.ShellClassInfo]"})
    typed(arena.folder, "feedback", "private")
    for _ in range(2):
        assert "Standings" in typed(arena.folder, "publish", "site").stdout


@pytest.mark.parametrize(("rounds", "said"), [(0, "No times were"), (1, "on 1 timing round, as")])
def test_timing_that_was_put_aside_is_owned_up_to_whatever_the_rulings(arena, rounds, said):
    arena.enter({"fast.sh": SHORTEST, "friend.sh": f"{SHORTEST}# too"})
    arena.configure("timing: {margin: 0.99}\nrulings: [{order: [friend, fast], reason: too close}]")
    typed(arena.folder, "run", "entries", "--rounds", rounds)
    assert "without --rounds" in typed(arena.folder, "publish", "site", "--reveal").stderr
    assert said in (arena.folder / "site/index.html").read_text()
    assert said in typed(arena.folder, "audit", "site").stdout


def test_standings_say_so_if_ties_were_broken_on_fixed_rounds_or_on_none():
    board = crowd(30)
    [notice] = board.notices()
    assert notice.startswith("Ties were broken on 5 timing rounds, as the organiser chose")
    as_set = replace(board.results, method=replace(board.results.method, sequential=True))
    assert not list(dataclasses.replace(board, results=as_set).notices())
    rows = [replace(row, rank=1, rounds=0) for row in board.results.standings]
    board = dataclasses.replace(board, results=replace(board.results, standings=rows))
    assert "No times were taken" in next(board.notices())


def test_movement_is_since_the_last_run_that_was_published(contest):
    assert "Since" not in published(contest)["leaderboard.txt"]
    (contest / "entries/shortest.sh").rename(contest / "entries/renamed.sh")
    shutil.rmtree(contest / "entries/twin")
    typed(contest, "run", "entries")
    for flags in ((), ("--reveal",)):
        files = published(contest, *flags)
        assert "  renamed: new\n" in files["leaderboard.txt"]
        assert "  longer: up 1\n" in files["leaderboard.txt"]
        assert entries(files)["longer"]["previous_rank"] == 4
    assert "entries/shortest.html" not in files
    for name in ("index.html", "leaderboard.md", "leaderboard.txt"):
        assert "No longer entered: shortest (was 1)" in files[name]

    typed(contest, "publish", "elsewhere")
    assert "  longer: up 1\n" in (contest / "elsewhere/leaderboard.txt").read_text()

    typed(contest, "run")  # with no change
    files = published(contest)
    assert "Since" not in files["leaderboard.txt"] and "No longer" not in files["index.html"]
    assert all(each["previous_rank"] == each["rank"] for each in entries(files).values())


def test_a_rehearsal_is_no_publication(contest):
    published(contest, "--force")
    (contest / "entries/shortest.sh").unlink()
    typed(contest, "run", "entries")
    assert "Since" not in published(contest)["leaderboard.txt"]


def test_a_run_shows_the_rulings_and_only_warns_of_one_that_does_not_fit(contest):
    rulings = "[{disqualify: twin, reason: '[b]A copy.'}, {disqualify: absent, reason: x}]"
    append(contest / "puzzles/contest.yaml", f"rulings: {rulings}")
    done = Shell(contest).judge("run", "entries")
    assert re.search(r"- +twin +3 .*\n +disqualified: \[b\]A copy", done.stdout)
    assert "contest.yaml:3: there is no entry 'absent'" in done.stderr
    assert done.returncode == 0


def test_a_run_on_the_samples_never_displaces_the_real_standings(contest):
    typed(contest, "run", "entries", "--sample")
    assert json.loads(published(contest)["leaderboard.json"])["sample"] is False
    for path in contest.glob("puzzles/[123]-*"):
        path.unlink()
    files = published(contest, "--sample")
    assert "Status on the samples" in files["index.html"]
    assert "<mark>o</mark>" in files["entries/shortest.html"]
    assert not found(["qzj", *LOGS], files)


def test_standings_wait_for_the_deadline_unless_the_organiser_insists(contest):
    append(contest / "puzzles/contest.yaml", "deadline: 2999-01-01T00:00:00Z")
    for flags in ((), ("--reveal",)):
        assert "--force" in typed(contest, "publish", "site", *flags, status=2).stderr
    assert not (contest / "site").exists()
    assert "Provisional standings" in published(contest, "--force")["index.html"]


def test_standings_wait_for_an_entry_that_this_host_failed(tmp_path, host):
    arena = Arena(tmp_path)
    arena.configure("languages: {perl: {programs: [/nowhere/perl]}}")
    arena.enter({"unlucky.pl": "print 1"})
    arena.run()
    assert "left unlucky unjudged" in typed(tmp_path, "publish", "site", status=2).stderr
    files = published(tmp_path, "--force")
    assert "1 entry could not be judged" in files["leaderboard.md"]
    assert not found(["/nowhere"], files)


@pytest.mark.parametrize(
    ("file", "addition", "said"),
    [
        ("okapi.txt", "aaa\n", "(puzzle 3-qzj-xvk)"),
        ("contest.yaml", "limits: {cpu_seconds: 1}", "(limits)"),
        ("contest.yaml", "require_optimal: true", "(require_optimal)"),
        (
            "contest.yaml",
            "rulings:\n- {disqualify: twin, reason: x}\n- {disqualify: longr, reason: x}",
            "contest.yaml:5: there is no entry 'longr'; did you mean 'longer'?",
        ),
        ("contest.yaml", "rulings: [{order: [longer], reason: x}]", "no shared rank to decide"),
    ],
)
def test_a_contest_that_no_longer_fits_the_run_is_refused(contest, file, addition, said):
    append(contest / "puzzles" / file, addition)
    assert said in typed(contest, "publish", "site", status=2).stderr


def test_puzzles_that_differ_from_the_kits_fingerprint_are_refused(contest):
    typed(contest, "kit", "kit")
    append(contest / "puzzles/1-pets.yaml", "# A comment changes nothing.\n")
    assert (contest / "kit/fingerprint.txt").read_text() in published(contest)["leaderboard.txt"]
    append(contest / "puzzles/1-pets.yaml", "title: Another\n")
    assert "fingerprint" in typed(contest, "publish", "site", status=2).stderr
    assert "not one that a kit announced" in published(contest, "--force")["judging.html"]


def test_puzzles_that_have_moved_are_found_with_an_option(contest):
    (contest / "puzzles").rename(contest / "moved")
    append(contest / "moved/contest.yaml", "title: Moved")
    assert "# Moved" in published(contest, "--puzzles", "moved")["leaderboard.md"]


def test_the_built_in_contest_is_found_again_and_is_called_practice(tmp_path, host):
    write(tmp_path, {"entries/idle.sh": "echo none"})
    typed(tmp_path, "run", "entries")
    assert "This is a practice contest" in published(tmp_path)["leaderboard.txt"]


def test_public_and_private_folders_never_overlap(contest):
    for out in (".", "puzzles/site", ".judge", "entries"):
        assert "must stay private" in typed(contest, "publish", out, status=2).stderr
    typed(contest, "publish", "site", "--anonymous", "--key", "site/key.json", status=2)
    typed(contest, "feedback", "site/private")
    for command in ("publish", "kit"):
        assert "must stay private" in typed(contest, command, "site", status=2).stderr
    typed(contest, "publish", "other")
    assert "is public" in typed(contest, "feedback", "other/private", status=2).stderr


def test_publishing_before_any_run_says_what_to_do_and_makes_nothing(tmp_path):
    write(tmp_path, {"notes": ""})
    assert "use `judge run` first" in typed(tmp_path, "publish", "site", status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes"]
