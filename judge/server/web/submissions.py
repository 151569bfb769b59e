"""Sending a submission and reading it again, on a page or through the API."""

import io
import stat
import zipfile
from collections.abc import Iterator

from msgspec import to_builtins
from starlette.datastructures import UploadFile
from starlette.responses import FileResponse, JSONResponse, Response

from judge.entries.errors import BuildError
from judge.entries.members import Member, member_of
from judge.entries.sent import read_sent
from judge.entries.source import read_source
from judge.files.printable import printable
from judge.files.tree import File
from judge.organising.reply import cost_of_lateness
from judge.report.disclosure import for_entrants
from judge.report.site.pages import values_for
from judge.results import Results
from judge.server.intake import Upload
from judge.server.protocol import EXECUTABLE, Accepted
from judge.server.records.submissions import Submission
from judge.server.refusal import RefusedError
from judge.server.verdicts import api_document, does_count, warning_about
from judge.server.web.guard import over_the_limit
from judge.server.web.visit import Visit

_MOST_SHOWN_BYTES = 500_000
_NO = ("", "0", "no", "false")


def send(visit: Visit) -> Response:
    return visit.redirect(f"submissions/{_take(visit)}")


def post(visit: Visit) -> Response:
    id_ = _take(visit)
    return JSONResponse(to_builtins(Accepted(id_)), 202, headers={"Location": f"submissions/{id_}"})


def page(visit: Visit) -> Response:
    submission = asked_for(visit)
    results = _results(visit, submission)
    values = values_for(results) | {"row": results.standings[0]} if results else {"row": None}
    receipt, settings = submission.receipt, visit.edition.settings
    own, problems = (
        visit.records.submissions.of(submission.name),
        visit.edition.secret.rules.problems,
    )
    return visit.page(
        "submission",
        **values | {"among_rivals": False, "linked": False, "open_puzzles": True},
        submission=submission,
        counts=does_count(submission, own, problems),
        warning=warning_about(submission, results, own, problems),
        lateness="" if submission.is_trial else cost_of_lateness(receipt.received, settings),
        ahead=visit.records.queue.waiting_before(submission.id),
        is_paused=visit.service.supervisor.is_paused,
    )


def as_json(visit: Visit) -> Response:
    submission = asked_for(visit)
    own = visit.records.submissions.of(submission.name)
    counts = does_count(submission, own, visit.edition.secret.rules.problems)
    results = _results(visit, submission)
    document = api_document(submission, results, counts, visit.edition.settings)
    return JSONResponse(to_builtins(document))


def source(visit: Visit) -> Response:
    """Its files as the judge unpacks them."""
    submission, shown, fault = _for_source(visit), {}, ""
    try:
        files = read_source(visit.records.path_of(submission), visit.edition.secret.rules).files
    except BuildError as error:
        files, fault = {}, error.reason
    room = _MOST_SHOWN_BYTES
    for name, file in sorted(files.items()):
        is_shown = len(file.content) <= room and b"\0" not in file.content
        room -= len(file.content) * is_shown
        text = file.content.replace(b"\r\n", b"\n")
        shown[printable(name)] = printable(text, keep="\n\t") if is_shown else None
    return visit.page("source", submission=submission, files=shown, fault=fault)


def download(visit: Visit) -> Response:
    """As it was sent. Several files come in a zip."""
    path = visit.records.path_of(_for_source(visit))
    if path.is_file():
        return FileResponse(path, filename=path.name, media_type="application/octet-stream")
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, file in read_sent(path, visit.edition.secret.rules.policy).files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFREG | (0o755 if file.executable else 0o644)) << 16
            archive.writestr(member, file.content)
    headers = {"Content-Disposition": 'attachment; filename="submission.zip"'}
    return Response(packed.getvalue(), media_type="application/zip", headers=headers)


def asked_for(visit: Visit) -> Submission:
    """Another entrant's is refused just as one that does not exist."""
    submission, account = visit.records.submissions.get(visit.part("id")), visit.account
    if submission is None or not (account.is_organiser or submission.name == account.name):
        raise RefusedError(404, "There is no such submission.")
    return submission


def _for_source(visit: Visit) -> Submission:
    submission = asked_for(visit)
    if not visit.account.is_organiser:
        visit.site.rates.count("source", visit.account.name)
    if not visit.records.path_of(submission).exists():
        raise RefusedError(404, "The organiser has removed its files.")
    return submission


def _results(visit: Visit, submission: Submission) -> Results | None:
    results = visit.records.submissions.results(submission.id)
    return results and (results if visit.account.is_organiser else for_entrants(results))


def _take(visit: Visit) -> str:
    rates, contest = visit.site.rates, visit.edition.secret
    rates.check("refused upload", visit.account.name)
    files, policy = list(_files(visit)), contest.rules.policy
    if sum(each.size for each in files) > policy.source_kb << 10 or files[policy.source_files :]:
        raise over_the_limit(visit)
    upload = Upload(
        files=files,
        problem=visit.text("problem") or None,
        is_trial=visit.text("trial").lower() not in _NO,
        arrived=visit.arrived,
    )
    try:
        id_ = visit.service.intake.take(upload, visit.account, contest)
    except RefusedError as error:
        if error.status == 422:
            rates.count("refused upload", visit.account.name)
        raise
    visit.service.supervisor.wake()
    return id_


def _files(visit: Visit) -> Iterator[Member]:
    parts = [p for p in visit.form.getlist("file") if isinstance(p, UploadFile) and p.filename]
    for part in parts:
        yield member_of(
            part.filename or "", File(part.file.read(), part.content_type == EXECUTABLE)
        )
    if (pasted := visit.text("source")).strip():
        if parts:
            raise RefusedError(422, "Nothing was filed: choose files or paste source, not both.")
        if not (suffix := visit.text("suffix")).startswith(".") or "/" in suffix:
            raise RefusedError(422, "Nothing was filed: say which language it is in.")
        yield member_of(f"pasted{suffix}", File(pasted.encode(errors="replace")))
