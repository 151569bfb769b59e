"""The revealed site, served beside the server's own pages."""

import contextlib
from pathlib import Path, PurePosixPath

from starlette.responses import FileResponse, Response

from judge.errors import InputError
from judge.files.output import listed_files, manifest_name
from judge.files.stamps import stamp_of
from judge.publishing.revealed import FILE_NAME, revealed_site
from judge.report.site.names import PUZZLES_FOLDER
from judge.server.live import Kept

_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".csv": "text/csv",
    ".pdf": "application/pdf",
    ".zip": "application/zip",
}
# Its plots are placed by inline styles.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


class Published:
    def __init__(self, results: Path) -> None:
        self._results = results
        self._folder, self._names = Kept[Path | None](), Kept[set[str]]()

    def folder(self) -> Path | None:
        with contextlib.suppress(InputError):
            stamp = stamp_of(self._results / FILE_NAME)
            folder = self._folder.get(stamp, lambda: revealed_site(self._results))
            return folder if folder and (folder / "index.html").exists() else None
        return None

    def file(self, name: str) -> Response | None:
        """Only what `judge publish` wrote. A puzzle's file is never a page or a script."""
        if (folder := self.folder()) is None:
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
