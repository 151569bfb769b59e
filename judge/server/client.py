"""Sending an entry to a server, and waiting for its verdict."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
import msgspec

from judge.entries.policy import EntryPolicy
from judge.entries.sent import sending, sent_members, slimmed
from judge.entries.source import fits, sifted
from judge.errors import Fault, HostError, InputError, JudgeError
from judge.files.http import Http, NoReplyError
from judge.files.printable import printable
from judge.server.protocol import EXECUTABLE, Accepted, Refusal

_T = TypeVar("_T")
_TIMEOUT_SECONDS = 120
_MOST_PAUSE_SECONDS = 2
_PATIENCE_SECONDS = 120  # with a server that has stopped answering
_MAY_HAVE_ARRIVED = "check the address, and see on your page whether it arrived"


class ClosedError(JudgeError):
    """The server takes no more entries."""


class Reply(msgspec.Struct, frozen=True):
    """What the client needs of a submission. The server may be of another version, so the parts
    that are only passed on keep whatever keys they have.
    """

    state: str
    submission: dict[str, Any]
    entry: dict[str, Any] | None
    results: dict[str, Any]
    passed: bool | None
    reply: str


class Client:
    def __init__(self, url: str, token: str) -> None:
        self._url = printable(url)
        self._http = Http(url, {"Authorization": f"Bearer {token}"})

    def close(self) -> None:
        self._http.close()

    def send(self, path: Path, problem: str | None, *, is_trial: bool) -> str:
        """Returns the submission's id. It is never sent twice."""
        fields = ({"problem": problem} if problem else {}) | ({"trial": "yes"} if is_trial else {})
        try:
            reply = self._ask("POST", "api/submissions", data=fields, files=_parts(path))
        except NoReplyError as error:
            remedy = _MAY_HAVE_ARRIVED if error.may_have_arrived else error.remedy
            raise HostError(f"{self._url} {error.problem}", remedy) from None
        return self._decoded(reply, Accepted).id

    def verdict(self, id_: str, tell: Callable[[str], None]) -> Reply:
        """`tell` gets each new state."""
        state, pause, last_heard = "", 0.05, time.monotonic()
        while True:
            try:
                reply = self._ask("GET", f"api/submissions/{quote(id_)}")
            except NoReplyError:
                reply = None
            if reply is not None and not reply.is_server_error:
                verdict, last_heard = self._decoded(reply, Reply), time.monotonic()
                if verdict.state == "done":
                    return verdict
                if state != (state := verdict.state):
                    tell(state)
            elif time.monotonic() - last_heard > _PATIENCE_SECONDS:
                problem = f"{self._url} has your entry, but has stopped answering"
                raise HostError(problem, "see the verdict on your page later")
            time.sleep(pause := min(1.2 * pause, _MOST_PAUSE_SECONDS))

    def _ask(self, method: str, path: str, **form: Any) -> httpx.Response:
        url = self._http.url.join(path)
        with self._http.request(method, url, _TIMEOUT_SECONDS, **form) as reply:
            reply.read()
        return reply

    def _decoded(self, reply: httpx.Response, kind: type[_T]) -> _T:
        try:
            if reply.is_success:
                return msgspec.json.decode(reply.content, type=kind)
            reason = printable(msgspec.json.decode(reply.content, type=Refusal).error)
        except ValueError:
            raise self._not_a_judge(reply) from None
        if reply.status_code == httpx.codes.FORBIDDEN:
            raise ClosedError(reason)
        if reply.is_server_error:
            raise HostError(f"{self._url}: {reason.rstrip('.')}", "try again later")
        raise JudgeError(f"{self._url}: {reason}")

    def _not_a_judge(self, reply: httpx.Response) -> JudgeError:
        """Most often it is the proxy in front of one."""
        problem, remedy = f"answers with status {reply.status_code}", "check the address"
        if reply.is_server_error:
            return HostError(f"{self._url} {problem}", _MAY_HAVE_ARRIVED)
        if reply.next_request:  # it is not followed, since the token would go with it
            problem = f"sends you on to {str(reply.next_request.url).partition('api/')[0]}"
            remedy = "give that address, if it is the contest's"
        elif reply.status_code == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
            problem = "has a proxy that takes no upload of this size"
            remedy = "send less, or ask the organiser to raise its limit"
        else:
            problem += ", and not as a judge does"
        return InputError(Fault(self._url, None, printable(problem), remedy))


def _parts(path: Path) -> list[tuple[str, tuple[str, bytes, str]]]:
    """Of a folder or a huge archive, without what the judge would leave out anyway."""
    roomy = EntryPolicy(source_kb=1 << 16, source_files=10_000)
    try:
        with sending(path):
            members = sent_members(path.resolve() if path.name in ("", "..") else path, roomy)
            if path.is_dir():
                members = sifted(members, roomy) or members
            if not fits(members, roomy):
                members = slimmed(members, roomy)
            files = {each.path: each.file() for each in members}
    except InputError as error:  # whose remedy is for an organiser
        remedy = "give your entry's file, folder or archive"
        raise InputError(replace(error.faults[0], remedy=remedy)) from None
    return [
        ("file", (name, f.content, EXECUTABLE if f.executable else "application/octet-stream"))
        for name, f in files.items()
    ]
