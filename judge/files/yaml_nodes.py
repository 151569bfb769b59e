"""YAML syntax: text in, a bounded tree of untyped nodes that know their lines out.

The tree is built here from the parser's events. libyaml's own composer recurses on the C stack,
and neither it nor PyYAML's bounds what aliases expand to.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn, TypeAlias

import yaml

from judge.errors import Fault, InputError
from judge.files.printable import printable

MAX_DEPTH = 20
MAX_NODES = 20_000  # with every alias written out
MAX_CHARACTERS = 1_000_000  # likewise

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep"
_STRING_TAG = "tag:yaml.org,2002:str"
_LINE_OPENING = re.compile(r"^[ \xa0-]*(?:\w[\w-]*:[ \xa0]*)?", re.MULTILINE)
# Escapes can spell these, but no path, argument or UTF-8 file can hold them.
_UNUSABLE = re.compile(r"[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Scalar:
    line: int
    text: str
    quoted: bool = False

    @property
    def empty(self) -> bool:
        return not self.quoted and self.text in ("", "~")


@dataclass(frozen=True)
class Items:
    line: int
    items: tuple["Node", ...]


@dataclass(frozen=True)
class Pairs:
    line: int
    pairs: tuple[tuple[Scalar, "Node"], ...]  # a key may be there twice


Node: TypeAlias = Scalar | Items | Pairs


def parse_nodes(text: str, name: Path | str) -> Node:
    """The one document in `text`. An empty file is an empty scalar."""
    # Text that was pasted from a web page has no-break spaces where YAML needs plain ones.
    text = _LINE_OPENING.sub(lambda opening: opening[0].replace("\xa0", " "), text)
    try:
        return _Composer(yaml.parse(text, _Parser), name).document()
    except yaml.MarkedYAMLError as error:
        raise InputError(_syntax_fault(error, text, name)) from None
    except (yaml.YAMLError, ValueError, OverflowError):
        raise InputError(_character_fault(text, name)) from None


class _Composer:
    def __init__(self, events: Iterator[yaml.Event], name: Path | str) -> None:
        self._events = events
        self._name = name
        self._anchors: dict[str, tuple[Node, int, int, int]] = {}
        self._nodes = 0
        self._characters = 0

    def document(self) -> Node:
        root: Node = Scalar(1, "")
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                node, _ = self._node(event, depth=0)
                if isinstance(node, Scalar) and node.empty:
                    continue
                if not (isinstance(root, Scalar) and root.empty):
                    self._refuse(node.line, "a second document starts here", "remove the '---'")
                root = node
        return root

    def _node(self, event: yaml.Event, depth: int) -> tuple[Node, int]:
        """The node that starts with `event`, and how many levels it has."""
        assert isinstance(event, yaml.NodeEvent) and event.start_mark is not None
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                problem = f"the alias *{event.anchor} names no finished value above it"
                self._refuse(line, problem, "write the value out, or put it in quotes")
            node, height, nodes, characters = self._anchors[event.anchor]
            self._count(line, depth + height, nodes, characters)
            return node, height

        tag = getattr(event, "tag", None)
        if tag not in (None, _STRING_TAG):
            self._refuse(
                line, f"the tag {tag[:60]} is not allowed", "remove it, or quote the value"
            )
        nodes, characters = self._nodes, self._characters
        if isinstance(event, yaml.ScalarEvent):
            self._count(line, depth, 1, len(event.value))
            if unusable := _UNUSABLE.search(event.value):
                self._refuse(line, f"holds the character {unusable[0]!a}", "remove it")
            node, height = Scalar(line, event.value, quoted=bool(event.style or tag)), 0
        else:
            self._count(line, depth + 1, 1, 0)
            children, height = [], 1
            while not isinstance(inner := next(self._events), yaml.CollectionEndEvent):
                child, child_height = self._node(inner, depth + 1)
                children.append(child)
                height = max(height, child_height + 1)
            is_list = isinstance(event, yaml.SequenceStartEvent)
            node = Items(line, tuple(children)) if is_list else self._pairs(line, children)
        if event.anchor is not None:
            cost = (self._nodes - nodes, self._characters - characters)
            self._anchors[event.anchor] = (node, height, *cost)
        return node, height

    def _pairs(self, line: int, children: list[Node]) -> Pairs:
        own: list[tuple[Scalar, Node]] = []
        merged: dict[str, tuple[Scalar, Node]] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Scalar):
                remedy = "write 'key: value', and quote a value that starts with '{' or '['"
                self._refuse(key.line, "a key is not a single word", remedy)
            if key.text != "<<" or key.quoted:
                own.append((key, value))
                continue
            for source in value.items if isinstance(value, Items) else (value,):
                if not isinstance(source, Pairs):
                    self._refuse(key.line, "'<<' merges only keys", "give it an alias of some")
                for pair in source.pairs:
                    merged.setdefault(pair[0].text, pair)
        for key, _ in own:
            merged.pop(key.text, None)
        return Pairs(line, (*merged.values(), *own))

    def _count(self, line: int, depth: int, nodes: int, characters: int) -> None:
        self._nodes += nodes
        self._characters += characters
        if depth > MAX_DEPTH:
            self._refuse(line, _TOO_DEEP, "flatten it")
        if self._nodes > MAX_NODES or self._characters > MAX_CHARACTERS:
            size = f"{MAX_NODES:,} values or {MAX_CHARACTERS:,} characters"
            self._refuse(line, f"holds over {size}, aliases counted in full", "make it smaller")

    def _refuse(self, line: int, problem: str, remedy: str) -> NoReturn:
        raise InputError(Fault(self._name, line, printable(problem), remedy))


def _syntax_fault(error: yaml.MarkedYAMLError, text: str, name: Path | str) -> Fault:
    lines = text.rstrip("\n").split("\n")
    marks = [mark.line for mark in (error.problem_mark, error.context_mark) if mark is not None]
    suspects = [min(mark + 1, len(lines)) for mark in marks] or [1]
    if "nesting depth" in (error.problem or ""):  # newer parsers have a bound of their own
        return Fault(name, suspects[0], _TOO_DEEP, "flatten it")
    for number in suspects:
        if lines[number - 1].startswith("```"):
            return Fault(name, number, "this is a Markdown fence", "remove the ``` lines")
        if re.match(r" *\t", lines[number - 1]):
            return Fault(name, number, "a tab is used for indenting", "indent with spaces")
    for number in (*suspects, suspects[0] - 1):
        if number and (tight := re.match(r"\s*([\w-]+):[^\s:]", lines[number - 1])):
            problem = f"there is no space after '{tight[1]}:'"
            return Fault(name, number, problem, "write 'key: value'")
    # An open quote or bracket is noticed only at the end of the file.
    unclosed = "quoted scalar" in (error.context or "") or "flow" in (error.context or "")
    for number in (suspects[0] - 1, *suspects):
        if number and not unclosed and re.fullmatch(r"\w[^:#]*", lines[number - 1]):
            problem = "this line is not of the form 'key: value'"
            return Fault(name, number, problem, "mend it, or put a '#' before a title or a comment")
    number = suspects[-1] if unclosed or "simple key" in (error.context or "") else suspects[0]
    remedy = (
        "close each quote and bracket, and put a value with a backslash in single quotes"
        if unclosed
        else "write 'key: value' lines, indented alike, and quote a value that holds ': '"
    )
    return Fault(name, number, f"is not valid YAML ({error.problem})", remedy)


def _character_fault(text: str, name: Path | str) -> Fault:
    found = yaml.reader.Reader.NON_PRINTABLE.search(text)
    if found is None:
        return Fault(name, None, "is not valid YAML", "check its backslash escapes")
    line = text.count("\n", 0, found.start()) + 1
    return Fault(name, line, f"holds the character {found[0]!a}", "remove it")
