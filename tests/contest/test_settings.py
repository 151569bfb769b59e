import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml

from judge.contest.folder import CHECKOUT_FOLDER
from judge.contest.settings import RunLimits, Settings, Timing
from judge.files.keys import keys_of, sections_of
from judge.files.yaml import load_yaml
from judge.sandbox.command import Limits


def test_the_builtin_settings_spell_out_the_defaults():
    assert load_yaml(CHECKOUT_FOLDER / "contest.yaml", Settings) == Settings()


def test_a_key_that_is_given_leaves_the_others_at_their_defaults(folder):
    folder.settings(
        "title: Spring\ndeadline: 2027-06-13T20:00:00-04:00\nlimits: {cpu_seconds: 0.5}\n"
        "tie_break: none\ntiming: {rounds: 3}\nrequire_exit_zero: yes"
    )
    settings = folder.load().settings
    assert (settings.title, settings.tie_break) == ("Spring", "none")
    assert settings.require_exit_zero is True
    assert settings.deadline == datetime(2027, 6, 14, tzinfo=UTC)
    assert settings.limits == RunLimits(cpu_seconds=0.5)
    assert settings.timing == Timing(rounds=3, max_rounds=10_000, budget_seconds=60, margin=0.001)


def test_the_default_limits_reach_the_sandbox():
    assert RunLimits().sandbox() == Limits(
        cpu_seconds=5,
        wall_seconds=15,
        memory_mb=512,
        output_kb=1024,
        processes=64,
        open_files=256,
        scratch_mb=64,
    )


def test_the_entry_policy_becomes_the_contests_rules(folder):
    folder.settings("entries: {languages: [c], own_builds: no}\nlanguages: {c: {flags: -O3}}")
    rules = folder.load().rules
    assert list(rules.languages) == ["c"]
    assert rules.languages["c"].flags == "-O3"
    assert rules.policy.own_builds is False


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("limits: {cpu_seconds: 0}", "limits.cpu_seconds cannot be '0'; give a number from"),
        ("limits: {memory_mb: 512MB}", "give a whole number from 1 to"),
        ("limits: {cpu_second: 1}", "in limits; did you mean 'cpu_seconds'?"),
        ("tie-break: strict", "did you mean 'tie_break'?"),
        ("tie_break: fastest", "give one of adaptive, none, strict"),
        ("timing: {margin: 1%}", "give a fraction, such as 0.01 for 1%"),
        ("timing: {rounds: 30000}", "rounds is 30000 but max_rounds is 10000; raise max_rounds"),
        ("deadline: 2027-06-13", "give a date and time with its zone"),
        ("game: CAT-DOG", "there is no game 'cat-dog'; did you mean 'catdog'?"),
        ("format: 0", "format cannot be '0'; give 1"),
        ("entries: {languages: [pyhton]}", "did you mean 'python'?"),
        ("languages: {cobol: {title: COBOL}}", "languages.cobol is a new language"),
    ],
)
def test_a_bad_setting_is_reported_with_its_line_and_a_remedy(folder, text, words):
    folder.settings(f"# settings\n{text}")
    (fault,) = folder.faults()
    assert fault.startswith("contest.yaml:2: ")
    assert words in fault


@pytest.mark.parametrize("name", ["contest.yaml", "01.yaml"])
def test_a_newer_format_is_one_clear_error(folder, name):
    folder.write(name, "holograms: true\nformat: 5\n")
    assert folder.faults() == [
        f"{name}:2: format 5 is newer than this judge, which reads format 4; upgrade judge"
    ]


def every_key(schema):
    for name in keys_of(schema):
        section = sections_of(schema).get(name)
        yield from (f"{name}.{inner}" for inner in every_key(section)) if section else [name]


def test_every_key_has_its_line_in_the_docs():
    docs = Path(__file__).parents[2] / "docs"
    cells = " ".join(re.findall(r"^\|([^|]*)\|", (docs / "formats.md").read_text(), re.MULTILINE))
    # formats.md sends the reader to an example in entries.md for the rest of `entries`.
    example = re.search(r"```yaml\n(entries:.*?)```", (docs / "entries.md").read_text(), re.DOTALL)
    shown = yaml.safe_load(example[1])["entries"]
    documented = {
        *re.findall("`(.*?)`", cells),
        *(f"entries.{key}" for key in shown),
        *(f"entries.build.{key}" for key in shown["build"]),
    }
    assert [key for key in every_key(Settings) if key not in documented] == []
