"""Which submission counts, and that none is ever lost."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from judge.contest.folder import builtin_folder
from judge.contest.load import load_contest
from judge.contest.settings import Settings
from judge.entries.listing import find_entries, found_at
from judge.entries.policy import EntryPolicy, rules_for
from judge.errors import InputError
from judge.organising.admission import LateError, admit
from judge.organising.receipts import lateness
from judge.organising.received import read_moment
from judge.organising.submissions import file_submission
from tests.harness import SHORTEST, write
from tests.in_process import contents, typed

CONTEST = load_contest(builtin_folder(), part="sample")
RULES = CONTEST.rules


@pytest.fixture
def entries(tmp_path):
    (tmp_path / "entries").mkdir()
    return tmp_path / "entries"


def submit(entries, files, *, name=None, day=1, late=False):
    mail = entries.parent / "mail"
    write(mail, files)
    path = mail / next(iter(files)).partition("/")[0]
    received = datetime(2027, 6, day, tzinfo=UTC)
    found = found_at(path, RULES)
    return file_submission(found, entries, CONTEST, name=name, received=received, late=late)


def counting(entries):
    return {name: text.decode() for name, text in contents(entries).items() if name[0] != "."}


def kept(entries):
    return sorted(
        t.decode() for n, t in contents(entries).items() if n[0] == "." and "json" not in n
    )


def test_the_last_one_received_counts_whatever_its_form_and_all_are_kept(entries):
    submit(entries, {"ladder.c": "first"}, name="v1.2", day=1)
    submit(entries, {"project/src/main.py": "third"}, name="v1.2", day=3)
    assert not submit(entries, {"ladder.tar.gz": "second"}, name="v1.2", day=2).counts
    assert counting(entries) == {"v1.2/src/main.py": "third"}
    submit(entries, {"solve": "#!/bin/sh"}, name="v1.2", day=3)
    assert [found.name for found in find_entries(entries, RULES)[0]] == ["v1.2"]
    assert list(counting(entries).values()) == ["#!/bin/sh"]
    assert kept(entries) == ["#!/bin/sh", "first", "second", "third"]


@pytest.mark.parametrize(("file", "name"), [("ladder.py", None), ("other.c", "LADDER")])
def test_a_namesake_is_refused_unless_it_is_named_exactly(entries, file, name):
    submit(entries, {"ladder.c": "first"})
    with pytest.raises(InputError, match="replace it with --name 'ladder'"):
        submit(entries, {file: "second"}, name=name)
    assert counting(entries) == {"ladder.c": "first"}


def test_one_submission_never_replaces_two_entries(entries):
    write(entries, {"ladder.c": "one's", "ladder.py": "another's"})
    with pytest.raises(InputError, match=r"could mean ladder\.c or ladder\.py"):
        submit(entries, {"new.c": ""}, name="ladder")
    assert len(counting(entries)) == 2


def test_a_name_that_is_another_entrys_file_is_refused(entries):
    submit(entries, {"ladder.c": "first"})
    with pytest.raises(InputError, match="is in the way"):
        submit(entries, {"project/main.c": "second"}, name="ladder.c")
    assert kept(entries) == ["first"]


def test_an_entry_that_was_put_there_or_edited_by_hand_is_kept_too(entries):
    write(entries, {"ladder.py": "by hand"})
    submit(entries, {"ladder.c": "first"}, name="ladder")
    write(entries, {"ladder.c": "edited"})
    [aside] = submit(entries, {"ladder.c": "second"}, name="ladder").set_aside
    assert aside.read_text() == "edited"
    assert kept(entries) == ["by hand", "edited", "first", "second"]


@pytest.mark.parametrize("name", ["", "..", "../x", ".x", "README", "a\x1bb", " a", "x" * 101])
def test_a_name_that_would_escape_or_hide_the_entry_is_refused(entries, name):
    with pytest.raises(InputError, match="cannot name an entry"):
        submit(entries, {"ladder.c": ""}, name=name)
    assert not list(entries.iterdir())


def test_a_link_in_a_submitted_folder_is_never_followed(entries, tmp_path):
    write(tmp_path, {"private.c": "private", "mail/project/main.c": ""})
    (tmp_path / "mail/project/link.c").symlink_to(tmp_path / "private.c")
    with pytest.raises(InputError, match=r"link\.c is a link"):
        submit(entries, {"project/main.c": ""})
    assert not contents(entries)


def test_lateness_is_recorded_and_read_from_a_receipt_of_format_1(entries):
    submit(entries, {"early.c": ""})
    submit(entries, {"tardy.c": ""}, day=20, late=True)
    assert json.loads((entries / ".submissions/tardy/1/receipt.json").read_text()) == {
        "format": 1,
        "number": 1,
        "received": "2027-06-20T00:00:00Z",
        "late": True,
        "sha256": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
    }
    found = find_entries(entries, RULES)[0]
    for day, late in ((13, {"tardy": {"": 7}}), (30, {})):
        settings = Settings(deadline=datetime(2027, 6, day, tzinfo=UTC))
        assert lateness(entries, found, replace(CONTEST, settings=settings)) == late


def test_the_deadline_holds_to_the_second_in_any_zone(arena):
    arena.configure("deadline: 2020-06-13T23:59:59-04:00")
    write(arena.folder, {"ladder.sh": SHORTEST})
    for late in ("2020-06-14T04:00:00Z", "Sun, 14 Jun 2020 06:00:00 +0200"):
        done = typed(arena.folder, "submit", "ladder.sh", "--received", late, status=1)
        assert "after the deadline" in " ".join(done.stdout.split())
    for unclear in ("2020-06-13", "at 9:00"):
        typed(arena.folder, "submit", "ladder.sh", "--received", unclear, status=2)
    assert not contents(arena.folder / "entries")
    done = arena.judge("submit", "ladder.sh", "--received", "Date: Sun, 14 Jun 2020 05:59:59 +0200")
    assert "This is the submission that counts." in done.stdout


def test_a_deadline_lasts_to_the_end_of_its_second(arena):
    arena.configure("deadline: 2020-06-13T23:59:59Z")
    contest = load_contest(arena.folder / "puzzles", part="sample")
    write(arena.folder, {"ladder.sh": SHORTEST})
    last = datetime(2020, 6, 13, 23, 59, 59, 999_999, tzinfo=UTC)
    assert not admit(arena.folder / "ladder.sh", contest, received=last).receipt.late
    assert contest.settings.is_before_closing(last)
    with pytest.raises(LateError, match="received 14 June 2020, 00:00:00 UTC, after"):
        admit(arena.folder / "ladder.sh", contest, received=last + timedelta(microseconds=1))


def test_a_time_is_read_exactly_or_refused():
    for end in ("21:05 GMT", "17:05:00 EDT", "23:05:00 +0200 (CEST)", "21:05:00 -0000 (UTC)"):
        assert read_moment(f"Sun, 13 Jun 2027 {end}") == datetime(2027, 6, 13, 21, 5, tzinfo=UTC)
    for end in ("9:05 PM", "9:05 PM -0400", "23:05:00 CEST", "23:05 +02:00", "23:05 GMT+2"):
        assert read_moment(f"13 Jun 2027 {end}") is None


def test_a_pattern_names_a_course_sites_folders_and_keeps_namesakes_apart(tmp_path):
    rules = rules_for(EntryPolicy(name_pattern=r"(.+)_\d+_assignsubmission_file"), {})
    folders = [f"{n}_assignsubmission_file" for n in ("Only One_1", "Twice_2", "Twice_3")]
    write(tmp_path, {f"{folder}/a.c": "" for folder in [*folders, "model"]})
    names = [found.name for found in find_entries(tmp_path, rules)[0]]
    assert names == ["Only One", *folders[1:], "model"]
