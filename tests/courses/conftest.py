import contextlib
import dataclasses
import shutil

import pytest
from msgspec.structs import replace

from judge.publishing.stored import open_judged
from tests.courses.support import ENTRIES
from tests.entries.support import zipped
from tests.harness import write
from tests.in_process import typed


@pytest.fixture(scope="session")
def judged(tmp_path_factory, host):
    home = tmp_path_factory.mktemp("class")
    cases = {f"puzzles/{n}.{suffix}": f"{n}\n" for n in (1, 2, 3) for suffix in ("in", "ans")}
    sent = {
        f"{name}_{id_}_assignsubmission_file/a.sh": source
        for id_, (name, source) in enumerate(ENTRIES.items(), 1)
    }
    settings = "game: custom\nscoring: points\ntie_break: none\n"
    write(home, cases | {"puzzles/contest.yaml": settings, "all.zip": zipped(sent)})
    typed(home, "run", "all.zip")
    return home


@pytest.fixture
def home(judged, tmp_path):
    return shutil.copytree(judged, tmp_path / "class")


@pytest.fixture
def pretend(monkeypatch):
    """Has the stored run come with other fields for some entries, by their names."""

    def change(fields):
        @contextlib.contextmanager
        def changed(*arguments, **keywords):
            with open_judged(*arguments, **keywords) as judged:
                rows = tuple(
                    replace(row, entry=replace(row.entry, **fields.get(row.entry.name, {})))
                    for row in judged.results.standings
                )
                yield dataclasses.replace(judged, results=replace(judged.results, standings=rows))

        monkeypatch.setattr("judge.cli.feedback.open_judged", changed)

    return change
