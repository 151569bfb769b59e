"""Fetching a site's files, from beneath its URL alone, and within bounds on size and time."""

import contextlib
import multiprocessing
import posixpath
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit, urlunsplit

import httpx

from judge.errors import Fault, InputError
from judge.files.http import Http, NoReplyError
from judge.files.printable import printable

_AT_ONCE = 6
_MOST_REDIRECTS = 10
_ABSENT = (403, 404, 410)  # a bucket that cannot be listed says 403 of a file that it lacks


@dataclass(frozen=True)
class Bounds:
    megabytes: int  # of what is fetched, and of what is unpacked
    seconds: float  # for all fetching


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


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
        self._lock = threading.Lock()
        self._room = bounds.megabytes << 20

    def fetch(self, targets: Mapping[str, Path]) -> set[str]:
        """Each file to its path. Returns the names of those that the site has."""
        # Nothing is decompressed, since a small reply could then fill the memory.
        http = Http(self.url, {"Accept-Encoding": "identity"})
        # Nobody waits for this pool's threads, so a server that drips its reply cannot hold us up.
        with contextlib.closing(http), ThreadPool(_AT_ONCE) as pool:
            results = pool.imap(lambda name: self._download(http, name, targets[name]), targets)
            try:
                return {name for name in targets if results.next(self._seconds_left())}
            except multiprocessing.TimeoutError:
                raise self._too_slow() from None

    def _download(self, http: Http, name: str, path: Path) -> bool:
        asked = self.url + quote(name)
        remedy = "check the address, or download the site's archive and audit that"
        try:
            url = httpx.URL(asked)
            for _ in range(_MOST_REDIRECTS):
                if not _is_beneath(url, http.url):
                    problem = f"leads on to {str(url)[:200]}, which is not beneath it"
                    remedy = "give the site's own address, if you trust that one"
                    break
                with http.request("GET", url, self._seconds_left()) as reply:
                    if reply.is_success:
                        self._save(reply, path)
                        return True
                if reply.next_request:
                    url = reply.next_request.url
                elif reply.status_code in _ABSENT or not name:
                    return False  # not every host answers for a folder
                else:
                    problem = f"answers with status {reply.status_code}"
                    break
            else:
                problem = f"is redirected {_MOST_REDIRECTS} times or more"
        except NoReplyError as error:
            problem, remedy = error.problem, error.remedy
        except (OSError, ValueError, httpx.InvalidURL) as error:  # of a name that the site lists
            problem = f"cannot be fetched ({error})"[:200]
        self._seconds_left()
        raise InputError(Fault(printable(asked[:300]), None, printable(problem), remedy))

    def _save(self, reply: httpx.Response, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            for chunk in reply.iter_raw():
                self._spend(len(chunk))
                file.write(chunk)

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


def _is_beneath(url: httpx.URL, top: httpx.URL) -> bool:
    path = posixpath.normpath(url.path.replace("\\", "/")).rstrip("/") + "/"
    return (url.scheme, url.netloc) == (top.scheme, top.netloc) and path.startswith(top.path)


def too_large(place: Path | str, bounds: Bounds) -> InputError:
    problem = f"holds over {bounds.megabytes} MB"
    return InputError(
        Fault(printable(str(place)), None, problem, "raise --max-mb, if you trust it")
    )
