import pytest

from judge.building.toolchains import Toolchains
from tests.entries.support import Bench


@pytest.fixture(scope="session")
def bench(sandbox):
    return Bench(sandbox, Toolchains())
