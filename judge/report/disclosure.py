"""Who may see what, and when. Every page, reply and published file asks here.

An entrant is shown a run's output only if it could read nothing that the kit lacks. An entry
controls more than what it prints. Its exit status, its times and its memory can each spell out what
it has read, so of such a run only the verdict and the score are left.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto

from msgspec.structs import replace

from judge.contest.model import Contest
from judge.contest.phase import Phase
from judge.results import (
    EntryReport,
    Group,
    KitLacks,
    Method,
    Outcome,
    PuzzleInfo,
    Results,
    Standing,
    Verdict,
)
from judge.scoring.formats import format_of
from judge.scoring.grading import verdict_of

_NOT_JUDGED = "the judge failed, and not your entry; the organiser can see why"
_NO_MORE = "no more is shown, since "
_HIDDEN_PUZZLE = f"{_NO_MORE}this puzzle is hidden while entries are taken"
_HIDDEN_INPUT = f"{_NO_MORE}this sample has input that is not in the kit"
_HIDDEN_ANSWER = f"{_NO_MORE}this sample's answer is not in the kit"
_HIDDEN_FILES = f"{_NO_MORE}entries are built with files that are not in the kit"


class Who(Enum):
    STRANGER = auto()
    RIVAL = auto()  # an entrant, as to what is not their own
    ENTRANT = auto()
    ORGANISER = auto()


class Thing(Enum):
    TITLE = auto()  # with the start and the deadline
    MESSAGES = auto()  # announcements and answers, and one's own account
    TASK = auto()  # the statements, the rules and the samples
    SUBMISSION = auto()  # its source and its verdicts
    STANDINGS = auto()  # if only one's own row
    OTHERS_ROWS = auto()
    AFTER_THE_FREEZE = auto()  # what the others' submissions have earned since
    HIDDEN_PUZZLES = auto()  # their names and pars, and the outputs on them
    ADMINISTRATION = auto()  # the queue, the accounts and the host's faults


def may_see(who: Who, phase: Phase, thing: Thing, contest: Contest) -> bool:
    if who is Who.ORGANISER or thing is Thing.TITLE:
        return True
    if thing is Thing.MESSAGES:
        return who is not Who.STRANGER
    if thing is Thing.AFTER_THE_FREEZE:
        return phase not in (Phase.FROZEN, Phase.CLOSED) or not contest.settings.freezes
    if phase is Phase.NOT_STARTED:
        return False
    audience = contest.settings.serve.standings or ("own" if contest.gives_marks else "entrants")
    match thing:
        case Thing.TASK:
            return who is not Who.STRANGER
        case Thing.SUBMISSION:
            return who is Who.ENTRANT
        case Thing.STANDINGS:
            return who is not Who.STRANGER or audience == "public"
        case Thing.OTHERS_ROWS:
            return audience == "public" or (audience == "entrants" and who is not Who.STRANGER)
        case Thing.HIDDEN_PUZZLES:  # once nobody can send, each may have their own outputs
            return phase is Phase.REVEALED or (phase is Phase.CLOSED and who is Who.ENTRANT)
    return False


def for_entrants(results: Results, *, hide_puzzles: bool = False) -> Results:
    """Each row as its own entrant may have it. With `hide_puzzles`, the kit lacks every puzzle."""
    lacks = {each.id: each.kit_lacks for each in results.problems}
    rows = (_row(row, results.puzzles, lacks, hide_puzzles) for row in results.standings)
    results = replace(results, standings=tuple(rows))
    return without_puzzles(results) if hide_puzzles else results


def without_puzzles(results: Results) -> Results:
    puzzles = tuple(replace(each, par=None) for each in unnamed(results.puzzles))
    standings = tuple(replace(row, over_par=None) for row in results.standings)
    return without_cases(replace(results, puzzles=puzzles, standings=standings))


def without_cases(results: Results) -> Results:
    """Where tries count, a problem is one puzzle: nobody learns which of how many cases failed."""
    if not format_of(results.method).counts_tries:
        return results
    puzzles = tuple(
        PuzzleInfo(id=f"{each.id}/all".lstrip("/"), title="All puzzles", par=None, problem=each.id)
        for each in results.problems
    )
    problems = tuple(replace(each, grading=None, groups={}) for each in results.method.problems)
    rows = []
    for row in results.standings:
        entry = verdicts_only(row.entry, results.puzzles, results.method)
        points = tuple(int(each.accepted) for each in entry.outcomes)
        rows.append(replace(row, entry=entry, points=points, total=None))
    method = replace(results.method, problems=problems)
    return replace(results, puzzles=puzzles, method=method, standings=tuple(rows))


def verdicts_only(entry: EntryReport, puzzles: Iterable[PuzzleInfo], method: Method) -> EntryReport:
    """With one outcome for each problem."""
    own: dict[str, list[Outcome]] = {id_: [] for id_ in method.by_problem}
    for puzzle, outcome in zip(puzzles, entry.outcomes, strict=True):
        own[puzzle.problem].append(outcome)

    outcomes = tuple(as_one(own[each.id], each.grading) for each in method.problems)
    return with_outcomes(entry, outcomes)


def as_one(outcomes: Sequence[Outcome], root: Group | None) -> Outcome:
    """Their verdict, and nothing of any one case."""
    verdict = verdict_of(outcomes, root)
    if verdict in (Verdict.BUILD_FAILED, Verdict.NOT_ATTEMPTED):  # it has seen no puzzle
        return outcomes[0]
    is_open = verdict in (Verdict.ACCEPTED, Verdict.JUDGE_ERROR)
    doubt = next((each.doubt for each in outcomes if each.doubt and is_open), None)
    return Outcome(verdict=verdict, doubt=doubt)


def with_outcomes(entry: EntryReport, outcomes: Iterable[Outcome]) -> EntryReport:
    """These alone, since those in its history would tell what these leave out."""
    history = tuple(replace(each, outcomes=()) for each in entry.history)
    return replace(entry, outcomes=tuple(outcomes), history=history)


def unnamed(puzzles: Iterable[PuzzleInfo]) -> tuple[PuzzleInfo, ...]:
    """An id or a title often says what a puzzle asks."""
    seen, numbered = Counter[str](), []
    for each in puzzles:
        seen[each.problem] += 1
        within, number = f"{each.problem}/" * bool(each.problem), seen[each.problem]
        numbered.append(replace(each, id=f"{within}puzzle-{number}", title=f"Puzzle {number}"))
    return tuple(numbered)


def for_rivals(outcome: Outcome) -> Outcome:
    """Its verdict and its score."""
    if outcome.code in ("skipped", "pending"):
        return outcome
    return Outcome(
        verdict=outcome.verdict,
        score=outcome.score,
        share=outcome.share,
        score_is_points=outcome.score_is_points,
        doubt=outcome.doubt,
    )


def _row(
    row: Standing, puzzles: tuple[PuzzleInfo, ...], lacks: dict[str, KitLacks], hide_puzzles: bool
) -> Standing:
    entry, outcomes, is_timed_openly = row.entry, [], True
    hidden_builds = {id_ for id_, each in lacks.items() if _is_built_with(entry, id_, each)}
    for puzzle, outcome in zip(puzzles, entry.outcomes, strict=True):
        lack = lacks.get(puzzle.problem, KitLacks())
        own_id = puzzle.id.removeprefix(f"{puzzle.problem}/")
        why = ""
        if puzzle.problem in hidden_builds:
            why = _HIDDEN_FILES
        elif outcome.verdict is not Verdict.BUILD_FAILED:  # a build sees no puzzle
            why = _HIDDEN_PUZZLE if hide_puzzles else _HIDDEN_INPUT * (own_id in lack.inputs)
        is_timed_openly &= not why
        outcomes.append(_outcome(outcome, why, has_hidden_answer=own_id in lack.answers))
    entry = replace(
        with_outcomes(entry, outcomes),
        build_log="" if "" in hidden_builds else entry.build_log,
        build_logs={k: log for k, log in entry.build_logs.items() if k not in hidden_builds},
    )
    row = replace(row, entry=entry)
    return row if is_timed_openly else replace(row, cpu_seconds=None, cpu_interval=None)


def _is_built_with(entry: EntryReport, problem: str, lacks: KitLacks) -> bool:
    """An entrant's languages are not told apart by problem, so any of them counts."""
    used = f", {entry.language}, "
    return problem in entry.sources and any(f", {each}, " in used for each in lacks.languages)


def _outcome(outcome: Outcome, why_hidden: str, *, has_hidden_answer: bool) -> Outcome:
    verdict = outcome.verdict
    if verdict is Verdict.NOT_ATTEMPTED:
        return outcome
    if verdict is Verdict.JUDGE_ERROR:  # its reason describes the host
        return Outcome(verdict=verdict, doubt=outcome.doubt, reason=_NOT_JUDGED)
    if why_hidden:
        return replace(for_rivals(outcome), reason=why_hidden)
    if has_hidden_answer and verdict in (Verdict.ACCEPTED, Verdict.WRONG_ANSWER):
        # The output is the entrant's own, but where it goes wrong would lead to the answer.
        display = () if any(line.faulty for line in outcome.display) else outcome.display
        outcome = replace(outcome, reason=_HIDDEN_ANSWER, display=display, answer=None)
    return replace(outcome, note="")
