"""The log: what it keeps, in what order, and under which names."""

import contextlib
import itertools
import json
import os
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from judge.contest.folder import builtin_folder
from judge.contest.load import load_contest
from judge.contest.settings import Late, Settings
from judge.entries.listing import find_entries
from judge.entries.policy import EntryPolicy, rules_for
from judge.errors import InputError
from judge.organising.received import read_moment
from judge.submissions.admission import NotOpenError, admit
from judge.submissions.log import Log
from tests.harness import SHORTEST, write
from tests.in_process import contents, typed

CONTEST = load_contest(builtin_folder(), part="sample")
RULES = CONTEST.rules


@pytest.fixture
def entries(tmp_path):
    (tmp_path / "entries").mkdir()
    return tmp_path / "entries"


def june(day):
    return datetime(2027, 6, day, tzinfo=UTC)


def submit(entries, files, *, name=None, day=1):
    write(mail := entries.parent / "mail", files)
    path = mail / next(iter(files)).partition("/")[0]
    return admit(path, CONTEST, Log(entries, RULES), name=name, received=june(day))


def texts(entries):
    """Of each entrant's submissions, in order."""

    def text(path):
        return (path.read_bytes() if path.is_file() else b"".join(contents(path).values())).decode()

    histories = Log(entries, RULES).read().items()
    return {name: [text(each.entry.path) for each in h.submissions] for name, h in histories}


def test_all_are_kept_in_the_order_received_whatever_their_form(entries):
    submit(entries, {"ladder.c": "first"}, name="v1.2", day=1)
    submit(entries, {"project/src/main.py": "third"}, name="v1.2", day=3)
    submit(entries, {"ladder.py": "second"}, name="v1.2", day=2)
    submit(entries, {"solve": "#!/bin/sh"}, name="v1.2", day=3)
    assert texts(entries) == {"v1.2": ["first", "second", "third", "#!/bin/sh"]}
    assert os.listdir(entries) == [".submissions"]


@pytest.mark.parametrize(("file", "name"), [("ladder.py", None), ("other.c", "LADDER")])
def test_a_namesake_is_refused_unless_it_is_named_exactly(entries, file, name):
    submit(entries, {"ladder.c": "first"})
    with pytest.raises(InputError, match="--name 'ladder'"):
        submit(entries, {file: "second"}, name=name)
    assert texts(entries) == {"ladder": ["first"]}


def test_one_submission_never_replaces_two_entries(entries):
    write(entries, {"ladder.c": "one's", "ladder.py": "another's"})
    with pytest.raises(InputError, match=r"could mean ladder\.c or ladder\.py"):
        submit(entries, {"new.c": "x"}, name="ladder")
    assert len(texts(entries)) == 2


def test_what_is_put_there_by_hand_is_the_latest_until_a_later_one_comes(entries):
    write(entries, {"ladder.py": "by hand"})
    submit(entries, {"ladder.c": "first"}, name="ladder", day=2)
    write(entries, {"ladder.c": "mended"})
    submit(entries, {"ladder.c": "older"}, name="ladder", day=1)
    assert texts(entries) == {"ladder": ["by hand", "older", "first", "mended"]}
    submit(entries, {"ladder.c": "second"}, name="ladder", day=3)
    assert texts(entries) == {"ladder": ["by hand", "older", "first", "mended", "second"]}
    assert os.listdir(entries) == [".submissions"]


def test_what_is_put_there_by_hand_is_as_late_as_the_last_that_counted(entries):
    for day in (15, 25):
        submit(entries, {"tardy.c": "x"}, name="tardy", day=day)
    write(entries, {"tardy.c": "mended"})
    history = Log(entries, RULES).history_of("tardy")
    settings = Settings(deadline=june(13), late=Late(per_day=0.1, max_days=3))
    assert history.days_late(history.submissions[-1], "", settings) == 2


def test_what_a_reader_leaves_beside_a_submission_never_takes_its_place(entries):
    sent = submit(entries, {"m.c": "sent"}, name="a").entry.path.parent
    write(sent, dict.fromkeys([".DS_Store", ".m.c.swp", "m.c~", "a.out", "z.c", "b/m.c"], "x"))
    assert texts(entries) == {"a": ["sent"]}


def test_a_damaged_receipt_does_not_rename_its_entrant(entries):
    (submit(entries, {"m.c": "x"}, name="C/C++").entry.path.parents[1] / "receipt.json").unlink()
    submit(entries, {"m.c": "x"}, name="C/C++")
    assert texts(entries) == {"C/C++": ["x", "x"]}


NAMES = [
    "Vue.js Fans",
    "C/C++",
    ".hidden gems",
    "\U0001f469\u200d\U0001f4bb",
    "../x",
    "a.c",
    "README",
]


def test_names_stay_as_typed_and_none_is_a_path(entries):
    for name in NAMES * 2:
        submit(entries, {"ladder.c": name}, name=name)
    assert texts(entries) == {name: [name] * 2 for name in NAMES}
    assert sorted(os.listdir(entries.parent)) == ["entries", "mail"]
    assert len(os.listdir(entries / ".submissions")) == len(NAMES)


@pytest.mark.parametrize("name", ["", " \u200d", "a\x1bb", "x" * 101])
def test_a_name_that_cannot_be_shown_is_refused(entries, name):
    with pytest.raises(InputError, match="cannot name an entrant"):
        submit(entries, {"ladder.c": "x"}, name=name)
    assert not list(entries.iterdir())


def test_a_link_in_a_submitted_folder_is_never_followed(entries, tmp_path):
    write(tmp_path, {"private.c": "private", "mail/project/main.c": ""})
    (tmp_path / "mail/project/link.c").symlink_to(tmp_path / "private.c")
    with pytest.raises(InputError, match=r"link\.c is a link"):
        submit(entries, {"project/main.c": "x"})
    assert not contents(entries)


def test_whether_one_was_in_time_is_worked_out_whenever_it_is_asked(entries):
    submission = submit(entries, {"tardy.c": "x"}, day=20)
    receipt = json.loads((entries / ".submissions/tardy/1/receipt.json").read_text())
    assert (receipt["received"], "late" in receipt) == ("2027-06-20T00:00:00Z", False)
    history = Log(entries, RULES).history_of("tardy")
    for settings, is_in_time, days in (
        (Settings(deadline=june(30)), True, 0),
        (Settings(deadline=june(13)), False, 0),
        (Settings(start=june(21)), False, 0),
        (Settings(deadline=june(13), late=Late(per_day=0.1)), True, 7),
        (Settings(deadline=june(13), extensions={"TARDY": june(20)}), True, 0),
        (Settings(deadline=june(13), extensions={"other": june(20)}), False, 0),
        (
            Settings(deadline=june(9), extensions={"tardy": june(18)}, late=Late(per_day=0.5)),
            True,
            2,
        ),
    ):
        assert submission.is_in_time(settings) == is_in_time
        assert history.days_late(submission, "", settings) == days


@pytest.mark.parametrize("new", ["new.sh", "new/main.sh"])
def test_a_filing_that_is_killed_at_any_step_is_whole_or_never_was(tmp_path, monkeypatch, new):
    class Killed(BaseException):
        pass

    def dying(function):
        def step(*arguments, **options):
            if next(steps_left) <= 0:
                raise Killed
            return function(*arguments, **options)

        return step

    (start := tmp_path / "start/entries").mkdir(parents=True)
    submit(start, {"old.sh": "old"}, name="a")
    write(start, {"a.sh": "by hand"})
    seen = set()
    for count in range(30):
        entries = shutil.copytree(start, tmp_path / str(count) / "entries")
        steps_left = itertools.count(count, -1)
        with monkeypatch.context() as patch, contextlib.suppress(Killed):
            for name in ("rename", "unlink", "rmdir", "fsync"):
                patch.setattr(os, name, dying(getattr(os, name)))
            submit(entries, {new: "new"}, name="a", day=2)
        kept = texts(entries)["a"]
        assert kept in (["old", "by hand"], ["old", "by hand", "new"]), count
        seen.add((len(kept), next(steps_left) >= 0))
        submit(entries, {"next.sh": "next"}, name="a", day=3)
        assert texts(entries)["a"] == [*kept, "next"]
    assert seen == {(2, False), (3, False), (3, True)}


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
    log = Log(arena.folder / "entries", contest.rules)
    assert admit(arena.folder / "ladder.sh", contest, log, received=last).is_in_time(
        contest.settings
    )
    assert contest.settings.is_before_closing(last)
    with pytest.raises(NotOpenError, match="received 14 June 2020, 00:00:00 UTC, after"):
        admit(arena.folder / "ladder.sh", contest, log, received=last + timedelta(microseconds=1))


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
