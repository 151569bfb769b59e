"""Sending a submission and reading it again, on a page or through the API."""

import asyncio
import contextlib
import io
import stat
import tempfile
import threading
import zipfile
from collections.abc import Iterator

from msgspec import to_builtins
from starlette.datastructures import UploadFile
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse

from judge.entries.errors import BuildError
from judge.entries.members import Member, member_in
from judge.entries.sent import sending, sent_members
from judge.entries.source import read_source
from judge.files.printable import printable
from judge.files.tree import Tree
from judge.report.disclosure import Thing
from judge.report.site.pages import values_for
from judge.results import Results
from judge.server.intake import Upload
from judge.server.protocol import EXECUTABLE, Accepted, RefusedError
from judge.server.queue import Job
from judge.server.replies import Status
from judge.server.web.request import Request
from judge.submissions.log import Submission

_MOST_SHOWN_BYTES = 500_000
_LOOK_SECONDS = 0.05
_NO = ("", "0", "no", "false")
_UNPACKING = threading.Lock()  # one submission is in memory at a time, however many are asked for


def send(request: Request) -> Response:
    return request.redirect(f"submissions/{_take(request)}")


def post(request: Request) -> Response:
    id_ = _take(request)
    return JSONResponse(to_builtins(Accepted(id_)), 202, headers={"Location": f"submissions/{id_}"})


def page(request: Request) -> Response:
    status = request.status(submission := asked_for(request))
    results = _details(request, status)
    values = values_for(results) | {"row": results.standings[0]} if results else {"row": None}
    return request.page(
        "submission",
        **values | {"among_rivals": False, "linked": False, "open_puzzles": True},
        status=status,
        transcripts=status.transcripts(results),
        submission=submission,
        ahead=request.service.queue.waiting_before(submission),
        is_paused=request.service.supervisor.is_paused,
    )


def as_json(request: Request) -> Response:
    status = request.status(submission := asked_for(request))
    if submission.receipt is None:
        raise RefusedError(404, "It was put among the entries by hand, and has no receipt.")
    return JSONResponse(to_builtins(status.as_json(request.part("id"), _details(request, status))))


async def until_judged(request: Request) -> None:
    with contextlib.suppress(RefusedError):  # which the answer raises again
        submission = asked_for(request)
        while request.service.queue.job_for(submission):
            await asyncio.sleep(_LOOK_SECONDS)


def source(request: Request) -> Response:
    """Its files as the judge unpacks them."""
    submission, rules = _for_source(request), request.edition.secret.rules
    try:
        with _UNPACKING:
            shown, fault = _shown(read_source(submission.entry.path, rules)), ""
    except BuildError as error:
        shown, fault = {}, error.reason
    return request.page("source", submission=submission, files=shown, fault=fault)


def _shown(source: Tree) -> dict[str, str | None]:
    room, shown = _MOST_SHOWN_BYTES, {}
    for name, file in sorted(source.files.items()):
        is_shown = len(file.content) <= room and b"\0" not in file.content
        room -= len(file.content) * is_shown
        text = file.content.replace(b"\r\n", b"\n") if is_shown else None
        shown[printable(name)] = None if text is None else printable(text, keep="\n\t")
    return shown


def download(request: Request) -> Response:
    """As it was sent. Several files come in a zip."""
    path = _for_source(request).entry.path
    if path.is_file():
        return FileResponse(path, filename=path.name, media_type="application/octet-stream")
    with sending(path):
        members = sent_members(path, request.edition.secret.rules.policy)
    headers = {"Content-Disposition": 'attachment; filename="submission.zip"'}
    return StreamingResponse(_zipped(members), media_type="application/zip", headers=headers)


def _zipped(members: list[Member]) -> Iterator[bytes]:
    with tempfile.TemporaryFile() as packed:
        with zipfile.ZipFile(packed, "w") as archive:
            for each in members:
                info = zipfile.ZipInfo(each.path)
                info.external_attr = (stat.S_IFREG | (0o755 if each.mode & 0o100 else 0o644)) << 16
                with archive.open(info, "w") as stream:
                    stream.writelines(each.chunks(each.size))
        whole = member_in("", packed)
        yield from whole.chunks(whole.size)


def asked_for(request: Request) -> Submission:
    """Another entrant's is refused just as one that does not exist."""
    submission = request.service.submissions.get(request.part("id"))
    if submission is None or not request.may_see(Thing.SUBMISSION, submission):
        raise RefusedError(404, "There is no such submission.")
    return submission


def _for_source(request: Request) -> Submission:
    submission = asked_for(request)
    if not request.account.is_organiser:
        request.site.rates.count("source", request.account.name)
    if not submission.entry.path.exists():
        raise RefusedError(404, "The organiser has removed its files.")
    return submission


def _details(request: Request, status: Status) -> Results | None:
    """The organiser may yet extend a deadline, so a hidden puzzle stays hidden on these pages."""
    return status.details(sees_all=request.may_see(Thing.ADMINISTRATION))


def _take(request: Request) -> str:
    rates, contest = request.site.rates, request.edition.secret
    rates.check("refused upload", request.account.name)
    upload = Upload(
        account=request.account,
        files=list(_files(request)),
        problem=request.text("problem") or None,
        is_trial=request.text("trial").lower() not in _NO,
        is_practice=request.may_practise,
        received=request.arrived,
    )
    try:
        is_revealed = request.service.reveal(request.edition) is not None
        submission = request.service.intake.take(upload, contest, is_revealed=is_revealed)
    except RefusedError as error:
        if error.status in (413, 422):
            rates.count("refused upload", request.account.name)
        raise
    request.service.supervisor.add(Job(submission))
    return submission.id


def _files(request: Request) -> Iterator[Member]:
    parts = [p for p in request.form.getlist("file") if isinstance(p, UploadFile) and p.filename]
    for part in parts:
        yield member_in(part.filename or "", part.file, executable=part.content_type == EXECUTABLE)
    if (pasted := request.text("source")).strip():
        if parts:
            raise RefusedError(422, "Nothing was filed: choose files or paste source, not both.")
        if not (suffix := request.text("suffix")).startswith(".") or "/" in suffix:
            raise RefusedError(422, "Nothing was filed: say which language it is in.")
        yield member_in(f"pasted{suffix}", io.BytesIO(pasted.encode(errors="replace")))
