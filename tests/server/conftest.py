import pytest

from tests.server.serving import Server, arena_at


@pytest.fixture(scope="module")
def shared(tmp_path_factory, host):
    """For the tests of a module that change no setting."""
    with Server(arena_at(tmp_path_factory.mktemp("served"))) as server:
        yield server
