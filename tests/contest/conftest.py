import pytest

from judge.contest.load import load_contest
from judge.errors import InputError


class Folder:
    """A contest of one puzzle on a list short enough to check by eye."""

    def __init__(self, path):
        self.path = path
        self.settings("")
        self.write("words.txt", "cat\ndog\ngot\nrat\ntag\ntar\nzzz\n")
        self.puzzle("01.yaml")

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def settings(self, text):
        self.write("contest.yaml", f"{text}\ndictionary: {{min_words: 2}}\n")

    def puzzle(self, name, start="cat", end="dog", dictionary="words.txt", more=""):
        self.write(name, f"dictionary: {dictionary}\nstart: {start}\nend: {end}\n{more}")

    def load(self, part="secret"):
        return load_contest(self.path, part=part)

    def faults(self, part="secret"):
        with pytest.raises(InputError) as raised:
            self.load(part)
        return [str(fault).replace(f"{self.path}/", "") for fault in raised.value.faults]


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "puzzles")
