import pytest

from tests.server.browsing import PHONE
from tests.server.serving import Server, arena_at


@pytest.fixture(scope="module")
def shared(tmp_path_factory, host):
    """For the tests of a module that change no setting."""
    with Server(arena_at(tmp_path_factory.mktemp("served"))) as server:
        yield server


@pytest.fixture
def new_page(browser):
    """Every test also fails on a script's error, a breach of the policy, or another host."""
    pytest.importorskip("playwright.sync_api").expect.set_options(timeout=30_000)
    trouble, pages = [], []

    def opened(url, **options):
        pages.append(page := browser.new_page(viewport=PHONE, **options))
        page.set_default_timeout(30_000)
        origin = "/".join(url.split("/")[:3])
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.on("console", lambda said: "status of" in said.text or trouble.append(said.text))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda r: r.url.startswith(origin) or trouble.append(r.url))
        page.goto(url)
        return page

    yield opened
    for page in pages:
        page.close()
    assert not trouble
