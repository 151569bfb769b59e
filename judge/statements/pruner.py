"""The process that cuts out of a statement all that no reader of its page would see."""

import os
import re
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from itertools import groupby, pairwise
from pathlib import Path

import msgspec

from judge.contest.package.files import open_package
from judge.contest.package.notes import without_notes
from judge.errors import InputError
from judge.statements.bounds import Job, do_jobs
from judge.statements.commonmark import FORMULAS, pieces_of, visible_markdown
from judge.statements.folder import Folder, Place
from judge.statements.hidden import Cut, after_cuts, without_hidden
from judge.statements.macros import Expander, TooLongError
from judge.statements.tex import Span, Token, tokens_of

_COMMENT = re.compile(r"(?<=%).+")
_PARAMETER = re.compile(r"#+[1-9]")


class Pruned(msgspec.Struct, frozen=True):
    """A statement that cannot be worked out is in none."""

    sources: dict[str, str] = {}  # by file: the statements in LaTeX, and what they `\\input`
    expanded: dict[str, str] = {}  # by statement in LaTeX, as one text with no macro
    markup: dict[str, str] = {}  # by file, in Markdown or HTML
    warnings: list[str] = []  # of what is left out for another reason than that it is hidden


def pruned(job: Job) -> Pruned:
    """What only a page or only a print would show is public too."""
    folder = Folder(open_package(Path(os.fsdecode(job.path))), job.metadata)
    texts, used, expanded = dict[str, str](), set[Span | None](), {}
    markup = {}
    for name in job.statements:
        with suppress(InputError, TooLongError, RecursionError):
            text = folder.open(name)
            if not name.endswith(".tex"):
                prune = _markdown if name.endswith(".md") else without_hidden
                markup[name] = prune(text, name, folder)
                continue
            expanders = [Expander(folder, is_for_paper=e) for e in (False, True)]
            expanded[name] = "".join(_spelt(e.expanded(text, Place(name, 1))) for e in expanders)
            for each in expanders:
                texts |= each.texts
                used |= each.used
    sources = {name: _only(used, text, name) for name, text in texts.items()}
    return Pruned(sources, expanded, markup, list(folder.warnings.values()))


def _markdown(text: str, name: str, folder: Folder) -> str:
    """Its formulas are LaTeX, and share their macros. A page has the footnotes last."""
    text, expander, cuts = visible_markdown(text, name, folder), Expander(folder), list[Cut]()
    found = (each for each in pieces_of(text) if each.token.type in FORMULAS)
    formulas = {f"{name}, formula {number}": each for number, each in enumerate(found, 1)}
    for place in sorted(formulas, key=lambda place: bool(formulas[place].footnote)):
        expander.expanded(formulas[place].token.content, Place(place, None))
    for place, formula in formulas.items():
        source, at = formula.token.content, formula.offsets(text)
        own = (*_cuts(expander.used, source, place, is_whole_file=False), *_comments(source))
        cuts += (Cut(at[start], at[end - 1] + 1, replacement) for start, end, replacement in own)
    return after_cuts(text, cuts)


def _comments(latex: str) -> Iterator[Cut]:
    """They lie between the tokens."""
    spans = (each.span[1:] for each in tokens_of(latex, Place("", None)) if each.span)
    for (_, end), (start, _) in pairwise([(0, 0), *spans, (len(latex), 0)]):
        yield from (Cut(*each.span()) for each in _COMMENT.finditer(latex, end, start))


def _spelt(tokens: Iterable[Token]) -> str:
    return "".join(e.text + " " * (e.text[0] == "\\" and e.text[-1].isalpha()) for e in tokens)


def _only(used: Container[Span | None], text: str, name: str) -> str:
    kept = after_cuts(text, _cuts(used, text, name, is_whole_file=True))
    return without_notes(kept.encode(), keep_lines=False).decode()


def _cuts(
    used: Container[Span | None], text: str, name: str, *, is_whole_file: bool
) -> Iterator[Cut]:
    """An empty group stands for each, since it may have been an argument."""
    spans = dict.fromkeys(filter(None, (e.span for e in tokens_of(text, Place(name, None)))))
    for is_used, run in groupby(spans, used.__contains__):
        # A parameter is never read itself, so one beside what is used stays.
        cut = [each for each in run if not (is_used or _PARAMETER.fullmatch(text, *each[1:]))]
        if cut:
            start, end = cut[0][1], cut[-1][2]
            is_needless = text.endswith("{", 0, start) or (is_whole_file and end == len(text))
            yield Cut(start, end, "{}" * (not is_needless))


if __name__ == "__main__":
    do_jobs(pruned)
