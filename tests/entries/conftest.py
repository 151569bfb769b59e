import pytest

from judge.entries.toolchain import Toolchains
from tests.entries.support import Bench


@pytest.fixture(scope="session")
def bench(sandbox):
    return Bench(sandbox, Toolchains())
