"""All that a page shows of a package: its statements, its samples and its attachments."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from judge.contest.model import Package, Problem
from judge.contest.package.public import public_blob, shown_samples, statements
from judge.errors import InputError
from judge.files.blob import Blob
from judge.files.printable import printable
from judge.files.text import JOINERS, one_line
from judge.games.custom.puzzles import CustomPuzzle
from judge.report.board import (
    MAX_SAMPLES_LENGTH,
    MOST_LISTED,
    Download,
    Excerpt,
    Sample,
    Statement,
    Task,
)
from judge.statements.bounds import CPU_SECONDS, done_apart, job_for

_WHOLE_BYTES = 10_000
_START_LENGTH, _START_LINES = 2000, 20  # of a sample that is not shown whole
_NOT_DRAWN = '<p class="missing">This statement cannot be shown here. Look in the kit.</p>'


class Drawing(msgspec.Struct, frozen=True):
    html: dict[str, str] = {}  # these two by the statement's file
    titles: dict[str, str] = {}
    copied: dict[str, str] = {}  # these three as in `Folder`
    made: dict[str, bytes] = {}
    warnings: list[str] = []


@dataclass
class DrawnTask:
    task: Task = field(default_factory=Task)
    files: dict[str, Blob] = field(default_factory=dict)  # those that it names
    warnings: list[str] = field(default_factory=list)  # of what the page lacks
    _room: int = MAX_SAMPLES_LENGTH

    def excerpt(self, blob: Blob, name: str) -> Excerpt:
        start = blob.start(most := min(_WHOLE_BYTES, self._room)).replace(b"\r\n", b"\n")
        text = printable(start, keep=f"\n\t\N{NO-BREAK SPACE}{JOINERS}")
        if not (is_whole := blob.size <= most and text.encode() == start):
            text = "".join(text[: min(_START_LENGTH, most)].splitlines(True)[:_START_LINES])
        self._room -= len(text)
        return Excerpt(text=text, whole=None if is_whole else self.download(blob, name))

    def download(self, blob: Blob, name: str, suffix: str = "bin") -> Download:
        """Whatever its own suffix, so that no host serves it as a page or a script."""
        self.files[file := f"{blob.sha256}.{suffix}"] = blob
        return Download(name=one_line(name)[-255:], file=file, size=blob.size)


def plain_samples(problem: Problem) -> DrawnTask:
    """Of a custom game, those that are no more than an input and the output to print."""
    drawn = DrawnTask()
    samples = (
        Sample(
            input=drawn.excerpt(each.input, f"{each.id}.in"),
            output=drawn.excerpt(each.answer, f"{each.id}.ans"),
        )
        for each in (() if problem.checkers else problem.puzzles[:MOST_LISTED])
        if isinstance(each, CustomPuzzle) and each.input
        if not each.args and [*each.files] == [each.stdin]
    )
    drawn.task = Task(samples=tuple(samples))
    return drawn


def drawn_tasks(packages: Sequence[Package]) -> list[DrawnTask]:
    """Raises HostError if no statement can be drawn on this machine."""
    jobs = [job_for(each, [*_by_language(each).values()]) for each in packages]
    drawings = done_apart("judge.statements.drawer", jobs, Drawing)
    return [_Assembler(p).assembled(each) for p, each in zip(packages, drawings, strict=True)]


def _by_language(package: Package, *, pdf: bool = False) -> dict[str, str]:
    """A file that names no language is in English."""
    found: dict[str, str] = {}
    for name in statements(package.files):
        if name.endswith(".pdf") == pdf and len(found) < MOST_LISTED:
            _, *language, _ = posixpath.basename(name).split(".")
            found.setdefault(language[0][:20] if language else "en", name)
    return found


class _Assembler:
    def __init__(self, package: Package) -> None:
        self._package, self._drawn = package, DrawnTask()

    def assembled(self, drawing: Drawing | None) -> DrawnTask:
        files, drawn = self._package.files, self._drawn
        if drawing is None:
            problem = f"its statement cannot be drawn, or not within {CPU_SECONDS} s and 2 GB"
            drawing = Drawing(warnings=[str(files.fault("", problem, "simplify it"))])
        drawn.warnings += drawing.warnings
        drawn.files |= {name: Blob.of(content) for name, content in drawing.made.items()}
        drawn.files |= {name: public_blob(files, own) for name, own in drawing.copied.items()}
        attached = list(files.beneath("attachments"))
        samples = shown_samples(self._package)
        if max(len(attached), len(samples)) > MOST_LISTED:
            problem = f"its page shows only {MOST_LISTED} samples and {MOST_LISTED} attachments"
            drawn.warnings.append(str(files.fault("", problem, "the kit has them all")))
        downloads = (self._download(f"attachments/{n}", n) for n in attached[:MOST_LISTED])
        drawn.task = Task(
            statements=self._statements(drawing),
            samples=tuple(filter(None, map(self._sample, samples[:MOST_LISTED]))),
            attachments=tuple(filter(None, downloads)),
        )
        return drawn

    def _statements(self, drawing: Drawing) -> tuple[Statement, ...]:
        texts, pdfs = _by_language(self._package), _by_language(self._package, pdf=True)
        if texts and "en" not in texts and pdfs.get("en", "").endswith("problem.pdf"):
            pdfs.setdefault(next(iter(texts)), pdfs.pop("en"))
        stated = self._package.metadata.name
        titles = stated if isinstance(stated, dict) else {}
        found = []
        for language in list(texts | pdfs)[:MOST_LISTED]:
            name, pdf = texts.get(language, ""), pdfs.get(language)
            saved_as = f"{self._package.files.path.resolve().stem}.{language}.pdf"
            found.append(
                Statement(
                    language=language,
                    title=one_line(titles.get(language) or drawing.titles.get(name, ""))[:200],
                    html=drawing.html.get(name, _NOT_DRAWN if name else ""),
                    pdf=self._download(pdf, saved_as, "pdf") if pdf else None,
                )
            )
        return tuple(found)

    def _sample(self, names: dict[str, str]) -> Sample | None:
        excerpts = {
            part: self._drawn.excerpt(blob, posixpath.basename(name))
            for part, name in names.items()
            if (blob := self._blob(name))
        }
        return Sample(**excerpts) if excerpts else None

    def _download(self, name: str, saved_as: str, suffix: str = "bin") -> Download | None:
        blob = self._blob(name)
        return self._drawn.download(blob, saved_as, suffix) if blob else None

    def _blob(self, name: str) -> Blob | None:
        try:
            return public_blob(self._package.files, name)
        except InputError as error:
            self._drawn.warnings += map(str, error.faults)
            return None
