"""Whether the freeze still holds for a stored run, and what is left of the run if it does."""

from dataclasses import replace
from datetime import datetime

from msgspec import structs

from judge.contest.phase import phase_at, read_reveal
from judge.errors import Fault, InputError
from judge.judging.judgements import frozen
from judge.publishing.entry_changes import EntryChanges
from judge.publishing.stored import Judged
from judge.report.disclosure import Thing, Who, may_see
from judge.scoring.ranking import ruled_standings
from judge.scoring.times import Times


def freeze_holds(judged: Judged, changes: EntryChanges, now: datetime) -> bool:
    contest = judged.contest
    reveal = read_reveal(judged.folder) if contest.settings.freeze else None
    ids = {each.id for history in changes.unchanged.values() for each in history.submissions}
    is_revealed = reveal is not None and reveal.is_of(contest, ids)
    phase = phase_at(contest.settings, now, is_revealed=is_revealed)
    return not may_see(Who.RIVAL, phase, Thing.AFTER_THE_FREEZE, contest)


def as_frozen(judged: Judged, *, is_anonymous: bool) -> Judged:
    """With no times, since only those that passed everything have any."""
    contest, results = judged.contest, judged.results
    entries = [each for row in results.standings if (each := frozen(row.entry, contest))]
    if not entries:
        problem, remedy = "all that was sent came after the freeze", "publish with --reveal"
        raise InputError(Fault(contest.settings_path, None, problem, remedy))
    names = {each.name for each in entries}
    rulings = tuple(e for e in judged.rulings if e.kind != "order" and e.entries[0] in names)
    if is_anonymous:  # a reason may name somebody who has no alias in these standings
        rulings = tuple(structs.replace(each, public_reason=None) for each in rulings)
    rows, _ = ruled_standings(entries, results.puzzles, Times([]), results.method, rulings)
    results = structs.replace(results, standings=rows, places=(), warnings=(), copy_spread=None)
    return replace(judged, run=replace(judged.run, rounds=[]), results=results, rulings=rulings)
