import pytest

from tests.in_process import InProcessArena


@pytest.fixture
def arena(tmp_path, host):
    return InProcessArena(tmp_path)
