"""An upload with no source in it replaces nothing. A broken program still counts."""

import json
import tarfile
from datetime import UTC, datetime

import pytest

from judge.contest.load import load_contest
from judge.submissions.admission import NoSourceError, admit
from judge.submissions.answers import last_answers
from judge.submissions.log import Log
from tests.harness import SHORTEST, Arena, write
from tests.in_process import contents, typed
from tests.packages.examples import zipped
from tests.problems import PUZZLES
from tests.server.serving import Server, arena_at

GOOD = zipped({"main.sh": SHORTEST, "table.txt": "a table"})
_FLAGS = GOOD.index(b"PK\1\2") + 8
LOCKED = GOOD[:_FLAGS] + b"\1" + GOOD[_FLAGS + 1 :]
_TABLE = GOOD.index(b"table.txt") + 10
SPOILT = GOOD[:_TABLE] + b"xx" + GOOD[_TABLE + 2 :]
_HEADER = tarfile.TarInfo("main.sh")
_HEADER.size = 600


def filed(folder, files, problem=None):
    """Returns its number."""
    write(mail := folder / f"mail-{len(list(folder.iterdir()))}", files)
    [path], contest = mail.iterdir(), load_contest(folder / "puzzles", part="sample")
    (folder / "entries").mkdir(exist_ok=True)
    log, now = Log(folder / "entries", contest.rules), datetime.now(UTC)
    return admit(path, contest, log, received=now, name="first-entrant", problem=problem).number


def assert_refused(folder, files, why, problem=None):
    before = contents(folder / "entries")
    with pytest.raises(NoSourceError, match=why):
        filed(folder, files, problem)
    assert contents(folder / "entries") == before


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"a.c": ""}, "source is empty"),
        ({"a.py": "\ufeff \r\n\t\xa0"}, "source is empty"),
        ({"a.py": "\r\n".encode("utf-16")}, "source is empty"),
        ({"a.c": bytes(4096)}, "source is empty"),
        ({"a/main.c": "", "a/Makefile": "all:", "a/words.txt": "cat"}, "source is empty"),
        ({"a/Makefile": "all:", "a/entry.yaml": "author: Student One"}, "no source"),
        ({"a/report.pdf": "%PDF", "a/Main.class": "x", "a/notes.txt": "x"}, "no source"),
        ({"a/.git/HEAD": "x"}, "no source"),
        ({"a.zip": zipped({})}, "no source"),
        ({"a.zip": zipped({"main.c": "\n", "more.c": ""})}, "source is empty"),
        ({"a.zip": b""}, "damaged"),
        ({"a.zip": GOOD[:-30]}, "damaged"),
        ({"a.zip": SPOILT}, "damaged"),
        ({"a.tar": _HEADER.tobuf() + b"echo"}, "damaged"),
        ({"a.zip": LOCKED}, "password"),
        ({"a.zip": zipped({"inner.zip": GOOD[:-30]})}, "damaged"),
        ({"a/inner.rar": "Rar!"}, "cannot be opened"),
    ],
)
def test_what_has_no_source_replaces_nothing(tmp_path, files, why):
    Arena(tmp_path)
    filed(tmp_path, {"good.sh": SHORTEST})
    assert_refused(tmp_path, files, why)


@pytest.mark.parametrize(
    "files",
    [
        {"a.c": "not C"},
        {"a/__init__.py": "", "a/main.py": "pass"},
        {"a/Makefile": "all:", "a/main.s": "ret"},
        {"a/entry.yaml": "run: echo none"},
        {"a/main.c": "x", "a/entry.yaml": "unknown: key", "a/data.zip": "damaged"},
        {"a.zip": zipped({"main.c": "x" * 5_000_000})},
        {"a.zip": zipped({"inner.zip": GOOD})},
    ],
)
def test_any_source_counts_however_broken(tmp_path, files):
    Arena(tmp_path)
    assert filed(tmp_path, files) == 1


def test_a_hollow_part_displaces_no_entry_for_its_problem(tmp_path):
    write(tmp_path, PUZZLES)
    stub = {"all/sum.sh": "echo", "all/words.sh": ""}
    assert (filed(tmp_path, stub), filed(tmp_path, stub)) == (1, 2)
    filed(tmp_path, {"a.sh": SHORTEST}, "words")
    filed(tmp_path, stub)
    filed(tmp_path, {"all/sum.sh": "echo", "all/words.zip": "PK"})
    contest = load_contest(tmp_path / "puzzles", part="sample")
    last = last_answers(
        Log(tmp_path / "entries", contest.rules).history_of("first-entrant"), contest
    )
    assert {id_: each.number for id_, each in last.items()} == {"words": 3, "sum": 5}
    assert_refused(tmp_path, {"all/words.sh": ""}, "for words, its source is empty")
    assert_refused(tmp_path, {"words.sh": " "}, "source is empty")
    assert_refused(tmp_path, {"a.zip": LOCKED}, "password", "sum")
    assert_refused(tmp_path, {"all.zip": GOOD[:-30]}, "damaged")
    assert_refused(tmp_path, {"all/main.sh": SHORTEST}, "source for none of the problems")


def test_the_reply_says_that_the_earlier_one_counts(tmp_path):
    Arena(tmp_path)
    write(tmp_path, {"a.c": ""})
    said = " ".join(typed(tmp_path, "submit", "a.c", status=2).stdout.split())
    assert "It is no submission" in said and "Any earlier submission still counts." in said
    document = json.loads(typed(tmp_path, "submit", "a.c", "--json", status=2).stdout)
    assert document["submission"] is None and "empty" in document["refused"]


@pytest.mark.usefixtures("host")
def test_the_server_refuses_it_at_no_cost_in_time(tmp_path):
    with Server(arena_at(tmp_path, "serve: {cooldown_seconds: 600}")) as server:
        entrant = server.invite("first-entrant").signed_in()
        for reply in (
            entrant.upload({"a.sh": " "}),
            entrant.upload({"a.zip": GOOD[:-30]}, trial="1"),
            entrant.fill("submissions", source=" \r\n", suffix=".c"),
            entrant.fill("submissions", source="\ufeff", suffix=".c"),
        ):
            assert reply.status_code == 422 and "earlier submission still counts" in reply.text
        assert entrant.judged({"a.zip": GOOD})["submission"]["number"] == 1
