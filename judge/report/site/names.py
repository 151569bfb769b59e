"""Where a site keeps what its pages link to. An entry's own name may hold anything."""

import hashlib
import re
import unicodedata

EVIDENCE_FILE = "evidence.json"
ARCHIVE_FILE = "evidence.zip"
PUZZLES_FOLDER = "puzzles"
STATEMENTS_FOLDER = "statements"  # pictures, PDFs and attachments
STATEMENT_FILE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".pdf": "application/pdf",
    ".bin": "application/octet-stream",
}


def entry_path(name: str) -> str:
    return f"entries/{slug(name)}.html"


def answer_file(digest: str) -> str:
    return f"answers/{digest}.txt"


def source_file(digest: str) -> str:
    """Whatever its own name, so that no host serves an entrant's file as a page or a script."""
    return f"sources/{digest}.txt"


def task_path(page: str) -> str:
    return f"tasks/{page}.html"


def slug(name: str) -> str:
    """Safe in a URL and on any disk. It depends on no other entry, so links to it keep working."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    plain = "-".join(re.findall(r"[a-z0-9]+", letters))[:60].strip("-")
    if plain == name:
        return name
    return f"{plain or 'entry'}--{hashlib.sha256(name.encode()).hexdigest()[:12]}"
