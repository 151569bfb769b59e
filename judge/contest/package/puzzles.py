"""A package's test case as a puzzle."""

from collections.abc import Sequence

from judge.contest.checker import Checker
from judge.contest.package.data import Case, fault_at
from judge.contest.package.game import PackagePuzzle
from judge.contest.package.metadata import Metadata
from judge.errors import InputError, InvalidValueError
from judge.files.blob import checksums
from judge.files.printable import printable
from judge.files.tree import digest_of
from judge.games.base import STDIN, Credit
from judge.games.custom.tokens import comparison_of


def puzzle_of(
    case: Case,
    credit: Credit,
    metadata: Metadata,
    checkers: Sequence[Checker],
    group: str | None = None,
) -> PackagePuzzle:
    """Raises InputError if its validator's arguments are wrong."""
    assert case.answer is not None
    only, checker_args = _checker_args(case, metadata, checkers)
    files = {**case.files, **({} if metadata.is_("interactive") else {STDIN: case.input})}
    terms = (credit.score, credit.least, credit.most) if checkers else None
    given = case.args, checksums(case.files), case.input.sha256, case.answer.sha256
    return PackagePuzzle(
        id=case.name,
        title=case.name,
        args=case.args,
        files=files,
        stdin=STDIN if STDIN in files else None,
        copies={name: name for name in case.files},
        par=None,
        digest=digest_of(*given, checker_args, only, terms),
        group=group,
        answer_bytes=0 if checkers else case.answer.size,
        input=case.input,
        answer=case.answer,
        checker_args=checker_args,
        only=only,
        credit=credit if checkers else None,
    )


def _checker_args(
    case: Case, metadata: Metadata, checkers: Sequence[Checker]
) -> tuple[str | None, tuple[str, ...]]:
    """With the one validator that is to be used, if the case names one."""
    names = [each.name for each in checkers]
    (only, own), *more = case.arguments("output").items() or [(None, ())]
    if metadata.is_legacy and only is None and len(own) == 1 and own[0] in names:
        only, own = own[0], ()
    args = metadata.validator_args(own)
    try:
        if more or only not in (None, *names):
            raise InvalidValueError("they name no one validator", "give plain arguments")
        if own and not checkers:
            comparison_of(args, legacy=metadata.is_legacy)
    except InvalidValueError as error:
        problem = printable(f"the output validator's arguments are wrong: {error.problem}")
        fault = fault_at(case.stated, "output_validator_args", problem, error.remedy)
        raise InputError(fault) from None
    return only, args
