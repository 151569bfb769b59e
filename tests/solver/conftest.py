import os
from functools import cache
from pathlib import Path

import pytest

from reference_solver import read_words


@pytest.fixture(scope="session")
def outside_words():
    """Reads one of the published word lists whose answers are known."""

    @cache
    def read(name, lowercase_only=False):
        folder = os.environ.get("JUDGE_TEST_DATA")
        if not folder or not Path(folder, name).is_file():
            pytest.skip(f"JUDGE_TEST_DATA does not name a folder that holds {name}")
        return read_words(Path(folder, name), lowercase_only=lowercase_only)

    return read


@pytest.fixture
def word_file(tmp_path):
    """Saves bytes as they are, or words one to a line."""

    def save(content, name="words.txt"):
        if isinstance(content, str):
            content = "".join(f"{word}\n" for word in content.split()).encode()
        (tmp_path / name).write_bytes(content)
        return str(tmp_path / name)

    return save
