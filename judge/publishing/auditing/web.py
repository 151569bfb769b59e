"""Fetching a site's files, from beneath its URL alone, and within bounds on size and time."""

import http.client
import posixpath
import queue
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from judge.errors import Fault, InputError
from judge.files.printable import printable

_AT_ONCE = 6
_CHUNK_BYTES = 1 << 16
_ABSENT = (403, 404, 410)  # a bucket that cannot be listed says 403 of a file that it lacks


@dataclass(frozen=True)
class Bounds:
    megabytes: int  # of what is fetched, and of what is unpacked
    seconds: float  # for all fetching


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


class _WithinSite(urllib.request.HTTPRedirectHandler):
    def __init__(self, base: str) -> None:
        self._base = urlsplit(base)

    def redirect_request(self, request: Any, stream: Any, *rest: Any) -> Any:
        stream.close()  # or its body would be read, however long
        target, base = urlsplit(rest[-1]), self._base
        path = posixpath.normpath(unquote(target.path).replace("\\", "/") or "/").rstrip("/") + "/"
        if target[:2] != base[:2] or not path.startswith(unquote(base.path)):
            problem = printable(f"leads on to {rest[-1][:200]}, which is not beneath it")
            remedy = "give the site's own address, if you trust that one"
            raise InputError(Fault(printable(request.full_url), None, problem, remedy))
        return super().redirect_request(request, stream, *rest)


class WebSite:
    def __init__(self, url: str, bounds: Bounds) -> None:
        """`url` is the site's folder, or one of the files at its top."""
        try:
            parts = urlsplit(url)
            _ = parts.port
        except ValueError:
            raise InputError(Fault(printable(url), None, "is no URL", "check it")) from None
        path = quote(posixpath.normpath(unquote(parts.path) or "/"))
        self.named = posixpath.basename(path) if path.endswith((".html", ".zip", ".json")) else ""
        folder = path.removesuffix(self.named).rstrip("/")
        self.url = urlunsplit((parts.scheme, parts.netloc, f"{folder}/", "", ""))
        self._bounds, self._deadline = bounds, time.monotonic() + bounds.seconds
        self._opener = urllib.request.build_opener(_WithinSite(self.url))
        self._lock = threading.Lock()
        self._room = bounds.megabytes << 20

    def fetch(self, targets: Mapping[str, Path]) -> set[str]:
        """Each file to its path. Returns the names of those that the site has."""
        waiting, results = queue.SimpleQueue[str](), queue.SimpleQueue[str | Exception | None]()
        for name in targets:
            waiting.put(name)

        def work() -> None:
            for name in _drained(waiting):
                try:
                    results.put(name if self._download(name, targets[name]) else None)
                except Exception as error:
                    results.put(error)

        # A server that drips its reply must not keep us from giving up, so nobody waits for these.
        for _ in range(min(_AT_ONCE, len(targets))):
            threading.Thread(target=work, daemon=True).start()
        try:
            return {found for _ in targets if (found := self._next(results)) is not None}
        finally:
            list(_drained(waiting))

    def _next(self, results: "queue.SimpleQueue[str | Exception | None]") -> str | None:
        try:
            result = results.get(timeout=self._seconds_left())
        except queue.Empty:
            raise self._too_slow() from None
        if isinstance(result, Exception):
            raise result
        return result

    def _download(self, name: str, path: Path) -> bool:
        url = self.url + quote(name)
        request = urllib.request.Request(url, headers={"User-Agent": "catdog-judge"})
        try:
            with self._opener.open(request, timeout=self._seconds_left()) as reply:
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as file:
                    while chunk := reply.read1(_CHUNK_BYTES):
                        self._spend(len(chunk))
                        file.write(chunk)
                if reply.length:
                    raise http.client.HTTPException("the reply ends early")
        except (OSError, http.client.HTTPException, ValueError) as error:
            if isinstance(error, urllib.error.HTTPError):
                error.close()
                if error.code in _ABSENT or not name:  # not every host answers for a folder
                    return False
            self._seconds_left()
            problem = printable(f"cannot be fetched ({getattr(error, 'reason', error)})"[:200])
            remedy = "check the address, or download the site's archive and audit that"
            raise InputError(Fault(printable(url), None, problem, remedy)) from None
        return True

    def _spend(self, size: int) -> None:
        self._seconds_left()
        with self._lock:
            self._room -= size
        if self._room < 0:
            raise too_large(self.url, self._bounds)

    def _seconds_left(self) -> float:
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise self._too_slow()
        return seconds

    def _too_slow(self) -> InputError:
        problem = f"was not fetched within {self._bounds.seconds:g} s"
        return InputError(Fault(printable(self.url), None, problem, "raise --max-seconds"))


def too_large(place: Path | str, bounds: Bounds) -> InputError:
    problem = f"holds over {bounds.megabytes} MB"
    return InputError(
        Fault(printable(str(place)), None, problem, "raise --max-mb, if you trust it")
    )


def _drained(waiting: "queue.SimpleQueue[str]") -> Iterator[str]:
    while True:
        try:
            yield waiting.get_nowait()
        except queue.Empty:
            return
