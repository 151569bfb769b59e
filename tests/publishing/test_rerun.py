"""Published sources are those on the receipts, and an audit can run them again."""

import hashlib
import json
import re
import shutil
from types import SimpleNamespace

import pytest

from judge.contest.load import load_contest
from judge.publishing.auditing.rerun import Rerun, _compare
from judge.results import SKIPPED, EntryReport, Outcome, Verdict
from tests.entries.support import zipped
from tests.harness import LONGER, SHORTEST, Arena, c_entry, write
from tests.in_process import append, contents, typed
from tests.problems import ENTRANTS, PUZZLES
from tests.publishing.forging import edit, repack, swap

MAIL = {
    "quick.c": c_entry(),
    "slow/main.c": c_entry("burn(0.02);"),
    "slow/index.html": "<script>alert(1)</script>",
    "longer.zip": zipped({"main.sh": LONGER}),
}
TIMING = "timing: {rounds: 3, budget_seconds: 0}"


@pytest.fixture(scope="module")
def published_once(tmp_path_factory, host):
    arena = Arena(tmp_path_factory.mktemp("sources"))
    arena.configure(TIMING)
    write(arena.folder / "mail", MAIL)
    typed(arena.folder, "kit", "kit")
    for path in (arena.folder / "mail").iterdir():
        typed(arena.folder, "submit", path, status=int(path.stem == "longer"))
    typed(arena.folder, "run", "entries")
    typed(arena.folder, "publish", "site", "--reveal", "--sources")
    return arena.folder


@pytest.fixture
def home(published_once, tmp_path):
    return shutil.copytree(published_once, tmp_path / "home")


def entries(site):
    listed = json.loads((site / "evidence.json").read_text())["entries"]
    return {entry["name"]: entry for entry in listed}


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def rerun(home, status=0):
    return typed(home, "audit", "site", "--rerun", status=status).stdout


def test_the_evidence_always_has_the_digest_on_the_receipt_and_the_toolchain(home):
    typed(home, "publish", "site", "--reveal")
    assert not (home / "site/sources").exists()
    for name, entry in entries(home / "site").items():
        receipt = json.loads((home / f"entries/.submissions/{name}/1/receipt.json").read_text())
        assert entry["source"] == {"sha256": receipt["sha256"], "counted_for": {"": 0}}
        assert receipt["sha256"] in (home / f"site/entries/{name}.html").read_text()
    assert re.match(r"C: .*\d+\.\d+", entries(home / "site")["quick"]["toolchains"][0])
    assert "published without --sources" in rerun(home, status=2)


def test_a_rerun_confirms_the_scores_and_the_order_of_times(home):
    assert "may be published" in (home / "kit/RULES.md").read_text()
    said = rerun(home)
    assert "of 3 entries, 3 gave the published verdicts and scores" in said
    assert "  confirmed: quick ahead of slow" in said
    assert all(path.suffix == ".txt" for path in (home / "site/sources").iterdir())


def test_a_swapped_source_is_caught_by_its_digest(home):
    site, forged = home / "site", c_entry("/* another */")
    (site / f"sources/{sha256(MAIL['quick.c'])}.txt").write_text(forged)
    repack(site)
    assert "has been changed" in typed(site, "audit", ".", status=1).stdout

    def name_it(evidence):
        evidence["entries"][1]["source"]["files"] = {"quick.c": sha256(forged)}

    write(site, {f"sources/{sha256(forged)}.txt": forged})
    edit(site / "evidence.json", name_it)
    repack(site)
    assert "quick: its source does not have its SHA" in typed(site, "audit", ".", status=1).stdout


def forge_source(site, old, new):
    """So that the site agrees with itself, and only running the source can tell."""
    (site / f"sources/{sha256(old)}.txt").unlink()
    write(site, {f"sources/{sha256(new)}.txt": new})
    for path in (site / "evidence.json", *site.glob("entries/*")):
        path.write_text(path.read_text().replace(sha256(old), sha256(new)))
    repack(site)
    assert "Audit passed" in typed(site, "audit", ".").stdout


def test_answers_that_the_source_does_not_give_are_caught_by_a_rerun(home):
    forge_source(home / "site", MAIL["quick.c"], c_entry('puts("cat"); return 0;'))
    said = rerun(home, status=1)
    assert "quick on 1-pets: published as accepted (score 3), but wrong answer here" in said


def test_times_that_the_source_does_not_take_are_reported_and_are_no_fraud(home):
    forge_source(home / "site", MAIL["quick.c"], c_entry("burn(0.05);"))
    said = rerun(home)
    assert "not confirmed: quick ahead of slow: the other way round here" in said
    assert "no sign of fraud" in said


def test_another_toolchains_result_is_no_fraud(home):
    site = home / "site"
    [toolchain] = entries(site)["quick"]["toolchains"]
    for path in (site / "evidence.json", site / "entries/quick.html", site / "entries/slow.html"):
        swap(path, toolchain, "C: 0.1")
    forge_source(site, MAIL["quick.c"], c_entry("return 0;"))
    assert "the toolchain here is another" in rerun(home)


def test_a_random_entrys_other_score_is_no_fraud(arena):
    wanders = "echo cat; for _ in $(seq $(shuf -i 1-9999 -n 1)); do echo rat; echo cat; done\n"
    arena.enter({"wanders.sh": f"[ $2 = cat ] && {{ {wanders} }} | head -n -1\n{SHORTEST}"})
    arena.configure("tie_break: none")
    for command in ("kit kit", "run entries", "publish site --reveal --sources"):
        typed(arena.folder, *command.split())
    assert entries(arena.folder / "site")["wanders"]["runs"][0]["verdict"] == "AC"
    assert "its results vary from run to run" in rerun(arena.folder)


def ran(verdict, **facts):
    return Outcome(verdict=Verdict(verdict), **facts)


RIGHT = ran("AC", score=3)


@pytest.mark.parametrize(
    ("published", "here", "in_another_sandbox", "said"),
    [
        ((RIGHT, SKIPPED), (RIGHT, RIGHT), False, "fraud"),
        ((ran("TLE"), SKIPPED), (RIGHT, RIGHT), False, "depends on the machine"),
        (ran("RTE"), RIGHT, False, "fraud"),
        (ran("RTE"), RIGHT, True, "the sandbox here is another"),
        (ran("RTE", varied=True), RIGHT, False, "its results varied"),
        (RIGHT, ran("CE", code="machine"), False, "machine"),
        (RIGHT, ran("RTE", code="machine"), False, "machine"),
        (ran("AC", score=4, cpu_seconds=4.9), RIGHT, False, "most of its time"),
        (ran("AC", score=4, cpu_seconds=0.1), RIGHT, True, "fraud"),
        ((ran("NA"), RIGHT), (ran("NA"), ran("JE", reason="no rustc")), False, "one (no rustc)"),
    ],
)
def test_what_explains_a_difference(judged_once, published, here, in_another_sandbox, said):
    def entry(outcomes):
        two = outcomes if isinstance(outcomes, tuple) else (outcomes, outcomes)
        return EntryReport(name="one", author=None, language="C", outcomes=(*two, two[1]))

    contest, report = load_contest(judged_once / "puzzles", part="secret"), Rerun()
    rows = {"one": SimpleNamespace(entry=entry(here))}
    unexplained = _compare({"one": entry(published)}, rows, contest, in_another_sandbox, report)
    [found] = *report.differences, *report.not_run, *["fraud"] * len(unexplained)
    assert said in found


def test_a_rerun_without_the_support_files_is_incomplete_and_no_fraud(arena):
    arena.configure("tie_break: none\nsupport_files: [../given.h]")
    write(arena.folder, {"given.h": "#define GIVEN 1\n"})
    arena.enter({"needs-it.c": '#include "given.h"\n' + c_entry()})
    for command in ("kit kit", "run entries", "publish site --reveal --sources"):
        typed(arena.folder, *command.split())
    site = arena.folder / "site"
    (site / "sources" / (sha256("#define GIVEN 1\n") + ".txt")).unlink()
    repack(site)
    assert "the support files are not here" in rerun(arena.folder, status=2)
    edit(site / "evidence.json", lambda all: all.pop("support"))
    repack(site)
    assert "the support files are not here" in rerun(arena.folder, status=2)


def test_a_rerun_uses_no_command_of_the_contests(arena):
    arena.configure("tie_break: none\nlanguages: {c: {flags: -DGIVEN=1}}")
    arena.enter({"needs-flag.c": c_entry("if (!GIVEN) return 1;")})
    for command in ("kit kit", "run entries", "publish site --reveal --sources"):
        typed(arena.folder, *command.split())
    assert "but not built here; the contest built it with commands of" in rerun(arena.folder)


def test_entrants_of_several_problems_are_run_again_too(tmp_path, host):
    write(tmp_path, PUZZLES | ENTRANTS)
    for command in ("kit kit", "run entries", "publish site --reveal --sources"):
        typed(tmp_path, *command.split())
    assert re.search(r"of (\d) entries, \1 gave the published", rerun(tmp_path))


def test_sources_need_a_kit_that_warned_and_standings_with_names(home):
    publish = "publish", "other", "--reveal", "--sources"
    assert "tells who wrote it" in typed(home, *publish, "--anonymous", status=2).stderr
    append(home / "puzzles/contest.yaml", "private_sources: true\n")
    typed(home, "kit", "kit")
    assert "will not be published" in (home / "kit/RULES.md").read_text()
    swap(home / "puzzles/contest.yaml", "private_sources: true", "")
    assert "did not warn" in typed(home, *publish, "--force", status=2).stderr
    (home / "puzzles/seal.json").unlink()
    assert "no kit has warned" in typed(home, *publish, status=2).stderr
    assert not (home / "other").exists()


def test_an_anonymous_reveal_has_no_source_and_no_files_name(home):
    typed(home, "publish", "site", "--reveal", "--anonymous")
    for name, content in contents(home / "site").items():
        assert not re.search(rb"burn\(|quick\.c|longer\.zip", content), name
