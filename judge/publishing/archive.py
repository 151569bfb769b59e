"""The one archive of a revealed site."""

import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from judge.files.output import Content, write_content


@dataclass(frozen=True)
class Archive:
    """The same files give the same bytes, so publishing again changes nothing in a repository."""

    files: Mapping[str, Content]

    def write(self, path: Path) -> None:
        with (
            zipfile.ZipFile(path, "w") as archive,
            tempfile.NamedTemporaryFile(dir=path.parent) as draft,
        ):
            for name, content in self.files.items():
                write_content(content, Path(draft.name))
                member = zipfile.ZipInfo(name)
                member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o100644 << 16
                member.file_size = Path(draft.name).stat().st_size
                with open(draft.name, "rb") as source, archive.open(member, "w") as target:
                    shutil.copyfileobj(source, target)
