"""Connections that stall. The server here has little patience, and a test waits for its effect."""

import contextlib
import io
import resource
import socket
import threading
from functools import partial
from types import SimpleNamespace

import anyio
import httpx
import pytest
import uvicorn
from starlette.requests import Request
from starlette.responses import Response

from judge.server import listening
from judge.server.protocol import RefusedError
from judge.server.web import guard
from tests.harness import SHORTEST
from tests.server.serving import Server, arena_at, until

HEAD = "{} HTTP/1.1\r\nHost: x\r\n{}\r\n"


@pytest.fixture
def hasty(monkeypatch):
    """`/held` is answered once `release` is set, and `/large` is more than a socket holds."""
    monkeypatch.setattr(listening, "_PATIENCE_SECONDS", 0.5)
    servers, release, real = [], threading.Event(), uvicorn.Server
    monkeypatch.setattr(uvicorn, "Server", lambda c: servers.append(real(c)) or servers[0])

    async def app(scope, receive, send):
        if scope["path"] == "/held":
            await anyio.to_thread.run_sync(release.wait)
        await Response(bytes(32 << 20) if scope["path"] == "/large" else b"")(scope, receive, send)

    with listening.listen("127.0.0.1", 0) as listener:
        connect = partial(socket.create_connection, listener.getsockname(), timeout=60)
        thread = threading.Thread(target=listening.serve, args=[app, listener, lambda: None])
        thread.start()
        state = until(lambda: servers)[0].server_state
        yield SimpleNamespace(connect=connect, release=release, state=state)
        release.set()
        servers[0].should_exit = True
        thread.join()


def test_a_silent_one_is_dropped_but_not_one_that_waits_for_its_answer(hasty):
    with hasty.connect() as waiting:
        waiting.sendall(HEAD.format("GET /held", "").encode())
        for _ in range(2):
            with hasty.connect() as silent:
                assert silent.recv(1) == b""
        hasty.release.set()
        assert waiting.recv(100).startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize(
    "start",
    [
        "GET / HTTP/1.1\r\nX: ",
        HEAD.format("GET /", "") + "GET / HTTP/1.1\r\nX: ",
        HEAD.format("POST /", "Content-Length: 99999\r\n"),  # which is answered unread
    ],
)
def test_one_that_crawls_is_dropped(hasty, start):
    with hasty.connect() as crawling, pytest.raises(ConnectionError):
        crawling.sendall(start.encode())
        until(lambda: crawling.sendall(b"x"))


def test_one_that_never_reads_its_reply_is_dropped(hasty):
    with hasty.connect() as deaf:
        deaf.sendall(HEAD.format("GET /large", "").encode())
        until(lambda: hasty.state.total_requests and not hasty.state.connections)


@pytest.mark.parametrize(("pause", "silence", "whole"), [(60, 0.05, 600), (0.001, 600, 0.05)])
def test_a_body_that_stops_or_crawls_is_refused(monkeypatch, pause, silence, whole):
    async def receive():
        await anyio.sleep(pause)
        return {"type": "http.request", "body": b"x", "more_body": True}

    monkeypatch.setattr(guard, "_SILENT_SECONDS", silence)
    request = SimpleNamespace(http=Request({"type": "http", "headers": []}, receive))
    with pytest.raises(RefusedError) as caught:
        anyio.run(guard._receive, request, io.BytesIO(), 1000, whole, RefusedError(413, ""))
    assert caught.value.status == 408


def test_more_stalled_ones_than_there_are_descriptors_shut_no_entrant_out(tmp_path, host):
    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    arena = arena_at(tmp_path)
    with Server(arena, preexec_fn=few_files) as server, contextlib.ExitStack() as stack:
        entrant = server.invite("patient")

        def connected(start):
            address = "127.0.0.1", server.port
            stack.enter_context(connection := socket.create_connection(address, timeout=60))
            connection.sendall(start.encode())
            return connection

        form = httpx.Request("POST", server.url, files={"file": ("a.sh", SHORTEST)})
        headers = {"Authorization": f"Bearer {entrant.token}", "Expect": "100-continue"}
        lines = "".join(f"{k}: {v}\r\n" for k, v in headers.items())
        lines += "".join(f"{k}: {form.headers[k]}\r\n" for k in ("Content-Type", "Content-Length"))
        upload = connected(HEAD.format("POST /api/submissions", lines))
        assert upload.recv(100).startswith(b"HTTP/1.1 100")
        for number in range(300):
            connected(HEAD.format("POST /enter", "Content-Length: 9\r\n") * (number % 2))
            if number % 10 == 0:  # so that they fit the backlog
                assert entrant.get("healthz").status_code == 200
        entrant.sent({"a.sh": SHORTEST})
        upload.sendall(form.read())
        assert upload.recv(100).startswith(b"HTTP/1.1 202")
