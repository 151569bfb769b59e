"""The line of a build's log that says why it failed. A published table has no logs."""

import re
from collections.abc import Iterator

from judge.report.wording import by_problem
from judge.results import EntryReport, Results, Verdict

_ERROR = re.compile(r"\berror\b|Error:|undefined reference|multiple definition|\*\*\* (?!Error)")
_LENGTH = 200


def first_errors(entry: EntryReport, results: Results) -> Iterator[str]:
    for problem, runs in (
        by_problem(entry, results).items() if entry.sources or entry.source else ()
    ):
        log = entry.build_logs.get(problem, entry.build_log)
        lines = [" ".join(line.split()) for line in log.split("\n") if line.strip()]
        if lines and runs[0][1].verdict is Verdict.BUILD_FAILED:
            error = next(filter(_ERROR.search, lines), lines[0]).removeprefix("./")[:_LENGTH]
            yield f"{problem}: {error}" if problem else error
