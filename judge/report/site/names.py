"""Where a site keeps what its pages link to. An entry's own name may hold anything."""

import hashlib
import re
import unicodedata

EVIDENCE_FILE = "evidence.json"
ARCHIVE_FILE = "evidence.zip"
PUZZLES_FOLDER = "puzzles"


def entry_path(name: str) -> str:
    return f"entries/{slug(name)}.html"


def answer_file(digest: str) -> str:
    return f"answers/{digest}.txt"


def source_file(digest: str) -> str:
    """Whatever its own name, so that no host serves an entrant's file as a page or a script."""
    return f"sources/{digest}.txt"


def statement_file(problem: str) -> str:
    return f"statements/{slug(problem or 'problem')}.pdf"


def slug(name: str) -> str:
    """Safe in a URL and on any disk. It depends on no other entry, so links to it keep working."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    plain = "-".join(re.findall(r"[a-z0-9]+", letters))[:60].strip("-")
    if plain == name:
        return name
    return f"{plain or 'entry'}--{hashlib.sha256(name.encode()).hexdigest()[:12]}"
