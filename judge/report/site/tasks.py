"""Which page shows which problem in which language, on a site and on the server alike."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup

from judge.contest.settings import RunLimits
from judge.report.board import Sample, Statement, Task
from judge.report.site.markup import NEXT_SAMPLE, REMAINING_SAMPLES, on_a_page
from judge.report.site.names import STATEMENTS_FOLDER, slug
from judge.results import ProblemInfo

_LANGUAGES = dict(
    each.split("=")
    for each in """
    ar=العربية bg=Български ca=Català cs=Čeština da=Dansk de=Deutsch el=Ελληνικά en=English
    es=Español et=Eesti fa=فارسی fi=Suomi fr=Français he=עברית hi=हिन्दी hr=Hrvatski hu=Magyar
    id=Indonesia is=Íslenska it=Italiano ja=日本語 ko=한국어 lt=Lietuvių lv=Latviešu nb=Bokmål
    nl=Nederlands nn=Nynorsk no=Norsk pl=Polski pt=Português ro=Română ru=Русский sk=Slovenčina
    sl=Slovenščina sv=Svenska th=ไทย tr=Türkçe uk=Українська zh=中文
    """.split()  # noqa: SIM905
)
_TURNS = {"<": "read", ">": "write", "-": "pass"}

_Numbered = list[tuple[int, Sample]]


@dataclass(frozen=True)
class Shown:
    """One problem in one language."""

    info: ProblemInfo
    task: Task
    limits: RunLimits
    statement: Statement | None
    is_first: bool  # of its languages

    @property
    def name(self) -> str:
        language = "" if self.is_first or not self.statement else self.statement.language
        return slug(self.info.id or "problem") + (f".{slug(language)}" if language else "")

    @property
    def title(self) -> str:
        own = "" if self.is_first or not self.statement else self.statement.title
        return own or self.info.title

    @property
    def heading(self) -> str:
        return f"{self.info.letter}. {self.title}" if self.info.letter else self.title

    @property
    def language(self) -> str:
        code = self.statement.language if self.statement else ""
        return _LANGUAGES.get(code, code)

    def layout(self, root: str) -> tuple[list[tuple[Markup, _Numbered]], _Numbered]:
        """The statement in parts, each with the samples that it puts next. Then the others."""
        html = on_a_page(
            self.statement.html if self.statement else "", f"{root}{STATEMENTS_FOLDER}/"
        )
        texts = re.split(f"({NEXT_SAMPLE}|{REMAINING_SAMPLES})", html)
        parts, rest = [], list(enumerate(self.task.samples, 1))
        for text, mark in zip(texts[::2], (*texts[1::2], ""), strict=True):
            count = len(rest) if mark == REMAINING_SAMPLES else int(mark == NEXT_SAMPLE)
            parts.append((Markup(text), rest[:count]))
            rest = rest[count:]
        return parts, rest


class TaskPages:
    """The front page has a game's rules, and a statement if that is the only problem's first."""

    def __init__(
        self,
        problems: Sequence[ProblemInfo],
        tasks: Mapping[str, Task],
        limits: Mapping[str, RunLimits],
        front: str,
        path_of: Callable[[str], str],
    ) -> None:
        """`front` is the path of the front page, and `path_of` gives that of any other."""
        self.front, self._path_of = front, path_of
        self.several = any(each.id for each in problems)
        self.languages = {
            info.id: [
                Shown(info, tasks[info.id], limits[info.id], statement, is_first=not position)
                for position, statement in enumerate(tasks[info.id].statements or [None])
            ]
            for info in problems
        }
        self.problems = [each[0] for each in self.languages.values()]
        every = (shown for each in self.languages.values() for shown in each)
        self.own_pages = {each.name: each for each in every if self.has_own_page(each)}

    def has_own_page(self, shown: Shown) -> bool:
        return not shown.is_first or (self.several and not shown.task.markdown)

    def path(self, shown: Shown) -> str:
        if self.has_own_page(shown):
            return self._path_of(shown.name)
        return f"{self.front}#task-{shown.name}" if self.several else self.front

    def in_language(self, problem: Shown, other: Shown) -> Shown:
        """In the language that the reader has chosen for the other, if it has that."""
        alike = (
            each for each in self.languages[problem.info.id] if each.language == other.language
        )
        return next(alike, problem)

    @staticmethod
    def turns(interaction: str) -> Iterator[tuple[str, str]]:
        """What an entry reads and what it writes, and where a new pass begins."""
        for mark, lines in groupby(interaction.splitlines(), lambda line: line[:1]):
            if mark in _TURNS:
                yield _TURNS[mark], "".join(f"{line[1:]}\n" for line in lines)
