"""The revealed site, served beside the server's own pages."""

from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from starlette.responses import FileResponse, Response

from judge.files.output import listed_files, manifest_name
from judge.files.stamps import stamp_of
from judge.report.disclosure import Thing, Who, may_see
from judge.report.site.names import PUZZLES_FOLDER, STATEMENT_FILE_TYPES
from judge.server.editions import Edition
from judge.server.live import Kept
from judge.server.service import Service

_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".csv": "text/csv",
    ".zip": "application/zip",
    **STATEMENT_FILE_TYPES,
}
# Its plots are placed by inline styles.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


class Published:
    def __init__(self, service: Service) -> None:
        self._service, self._names = service, Kept[set[str]]()

    def folder(self, edition: Edition) -> Path | None:
        """With no deadline, a reveal that came before any server was only a rehearsal."""
        service, contest = self._service, edition.secret
        reveal, phase = service.reveal(edition), service.phase(edition, datetime.now(UTC))
        if not (reveal and may_see(Who.STRANGER, phase, Thing.HIDDEN_PUZZLES, contest)):
            return None
        folder = reveal.site(service.setup.results)
        is_meant = reveal.had_server or contest.settings.deadline
        return folder if is_meant and (folder / "index.html").exists() else None

    def file(self, name: str, edition: Edition) -> Response | None:
        """Only what `judge publish` wrote. A puzzle's file is never a page or a script."""
        if (folder := self.folder(edition)) is None:
            return None
        manifest = folder / manifest_name("site")
        names = self._names.get(stamp_of(manifest), lambda: listed_files(manifest))
        if name not in names or not (folder / name).is_file():
            return None
        suffix = "" if name.startswith(f"{PUZZLES_FOLDER}/") else PurePosixPath(name).suffix
        headers = {"Content-Security-Policy": _POLICY, "Cache-Control": "no-cache"}
        return FileResponse(
            folder / name, headers=headers, media_type=_TYPES.get(suffix, "text/plain")
        )
