"""What entrants may have of a package. Nothing is run."""

import pytest

from judge.contest.export import public_package_files
from judge.contest.load import load_contest
from judge.contest.package.public import statement_files
from judge.errors import InputError
from tests.packages.examples import NEW, PLAIN, Link, beneath, make


def package_of(folder, changes):
    return load_contest(make(folder, PLAIN | changes), part="sample").problems[0].package


@pytest.mark.parametrize(
    ("suffix", "text", "shown"),
    [
        ("tex", "a\n  % SECRET\nb % SECRET\nc%\nd", "a\nb %\nc%\nd"),
        ("tex", r"5\% of it\\% SECRET", r"5\% of it\\%"),
        ("tex", "a\\begin{comment}\nSECRET\n\\end{comment}b", "ab"),
        ("tex", "% \\begin{comment}\na\n% \\begin{verbatim}\nb% SECRET", "a\nb%"),
        ("tex", "\\begin{verbatim}\n% a \\begin{comment}\n\\end{verbatim}b", None),
        ("tex", "\\begin{lstlisting}\na % b\n\\end{lstlisting}", None),
        ("tex", r"\verb|a % b| or \verb%c% or \url{x/a%20b} or \href{x/%41%}{y}", None),
        ("tex", r"a\iffalse SECRET \ifx a \else SECRET\fi $\iff$ \fill\fi b", "a{}b"),
        ("tex", "\\if0\nSECRET % \\fi\nSECRET\n\\else\na\n\\fi\nb", "%\na\n%\nb"),
        ("tex", r"\ifplastex a\iffalse SECRET\fi\else b\fi", r"\ifplastex a{}\else b\fi"),
        ("tex", r"a \iffalse SECRET \ifthenelse{b}{c}{d}", r"a \iffalse"),
        ("tex", r"\let\ifhints\iffalse \verb|\iffalse| a \\iffalse", None),
        ("tex", r"a\iffalse \ifhints{\bf b}\fi SECRET \ifx{c}\else SECRET\fi\fi d", "a{}d"),
        ("tex", r"\def\ifa#1{}\iffalse \ifa{b} \iftoggle{c}{d}{e}\fi f", r"\def\ifa#1{}{}f"),
        ("tex", b"a % SECRET\rb", "a %\nb"),
        ("md", "- ```\n  <!-- a -->\n  ```\n<!-- SECRET -->", "- ```\n  <!-- a -->\n  ```\n"),
        ("md", "\\` <!-- SECRET --> `` <!-- SECRET --> `a`", "\\`  ``  `a`"),
        ("md", "`a\nb` <!-- SECRET --> `c`", "`a\nb`  `c`"),
        ("md", "[//]: # (SECRET)\n[comment]: <> (SECRET)\n[a]: #b", "\n\n[a]: #b"),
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
    public, _ = statement_files(package_of(tmp_path, {name: text}))
    assert public[name].read().decode() == (shown or text)


def test_only_the_files_that_a_statement_uses_go_with_it(tmp_path):
    used = {
        "problem.en.md": "![](a.png) <img src='./in/b.svg'>\n[c]: c.pdf\n<!-- ![](old.png) -->",
        "problem.sv.tex": "\\graphicspath{{img/}}\\input{part}\n% \\input{solution}",
        "part.tex": r"\includegraphics[width=2cm]{plot} \illustration{0.3}{d.jpg}{D} % SECRET",
        "problem.de.tex": r"\input{table.inc} \iffalse \input{plot} \fi",
        "table.inc": "% SECRET",
        **dict.fromkeys(("a.png", "in/b.svg", "c.pdf", "img/plot.png", "d.jpg"), ""),
    }
    unused = ["drafts/a.png", "img/plot.py", "old.png", "part.cpp", "plot.tex", "solution.tex"]
    files = beneath("statement", used | dict.fromkeys(unused, "SECRET"))
    public, left_out = statement_files(package_of(tmp_path, files))
    assert public.keys() == beneath("statement", used).keys()
    assert not any(b"SECRET" in each.read() for each in public.values())
    assert left_out == [f"statement/{name}" for name in unused]


@pytest.mark.parametrize(("suffix", "start"), [("md", "]("), ("tex", "\\input")])
def test_a_statement_that_is_made_to_be_slow_is_not(tmp_path, suffix, start):
    name = f"statement/problem.en.{suffix}"
    public, _ = statement_files(package_of(tmp_path, {name: start + "\n" * 200_000 + "!"}))
    assert public[name].size > 200_000


def test_the_uses_of_constants_in_a_statement_are_bounded(tmp_path):
    files = {"problem.yaml": f"{NEW}constants: {{n: 5}}"}
    package = package_of(tmp_path, files | {"statement/problem.tex": r"\constant{n}" * 10_001})
    with pytest.raises(InputError, match=r"problem\.tex: uses constants over 10000 times"):
        statement_files(package)


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("attachments/a.txt", "data/secret/1.ans"),
        ("attachments/a.txt", "statement/solution.tex"),
        ("statement/problem.sv.md", "submissions/accepted/adds.sh"),
        ("data/sample/1.in", "data/secret/1.in"),
        ("data/sample/1.out", "data/secret/1.ans"),
    ],
)
def test_a_link_takes_nothing_secret_into_the_kit(tmp_path, name, target):
    files = {"statement/solution.tex": "", name: Link("../" * name.count("/") + target)}
    samples = load_contest(make(tmp_path, PLAIN | files), part="sample")
    with pytest.raises(InputError, match=f"{name}: would give away {target}"):
        public_package_files(samples)


def test_a_link_to_a_public_file_is_followed(tmp_path):
    make(tmp_path, PLAIN | {"attachments/a.txt": Link("../data/sample/1.in")})
    public = public_package_files(load_contest(tmp_path, part="sample"))
    assert public["package/attachments/a.txt"].read() == b"1 2\n"
