"""The zip of feedback files that Moodle's "Upload multiple feedback files" takes."""

import io
import re
import zipfile
from collections.abc import Iterable

from judge.results import Student


def feedback_zip(texts: Iterable[tuple[Student, bytes]]) -> bytes:
    """Moodle splits a folder's name at underscores, and takes the second part for the id.

    It gives a group's file to each member.
    """
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for student, text in texts:
            name = re.sub(r"[_/\\]", " ", student.name).lstrip(". ")
            archive.writestr(f"{name}_{student.id}_assignsubmission_file_/feedback.txt", text)
    return buffer.getvalue()
