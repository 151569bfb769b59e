import gc
import os
import shutil
import signal

import psutil
import pytest

from judge.errors import HostError
from judge.sandbox.host import open_host
from tests.harness import Arena


def pytest_configure():
    """A shell starts a background job with Ctrl-C ignored, and each judge would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """More than there are cores, since many tests wait for a time limit or for another process."""
    return len(psutil.Process().cpu_affinity()) + 1 if psutil.LINUX else None


def pytest_itemcollected(item):
    if {"host", "browser", "cluster", "outside_words"} & set(item.fixturenames):
        item.add_marker("slow")


def pytest_collection_finish():
    """Or each full collection of garbage would walk through every module and test."""
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI nothing may be skipped: a green run there means that every test ran."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def host():
    try:
        with open_host() as opened:
            yield opened
    except HostError as error:
        pytest.skip(f"no sandbox: {error}")


@pytest.fixture(scope="session")
def sandbox(host):
    with host.sandbox() as opened:
        yield opened


@pytest.fixture
def arena(tmp_path, host):
    return Arena(tmp_path)


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    # The first draws no window of its own around each page, which is most of the others' work.
    names = "chromium-headless-shell", "chromium", "chromium-browser"
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("there is no chromium on PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)
