"""Projects that come with their history and their build, by every way in."""

import io
import random
import zipfile

import pytest

from judge.contest.load import load_contest
from judge.entries import source
from judge.entries.listing import FoundEntry
from judge.server.web.guard import _UPLOAD_BYTES
from judge.submissions.answers import answered
from judge.submissions.log import unlogged
from tests.entries.support import tarred, zipped
from tests.harness import SHORTEST, verdicts, write
from tests.in_process import contents, typed
from tests.server.serving import arena_at

NOISE = random.Random(0).randbytes(20 << 20)
SOURCE = {"main.sh": SHORTEST.encode(), "Cargo.toml": b""}
PROJECT = SOURCE | {".git/pack": NOISE, "target/debug/a": NOISE[: 5 << 20]}
FORMS = {
    "zip": lambda: {"work.zip": zipped(PROJECT, zipfile.ZIP_STORED)},
    "tar": lambda: {"work.tar": tarred(PROJECT)},
    "folder": lambda: {f"work/{path}": content for path, content in PROJECT.items()},
    "loose": lambda: SOURCE | {f"target/{n}": b"" for n in range(2000)},
}


def logged(server, name):
    [top] = (server.folder / "entries/.submissions" / name / "1/sent").iterdir()
    return contents(top)


@pytest.mark.parametrize("form", FORMS)
def test_only_the_source_of_a_large_upload_counts_and_is_kept(shared, form):
    assert verdicts(shared.invite(form).judged(FORMS[form]())["entry"]) == ["AC"]
    assert logged(shared, form) == SOURCE


def test_the_page_takes_one_and_gives_back_what_was_kept(shared):
    entrant = shared.invite("page").signed_in()
    reply = entrant.fill("submissions", files={"file": ("work.zip", FORMS["zip"]()["work.zip"])})
    id_ = reply.headers["Location"].rpartition("/")[2]
    with zipfile.ZipFile(io.BytesIO(entrant.get(f"submissions/{id_}/download").content)) as kept:
        assert {name.removeprefix("work/"): kept.read(name) for name in kept.namelist()} == SOURCE


def test_the_pages_script_has_the_servers_bound(shared, browser, tmp_path):
    page = browser.new_page()
    page.goto(f"{shared.url}enter#token={shared.invite('browsing').token}")
    for size, is_taken in ((_UPLOAD_BYTES, True), (_UPLOAD_BYTES + 1, False)):
        with open(path := tmp_path / f"{size}.zip", "wb") as sparse:
            sparse.truncate(size)
        (chooser := page.locator("[type=file]")).set_input_files(path)
        assert chooser.evaluate("input => input.checkValidity()") is is_taken
    page.close()


def test_too_much_source_is_refused_with_the_largest_file(shared):
    entrant = shared.invite("wordy")
    reply = entrant.upload({"a.zip": zipped(SOURCE | {"words.txt": bytes(5 << 20)})})
    assert (reply.status_code, "largest file is words.txt" in reply.text) == (413, True)
    assert (
        entrant.api("POST", "submissions", files={"source": (None, "#" * (5 << 20))}).status_code
        == 413
    )
    assert not (shared.folder / "entries/.submissions/wordy").exists()


def test_judge_submit_sends_an_archive_that_is_over_the_bound_on_a_request(
    shared, tmp_path, monkeypatch
):
    monkeypatch.setenv("JUDGE_TOKEN", shared.invite("terminal").token)
    write(tmp_path, {"work.tar": tarred(SOURCE | {".git/pack": bytes(80 << 20)})})
    typed(tmp_path, "submit", "work.tar", "--server", shared.url)
    assert logged(shared, "terminal") == SOURCE


def test_judge_submit_files_a_folder_with_a_build_of_any_size(tmp_path, host):
    arena_at(tmp_path)
    write(tmp_path / "work", SOURCE | {"target/a": ""})
    with open(tmp_path / "work/target/a", "wb") as sparse:
        sparse.truncate(1 << 30)
    typed(tmp_path, "submit", "work")
    assert contents(tmp_path / "entries/.submissions/work/1/sent/work") == SOURCE


@pytest.mark.parametrize("has_mains", [True, False])
def test_each_thing_is_listed_once_however_many_problems_there_are(
    tmp_path, monkeypatch, has_mains
):
    ids = ["a", "b", "c"]
    write(tmp_path, {"puzzles/contest.yaml": "game: custom\nproblems: {a: 1, b: 1, c: 1}"})
    for id_ in ids:
        settings = {"contest.yaml": f"entries: {{main: solve_{id_}}}"} if has_mains else {}
        write(tmp_path / "puzzles" / id_, {"1.in": "x", "1.ans": "x"} | settings)
        part = {f"solve_{id_}.sh": "cat"} if has_mains else {f"{id_}.zip": zipped({"x.sh": "cat"})}
        write(tmp_path / "sent", part)
    contest, listed, real = load_contest(tmp_path / "puzzles", part="secret"), [], source.members_at
    monkeypatch.setattr(source, "members_at", lambda p, b: listed.append(p.name) or real(p, b))
    assert answered(unlogged(FoundEntry("sent", tmp_path / "sent")), contest) == set(ids)
    assert listed == (["sent"] if has_mains else ["a.zip", "b.zip", "c.zip"])
