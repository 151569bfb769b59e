"""What a kit has of a statement. It is pruned in this process, unless a test makes a whole kit."""

import os
import re

import pytest

from judge.contest.load import load_contest
from judge.contest.package.metadata import Metadata
from judge.errors import InputError
from judge.statements import macros
from judge.statements.bounds import Job, job_for
from judge.statements.drawer import drawing_of
from judge.statements.pruner import pruned
from judge.statements.sources import sources_with, to_prune
from tests.in_process import contents, typed
from tests.packages.examples import NEW, PLAIN, beneath, make
from tests.statements.test_drawing import PNG


def in_the_kit(folder, changes):
    package = load_contest(make(folder, PLAIN | changes), part="sample").problems[0].package
    return sources_with(package, pruned(job_for(package, to_prune(package))))


@pytest.mark.parametrize(
    ("suffix", "text", "shown"),
    [
        ("tex", "a\n  % SECRET\nb % SECRET\nc%\nd", "a\nb %\nc%\nd"),
        ("tex", r"5\% of it\\% SECRET", r"5\% of it\\%"),
        ("tex", "a\\begin{comment}\nSECRET\n\\end{comment}b", "a%\nb"),
        ("tex", "% \\begin{comment}\na\n% \\begin{verbatim}\nb% SECRET", "a\nb%"),
        ("tex", "\\begin{verbatim}\n% a \\begin{comment}\n\\end{verbatim}b", None),
        ("tex", "\\begin{lstlisting}\na % b\n\\end{lstlisting}", None),
        ("tex", r"\verb|a % b| or \verb%c% or \url{x/a%20b} or \href{x/%41%}{y}", None),
        ("tex", r"\let\ifhints\iffalse \verb|\iffalse| a \\iffalse", None),
        ("tex", b"a % SECRET\rb", "a %\nb"),
        ("md", "- ```\n  <!-- a -->\n  ```\n<!-- SECRET -->", "- ```\n  <!-- a -->\n  ```\n"),
        ("md", "\\` <!-- SECRET --> `` <!-- SECRET --> `a`", "\\`  ``  `a`"),
        ("md", "`a\nb` <!-- SECRET --> `c`", "`a\nb`  `c`"),
        ("md", "[//]: # (SECRET)\n[comment]: <> (SECRET)\n[a]: #b\n\n[a]", "\n\n[a]: #b\n\n[a]"),
        ("tex", "å % SECRET".encode("utf-16"), "å %"),
        ("md", "a <!-- SECRET --> b<!--\nSECRET\n-->c<!-- SECRET", "a  bc"),
        ("md", "```html\n<!-- a -->\n```\n~~~\n<!-- b -->\n~~~\n`<!-- c -->` 5% d", None),
        ("md", "a ``` b\n<!-- SECRET -->\n```c```\n<!-- SECRET -->", "a ``` b\n\n```c```\n"),
    ],
)
def test_comments_are_left_out_of_a_statement_but_not_what_looks_like_one(
    tmp_path, suffix, text, shown
):
    name = f"statement/problem.sv.{suffix}"
    public, _ = in_the_kit(tmp_path, {name: text})
    assert public[name].read().decode() == (shown or text)


HIDDEN_IN_HTML = [
    ("a<div hidden><div>SECRET</div>SECRET<img src=b.png></div>b", "ab"),
    ("a<SPAN title='>' Hidden=until-found>SECRET<!-- </span> --></b>SECRET</span>b", "ab"),
    ('a<i style="color: red; DISPLAY : none">SECRET</i>b', "ab"),
    ("a<b style=visibility:hidden>SECRET</b><template>SECRET</template>b", "ab"),
    ("a<img hidden src=b.png><span hidden />SECRET</span>b", "ab"),
    ("<p hidden>SECRET<h2>a</h2><dl><dt hidden>SECRET<dd>b</dl>", "<h2>a</h2><dl><dd>b</dl>"),
    ("<table><tr><th nowrap hidden>SECRET<td>a</table>", "<table><tr><td>a</table>"),
    ("<div><span hidden>SECRET</div>\n\na", "<div></div>\n\na"),
    ("<table border title='a<b' style=display:none><tr><td>SECRET</table>a", "a"),
    ("<script>s = '<div hidden>'</script>\n\na", None),
    ("<!-- SECRET --><!DOCTYPE html>", "<!DOCTYPE html>"),
    ("<div><![odd]> a<!-- SECRET --></div>", "<div><![odd]> a</div>"),
    ("a<spoiler hidden>SECRET</spoiler>b", "ab"),
    ("<ul><li hidden>SECRET<ul><li>SECRET</ul><li>a<li hidden>SECRET</ul>b", "<ul><li>a</ul>b"),
    ("a<details open hidden>\n\nSECRET", "a"),
    ('<p title="hidden" aria-hidden=true>a hidden b</p>', None),
]
HIDDEN_IN_MARKDOWN = [
    ("Print <the hidden number> if a<b and hidden cells>0.", None),
    ("a\n\n    <div hidden> <!-- b -->\n\n`c\n(d <template>` $e<b hidden>f$ \\<!-- g", None),
    ("> a <span\n> hidden>SECRET\n> SECRET</span> b", "> a  b"),
    ("|`<!--`|a<!-- SECRET -->|\n|-|-|", "|`<!--`|a|\n|-|-|"),
    ("a\n\n[//]: # (SECRET\nSECRET)\n\n- [//]: <> 'SECRET'\n- b", "a\n\n\n\n- \n- b"),
    ("a\n[//]: # (SECRET (x))\n\n> b\n>\n> [c]: SECRET\n>\n> d", "a\n\n\n> b\n>\n> \n>\n> d"),
    ("a [//] b\n\n- [//]: # (SECRET)", "a [//] b\n\n- "),
    ("[a]\n\n[a]: #a\n[a]: #SECRET", "[a]\n\n[a]: #a\n"),
    ("> $$\n> a % SECRET\n> b\n> $$", "> $$\n> a %\n> b\n> $$"),
    ("- $a % SECRET\n  b$ `$a % c$`", "- $a %\n  b$ `$a % c$`"),
    ("|$\\|a\\|\\phantom{SECRET}$|\n|-|", "|$\\|a\\|\\phantom{}$|\n|-|"),
    ("a[^1]\n\n[^1]: $\\n$\n\n$\\def\\n{42}$", None),
    ("<div hidden>\n\n`</div>`\n\n![](b.png) SECRET\n\n</div>\na", "\na"),
    ("`<b hidden>` \\<b hidden> $a<b$ hidden $c>d$\n```\n<b hidden>\n```\nend", None),
    ("a\n\n[^1]: SECRET\nSECRET\n\n    ![](b.png)\n\nb", "a\n\n\n\nb"),
    ("[^1]: SECRET[^2]\n[^2]: SECRET[^1] [b]\n\n[b]: b.png 'SECRET'\n\na", "\n\n\n\n\na"),
    ("a <!-- [^1] --> `[^1]`\r\n\r\n[^1]: SECRET\r\n", "a  `[^1]`\n\n\n"),
    ("a[^1] ^[[C]]\n\n[^1]: [b][]\n[^2]: d\n\n[B]: #b\n[c]: #c\n\n| [^2] |\n|-|", None),
    (r"$a\phantom{SECRET}$ $b\iffalse SECRET\fi$", r"$a\phantom{}$ $b\iffalse {}\fi$"),
    (r"$\def\a{1}$ $\def\b{SECRET}$ $\a$", r"$\def\a{1}$ ${}$ $\a$"),
]


@pytest.mark.parametrize(
    ("name", "text", "kept"),
    [("problem.html", *each) for each in HIDDEN_IN_HTML]
    + [("statement/problem.en.md", *each) for each in HIDDEN_IN_HTML + HIDDEN_IN_MARKDOWN],
)
def test_what_markup_hides_is_neither_in_the_kit_nor_on_the_page(tmp_path, name, text, kept):
    files = {"statement/problem.en.md": None, name: text, "statement/b.png": PNG, "b.png": PNG}
    public, _ = in_the_kit(tmp_path, files)
    assert {each: blob.read().decode() for each, blob in public.items()} == {name: kept or text}
    drawing = drawing_of(Job(os.fsencode(tmp_path), Metadata(), [name]))
    assert "SECRET" not in re.sub("<.*?>", "", drawing.html[name]) and not drawing.copied


def test_a_text_that_a_statement_links_to_is_pruned_too(tmp_path):
    files = {"problem.en.md": "[a](a.html)", "a.html": "å<!-- SECRET -->".encode("cp1252")}
    public, _ = in_the_kit(tmp_path, beneath("statement", files | {"draft.md": "SECRET"}))
    assert public.keys() == {"statement/problem.en.md", "statement/a.html"}
    assert public["statement/a.html"].read() == "å".encode("utf-8-sig")


def test_only_the_files_that_a_statement_uses_go_with_it(tmp_path):
    used = {
        "problem.en.md": "![](a.png) <img src='./in/b.svg'> [c]\n\n[c]: c.pdf\n"
        "<!-- ![](old.png) -->",
        "problem.sv.tex": "\\graphicspath{{img/}}\\input{part}\n% \\input{solution}",
        "part.tex": r"\includegraphics[width=2cm]{plot} \illustration{0.3}{d.jpg}{D} % SECRET",
        "problem.de.tex": r"\input{table.inc} \iffalse \input{plot} \fi",
        "table.inc": "% SECRET",
        **dict.fromkeys(("a.png", "in/b.svg", "c.pdf", "img/plot.png", "d.jpg"), ""),
    }
    unused = ["drafts/a.png", "img/plot.py", "old.png", "part.cpp", "plot.tex", "solution.tex"]
    files = beneath("statement", used | dict.fromkeys(unused, "SECRET"))
    public, [warning] = in_the_kit(tmp_path, files)
    assert public.keys() == beneath("statement", used).keys()
    assert not any(b"SECRET" in each.read() for each in public.values())
    assert "leaves out statement/drafts/a.png, statement/img/plot.py" in warning


@pytest.mark.parametrize(
    ("suffix", "start"),
    [("md", "]("), ("md", "<b\n" * 20_000), ("tex", "\\input")],
    ids=["link", "tag", "input"],
)
def test_a_statement_that_is_made_to_be_slow_is_not(tmp_path, suffix, start):
    name = f"statement/problem.en.{suffix}"
    public, _ = in_the_kit(tmp_path, {name: start + "\n" * 200_000 + "!"})
    assert public[name].size > 200_000


def test_the_uses_of_constants_in_a_statement_are_bounded(tmp_path):
    files = {"problem.yaml": f"{NEW}constants: {{n: 5}}"}
    files["statement/problem.tex"] = r"\constant{n}" * 10_001
    with pytest.raises(InputError, match=r"problem\.tex: uses constants over 10000 times"):
        in_the_kit(tmp_path, files)


@pytest.mark.parametrize(
    ("statement", "text", "picture"),
    [
        ("statement/problem.en.md", "![](<a grid.png>)", "statement/a grid.png"),
        ("statement/problem.en.md", '![](a%20grid.png?v=2 "Grid")', "statement/a grid.png"),
        ("statement/problem.en.md", r"![](a(1)\_b.png)", "statement/a(1)_b.png"),
        ("statement/problem.en.md", "![][a]\n\n[a]: <å 100%.png>", "statement/a\u030a 100%.png"),
        ("statement/problem.en.md", '<IMG SRC = "a &amp; b.png">', "statement/a & b.png"),
        ("statement/problem.tex", r"\includegraphics{a grid}", "statement/a grid.PNG"),
        ("statement/problem.tex", r'\includegraphics{"größe 1".png}', "statement/größe 1.png"),
        ("statement/problem.tex", r"\illustration{0.3}{{a.b}.png}{A}", "statement/a.b.png"),
        (
            "statement/problem.tex",
            r"\graphicspath{{my img/}}\includesvg{a}",
            "statement/my img/a.svg",
        ),
        ("statement/problem.tex", "\\input part%\n", "statement/part.tex"),
        ("problem.html", "<img src='a b.png'><a href=data/secret/1.in><a href=b.c>", "a b.png"),
    ],
)
def test_a_picture_is_found_however_it_is_named(tmp_path, statement, text, picture):
    files = {"statement/problem.en.md": None, statement: text, picture: "", "b.c": ""}
    public, warnings = in_the_kit(tmp_path, files)
    assert (public.keys(), warnings) == ({statement, picture}, [])


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        (r"a\iffalse SECRET \ifx a \else SECRET\fi $\iff$ \fill\fi b", r"a\iffalse {}\fi b"),
        ("\\if0\nSECRET % \\fi\nSECRET\n\\else\na\n\\fi\nb", "\\if0{}\\else\na\n\\fi\nb"),
        (r"a\unless\iftrue SECRET\else b\fi c", r"a\unless\iftrue {}\else b\fi c"),
        (r"\iftrue a\else SECRET\fi", r"\iftrue a\else {}\fi"),
        (r"a \iffalse SECRET \ifthenelse{b}{c}{d}", r"a \iffalse "),
        (r"\def\ifa#1{}\iffalse \ifa{b} \iftoggle{c}{d}{e}\fi f", r"{}\iffalse {}\fi f"),
        (r"\newif\ifhint a\ifhint SECRET\fi", r"\newif\ifhint a\ifhint {}\fi"),
        (r"\newif\ifhint\hinttrue\ifhint a\fi", None),
        (r"\let\ifhint\iffalse\ifhint SECRET\fi", r"\let\ifhint\iffalse\ifhint {}\fi"),
        (r"\ifdefined\jury SECRET\fi", r"\ifdefined\jury {}\fi"),
        (r"\def\jury{SECRET}\ifdefined\jury a\fi", r"\def\jury{}\ifdefined\jury a\fi"),
        (r"a\ifx\a\b SECRET\else SECRET\fi b", "a{}b"),
        (r"a\ifthenelse{\boolean{hints}}{SECRET}{} b $\iff$", r"a{} b $\iff$"),
        (r"\ifplastex a\else b\iffalse SECRET\fi\fi", r"\ifplastex a\else b\iffalse {}\fi\fi"),
        (r"\newcommand{\note}[1]{}a\note{SECRET}", r"\newcommand{\note}[1]{}a\note{}"),
        (r"\def\a#1#2{#2}\a{SECRET}{b}\a Sc", r"\def\a#1#2{#2}\a{}{b}\a {}c"),
        (r"\def\a#1{\iffalse\emph{#1}\fi}\a{SECRET}", r"\def\a#1{\iffalse{}\fi}\a{}"),
        (r"\newcommand{\answer}{SECRET}a", "{}a"),
        (r"\def\a{SECRET}\renewcommand{\a}{b}\a", r"\def\a{}\renewcommand{\a}{b}\a"),
        (r"\newcommand{\a}[1][SECRET]{#1}\a[b]", r"\newcommand{\a}[1][{}]{#1}\a[b]"),
        (r"\newif\ifa\def\b{\ifa c\else d\fi}\b\atrue\b", None),
        (r"\def\a#1{(#1)}\def\b#1{\a{#1}\url{x%y}}\let\c\b\c{d}", None),
        (r"\newenvironment{a}[1]{#1(}{)}\begin{a}{b}c\end{a}", None),
        (r"\excludecomment{a}b\begin{a}SECRET\end{a}c", "{}b{}c"),
        (r"\newenvironment{a}{\comment}{\endcomment}b\begin{a}SECRET\end{a}c", "{}b{}c"),
        (r"\def\a#1\b{}\a SECRET\b c", r"\def\a#1\b{}\a {}\b c"),
        (r"\def\a(#1,#2){#1}\a(bc,SECRET)", r"\def\a(#1,#2){#1}\a(bc,{})"),
        (r"\newif\ifa{\atrue}\ifa SECRET\fi", r"\newif\ifa{\atrue}\ifa {}\fi"),
        (r"\ifx\a\undefined b\else SECRET\fi", r"\ifx\a\undefined b\else {}\fi"),
        (r"\providecommand{\problemname}[1]{}\problemname{A}", r"{}\problemname{A}"),
        (r"\def\a{\ifmmode b\else$b$\fi}\a\ifpdf c\else d\fi", None),
        (r"\def\a{10}{\def\a{5}\a}\a", None),
        (r"\def\a{\def\b##1{(##1)}}\a\b{c}", None),
        (r"\def\a{1}\edef\a{\a0}\a", None),
        ("a\n\\end{document}\nSECRET\n", "a\n\\end{document}"),
        ("a\n\\endinput\nSECRET\n", "a\n\\endinput\n"),
        (r"\iffalse\end{document}\fi b", r"\iffalse{}\fi b"),
        (r"\verb|\end{document}| b", None),
        (r"\def\a{SECRET}\phantom{SECRET \a}\vphantom S", r"{}\phantom{}\vphantom "),
        (r"\let\a\hphantom\def\b#1{\a{#1}}\b{SECRET}", r"\let\a\hphantom\def\b#1{\a{#1}}\b{}"),
        (r"$\phantom{-00}1$", None),
    ],
)
def test_the_kit_has_no_latex_that_a_reader_would_not_see(tmp_path, written, kept):
    public, _ = in_the_kit(tmp_path, {"statement/problem.sv.tex": written})
    assert public["statement/problem.sv.tex"].read().decode() == (kept or written)


@pytest.mark.parametrize(
    "written",
    [
        r"\ifthenelse{\boolean{a}}{\newcommand{\b}[1]{#1}}{\newcommand{\b}[1]{}}\b{SECRET}",
        r"\ifnum\a=0 \excludecomment{b}\fi\begin{b}SECRET\end{b}",
        r"\def\a#1{#1}\ifnum\b=0 \def\a#1{}\fi\a{SECRET}",
        r"\newif\ifa\atrue\ifnum\b=0 \afalse\fi\ifa SECRET\fi",
        r"\NewEnviron{a}{}\begin{a}SECRET\end{a}",
        r"\NewDocumentCommand{\a}{om}{}\a[SECRET]{SECRET}",
        r"\ifnumcomp{1}{<}{2}{SECRET}{SECRET}",
    ],
)
def test_what_may_be_hidden_is_left_out_with_a_warning(tmp_path, written):
    public, warnings = in_the_kit(tmp_path, {"statement/problem.tex": f"{written}\n{{needed}}"})
    kept = public["statement/problem.tex"].read()
    assert b"SECRET" not in kept and kept.endswith(b"{needed}")
    assert "problem.tex:1:" in warnings[0] and "is left out" in warnings[0]


def test_only_what_repeats_counts_against_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(macros, "_MOST_TOKENS", 100)
    files = {"problem.en.tex": r"\input{a}", "problem.sv.tex": r"\input{a}" * 2, "a.tex": "x" * 500}
    public, [warning] = in_the_kit(tmp_path, beneath("statement", files))
    assert (public["statement/a.tex"].size, "problem.sv.tex: cannot" in warning) == (500, True)


def test_a_kit_follows_macros_and_conditions_from_file_to_file(tmp_path):
    files = {
        "problem.sv.tex": r"\input{defs}\figure{a}\hint{\figure{b}\input{more}}\input{text}",
        "problem.de.tex": r"\input{defs}\German",
        "problem.fi.tex": r"\def\a{\a\a}\a SECRET",
        "defs.tex": r"\newif\ifhints\def\hint#1{\ifhints#1\fi}\def\German{Wort}"
        r"\def\figure#1{\includegraphics{#1}}",
        "text.tex": r"word\hint{SECRET}",
        "a.png": "",
        **dict.fromkeys(("b.png", "more.tex"), "SECRET"),
    }
    make(tmp_path / "sum", PLAIN | beneath("statement", files) | {"attachments/a.bak": ""})
    said = typed(tmp_path, "kit", "kit", "--puzzles", "sum").stderr
    kit = contents(tmp_path / "kit/puzzles/package/statement")
    assert kit.keys() ^ files.keys() == {"problem.en.md", "problem.fi.tex", "b.png", "more.tex"}
    assert (kit["text.tex"], kit["defs.tex"].decode()) == (rb"word\hint{}", files["defs.tex"])
    assert "problem.fi.tex: cannot be worked out" in said and "a.bak is ignored" in said
