"""The process that cuts out of a statement all that no reader of its page would see."""

import os
import re
from collections.abc import Container, Iterable
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import msgspec

from judge.contest.package.files import open_package
from judge.contest.package.notes import without_notes
from judge.errors import InputError
from judge.statements.bounds import Job, do_jobs
from judge.statements.commonmark import formulas_in, without_unused
from judge.statements.folder import Folder, Place
from judge.statements.macros import Expander, TooLongError
from judge.statements.tex import Span, Token, tokens_of

_PARAMETER = re.compile(r"#+[1-9]")


class Pruned(msgspec.Struct, frozen=True):
    """A statement that cannot be worked out is in neither."""

    sources: dict[str, str] = {}  # by file: the statements, and what they `\\input`
    expanded: dict[str, str] = {}  # by statement in LaTeX, as one text with no macro
    warnings: list[str] = []  # of what is left out for another reason than that it is hidden


def pruned(job: Job) -> Pruned:
    """What only a page or only a print would show is public too."""
    folder = Folder(open_package(Path(os.fsdecode(job.path))), job.metadata)
    texts, used, expanded = dict[str, str](), set[Span | None](), {}
    sources = {}
    for name in job.statements:
        with suppress(InputError, TooLongError, RecursionError):
            text = folder.open(name)
            if name.endswith(".md"):
                sources[name] = _markdown(text, name, folder)
                continue
            expanders = [Expander(folder, is_for_paper=e) for e in (False, True)]
            expanded[name] = "".join(_spelt(e.expanded(text, Place(name, 1))) for e in expanders)
            for each in expanders:
                texts |= each.texts
                used |= each.used
    sources |= {name: _only(used, text, name) for name, text in texts.items()}
    return Pruned(sources, expanded, list(folder.warnings.values()))


def _markdown(text: str, name: str, folder: Folder) -> str:
    """Its formulas are LaTeX, and share their macros."""
    text, expander = without_unused(text), Expander(folder)
    formulas = formulas_in(text)
    places = {each: f"{name}, formula {number}" for number, each in enumerate(formulas, 1)}
    for each in formulas:
        expander.expanded(each, Place(places[each], None))
    for each, place in places.items():
        if (kept := _only(expander.used, each, place)) != each:
            text = text.replace(f"${each}$", f"${kept.rstrip(' ') or '{}'}$")
    return text


def _spelt(tokens: Iterable[Token]) -> str:
    return "".join(e.text + " " * (e.text[0] == "\\" and e.text[-1].isalpha()) for e in tokens)


def _only(used: Container[Span | None], text: str, name: str) -> str:
    """An empty group stands for each cut, since it may have been an argument."""
    spans = dict.fromkeys(filter(None, (e.span for e in tokens_of(text, Place(name, None)))))
    parts, start = [], 0
    for is_used, run in groupby(spans, used.__contains__):
        # A parameter is never read itself, so one beside what is used stays.
        cut = [each for each in run if not (is_used or _PARAMETER.fullmatch(text, *each[1:]))]
        if cut:
            parts.append(kept := text[start : cut[0][1]])
            start = cut[-1][2]
            parts.append("{}" * (not kept.endswith("{") and start < len(text)))
    kept = "".join(parts) + text[start:]
    return without_notes(kept.encode(), ".tex", keep_lines=False).decode()


if __name__ == "__main__":
    do_jobs(pruned)
