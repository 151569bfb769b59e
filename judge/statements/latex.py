"""LaTeX as HTML: what the classes of problemtools and BAPCtools offer a statement."""

import html
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from pylatexenc.latex2text import LatexNodes2Text, get_default_latex_context_db

from judge.report.site.markup import COLOURS, NEXT_SAMPLE, REMAINING_SAMPLES
from judge.statements.folder import Folder, Place
from judge.statements.macros import Expander
from judge.statements.mathml import ALIGNMENTS, Formula
from judge.statements.tex import (
    CODE,
    LISTING,
    PARAGRAPH,
    Token,
    Tokens,
    nesting,
    plain,
    split,
)


def _each(names: str, value: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), value)


# Commands by the element, or the class, that their argument gets.
_STYLES = {
    **_each("emph", "em"),
    **_each("textit textsl", "i"),
    **_each("textbf", "b"),
    **_each("texttt path", "code"),
    **_each("underline uline", "u"),
    **_each("sout st", "s"),
    **_each("textsuperscript", "sup"),
    **_each("textsubscript", "sub"),
    **_each("enquote", "q"),
    **_each("textsc", ".capitals"),
    **_each("textnormal textup", ".upright"),
    **_each("fbox", ".framed"),
    **_each("phantom hphantom", ".phantom"),
}
# Likewise, for all the rest of their group.
_DECLARATIONS = {
    **_each("em", "em"),
    **_each("it itshape sl slshape", "i"),
    **_each("bf bfseries", "b"),
    **_each("tt ttfamily", "code"),
    **_each("sc scshape", ".capitals"),
    **_each("rm normalfont upshape", ".upright"),
}
_HEADINGS = {"section": "h3", "subsection": "h4", "subsubsection": "h5"}
# These are for paper. Each has the form of the arguments that go with it, and any other is drawn.
_FOR_PAPER = {
    **_each("noindent indent relax protect null strut unskip ignorespaces leavevmode / - @", ""),
    **_each("smallskip medskip bigskip vfill newpage clearpage cleardoublepage nobreak", ""),
    **_each("tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge", ""),
    **_each("sf sffamily rmfamily mdseries selectfont boldmath sloppy raggedright raggedleft", ""),
    **_each("tightlist makeatletter makeatother allowbreak global long FloatBarrier", ""),
    **_each("begingroup endgroup bgroup egroup endhead endfirsthead endfoot endlastfoot", ""),
    **_each("text textrm textsf textmd mbox hbox vbox smash pandocbounded arraybackslash", ""),
    **_each("hline centering displaystyle ExecuteOptions frenchspacing", ""),
    **_each("pagebreak nopagebreak nolinebreak toprule midrule bottomrule addlinespace", "["),
    **_each("vspace vphantom enlargethispage pagestyle thispagestyle fontfamily fontencoding", "{"),
    **_each("lstset usetikzlibrary tikzset hyphenation cline newlength scalebox linespread", "{"),
    **_each("selectlanguage foreignlanguage needspace hypersetup", "{"),
    **_each("usepackage documentclass captionsetup rowcolor cellcolor colorbox setlist", "[{"),
    **_each("setlength addtolength setcounter addtocounter fontsize resizebox", "{{"),
    **_each("makebox framebox", "[["),
    "definecolor": "{{{",
    "multirow": "[{{",
    "parbox": "[[[{",
    "raisebox": "{[[",
    "rule": "[{{",
}
_REGISTERS = (
    "\\vskip",
    "\\hskip",
    "\\kern",
    "\\itemsep",
    "\\parskip",
    "\\parindent",
    "\\tabcolsep",
)
_CHARACTERS = {
    **_each("hspace hfill hfil enspace space", " "),
    **_each(", thinspace", "\N{NARROW NO-BREAK SPACE}"),
    **_each("; : >", "\N{FOUR-PER-EM SPACE}"),
    **_each("dots ldots textellipsis", "…"),
    " ": " ",
    "!": "",
    "quad": "\N{EM SPACE}",
    "qquad": "\N{EM SPACE}" * 2,
    "LaTeX": "LaTeX",
    "TeX": "TeX",
    **dict(zip(("textless", "textgreater", "textbar", "textunderscore"), "<>|_", strict=True)),
    **dict(zip(("textquotesingle", "textquotedbl", "textvisiblespace"), "'\"␣", strict=True)),
    **dict(zip(("textasciitilde", "textasciicircum", "slash"), "~^/", strict=True)),
    **dict(zip(("euro", "pounds", "copyright", "S", "P"), "€£©§¶", strict=True)),
    **dict(zip(("th", "TH", "dh", "DH"), "þÞðÐ", strict=True)),
}
_ACCENTS = {*"'`^\"~=.bcdHkruv"}
_LIGATURES = {
    "---": "\N{EM DASH}",
    "--": "\N{EN DASH}",
    "``": "“",
    "''": "”",
    "`": "\N{LEFT SINGLE QUOTATION MARK}",
    "'": "\N{RIGHT SINGLE QUOTATION MARK}",
}
# Environments by the form of their arguments, their element and its class.
_CONTAINERS = {
    "center": ("", "div", "to-center"),
    "centering": ("", "div", "to-center"),
    "flushleft": ("", "div", ""),
    "flushright": ("", "div", "to-right"),
    "multicols": ("{", "div", ""),
    **dict.fromkeys(("quote", "quotation", "verse"), ("", "blockquote", "")),
    **dict.fromkeys(("document", "samepage", "small", "footnotesize"), ("", "div", "")),
}
_TABLES = {"tabular": "[", "longtable": "[", "tabularx": "{["}  # what precedes the columns
_RULES = {"\\hline", "\\toprule", "\\midrule", "\\bottomrule", "\\cline", "\\cmidrule"}
_NUMBERINGS = {"\\alph": "a", "\\Alph": "A", "\\roman": "i", "\\Roman": "I"}

_TEXT_PIXELS, _PIXELS_A_POINT = 736, 1.5  # so a picture is as large beside the text as in print
_POINTS = {"pt": 1, "bp": 1, "px": 1, "mm": 2.85, "cm": 28.5, "in": 72, "em": 11, "ex": 5}
_NUMBER = r"\d{0,6}\.\d{1,9}|\d{1,6}"


class _Block(str):
    """HTML that is no part of a paragraph. An empty one only ends a paragraph."""


class Latex:
    """One statement. Each method that draws gives pieces of HTML."""

    def __init__(self, folder: Folder) -> None:
        self.title = ""
        self._folder, self._expander = folder, Expander(folder)
        self._symbols = get_default_latex_context_db()
        self._picture_folders: list[str] = []
        self._footnotes: list[str] = []
        self._counters = Counter[str]()
        self._float = "Figure"  # what a caption is of
        self._number = ""  # of the last thing that has one
        self._labels: dict[str, str] = {}
        self._references: list[tuple[str, Place]] = []
        self._is_code = False

    def document(self, text: str, name: str) -> str:
        """Raises TooLongError."""
        drawn = _paragraphs(self._pieces(self._expander.expanded(text, Place(name, 1))))
        notes = (f'<li id="fn{n}">{note}</li>' for n, note in enumerate(self._footnotes, 1))
        drawn += f'<ol class="footnotes-list">{"".join(notes)}</ol>' * bool(self._footnotes)
        return self._with_references(drawn)

    def formula(self, text: str, place: Place, *, is_display: bool) -> str:
        """One that stands in Markdown."""
        tokens = self._expander.expanded(text, place)
        return self._with_references(self._formula(tokens, place, is_display=is_display))

    def _with_references(self, drawn: str) -> str:
        for label, place in self._references:
            if label not in self._labels:
                self._folder.warn(place, f"nothing has the label '{label[:60]}'", "add a \\label")
        numbers = [self._labels.get(label, "??") for label, _ in self._references]
        return re.sub(r"\0(\d+)\0", lambda found: numbers[int(found[1])], drawn)

    def _pieces(self, tokens: Iterable[Token]) -> list[str]:
        rest, pieces = Tokens(tokens), list[str]()
        while rest:
            token = rest.popleft()
            if token.text == "{":
                pieces += self._pieces(rest.until("}"))
            elif token.text in ("$", "\\(", "\\["):
                pieces.append(self._delimited_formula(token, rest))
            elif token.text.startswith("\\begin{"):
                name = token.text[7:-1]
                pieces += self._environment(name, Tokens(rest.body(name)), token.place)
            elif token.text.startswith("\\"):
                pieces += self._command(token, rest)
            elif token.text != "}":
                pieces.append(self._character(token.text, rest))
        return pieces

    def _inline(self, tokens: Iterable[Token]) -> str:
        """With no paragraph around it, unless it has several."""
        pieces = self._pieces(tokens)
        drawn = _paragraphs(pieces)
        is_one = drawn.count("<p>") == 1 and not any(isinstance(p, _Block) and p for p in pieces)
        return drawn.strip()[3:-4] if is_one else drawn

    def _character(self, text: str, rest: Tokens) -> str:
        if text == "~":
            return "\N{NO-BREAK SPACE}"
        if self._is_code:
            return html.escape(text.replace("`", "'"), quote=False)
        while text + text[0] in _LIGATURES and rest.take(text[0]):
            text += text[0]
        return html.escape(_LIGATURES.get(text, text), quote=False)

    def _styled(self, style: str, tokens: Iterable[Token]) -> Iterator[str]:
        was_code, self._is_code = self._is_code, self._is_code or style == "code"
        pieces, self._is_code = self._pieces(tokens), was_code
        start, end = (f'span class="{style[1:]}"', "span") if style[0] == "." else (style, style)
        for is_block, run in groupby(pieces, lambda each: isinstance(each, _Block)):
            drawn = "".join(run)
            drawn = f"<{start}>{drawn}</{end}>" if drawn.strip() else drawn
            yield _Block(drawn) if is_block else drawn

    def _command(self, token: Token, rest: Tokens) -> Iterable[str]:
        name = token.text[1:]
        if name in _STYLES:
            return self._styled(_STYLES[name], rest.argument())
        if name in _DECLARATIONS:
            return self._styled(_DECLARATIONS[name], rest.until())
        if name in ("color", "textcolor"):
            colour = plain(rest.arguments("[{")[1]).lower().partition("!")[0]
            coloured = rest.until() if name == "color" else rest.argument()
            is_known = colour in COLOURS
            return self._styled(f".{colour}", coloured) if is_known else self._pieces(coloured)
        if name in _FOR_PAPER:
            rest.arguments(_FOR_PAPER[name])
            return []
        for draw in (self._structure, self._inclusion, self._cross_reference, self._symbol):
            if (drawn := draw(token, rest)) is not None:
                return [drawn]
        has_text = len(rest) > 1 and rest[0].text in "{[" and rest[1].text != "}"
        shown = "only its text" if has_text else "its name"
        problem = f"{token.text[:60]} is not known, so the page shows {shown}"
        self._folder.warn(token.place, problem, "define it with \\newcommand, or do without it")
        return [] if has_text else [f"{html.escape(token.text)} "]

    def _structure(self, token: Token, rest: Tokens) -> str | None:
        match name := token.text[1:]:
            case "par":
                return _Block()
            case "\\" | "newline" | "linebreak":
                rest.arguments("[" * (name != "newline"))
                return "<br>"
            case "problemname":
                self.title = html.unescape(re.sub(r"<.*?>|\0", "", self._inline(rest.argument())))
                return _Block()
            case "section" | "subsection" | "subsubsection":
                self._number = heading = self._inline(rest.arguments("[{")[1])
                return _element(_HEADINGS[name], heading)
            case "paragraph" | "subparagraph":
                rest.put_back([token._replace(text="\\textbf")])
                return _Block()
            case "centerline":
                return _element("div", self._inline(rest.argument()), "to-center")
            case "hrule" | "hrulefill":
                return _Block("<hr>")
            case "nextsample" | "includesample" | "displaysample" | "displaysampleinteraction":
                rest.arguments("{" * (name != "nextsample"))
                return _Block(NEXT_SAMPLE)
            case "remainingsamples":
                return _Block(REMAINING_SAMPLES)
            case "ensuremath":
                return self._formula(rest.argument(), token.place, is_display=False)
            case "url" | "href":
                address = html.escape(plain(rest.argument()))
                words = address if name == "url" else self._inline(rest.argument())
                return f'<a href="{address}">{words}</a>'
        return None

    def _inclusion(self, token: Token, rest: Tokens) -> str | None:
        """Code and pictures."""
        if token.text == CODE:
            return f"<code>{html.escape(token.literal)}</code>"
        if token.text == LISTING:
            return _listing(token.literal)
        match name := token.text[1:]:
            case "lstinputlisting" | "verbatiminput" | "VerbatimInput" | "inputminted":
                options, *_, file = rest.arguments("[{" + "{" * (name == "inputminted"))
                found = self._folder.read(plain(file), token.place, is_tex=False)
                bounds = {k: int(v) for k, v in _options(options).items() if v.isdecimal()}
                lines = found[1].splitlines()[: bounds.get("lastline")] if found else []
                return _listing("\n".join(lines[bounds.get("firstline", 1) - 1 :]))
            case "graphicspath":
                folders = Tokens(rest.argument())
                self._picture_folders = [plain(folders.argument()) for _ in range(9) if folders]
                return ""
            case "includegraphics" | "includesvg":
                options, file = rest.arguments("[{")
                return self._picture(plain(file), _options(options), token.place)
            case "illustration":
                _, share, file, credit = rest.arguments("[{{{")
                width = f"{plain(share)}\\textwidth"
                picture = self._picture(plain(file), {"width": width}, token.place)
                caption = _element("figcaption", self._inline(credit))
                return _element("figure", picture + caption, f"aside {_tenths(width)}")
        return None

    def _picture(self, written: str, options: dict[str, str], place: Place) -> str:
        written = written.replace('"', "")
        if not (picture := self._folder.picture(written, place, self._picture_folders)):
            return f'<span class="missing">[{html.escape(written)}]</span>'
        scale = float(found[0]) if (found := re.match(_NUMBER, options.get("scale", ""))) else 1
        own = (picture.points or 0) * scale * _PIXELS_A_POINT
        width, height = (_pixels(options.get(each, "")) for each in ("width", "height"))
        size = f'height="{height:.0f}"' if height and not width else f'width="{width or own:.0f}"'
        return f'<img src="{picture.source}" alt="" {size * bool(width or height or own)}>'

    def _cross_reference(self, token: Token, rest: Tokens) -> str | None:
        match name := token.text[1:]:
            case "footnote" | "footnotemark" | "footnotetext":
                return self._footnote(name, rest)
            case "caption" | "captionof" | "subcaption":
                kind = plain(rest.argument()).title() if name == "captionof" else self._float
                is_numbered = not rest.take("*")
                label = self._count("part" if name == "subcaption" else kind) if is_numbered else ""
                return _element("figcaption", label + self._inline(rest.arguments("[{")[1]))
            case "subfigure" | "subfloat":
                options = rest.arguments("[[")
                label = self._count("part")
                caption = _element("figcaption", label + self._inline(options[1] or options[0]))
                return _element("div", self._inline(rest.argument()) + caption, "box")
            case "label":
                self._labels[plain(rest.argument())] = self._number
                return ""
            case "ref" | "eqref" | "autoref" | "cref" | "Cref" | "subref":
                self._references.append((plain(*rest.arguments("{")), token.place))
                number = f"\0{len(self._references) - 1}\0"
                if name in ("autoref", "cref", "Cref"):
                    is_table = self._references[-1][0].startswith("tab")
                    return f"{'Table' if is_table else 'Figure'}\N{NO-BREAK SPACE}{number}"
                return f"({number})" if name == "eqref" else number
        return None

    def _count(self, kind: str) -> str:
        """Returns the start of a caption."""
        self._counters[kind] += 1
        if kind == "part":
            letter = chr(ord("a") + (self._counters[kind] - 1) % 26)
            self._number = f"{self._counters['Figure'] + 1}{letter}"
            return f"({letter}) "
        self._number = str(self._counters[kind])
        return f"{html.escape(kind)} {self._number}: "

    def _footnote(self, name: str, rest: Tokens) -> str:
        rest.option()
        if name != "footnotetext" or not self._footnotes:
            self._footnotes.append("")
        number = len(self._footnotes)
        if name == "footnotetext" and "" in self._footnotes:
            number = self._footnotes.index("") + 1
        if name != "footnotemark":
            self._footnotes[number - 1] = self._inline(rest.argument())
        return f'<sup><a href="#fn{number}">[{number}]</a></sup>' * (name != "footnotetext")

    def _symbol(self, token: Token, rest: Tokens) -> str | None:
        name = token.text[1:]
        if name in _CHARACTERS:
            rest.arguments("{" * (name == "hspace"))
            return html.escape(_CHARACTERS[name])
        if token.text in _REGISTERS:
            length = re.match(r"[-=\d. ]*([a-z]{2})?", "".join(each.text[0] for each in rest))
            for _ in length[0] if length else "":
                rest.popleft()
            return ""
        if name == "xspace":
            return " " * bool(rest and (rest[0].text[0].isalnum() or rest[0].text in "$("))
        if name in ("num", "numprint", "si", "unit", "SI", "qty"):
            parts = map(self._inline, rest.arguments("[{" + "{" * (name in ("SI", "qty")))[1:])
            grouped = (re.sub(r"^\d{5,18}$", lambda n: f"{int(n[0]):_}", each) for each in parts)
            return "_".join(grouped).replace("_", _CHARACTERS[","])
        if name in _ACCENTS:
            letter = plain(rest.argument())
            is_letter = re.fullmatch(r"\\?\w", letter)
            return html.escape(
                _unicode(f"{token.text}{{{letter}}}") if is_letter else letter or name
            )
        known = self._symbols.get_macro_spec(name)
        is_symbol = known and isinstance(known.simplify_repl, str) and len(known.simplify_repl) == 1
        return html.escape(_unicode(token.text)) if is_symbol or name == "%" else None

    def _delimited_formula(self, start: Token, rest: Tokens) -> str:
        is_double = start.text == "$" and rest.take("$")
        tokens = rest.until({"$": "$", "\\(": "\\)", "\\[": "\\]"}[start.text], PARAGRAPH)
        if is_double:
            rest.take("$")
        return self._formula(tokens, start.place, is_display=is_double or start.text == "\\[")

    def _formula(self, tokens: Iterable[Token], place: Place, *, is_display: bool) -> str:
        """A row gets a number only if it has a label or a tag."""
        rest, kept, number = Tokens(tokens), list[Token](), ""
        depth, has_rows = 0, bool(rest) and rest[0].text[7:-1] in ALIGNMENTS

        def numbered() -> list[Token]:
            texts = ["\\qquad", "\\text", "{", "(", *number, ")", "}"] if number else []
            return [Token(each, place) for each in texts]

        while rest:
            if rest.take("\\tag"):
                number = plain(*rest.arguments("{"))
            elif rest.take("\\label"):
                self._counters["equation"] += not number
                number = number or str(self._counters["equation"])
                self._labels[plain(rest.argument())] = html.escape(number)
            elif rest[0].text == "\\\\" and depth == has_rows:
                kept += [*numbered(), rest.popleft()]
                number = ""
            else:
                depth += nesting(rest[0])
                kept.append(rest.popleft())
        last = len(kept) - has_rows
        kept[last:last] = numbered()
        return Formula(self._folder, self._text_in_formula).drawn(
            kept, place, is_display=is_display
        )

    def _text_in_formula(self, tokens: list[Token]) -> str:
        """A browser drops the spaces at its ends."""
        drawn = "".join(self._pieces(tokens))
        return re.sub(r"^((?:<\w+>)*) | (?=(?:</\w+>)*$)", "\\1\N{NO-BREAK SPACE}", drawn)

    def _environment(self, full_name: str, body: Tokens, place: Place) -> Iterable[str]:
        name = full_name.rstrip("*")
        if name in _CONTAINERS:
            form, tag, class_ = _CONTAINERS[name]
            body.arguments(form)
            return [_element(tag, _paragraphs(self._pieces(body)), class_)]
        if name in ("Input", "Output", "Interaction"):
            return [_element("h3", name), *self._pieces(body), _Block()]
        if name in ("itemize", "enumerate", "description", "compactitem", "compactenum"):
            return [self._list(name, body)]
        if name in ("figure", "table", "wrapfigure", "wraptable", "minipage", "subfigure"):
            return [self._figure(name, body)]
        if name in _TABLES:
            body.arguments("{[" if full_name == "tabular*" else _TABLES[name])
            return [self._table(body)]
        if name in ("equation", "displaymath", "math", *ALIGNMENTS):
            ends = [Token(f"\\{end}{{{name}}}", place) for end in ("begin", "end")]
            tokens = [ends[0], *body, ends[1]] if name in ALIGNMENTS else body
            return [self._formula(tokens, place, is_display=name != "math")]
        if name == "alltt":
            spaced = (e._replace(text=e.literal) if e.literal.isspace() else e for e in body)
            return [_element("pre", "".join(self._styled("code", spaced)).replace("\n", "", 1))]
        if name in ("tikzpicture", "picture", "pspicture", "asy"):
            problem = f"a {name} takes TeX to draw, so the page lacks it"
            self._folder.warn(place, problem, "include it as a PDF, PNG or SVG file")
            return ['<span class="missing">[a drawing that cannot be shown here]</span>']
        problem = f"the environment {name[:60]} is not known, so the page shows only its text"
        self._folder.warn(place, problem, "define it with \\newenvironment, or do without it")
        return [_Block(), *self._pieces(body), _Block()]

    def _list(self, name: str, body: Tokens) -> str:
        options = plain(body.option() or [])
        before, *items = map(Tokens, split(body, "\\item"))
        drawn = [_paragraphs(self._pieces(before))]
        for number, item in enumerate(items, 1):
            self._number, label = str(number), item.option()
            if label is not None:
                braces = [Token(each, Place("", None)) for each in ("\\textbf", "{", "}", " ")]
                item.put_back([*braces[:2], *label, *braces[2:]])
            drawn.append(_element("li", self._inline(item), "labelled-item" * (label is not None)))
        if "enum" not in name:
            return _element("ul", "".join(drawn))
        stated = (kind for command, kind in _NUMBERINGS.items() if command in options)
        short = re.fullmatch(r"\(?([aAiI])[.)]?", options)
        return _Block(
            f'<ol type="{next(stated, short[1] if short else "1")}">{"".join(drawn)}</ol>'
        )

    def _figure(self, name: str, body: Tokens) -> str:
        is_box, is_aside = name in ("minipage", "subfigure"), name.startswith("wrap")
        width = plain(body.arguments("[[[{" if is_box else "[{[{" if is_aside else "[")[-1])
        outer = self._float
        if name != "minipage":
            self._float = "part" if is_box else "Table" if "table" in name else "Figure"
        if not is_box:
            self._counters["part"] = 0
        drawn, self._float = _paragraphs(self._pieces(body)), outer
        if is_box:
            return _element("div", drawn, f"box {_tenths(width)}")
        return _element("figure", drawn, f"aside {_tenths(width)}" * is_aside)

    def _table(self, body: Tokens) -> str:
        columns = body.argument()
        is_grid = "|" in plain(columns)
        class_ = "boxed" if is_grid else "ruled" * any(each.text in _RULES for each in body)
        alignments, rows = _alignments(columns), []
        for row in map(Tokens, split(body, "\\\\", "\\tabularnewline")):
            if row and row[0].text == "[":
                row.option()
            cells = "".join(self._cells(row, alignments))
            if not re.fullmatch(r"<td[^>]*></td>", cells):  # as after the last rule
                rows.append(f"<tr>{cells}</tr>\n")
        return _element("table", "".join(rows), class_)

    def _cells(self, row: Tokens, alignments: Sequence[str]) -> Iterator[str]:
        column = 0
        for cell in map(Tokens, split(row, "&")):
            while cell and cell[0].text in (" ", PARAGRAPH, *_RULES):
                if cell.popleft().text in ("\\cline", "\\cmidrule"):
                    cell.option("()")
                    cell.argument()
            span, own = 1, alignments[column : column + 1]
            if cell.take("\\multicolumn"):
                count, own = plain(cell.argument()), _alignments(cell.argument())
                span = int(count) if re.fullmatch(r"\d\d?", count) else 1
            column += span
            spanning = f' colspan="{span}"' * (span > 1)
            yield f'<td{spanning} class="{"".join(own[:1])}">{self._inline(cell)}</td>'


def _element(tag: str, content: str, class_: str = "") -> _Block:
    attribute = f' class="{class_}"' if class_ else ""
    return _Block(f"<{tag}{attribute}>{content}</{tag}>\n" if content or tag == "li" else "")


def _paragraphs(pieces: Iterable[str]) -> str:
    drawn: list[str] = []
    for is_block, run in groupby(pieces, lambda each: isinstance(each, _Block)):
        if is_block:
            drawn += run
        elif text := re.sub(r"^(?: |<br>)+|(?<![ >])(?: |<br>)+$", "", "".join(run)).strip(" "):
            drawn.append(f"<p>{text}</p>\n")
    return "".join(drawn)


def _listing(text: str) -> _Block:
    return _element("pre", html.escape(textwrap.dedent(text).strip("\n").rstrip()))


def _unicode(latex: str) -> str:
    return str(LatexNodes2Text().latex_to_text(latex))


def _options(tokens: Sequence[Token]) -> dict[str, str]:
    pairs = (plain(each).partition("=") for each in split(tokens, ","))
    return {key.strip(): value.strip() for key, _, value in pairs}


def _pixels(length: str) -> float:
    """0 for a length that is not understood."""
    found = re.fullmatch(rf"({_NUMBER})? *(\\\w+(?:width|height|size)|[a-z]{{2}})", length)
    if not found:
        return 0
    unit = _TEXT_PIXELS if found[2][0] == "\\" else _POINTS.get(found[2], 0) * _PIXELS_A_POINT
    return float(found[1] or 1) * unit


def _tenths(width: str) -> str:
    """As a class, since the server's pages may have no style of their own."""
    tenths = round(10 * _pixels(width) / _TEXT_PIXELS)
    return f"tenths-{min(tenths, 10)}" if tenths else ""


def _alignments(columns: Iterable[Token]) -> list[str]:
    """The class of each column of a table."""
    rest, classes = Tokens(columns), list[str]()
    while rest and len(classes) < 100:
        letter = rest.popleft().text
        if letter == "*":
            count, repeated = rest.arguments("{{")
            times = int(plain(count)) if re.fullmatch(r"\d\d?", plain(count)) else 1
            classes += _alignments(repeated) * times
        elif letter == "{":
            rest.until("}")
        elif letter.isalpha():
            classes.append({"c": "to-center", "r": "to-right"}.get(letter, ""))
    return classes
