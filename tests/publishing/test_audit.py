"""An audit passes what was published, and fails whatever was changed since."""

import hashlib
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.harness import SHORTEST as SHELL_ENTRY
from tests.harness import write
from tests.in_process import append, typed
from tests.publishing.forging import edit, repack, swap

FORMAT_1 = Path(__file__).parent / "format-1"
SHORTEST, FORGED = b"cat\ncot\ncog\ndog\n", b"cat\ncog\ndog\n"


def answer(site, content):
    return site / "answers" / f"{hashlib.sha256(content).hexdigest()}.txt"


def a_ladder(site):
    answer(site, SHORTEST).write_bytes(b"cat\ncot\ngot\ndog\n")  # as valid, and as short


def a_ladder_and_its_digest(site):
    answer(site, FORGED).write_bytes(FORGED)
    swap(site / "evidence.json", answer(site, SHORTEST).stem, answer(site, FORGED).stem)


def a_verdict_without_its_answer(site):
    edit(site / "evidence.json", lambda all: all["entries"][0]["runs"][0].pop("answer"))


def a_rank(site):
    edit(site / "leaderboard.json", lambda all: all["entries"][3].update(rank=1))


def a_rank_on_the_page(site):
    swap(site / "index.html", "<b>4</b>", "<b>1</b>")


def a_sample(site):
    edit(site / "evidence.json", lambda all: all["rounds"][0].update(longer=[1, 1, 1]))


def a_dictionary(site):
    append(next(site.glob("puzzles/dictionaries/*")), "aaa\n")


def the_settings(site):
    swap(site / "puzzles/contest.yaml", "cpu_seconds: 5.0", "cpu_seconds: 50.0")


def the_sealed_settings(site):
    swap(site / "puzzles/sealed-settings.json", '"cpu_seconds": 5.0', '"cpu_seconds": 50.0')


def the_method(site):
    edit(site / "evidence.json", lambda all: all["method"].update(objective="max"))


def a_rank_and_its_digits(site):
    edit(site / "leaderboard.json", lambda all: all["entries"][0].update(rank=10**400))


def a_run_that_is_said_to_be_left_out(site):
    runs = [{"verdict": "NA"}] * 3
    edit(site / "evidence.json", lambda all: all["entries"][-1].update(runs=runs))


def a_sources_path(site):
    files = {"a/" * 3000 + "b": "0" * 64}
    edit(site / "evidence.json", lambda all: all["entries"][0]["source"].update(files=files))


def the_salt(site):
    edit(site / "evidence.json", lambda all: all.update(salt="1" * 64))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (a_ladder, "has been changed"),
        (a_ladder_and_its_digest, "published as accepted (score 3), but it is wrong answer"),
        (a_verdict_without_its_answer, "no answer for the verdict to rest on"),
        (a_rank, "longer: its rank is published as 1, but works out as 4"),
        (a_rank_on_the_page, "index.html is not what the evidence gives"),
        (a_sample, "longer: its CPU time is published as"),
        (a_dictionary, "the puzzles do not have the published fingerprint"),
        (the_settings, "limits in puzzles/contest.yaml is not as it was sealed"),
        (the_sealed_settings, "the puzzles do not have the published fingerprint"),
        (the_method, "has another method than puzzles/contest.yaml gives"),
        (a_rank_and_its_digits, "its rank is published as 1000"),
        (a_run_that_is_said_to_be_left_out, "twin: its rank is published as 1"),
        (a_sources_path, "a file's path is too long"),
        (the_salt, "the puzzles do not have the published fingerprint"),
    ],
)
def test_an_audit_fails_after_a_change_to(site, change, said):
    change(site)
    assert "AUDIT FAILED" in typed(site, "audit", ".", status=1).stdout
    repack(site)  # as a forger would
    for place in (".", "evidence.zip"):
        assert said in typed(site, "audit", place, status=1).stdout


def test_an_audit_holds_the_puzzles_to_the_fingerprint_of_the_kit(site):
    announced = (site.parent / "kit/fingerprint.txt").read_text()
    said = typed(site, "audit", ".", "--fingerprint", announced).stdout
    assert "18 worked out again" in said
    assert "6 more taken on trust" in said
    assert "given" in typed(site, "audit", ".", "--fingerprint", "f" * 64, status=1).stdout


@pytest.mark.skipif(not shutil.which("sha256sum"), reason="there is no sha256sum")
def test_the_fingerprint_can_be_checked_without_the_judge(site):
    salt = json.loads((site / "evidence.json").read_text())["salt"]
    script = f"{{ echo {salt}; LC_ALL=C ls [0-9]*.yaml */* *.json | xargs sha256sum; }}"
    said = subprocess.check_output(f"{script} | sha256sum", shell=True, cwd=site / "puzzles")
    assert said.split()[0] + b"\n" == (site.parent / "kit/fingerprint.txt").read_bytes()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda all: all.update(format=99), "upgrade judge"),
        (lambda all: all["method"].update(version=99), "ranked by method 99"),
        (lambda all: all["entries"][0]["runs"].pop(), "lacks a run"),
        (lambda all: all["entries"][0]["runs"][0].update(answer="../index"), "is damaged"),
        (lambda all: all["entries"][0]["runs"][0].update(score=10**400), "is larger than any"),
    ],
)
def test_evidence_that_cannot_be_read_is_a_bad_file(site, change, said):
    edit(site / "evidence.json", change)
    assert said in typed(site, "audit", ".", status=2).stderr


def test_a_reveal_in_format_1_will_always_pass(tmp_path):
    assert "Audit passed" in typed(tmp_path, "audit", FORMAT_1).stdout


@pytest.mark.parametrize("claim", [{"judge": "0.2.0"}, {"judge": "99"}, {"pages": ""}])
def test_claiming_another_version_gets_no_changed_page_passed(site, claim):
    edit(site / "evidence.json", lambda all: all.update(claim))
    swap(site / "leaderboard.md", "| 4 |", "| 1 |")
    repack(site)
    assert "NOT CHECKED" in typed(site, "audit", ".", status=2).stdout
    a_rank_on_the_page(site)
    repack(site)
    assert "longer: index.html does not give" in typed(site, "audit", ".", status=1).stdout


def revealed(arena, settings, more):
    arena.configure(settings)
    arena.enter({"one.sh": SHELL_ENTRY, "other.sh": f"{more}\n{SHELL_ENTRY}"})
    for command in (("kit", "kit"), ("run", "entries"), ("publish", "site", "--reveal")):
        typed(arena.folder, *command)
    return arena.folder / "site"


def test_the_rounds_of_a_strict_tie_break_are_no_choice_of_the_organisers(arena):
    site = revealed(arena, "tie_break: strict\ntiming: {rounds: 1}", "# too")
    assert "as the organiser chose" not in (site / "index.html").read_text()


def test_claiming_an_earlier_method_gets_no_rank_passed(arena):
    site = revealed(arena, "timing: {rounds: 1}", "for n in $(seq 30000); do :; done")

    def share_a_rank(evidence):
        evidence["pages"] = ""
        for entry in evidence["entries"]:
            entry["recorded"] = {"score": 3, "rank": 1}

    edit(site / "evidence.json", share_a_rank)
    edit(site / "leaderboard.json", lambda all: all["entries"][1].update(rank=1))
    swap(site / "index.html", "<b>2</b>", "<b>1</b>")
    repack(site)
    assert "its rank is published as 1" in typed(site, "audit", ".", status=1).stdout
    edit(site / "evidence.json", lambda all: all["method"].update(version=2))
    repack(site)
    assert "The kit promised a later method" in typed(site, "audit", ".", status=2).stdout


def test_a_checker_whose_message_varies_does_not_fail_an_honest_audit(tmp_path, host):
    files = {
        "puzzles/contest.yaml": "{game: custom, checker: check.sh}",
        "puzzles/check.sh": 'od -N8 -x /dev/urandom > "$3/teammessage.txt"; exit 43\n',
        "puzzles/one.yaml": "args: x",
        "entries/wrong.sh": "echo 1",
    }
    write(tmp_path, files)
    assert "wrong answer on one: 0000000 " in typed(tmp_path, "run", "entries").stdout
    typed(tmp_path, "publish", "site", "--reveal")
    assert "Audit passed" in typed(tmp_path, "audit", "site").stdout


def test_the_puzzles_of_format_1_will_always_get_the_same_fingerprint(tmp_path):
    evidence = json.loads((FORMAT_1 / "evidence.json").read_text())
    puzzles = shutil.copytree(FORMAT_1 / "puzzles", tmp_path / "puzzles")
    seal = {"format": 1, "salt": evidence["salt"], "fingerprint": evidence["fingerprint"]}
    (puzzles / "seal.json").write_text(json.dumps(seal))
    (puzzles / "sample").mkdir()
    (puzzles / "sample/words").write_text("cat\ncot\n")
    (puzzles / "sample/one.yaml").write_text("{dictionary: words, start: cat, end: cot}")
    assert evidence["fingerprint"] in typed(tmp_path, "kit", "kit").stdout
