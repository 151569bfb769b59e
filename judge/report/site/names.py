"""Where a published site keeps what its pages link to."""

from judge.report.slug import slug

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
