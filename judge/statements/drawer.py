"""The process that draws statements. It reads `Job`s, and writes a `Drawing` for each."""

import html
import os
import re
from pathlib import Path

from judge.contest.package.files import open_package
from judge.errors import InputError
from judge.report.board import MAX_STATEMENT_LENGTH
from judge.report.site.markup import cleaned
from judge.statements.bounds import Job, do_jobs
from judge.statements.folder import Folder, Place
from judge.statements.latex import Latex
from judge.statements.macros import TooLongError
from judge.statements.markdown import from_html, from_markdown
from judge.statements.tasks import Drawing

_NOT_DRAWN = "so the statement is not drawn"
# A browser would break the line between a formula and the punctuation beside it, and at a
# hyphen in code.
_SHORT_CODE = re.compile(r"<code>(?=(?:&\w+;|[^<&\n]){2,24}</code>)")
_FORMULA = re.compile(r"([(“]*)(<math>(?:(?!<math|</math>).)*+</math>)([.,;:!?)”]*)")


def drawing_of(job: Job) -> Drawing:
    folder = Folder(open_package(Path(os.fsdecode(job.path))), job.metadata)
    texts, titles = {}, {}
    for name in job.statements:
        try:
            titles[name], drawn = _drawn(name, folder)
            if len(drawn) > MAX_STATEMENT_LENGTH:
                folder.warn(Place(name, None), f"it is too long, {_NOT_DRAWN}", "shorten it")
            else:
                texts[name] = drawn
        except InputError as error:
            folder.refuse(error)
        except TooLongError as error:
            problem = f"{error.token.text[:60]} makes too much text, {_NOT_DRAWN}"
            folder.warn(error.token.place, problem, "look for a macro that uses itself")
        except RecursionError:
            folder.warn(Place(name, None), f"it is nested too deeply, {_NOT_DRAWN}", "simplify it")
    return Drawing(texts, titles, folder.copied, folder.made, list(folder.warnings.values()))


def _drawn(name: str, folder: Folder) -> tuple[str, str]:
    """With the title, if it states one."""
    text, title = folder.open(name), ""
    if name.endswith(".tex"):
        drawn = (latex := Latex(folder)).document(text, name)
        title = latex.title
    elif name.endswith(".txt"):
        drawn = f'<pre class="wrapped">{html.escape(text)}</pre>'
    else:
        drawn = (from_markdown if name.endswith(".md") else from_html)(text, name, folder)
    drawn = _SHORT_CODE.sub('<code class="unbroken">', drawn)
    return title, cleaned(_FORMULA.sub(_unbroken, drawn), lambda source: source)


def _unbroken(found: re.Match[str]) -> str:
    return f'<span class="unbroken">{found[0]}</span>' if found[1] or found[3] else found[0]


if __name__ == "__main__":
    do_jobs(drawing_of)
