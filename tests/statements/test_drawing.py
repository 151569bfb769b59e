"""What a statement becomes. It is drawn in this process, unless a test is of the bounds."""

import base64
import html
import os
import re
import zlib

import pytest

from judge.contest.load import load_contest
from judge.contest.package.metadata import Metadata
from judge.report.board import Task
from judge.report.site.markup import on_a_page
from judge.statements import bounds
from judge.statements.bounds import Job
from judge.statements.drawer import drawing_of
from judge.statements.tasks import drawn_tasks
from tests.packages.examples import GUESS, PLAIN, Link, beneath, make, zipped

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
RED_PDF = b"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 100 10]/Contents 4 0 R>> endobj
4 0 obj <</Length 25>> stream
1 0 0 rg 0 0 100 10 re f
endstream endobj
trailer <</Root 1 0 R>>
"""


@pytest.fixture
def draw(tmp_path):
    """Gives the HTML without its line breaks, and the warnings."""

    def drawn(text, suffix="tex", **beside):
        name = f"statement/problem.en.{suffix}"
        files = {name.replace("_", "."): content for name, content in beside.items()}
        make(tmp_path, PLAIN | {name: text} | beneath("statement", {"a.png": PNG} | files))
        drawing = drawing_of(Job(os.fsencode(tmp_path), Metadata(), [name]))
        page = on_a_page(drawing.html.get(name, ""), "")
        page = re.sub(r"[0-9a-f]{64}|(?<=>)\n|\n(?=<)", "", page)
        return page, [each.removeprefix(f"{tmp_path}/statement/") for each in drawing.warnings]

    return drawn


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())


@pytest.mark.parametrize(
    ("latex", "drawn"),
    [
        ("\\problemname{T}\na%\n  b\n\nc\\\\d", "<p>ab</p><p>c<br>d</p>"),
        (r"\begin{Input}a\end{Input}\subsection*{B}", "<h3>Input</h3><p>a</p><h4>B</h4>"),
        (
            r"``\texttt{-{}-a'--}''---\'e\ss{}\&<b>",
            '“<code class="unbroken">--a\'--</code>”—éß&amp;&lt;b&gt;</p>',
        ),
        (r"a\phantom{key-\input{b}}", '<p>a<span class="phantom">000-00</span></p>'),
        (r"$\phantom{=42}$", "<mphantom><mrow><mo>=</mo><mn>00</mn></mrow></mphantom>"),
        (r"$\vphantom{\frac{a}{b}}$", "<mfrac><mrow><mn>0</mn></mrow><mrow><mn>0</mn></mrow>"),
        ("{\\bf a\n\nb} c", "<p><b>a</b></p><p><b>b</b> c</p>"),
        (r"\verb|\a{%|\url{http://a/%41_b}", r'>\a{%</code><a href="http://a/%41_b">'),
        ("\\begin{verbatim}\n[1] %\n $\n\\end{verbatim}", "<pre>[1] %\n $</pre>"),
        ("\\begin{lstlisting}[language=C]\n{a}\n\\end{lstlisting}", "<pre>{a}</pre>"),
        (
            r"\begin{enumerate}[a)]\item a\begin{itemize}\item[x] b\end{itemize}\end{enumerate}",
            '<ol type="a"><li><p>a</p><ul><li class="labelled-item"><b>x</b>',
        ),
        (
            r"\begin{tabular}{|l|r|}\hline a\&b&{c}\\\multicolumn{2}{c}{d}\\ \hline\end{tabular}",
            '<table class="boxed"><tr><td>a&amp;b</td><td class="to-right">c</td></tr>'
            '<tr><td colspan="2" class="to-center">d</td></tr></table>',
        ),
        (r"a\footnote{b}", '[1]</a></sup></p><ol class="footnotes-list"><li id="fn1">b</li>'),
        (r"\includegraphics[width=.5\textwidth]{a}", '<img src=".png" alt="" width="368">'),
        (r"\includegraphics[scale=20]{a}", '<img src=".png" alt="" width="30">'),
        (r"$1 \le n_i$", "<mn>1</mn><mo>≤</mo><msub><mi>n</mi><mi>i</mi></msub>"),
        (r"$\text{if $x$ is \emph{odd}}$", "<span>if <math><mi>x</mi></math> is <em>odd</em>"),
    ],
)
def test_latex_is_drawn(draw, latex, drawn):
    page, warnings = draw(latex)
    assert drawn in page
    assert not warnings


@pytest.mark.parametrize(
    ("latex", "said"),
    [
        (r"\newcommand{\n}{10^5}\newcommand\f[2][x]{#1#2}\f{a} \f[b]c $\n$", "xa bc 105"),
        (r"\def\a#1{(#1)}\let\b\emph\renewcommand{\emph}[1]{\b{#1}!}\a{\emph x}", "(x!)"),
        (r"\newenvironment{e}[1]{\begin{quote}#1}{!\end{quote}}\begin{e}ab\end{e}", "ab!"),
        (r"\newif\ifhint \ifhint SECRET\else a\fi\hinttrue\ifhint b\else SECRET\fi", "ab"),
        (r"\ifplastex a\else SECRET\fi\ifdefined\hint SECRET\fi\end{document} SECRET", "a"),
        (r"see \ref{f} \begin{figure}[h]\caption{A}\label{f}\end{figure}", "see 1Figure 1: A"),
        (r"\begin{align}a&=b\label{e}\\c&=d\end{align} \eqref{e}", "a=b(1)c=d (1)"),
        (r"\def\n{1}{\def\n{2}\n}\n{\gdef\n{3}}\edef\n{\n0}\n", "2130"),
        (r"\def\a(#1,#2){\def\b##1{#2##1#1}}\a(xy,z)\b-", "z-xy"),
        (r"\input{part} \lstinputlisting[lastline=1]{code.py}", "from a parta % b"),
    ],
)
def test_macros_conditions_references_and_files_are_worked_out(draw, latex, said):
    page, warnings = draw(latex, part_tex="from a part % SECRET", code_py="a % b\nSECRET")
    assert (words(page), warnings) == (said, [])


def test_what_is_not_known_keeps_its_text_and_is_named_with_its_line(draw):
    latex = "% a\n\\iffalse\n\\odd\n\\fi\n\\odd{b} \\maxn\n\n$\\weird x$ \\input{part}\n$x^$"
    page, warnings = draw(latex, part_tex="\n\\begin{boxy}c\\end{boxy}\\includegraphics{gone}")
    assert words(page) == r"b \maxn\weirdxc[gone] x^"
    assert [" ".join(each.split()[:3]) for each in warnings] == [
        *(r"problem.en.tex:5: \odd is", r"problem.en.tex:5: \maxn is"),
        *(r"problem.en.tex:7: \weird is", "part.tex:2: the environment"),
        *("part.tex:2: 'gone' is", "problem.en.tex:8: a formula"),
    ]


def test_markdown_is_drawn(draw):
    text = (
        "# In\n$2*a*b$[^n] for $5 or $6 <!-- SECRET\n-->\n\n![x](<a b.png>) ![y](gone.png)\n\n"
        "{{nextsample}}\n\n| a |\n|--:|\n| `{{nextsample}}` |\n\n[^n]: So."
    )
    page, [warning] = draw(text, "md", **{"a b_png": PNG})
    for part in (
        *("<h3>In</h3>", "<mi>a</mi>", "for $5 or $6", '<img src=".png" alt="x">', "[y]"),
        *(
            '<hr class="next-sample">',
            '<td class="to-right">',
            ">{{nextsample}}</code>",
            '<li id="fn1">',
        ),
    ):
        assert part in page
    assert "SECRET" not in page
    assert warning.startswith("problem.en.md:5: 'gone.png' is no file")


def test_angle_brackets_in_markdown_that_are_no_html_are_shown(draw):
    text = "A vector<int> with 1<n and m>2 gives <title> and <the hidden number>, in <b>bold</b>."
    page, warnings = draw(text, "md")
    assert (words(page), warnings) == (re.sub("</?b>", "", text), [])


@pytest.mark.parametrize(
    ("slip", "said"),
    [
        ("<div hidden>b", "'<div hidden>b' is not closed"),
        ("b <!-- c ->", "'<!-- c ->' is not closed"),
        ("[^note]: b\n\nc[^Note]", "nothing refers to the footnote [^note]"),
        ("$n % 2$", "a % hides the rest of its formula"),
    ],
)
def test_a_slip_that_hides_markdown_is_named(draw, slip, said):
    _, [warning] = draw(f"a\n\n{slip}", "md")
    assert warning.startswith(f"problem.en.md:3: {said}")


def test_a_row_with_too_many_cells_is_named(draw):
    _, [warning] = draw("> |a|\n> |-|\n> |b|c|", "md")
    assert warning.startswith("problem.en.md:3: a row has more cells")


def test_a_bar_in_a_formula_or_in_code_ends_no_cell_that_the_table_has_no_room_for(draw):
    page, warnings = draw("|a|b|\n|-|-|\n| $|x| = 5$ | `y|z` |\n|$5|$6|", "md")
    cells = [words(each) for each in re.findall("<td>(.*?)</td>", page)]
    assert (cells, warnings) == (["|x|=5", "y|z", "$5", "$6"], [])


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("tex", r'\href{javascript:run()}{a} \href{http://a/"onclick="run()}{b}'),
        ("tex", r"$\href{javascript:run()}{a} \style{background:url(run())}{b} \class{run()}{c}$"),
        ("tex", r'$\text{<img src=a onerror=run()>} \color{"onclick="run()} <script>run()$'),
        ("md", '<script>run()</script><img src="a.png" onerror="run()"> [a](javascript:run())'),
        ("md", '<math><mi href="http://a" xlink:href="javascript:run()">a<style><!--</style>'),
        ("md", '<svg onload="run()"></svg><iframe srcdoc="run()"><a href=" javascript:run()">'),
        (
            "md",
            '![](http://elsewhere/a.png) <img alt="&quot; onload=run() a" src="data:text/html,">',
        ),
    ],
)
def test_no_script_and_no_other_host_gets_onto_a_page(draw, suffix, text):
    page, _ = draw(text, suffix)
    tags = re.sub(r'(href="http://a/|alt=")[^"]*"', "", "".join(re.findall(r"<[^>]*>", page)))
    assert page
    assert not re.search(r"run|<script|\bstyle|svg|iframe|href|elsewhere|data:", tags)


def test_a_statement_cannot_close_what_is_around_it_or_take_the_pages_names():
    page = '</div></article><div class="notice" id="standings"><li>a<li>b<table id=standings>'
    assert on_a_page(page, "") == "<div><li>a</li><li>b<table></table></li></div>"


@pytest.mark.parametrize("start", ["<a ", "<b>", '<a b="', "<!--", "<!", "<p><i>", "</i>", "<a '"])
def test_html_that_is_made_to_be_slow_is_not(start):
    assert len(on_a_page(start * 50_000, "")) < 20 * 50_000


@pytest.mark.parametrize(
    "name", ["../data/secret/1.in", "{folder}/data/secret/1.in", "link.tex", "../problem.yaml"]
)
def test_no_file_outside_its_folder_is_read(draw, tmp_path, name):
    name = name.format(folder=tmp_path)
    latex = "".join(rf"\{each}{{{name}}}" for each in ("input", "verbatiminput", "includesvg"))
    page, warnings = draw(latex, link_tex=Link("../data/secret/1.in"))
    assert words(page) == f"[{name}]"
    assert re.search("is no file in the statement's folder|would give away", warnings[0])


@pytest.mark.parametrize(
    ("latex", "said"),
    [
        (r"\def\a{\a\a}\a", r":1: \a makes too much text"),
        (r"\def\a#1{\a{#1#1}}\a x", r":1: \a makes too much text"),
        (r"a\input{part}", "part.tex:1: statement/problem.en.tex includes itself"),
        (r"\begin{quote}" * 600, "is nested too deeply"),
        (r"\ifhints \odd \else \odd \fi", r":1: \ifhints cannot be worked out"),
        (r"\ifhints{\odd}\fi", r":1: \ifhints cannot be worked out"),
        (r"\iftoggle{hints}{\odd} {\odd}", r":1: \iftoggle cannot be worked out"),
        (r"a \iffalse b", r":1: \iffalse hides all the rest"),
    ],
    ids=range(8),
)
def test_what_cannot_be_worked_out_is_left_out_and_named(draw, latex, said):
    _, [warning] = draw(latex, part_tex=r"\input{problem.en}")
    assert said in warning


def task_of(path):
    [drawn] = drawn_tasks([load_contest(path, part="secret").problems[0].package])
    return drawn


def test_a_zip_has_its_figures_languages_samples_and_attachments(tmp_path):
    files = {
        "statement/problem.en.md": "![](red.pdf) ![](broken.pdf) ![](a.svg)",
        "statement/problem.sv.tex": r"\problemname{Summa}",
        "statement/problem.de.pdf": "%PDF",
        **beneath("statement", {"red.pdf": RED_PDF, "broken.pdf": "%PDF", "a.svg": "<svg/>"}),
        "attachments/page.html": "<script>",
        **beneath("data/sample", {"1.in.statement": "one two\r\n", "1.out": "3" * 20_000}),
        **beneath("data/sample", {"2.in": Link("../secret/1.in"), "2.ans": "34"}),
    }
    (tmp_path / "sum.zip").write_bytes(zipped(PLAIN | files))
    drawn = task_of(tmp_path / "sum.zip")
    english, swedish, german = drawn.task.statements
    assert (swedish.title, german.html, german.pdf.name) == ("Summa", "", "sum.de.pdf")
    figure, svg = re.findall(r'src="(.*?)"', english.html)
    assert zlib.decompress(drawn.files[figure].read()[41:-16]).startswith(b"\0\xff\0\0")
    assert svg.startswith("data:image/svg+xml;")
    first, second = drawn.task.samples
    assert (first.input.text, first.input.whole, second.input) == ("one two\n", None, None)
    assert drawn.files[first.output.whole.file].size == 20_000 > len(first.output.text)
    assert {name[65:] for name in drawn.files} == {"png", "pdf", "bin"}
    assert re.search(r"broken.pdf: cannot be drawn.*would give away", str(drawn.warnings))


def test_of_an_interactive_sample_only_the_interaction_is_shown(tmp_path):
    [sample] = task_of(make(tmp_path, GUESS | {"statement/problem.en.md": None})).task.samples
    assert (sample.input, sample.output, sample.interaction.text[:3]) == (None, None, ">8\n")


def test_many_long_samples_are_linked_once_the_page_is_full(tmp_path):
    files = {f"data/sample/{n}.{end}": "1\n" * 4000 for n in range(9) for end in ("in", "ans")}
    samples = task_of(
        make(tmp_path, PLAIN | files | {"statement/problem.en.md": None})
    ).task.samples
    assert [bool(each.output.whole) for each in samples] == [False] * 3 + [True] * 6
    with pytest.raises(ValueError, match="too long"):
        Task(samples=samples * 2)


def test_a_statement_that_takes_too_long_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(bounds, "CPU_SECONDS", 1)
    drawn = task_of(make(tmp_path, PLAIN | {"statement/problem.en.md": "^[a $" * 800_000}))
    assert "Look in the kit" in drawn.task.statements[0].html
    assert "cannot be drawn, or not within" in drawn.warnings[0]
