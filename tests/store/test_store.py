import contextlib
import errno
import fcntl
import random
import resource
import shutil
import sqlite3
import time
from types import SimpleNamespace

import psutil
import pytest

from judge.errors import HostError, InputError
from judge.files.tree import File, Tree
from judge.store.cache import Build
from judge.store.connection import Connection
from judge.store.database import FILE_NAME, open_store
from judge.store.locks import right_of_way
from tests.harness import LONGER, SHORTEST, c_entry, verdicts, write


def work(results):
    done = results["work"]
    return done["builds"], done["checks"]


def database(arena):
    return contextlib.closing(sqlite3.connect(arena.folder / ".judge" / FILE_NAME))


def test_a_second_run_does_only_what_changed_and_says_so(arena):
    arena.enter({"one.sh": SHORTEST, "other.sh": LONGER})
    assert work(arena.run("--rounds", "1")) == (2, 4)
    again = arena.judge("run", "entries", "--rounds", "1")
    assert "Done: 1 timing round. Reused: 2 builds, 4 checks." in again.stderr

    arena.enter({"other.sh": SHORTEST + "# mended"})
    results = arena.run("--rounds", "0")
    assert (work(results), results["by_name"]["other"]["steps"]) == ((1, 2), 3)

    write(arena.folder, {"puzzles/2-stuck.yaml": "dictionary: words.txt\nstart: dog\nend: zzz"})
    assert work(arena.run("--rounds", "0")) == (0, 2)
    arena.configure("limits: {memory_mb: 100}")
    assert work(arena.run("--rounds", "0")) == (0, 4)
    assert work(arena.run("--rounds", "0", "--sandbox", "none")) == (2, 4)
    assert work(arena.run("--rounds", "0", "--fresh")) == (2, 4)


def test_raw_samples_and_the_machine_are_kept_and_samples_stay_apart(arena):
    arena.enter({"one.sh": SHORTEST})
    [entry] = arena.run("--rounds", "3")["entries"]
    arena.run("--rounds", "1", "--sample")
    with database(arena) as sqlite:
        query = (
            "SELECT sum(value) FROM rounds, json_each(CAST(samples AS TEXT), '$.one') WHERE run = 1"
        )
        [total_us] = sqlite.execute(query).fetchone()
    assert total_us / 3e6 == pytest.approx(entry["cpu_seconds"], abs=1e-9)
    with open_store(arena.folder / ".judge") as store:
        secret, sample = (store.runs.last_run(each).results for each in ("secret", "sample"))
    assert (len(secret.puzzles), len(sample.puzzles)) == (2, 1)
    assert secret.machine.cores >= 1


def test_a_store_in_use_says_so(arena):
    arena.enter({"one.sh": SHORTEST})
    with open_store(arena.folder / ".judge"):
        done = arena.judge("run", "entries")
    assert done.returncode == 2
    assert "in use by another judge" in done.stderr


@pytest.mark.parametrize("offset", [0, 16384])
def test_a_damaged_store_is_named_and_left_as_it_is(arena, offset):
    arena.enter({"one.sh": SHORTEST})
    arena.run("--rounds", "0")
    path = arena.folder / ".judge" / FILE_NAME
    damaged = path.read_bytes()[:offset].ljust(path.stat().st_size, b"?")
    path.write_bytes(damaged)
    done = arena.judge("run", "entries")
    assert done.returncode == 2
    assert f"{FILE_NAME}: the store is damaged" in done.stderr
    assert path.read_bytes() == damaged


def test_a_program_that_changed_in_the_store_is_never_run(tmp_path):
    with open_store(tmp_path) as store:
        digest = store.cache.put_tree(Tree({"a.out": File(b"honest")}))
    path = tmp_path / FILE_NAME
    path.write_bytes(path.read_bytes().replace(b"honest", b"forged"))
    with open_store(tmp_path) as store, pytest.raises(InputError, match="damaged"):
        store.cache.tree(digest)


@pytest.mark.parametrize(
    ("pragma", "said"), [("user_version = 99", "upgrade"), ("application_id = 1", "not a judge's")]
)
def test_a_store_from_the_future_or_of_another_program_is_refused(tmp_path, pragma, said):
    with open_store(tmp_path):
        pass
    with contextlib.closing(sqlite3.connect(tmp_path / FILE_NAME)) as sqlite:
        sqlite.execute(f"PRAGMA {pragma}")
    with pytest.raises(InputError, match=said), open_store(tmp_path):
        pass


def test_a_full_disk_is_named_and_loses_nothing(tmp_path):
    small, large = Tree({"a": File(b"small")}), Tree({"a": File(bytes(4 << 20))})
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    with open_store(tmp_path) as store:
        store.cache.put_tree(small)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, usual[1]))
        try:
            with pytest.raises(HostError, match="free some space"):
                store.cache.put_tree(large)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    with open_store(tmp_path) as store:
        assert store.cache.tree(small.digest) == small


def test_programs_that_no_recent_run_used_are_forgotten():
    with open_store(None) as store:
        for key in ("old", "current"):
            digest = store.cache.put_tree(Tree({key: File(b"")}))
            store.cache.put_build(key, digest, Build(program=digest))
        for _ in range(11):
            assert "old" in store.cache.builds(["old"])
            store.cache.forget_old_builds(["current"])
        assert list(store.cache.builds(["old", "current"])) == ["current"]
        assert store.cache.tree(digest).files.keys() == {"current"}


def stored(arena):
    with database(arena) as sqlite:
        assert sqlite.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        queries = [f"SELECT key FROM {table}" for table in ("builds", "outcomes")]
        queries += ["SELECT * FROM rounds", "SELECT * FROM runs WHERE results IS NOT NULL"]
        return {(query, row) for query in queries for row in sqlite.execute(query)}


def test_a_run_killed_at_20_random_moments_loses_nothing_and_resumes(arena):
    arena.enter({"early.sh": LONGER})
    arena.run("--rounds", "1")
    arena.enter({f"c-{n}.c": c_entry(f"burn({n}e-4);") for n in range(4)} | {"no.sh": "echo none"})
    flags = ("--rounds", "120")

    dice, before, killed = random.Random(20), stored(arena), 0
    for _ in range(20):
        with arena.start("run", "entries", *flags) as judge:
            judge.stderr.readline()  # it has loaded the contest
            time.sleep(dice.uniform(0, 0.3))
            judge.kill()
        killed += judge.returncode == -9
        assert before <= (before := stored(arena))
    assert killed >= 10

    def essence(results):
        return {name: (verdicts(e), e["steps"]) for name, e in results["by_name"].items()}

    resumed = arena.run(*flags)
    assert resumed["by_name"]["c-0"]["rounds"] == 120
    assert essence(resumed) == essence(arena.run("--rounds", "0", "--results", "elsewhere"))


def test_an_interrupted_run_keeps_the_last_standings_and_goes_on_from_its_rounds(arena):
    arena.enter({"one.c": c_entry("burn(0.004);")})
    arena.run("--rounds", "1")
    with arena.start("run", "entries", "--rounds", "100") as judge:
        while sum("rounds" in query for query, _ in stored(arena)) < 3:
            assert judge.poll() is None
            time.sleep(0.005)
        judge.terminate()
        assert "interrupted" in judge.stderr.read()
    assert judge.returncode == 130
    with open_store(arena.folder / ".judge") as store:
        assert store.runs.last_run("secret").results.standings[0].rounds == 1
    done = arena.run("--rounds", "100")["work"]
    assert done["rounds_reused"] >= 2
    assert done["rounds_reused"] + done["rounds"] == 100


@pytest.mark.parametrize("replaced", [False, True])
def test_a_store_that_is_deleted_in_mid_run_is_an_error(arena, replaced):
    arena.enter({"one.c": c_entry("burn(0.004);")})
    with arena.start("run", "entries", "--rounds", "100000") as judge:
        while not (arena.folder / ".judge" / f"{FILE_NAME}-wal").exists():
            assert judge.poll() is None
            time.sleep(0.005)
        (arena.folder / ".judge").rename(arena.folder / "gone")
        if replaced:
            write(arena.folder, {f".judge/{FILE_NAME}": ""})
        shutil.rmtree(arena.folder / "gone")
        try:
            stdout, stderr = judge.communicate(timeout=60)
        finally:
            judge.kill()
    assert (judge.returncode, stdout) == (3, "")
    assert "was deleted or moved while in use" in stderr


def test_a_deleted_store_is_named_as_the_cause_of_what_then_fails(tmp_path):
    folder = tmp_path / "results"
    with pytest.raises(FileNotFoundError), open_store(folder):
        (folder / "absent").read_text()
    with pytest.raises(HostError, match="was deleted or moved while in use"), open_store(folder):
        shutil.rmtree(folder)
        with right_of_way(folder, print):
            pass


def test_a_moved_database_is_not_taken_for_a_read_only_one(tmp_path):
    with contextlib.closing(Connection(tmp_path / "here")) as connection:
        with connection.transaction() as sqlite:
            sqlite.execute("CREATE TABLE before (x)")
        (tmp_path / "here").rename(tmp_path / "gone")
        with pytest.raises(HostError, match="deleted or moved"), connection.transaction() as sqlite:
            sqlite.execute("CREATE TABLE after (x)")


def test_on_a_network_file_system_the_store_needs_no_shared_memory(tmp_path, monkeypatch):
    tree = Tree({"a": File(b"kept")})
    with open_store(tmp_path):
        pass
    (tmp_path / f"{FILE_NAME}-shm").symlink_to("/nowhere/at/all")
    with pytest.raises(HostError), open_store(tmp_path):
        pass
    share = SimpleNamespace(mountpoint=str(tmp_path), fstype="nfs4")
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: [share])
    with open_store(tmp_path) as store:
        store.cache.put_tree(tree)
    with open_store(tmp_path) as store:
        assert store.cache.tree(tree.digest) == tree


def test_a_file_system_without_locks_is_named_as_the_cause(tmp_path, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", no_locks)
    with pytest.raises(HostError, match=r"cannot lock files .* local disk"), open_store(tmp_path):
        pass
