"""The task's pages, and the pictures, PDFs and attachments that they name."""

from pathlib import PurePosixPath

from starlette.responses import Response, StreamingResponse

from judge.report.site.names import STATEMENT_FILE_TYPES, STATEMENTS_FOLDER
from judge.server.protocol import RefusedError
from judge.server.web.request import Request


def index(request: Request) -> Response:
    return request.page("rules", text=request.site.views.task(request.edition).front)


def problem(request: Request) -> Response:
    pages = request.site.views.task(request.edition).pages
    if (name := request.part("page")) not in pages:
        raise RefusedError(404, "There is no such problem.")
    return request.page("statement", heading=pages[name][0], text=pages[name][1])


def file(request: Request, path: str) -> Response | None:
    """A file is named by its content, so a browser may keep it."""
    if not path.startswith(f"{STATEMENTS_FOLDER}/"):
        return None
    if (blob := request.site.views.task(request.edition).files.get(path)) is None:
        return None
    kind = STATEMENT_FILE_TYPES[PurePosixPath(path).suffix]
    headers = {"Cache-Control": "private, max-age=3600", "Content-Length": str(blob.size)}
    if not kind.startswith("image/"):
        headers["Content-Disposition"] = "attachment"
    return StreamingResponse(blob.chunks(), media_type=kind, headers=headers)
