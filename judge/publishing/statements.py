"""The statements of the problems that are packages, for the site."""

from judge.contest.model import Contest
from judge.contest.package.statement import public_blob, statement_text, statements
from judge.files.blob import Blob
from judge.files.printable import printable
from judge.report.board import Task
from judge.report.site.names import statement_file


def published_statements(contest: Contest) -> tuple[dict[str, Task], dict[str, Blob]]:
    """By problem, and the PDFs among them by their names on the site. English comes first."""
    tasks, pdfs = {}, {}
    for problem in contest.in_play:
        if package := problem.package:
            names = statements(package.files)
            pdf = next((each for each in names if each.endswith(".pdf")), None)
            written = next((each for each in names if not each.endswith(".pdf")), "")
            content = statement_text(package, written) if written else b""
            text = printable(content.replace(b"\r\n", b"\n"), keep="\n\t")
            tasks[problem.id] = Task(
                markdown=text * written.endswith(".md"),
                latex=text * written.endswith(".tex"),
                has_pdf=pdf is not None,
            )
            if pdf:
                pdfs[statement_file(problem.id)] = public_blob(package.files, pdf)
    return tasks, pdfs
