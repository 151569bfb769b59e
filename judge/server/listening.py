"""The server's socket, and uvicorn on it."""

import asyncio
import gc
import ipaddress
import resource
import socket
from collections.abc import Callable
from urllib.parse import urlsplit

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from judge.errors import HostError

_BACKLOG = 2048
_LAST_REQUESTS_SECONDS = 5
_PATIENCE_SECONDS = 20
_MOST_CONNECTIONS = 1000


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        problem = f"cannot listen on {host}, port {port} ({cause})"
        raise HostError(problem, "give another --port or --host") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # its connections inherit it
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def leads_to_loopback(url: str) -> bool:
    return is_loopback(urlsplit(url).hostname or "")


def _most_connections() -> int:
    """Each may have a file open too, and the rest of the server needs some."""
    return min(_MOST_CONNECTIONS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 4)


class _Connection(H11Protocol):
    """uvicorn would wait for ever for a request's head, or for a reply to be read, and its limit
    on connections turns newcomers away. The time for a request's body is the guard's to limit.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._since = self.loop.time()  # when it last got anywhere
        self._timer = self.loop.call_later(_PATIENCE_SECONDS, self._look, self._progress())
        if len(self.connections) > _most_connections():
            ours = (each for each in self.connections if isinstance(each, _Connection))
            min(ours, key=_Connection._claim)._drop()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def on_response_complete(self) -> None:
        self._since = self.loop.time()
        super().on_response_complete()

    def resume_writing(self) -> None:
        self._since = self.loop.time()
        super().resume_writing()

    def _is_answering(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    def _claim(self) -> tuple[bool, float]:
        """To stay, when one must make way."""
        return self._is_answering() and "is_upload" in self.scope["state"], self._since

    def _progress(self) -> tuple[float, int]:
        return self._since, self.transport.get_write_buffer_size()

    def _look(self, before: tuple[float, int]) -> None:
        now = _, unsent = self._progress()
        if now == before and (unsent or not self._is_answering()):
            self._drop()
        else:
            self._timer = self.loop.call_later(_PATIENCE_SECONDS, self._look, now)

    def _drop(self) -> None:
        self.connections.discard(self)
        self.transport.abort()


def serve(app: ASGIApp, listener: socket.socket, announce: Callable[[], None]) -> None:
    """Until a signal. There is no log of requests, since one may have a token in its query."""
    config = uvicorn.Config(
        app,
        access_log=False,
        log_level="warning",
        lifespan="off",
        http=_Connection,
        backlog=_most_connections() // 4,  # asyncio accepts so many before any can make way
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=_LAST_REQUESTS_SECONDS,
    )
    config.load()
    gc.freeze()  # all that was imported, which each full collection would walk while requests wait
    announce()
    uvicorn.Server(config).run([listener])
