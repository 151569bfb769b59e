"""What every request passes through: who it is from, how large it is, and whether it was meant."""

import contextlib
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import Enum

import anyio
import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Message

from judge.errors import JudgeError
from judge.server.protocol import Refusal
from judge.server.refusal import RefusedError
from judge.server.web.visit import Visit
from judge.server.web.website import Website

_FORM_BYTES = {False: 4 << 10, True: 256 << 10}  # by whether one is signed in
_BYTES_A_PART = 512  # for its headers
_BODY_SECONDS = 300
_UPLOADS_AT_ONCE = 16  # of one account
_FILINGS_AT_ONCE = 2  # they take turns anyway, and must leave threads for the pages
_FAULT = (
    "The server could not do that, through a fault of its own, such as a full disk. "
    "What it has acknowledged before is safe. Tell the organiser."
)


class Access(Enum):
    ANYONE = "anyone"
    SIGNED_IN = "signed in"
    ORGANISER = "organiser"
    TOKEN = "token"  # in the Authorization header; no cookie counts


@dataclass(frozen=True)
class Door:
    method: str
    path: str
    access: Access
    answer: Callable[[Visit], Response]  # it runs in a thread
    is_upload: bool = False


class Guard:
    def __init__(self, site: Website) -> None:
        self._site = site
        self._filings = anyio.CapacityLimiter(_FILINGS_AT_ONCE)

    def endpoint(self, door: Door) -> Callable[[Request], Awaitable[Response]]:
        async def guarded(request: Request) -> Response:
            visit = Visit(request, self._site, self._site.service.editions.latest)
            try:
                return await self._answer(door, visit)
            except ClientDisconnect:
                return Response(status_code=400)
            except RefusedError as error:
                refusal = error
                if error.__cause__:
                    self._site.service.notes.note(str(error.__cause__))
            except (JudgeError, OSError) as error:
                self._site.service.notes.note(f"{door.method} {door.path} failed: {error}")
                refusal = RefusedError(507 if door.method == "POST" else 503, _FAULT)
            return _refused(refusal, door, visit)

        return guarded

    async def _answer(self, door: Door, visit: Visit) -> Response:
        _identify(door, visit)
        if door.method == "GET":
            return await run_in_threadpool(_with_current_edition, door, visit)
        if door.is_upload:
            visit.edition = await run_in_threadpool(self._site.service.editions.current)
        async with self._form(door, visit):
            if door.access is not Access.TOKEN:
                _refuse_forgery(visit)
            limiter = self._filings if door.is_upload else None
            return await anyio.to_thread.run_sync(
                _with_current_edition, door, visit, limiter=limiter
            )

    @contextlib.asynccontextmanager
    async def _form(self, door: Door, visit: Visit) -> AsyncIterator[None]:
        policy, uploading = visit.edition.secret.rules.policy, self._site.uploading
        room, files, name = _FORM_BYTES[visit.holder is not None], 0, ""
        too_large = RefusedError(413, "That is too long. Go back and shorten it.")
        if door.is_upload:
            files, name = policy.source_files, visit.account.name
            room = (policy.source_kb << 10) + _BYTES_A_PART * (files + 8)
            too_large = over_the_limit(visit)
            if uploading[name] >= _UPLOADS_AT_ONCE:
                raise RefusedError(429, "Too many of your uploads are under way.", 5)
        uploading[name] += 1
        try:
            await _read_form(visit, room, files, too_large)
            yield
        finally:
            uploading[name] -= 1
            await visit.form.close()


def over_the_limit(visit: Visit) -> RefusedError:
    policy = visit.edition.secret.rules.policy
    return RefusedError(
        413,
        f"Nothing was filed: an upload may have {policy.source_kb} KB and {policy.source_files} "
        "files. Leave out what your tools made, such as programs and build folders.",
    )


def _with_current_edition(door: Door, visit: Visit) -> Response:
    visit.edition = visit.service.editions.current()
    return door.answer(visit)


def _identify(door: Door, visit: Visit) -> None:
    accounts = visit.records.accounts
    if door.access is Access.TOKEN:
        scheme, _, token = visit.request.headers.get("Authorization", "").partition(" ")
        visit.holder = accounts.holder(token.strip()) if scheme.lower() == "bearer" else None
        if visit.holder is None:
            raise RefusedError(401, "The token is missing, wrong or revoked.")
        return
    visit.holder = accounts.holder(visit.cookie("session"), is_session=True)
    visit.csrf = visit.holder.csrf if visit.holder else visit.cookie("form")
    if visit.holder is None and door.access is not Access.ANYONE:
        raise RefusedError(401, "Sign in first.")
    if door.access is Access.ORGANISER and not visit.account.is_organiser:
        raise RefusedError(403, "That is for the organiser.")


async def _read_form(visit: Visit, room: int, files: int, too_large: RefusedError) -> None:
    """It stops reading at the first byte too many."""
    request, seen = visit.request, 0
    stated = request.headers.get("Content-Length", "")
    if stated.isdecimal() and int(stated) > room:
        raise too_large

    async def receive() -> Message:
        nonlocal seen
        message = await request.receive()
        visit.arrived = datetime.now(UTC)
        if (seen := seen + len(message.get("body", b""))) > room:
            raise too_large
        return message

    try:
        with anyio.fail_after(_BODY_SECONDS):
            bounded = Request(request.scope, receive)
            # A browser sends an empty part for each field in which no file was chosen.
            visit.form = await bounded.form(
                max_files=files and files + 2, max_fields=20, max_part_size=room
            )
    except TimeoutError:
        raise RefusedError(408, f"That took over {_BODY_SECONDS} s to arrive.") from None
    except HTTPException as error:
        if files and error.detail.startswith("Too many files"):
            raise too_large from None
        raise RefusedError(400, f"The form cannot be read. {error.detail}") from None
    except ValueError:
        raise RefusedError(400, "The form cannot be read.") from None


def _refuse_forgery(visit: Visit) -> None:
    is_ours = visit.request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    given = visit.text("csrf").encode(errors="replace")
    if not (is_ours and visit.csrf and secrets.compare_digest(given, visit.csrf.encode())):
        reason = "That form is out of date, or not from this site. Open its page afresh."
        raise RefusedError(403, reason)


def _refused(error: RefusedError, door: Door, visit: Visit) -> Response:
    response: Response
    if door.access is Access.TOKEN:
        response = JSONResponse(msgspec.to_builtins(Refusal(error.reason)), error.status)
        if error.status == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
    elif error.status == 401 and door.method == "GET":
        response = visit.redirect("enter")
    else:
        typed = visit.text("source") or visit.text("text")  # so that it is not lost
        status = 403 if error.status == 401 else error.status
        response = visit.page("refused", status, reason=error.reason, typed=typed)
    if error.wait_seconds:
        response.headers["Retry-After"] = str(error.wait_seconds)
    return response
