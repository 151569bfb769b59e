"""What every request passes through: who it is from, how large it is, and whether it was meant."""

import asyncio
import contextlib
import io
import re
import secrets
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO

import anyio
import anyio.lowlevel
import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import JSONResponse, Response
from starlette.types import Message

from judge.contest.phase import Phase
from judge.errors import JudgeError
from judge.report.disclosure import Thing
from judge.report.wording import moment
from judge.server.protocol import Refusal, RefusedError
from judge.server.web.entrant import countdown
from judge.server.web.request import Request, Website

_FORM_BYTES = {False: 4 << 10, True: 256 << 10}  # by whether one is signed in
_UPLOAD_BYTES = 64 << 20  # before it is sifted, unless the source may be more; serve.js has it too
_SPARE_FILES = 10_000  # that sifting may take out of an upload
_BYTES_A_PART = 512  # for its headers
_CHUNK_BYTES = 64 << 10
_BODY_SECONDS = {False: 30, True: 300}  # by whether it is an upload
_SILENT_SECONDS = 60
_UPLOADS_AT_ONCE = 16  # of one account
_MOST_WAIT_SECONDS = 3  # less than a server that is stopping gives its last requests
_FAULT = (
    "The server could not do that, through a fault of its own, such as a full disk. "
    "What it has acknowledged before is safe. Tell the organiser."
)


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    thing: Thing  # which the asker must be allowed to see
    answer: Callable[[Request], Response]  # it runs in a thread
    is_upload: bool = False
    counts_down: bool = False  # for those who may see it from the start
    form: Callable[[Request], Response] | None = None  # the page to show again, if it is refused
    wait: Callable[[Request], Awaitable[None]] | None = None  # until the answer is final

    @property
    def is_api(self) -> bool:
        """If so it takes a token in the Authorization header, and no cookie counts."""
        return self.path.startswith("/api/")


class Guard:
    def __init__(self, site: Website) -> None:
        self._site = site
        self._filing = anyio.Lock()  # uploads wait on disk, and one at a time is in memory
        self._filer = ThreadPoolExecutor(1)  # malloc keeps for each thread what it has freed

    def endpoint(self, route: Route) -> Callable[[HttpRequest], Awaitable[Response]]:
        async def guarded(http: HttpRequest) -> Response:
            request = Request(http, self._site, self._site.service.live())
            try:
                return await self._answer(route, request)
            except ClientDisconnect:
                return Response(status_code=400)
            except RefusedError as error:
                refusal = error
                if error.__cause__:
                    self._site.service.notes.note(str(error.__cause__))
            except (JudgeError, OSError) as error:
                self._site.service.notes.note(f"{route.method} {route.path} failed: {error}")
                refusal = RefusedError(507 if route.method == "POST" else 503, _FAULT)
            response = await _refused(refusal, route, request)
            if refusal.wait_seconds:
                response.headers["Retry-After"] = str(refusal.wait_seconds)
            return response

        return guarded

    async def _answer(self, route: Route, request: Request) -> Response:
        _identify(route, request)
        if route.method == "GET":
            request.is_meant = True
            await _wait_if_preferred(route, request)
            return await run_in_threadpool(_with_current_edition, route, request)
        if route.is_upload:
            await run_in_threadpool(_catch_up, request)
        if route.form and not request.may_see(route.thing):
            await _read_what_was_typed(request)
        _refuse_unless_allowed(route, request)
        async with self._form(route, request):
            if not route.is_api:
                _refuse_forgery(request)
                request.is_meant = True
            if route.is_upload:
                filing = self._filer.submit(_with_current_edition, route, request)
                return await asyncio.wrap_future(filing)
            return await run_in_threadpool(_with_current_edition, route, request)

    @contextlib.asynccontextmanager
    async def _form(self, route: Route, request: Request) -> AsyncIterator[None]:
        policy, uploading = request.edition.secret.rules.policy, self._site.uploading
        room = longest = _FORM_BYTES[request.holder is not None]
        files, name = 0, ""
        too_large = RefusedError(413, "That is too long. Go back and shorten it.")
        if route.is_upload:
            files, name = policy.source_files + _SPARE_FILES, request.account.name
            most = max(_UPLOAD_BYTES, longest := policy.source_kb << 10)
            room = most + _BYTES_A_PART * files
            too_large = RefusedError(
                413,
                f"Nothing was filed: an upload may have {most >> 20} MB and {files} files, and the "
                f"source in it {policy.source_kb} KB. Leave out .git and what your tools made.",
            )
            if uploading[name] >= _UPLOADS_AT_ONCE:
                raise RefusedError(429, "Too many of your uploads are under way.", 5)
            request.http.state.is_upload = True  # so its connection never makes way for another
        uploading[name] += 1
        try:
            folder = str(request.service.database.folder)
            with tempfile.SpooledTemporaryFile(_CHUNK_BYTES, dir=folder) as body:
                await _receive(request, body, room, _BODY_SECONDS[route.is_upload], too_large)
                async with self._filing if route.is_upload else contextlib.nullcontext():
                    await _parse(request, body, files, longest, too_large)
                    try:
                        yield
                    finally:
                        await request.form.close()
        finally:
            uploading[name] -= 1


async def _wait_if_preferred(route: Route, request: Request) -> None:
    """As RFC 7240 has it. To ask again and again is both slower and, in a rush, more work."""
    stated = re.search(r"\bwait=(\d{1,9})", request.http.headers.get("Prefer", ""))
    if stated and route.wait:
        with anyio.move_on_after(min(int(stated[1]), _MOST_WAIT_SECONDS)):
            await route.wait(request)
        request.arrived = datetime.now(UTC)


def _catch_up(request: Request) -> None:
    request.service.editions.current()
    request.live = request.service.live()


def _with_current_edition(route: Route, request: Request) -> Response:
    _catch_up(request)
    if route.counts_down and request.awaits(route.thing):
        return countdown(request)
    _refuse_unless_allowed(route, request)
    return route.answer(request)


def _identify(route: Route, request: Request) -> None:
    accounts = request.service.accounts
    if route.is_api:
        scheme, _, token = request.http.headers.get("Authorization", "").partition(" ")
        request.holder = accounts.holder(token.strip()) if scheme.lower() == "bearer" else None
    else:
        request.holder = accounts.holder(request.cookie("session"), is_session=True)
        request.csrf = request.holder.csrf if request.holder else request.cookie("form")


def _refuse_unless_allowed(route: Route, request: Request) -> None:
    if request.may_see(route.thing):
        return
    if request.holder is None:
        missing = "The token is missing, wrong or revoked." if route.is_api else "Sign in first."
        raise RefusedError(401, missing)
    start = request.settings.start
    if start and request.phase is Phase.NOT_STARTED and route.thing is not Thing.ADMINISTRATION:
        raise RefusedError(403, f"The contest does not start until {moment(start)}.")
    raise RefusedError(403, "That is for the organiser.")


async def _receive(
    request: Request, body: IO[bytes], room: int, seconds: int, too_large: RefusedError
) -> None:
    """It stops reading at the first byte too many."""
    stated = request.http.headers.get("Content-Length", "")
    if stated.isdecimal() and int(stated) > room:
        raise too_large
    end = anyio.current_time() + seconds
    with anyio.move_on_after(min(seconds, _SILENT_SECONDS)) as waiting:
        async for chunk in request.http.stream():
            request.arrived = datetime.now(UTC)
            waiting.deadline = min(end, anyio.current_time() + _SILENT_SECONDS)
            if (room := room - body.write(chunk)) < 0:
                raise too_large
    if waiting.cancelled_caught:
        raise RefusedError(408, f"That stopped arriving, or took over {seconds} s.")


async def _parse(
    request: Request, body: IO[bytes], files: int, longest: int, too_large: RefusedError
) -> None:
    """`longest` is for a field that is no file."""

    async def receive() -> Message:
        await anyio.lowlevel.checkpoint()  # other requests go on meanwhile
        chunk = body.read(_CHUNK_BYTES)
        return {"type": "http.request", "body": chunk, "more_body": bool(chunk)}

    body.seek(0)
    try:
        request.form = await HttpRequest(request.http.scope, receive).form(
            max_files=files, max_fields=20, max_part_size=longest
        )
    except HTTPException as error:
        if files and error.detail.startswith(("Too many files", "Part exceeded")):
            raise too_large from None
        raise RefusedError(400, f"The form cannot be read. {error.detail}") from None
    except ValueError:
        raise RefusedError(400, "The form cannot be read.") from None


async def _read_what_was_typed(request: Request) -> None:
    """So that one who has been signed out gets it back, if it is short."""
    with contextlib.suppress(RefusedError), io.BytesIO() as body:
        too_large = RefusedError(413, "")
        await _receive(request, body, _CHUNK_BYTES, _BODY_SECONDS[False], too_large)
        await _parse(request, body, 1, _CHUNK_BYTES, too_large)  # no file chosen is a file too
        await request.form.close()


def _refuse_forgery(request: Request) -> None:
    is_ours = request.http.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    given = request.text("csrf").encode(errors="replace")
    if not (is_ours and request.csrf and secrets.compare_digest(given, request.csrf.encode())):
        reason = "That form is out of date, or not from this site. Open its page afresh."
        raise RefusedError(403, reason)


async def _refused(error: RefusedError, route: Route, request: Request) -> Response:
    if route.is_api:
        headers = {"WWW-Authenticate": "Bearer"} if error.status == 401 else None
        return JSONResponse(msgspec.to_builtins(Refusal(error.reason)), error.status, headers)
    if error.status == 401 and route.method == "GET":
        return request.redirect("enter")
    request.refusal, response = error.reason, None
    if route.form and request.is_meant and error.status != 404 and request.may_see(route.thing):
        with contextlib.suppress(JudgeError, OSError):
            response = await run_in_threadpool(route.form, request)
    if response is None:  # there is no form to put it in, but it can be copied
        response = request.page("refused", typed=request.text("source") or request.text("text"))
    response.status_code = 403 if error.status == 401 else error.status
    return response
