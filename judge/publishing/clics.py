"""A revealed contest as a package of the ICPC's Contest API, for its resolver and other boards.

It follows the version 2023-06, since not all of them read the later ones.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, TypeAlias

from judge.report.board import Board
from judge.results import Clock, Standing, Verdict
from judge.scoring.formats.icpc import cells_of, elapsed, is_penalised, penalty_of

FOLDER = "clics"

_Object: TypeAlias = dict[str, Any]
_VERSION = "2023-06"
_ID = re.compile(r"[A-Za-z0-9_]([A-Za-z0-9_.-]{0,34}[A-Za-z0-9_-])?")
_LANGUAGE_IDS = {"C++": "cpp", "C#": "csharp", "Python": "python3"}  # the others are their names
_UNKNOWN = "Unknown"
_MOMENT = timedelta(milliseconds=1)


def clics_files(board: Board) -> dict[str, str]:
    """Empty unless the format counts tries, and the contest is revealed."""
    if (clock := board.results.method.clock) is None or not board.revealed:
        return {}
    package = _Package(board, clock)
    endpoints = package.endpoints()
    files = {f"{name}.json": json.dumps(each, indent=1) + "\n" for name, each in endpoints.items()}
    files["event-feed.ndjson"] = "".join(
        json.dumps({"type": kind, "id": id_, "data": data, "token": f"{n:09}"}) + "\n"
        for n, (kind, id_, data) in enumerate(package.events(endpoints), 1)
    )
    return {f"{FOLDER}/{name}": text for name, text in files.items()}


class _Package:
    def __init__(self, board: Board, clock: Clock) -> None:
        self._board, self._results, self._clock = board, board.results, clock
        self._rows = rows = board.results.standings
        names = sorted(row.entry.name for row in rows)  # so that no id tells of a rank
        self._teams = {name: str(number) for number, name in enumerate(names, 1)}
        self._problems = {
            each.id: each.id if _ID.fullmatch(each.id) else each.letter
            for each in self._results.problems
        }
        tries = ((row.entry.name, each) for row in rows for each in row.entry.history)
        self._tries = sorted(tries, key=lambda each: (elapsed(each[1], clock), each[0]))
        # Other boards drop what came after the end, so that waits for every extension.
        last = max((elapsed(each, clock) for _, each in self._tries), default=timedelta(0))
        stated = clock.deadline - clock.start if clock.deadline else timedelta(0)
        self._duration = (
            stated if last < stated else timedelta(seconds=int(last.total_seconds()) + 1)
        )
        self._end = clock.start + self._duration
        freeze = board.settings.freeze
        self._freeze = freeze if freeze and clock.start <= freeze < self._end else None

    def endpoints(self) -> dict[str, Any]:
        submissions, judgements = self._submissions()
        return {
            "api": {
                "version": _VERSION,
                "version_url": f"https://ccs-specs.icpc.io/{_VERSION}/contest_api",
                "provider": {"name": "judge", "version": self._board.judge},
            },
            "contest": self._contest(),
            "judgement-types": self._judgement_types(),
            "languages": self._languages(),
            "problems": self._problem_list(),
            "groups": [],
            "organizations": [],
            "teams": [self._team(row) for row in sorted(self._rows, key=lambda e: e.entry.name)],
            "submissions": submissions,
            "judgements": judgements,
            "awards": self._awards(),
            "state": self._states()[-1][1],
            "scoreboard": self._scoreboard(),
        }

    def events(self, endpoints: Mapping[str, Any]) -> Iterator[tuple[str, str | None, _Object]]:
        """In the order in which it happened. The last closes the feed."""
        yield "contest", None, endpoints["contest"]
        for kind in ("judgement-types", "languages", "problems", "teams"):
            yield from ((kind, each["id"], each) for each in endpoints[kind])
        *states, (_, last) = self._states()
        pairs = zip(self._tries, endpoints["submissions"], endpoints["judgements"], strict=True)
        for (_, sent), submission, judgement in pairs:
            while states and states[0][0] <= self._clock.start + elapsed(sent, self._clock):
                yield "state", None, states.pop(0)[1]
            yield "submissions", submission["id"], submission
            yield "judgements", judgement["id"], judgement
        yield from (("state", None, state) for _, state in states)
        yield from (("awards", each["id"], each) for each in endpoints["awards"])
        yield "state", None, last

    def _contest(self) -> _Object:
        freeze = self._freeze and _span(self._end - self._freeze)
        return {
            "id": "contest",
            "name": self._results.title,
            "formal_name": self._results.title,
            "start_time": self._time(self._clock.start),
            "duration": _span(self._duration),
            "scoreboard_freeze_duration": freeze or _span(timedelta(0)),
            "scoreboard_type": "pass-fail",
            "penalty_time": self._clock.penalty_minutes,
        }

    def _judgement_types(self) -> list[_Object]:
        return [
            {
                "id": each.value,
                "name": each.words.capitalize(),
                "penalty": is_penalised(each, self._clock),
                "solved": each is Verdict.ACCEPTED,
            }
            for each in Verdict
            if each is not Verdict.NOT_ATTEMPTED
        ]

    def _languages(self) -> list[_Object]:
        titles = {_language_id(each.language): each.language for _, each in self._tries}
        return [
            {"id": id_, "name": title or _UNKNOWN, "entry_point_required": False, "extensions": []}
            for id_, title in sorted(titles.items())
        ]

    def _problem_list(self) -> list[_Object]:
        return [
            {
                "id": self._problems[each.id],
                "label": each.letter,
                "name": each.title,
                "ordinal": ordinal,
                "time_limit": round(self._board.limits[each.id].cpu_seconds, 3),
                "test_data_count": sum(p.problem == each.id for p in self._results.puzzles),
            }
            for ordinal, each in enumerate(self._results.problems)
        ]

    def _team(self, row: Standing) -> _Object:
        id_ = self._teams[row.entry.name]
        return {"id": id_, "label": id_, "name": row.entry.name, "hidden": row.rank is None}

    def _submissions(self) -> tuple[list[_Object], list[_Object]]:
        """With their judgements. How long one took is not recorded, and sources are not in here."""
        submissions, judgements = list[_Object](), list[_Object]()
        for number, (name, sent) in enumerate(self._tries, 1):
            after = elapsed(sent, self._clock)
            time, contest_time = self._time(self._clock.start + after), _span(after)
            submissions.append(
                {
                    "id": str(number),
                    "language_id": _language_id(sent.language),
                    "problem_id": self._problems[sent.problem],
                    "team_id": self._teams[name],
                    "time": time,
                    "contest_time": contest_time,
                    "entry_point": None,
                    "files": [],
                }
            )
            judgements.append(
                {
                    "id": str(number),
                    "submission_id": str(number),
                    "judgement_type_id": sent.verdict and sent.verdict.value,
                    "start_time": time,
                    "start_contest_time": contest_time,
                    "end_time": time,
                    "end_contest_time": contest_time,
                }
            )
        return submissions, judgements

    def _awards(self) -> list[_Object]:
        def award(id_: str, citation: str, rows: Sequence[Standing]) -> _Object:
            teams = [self._teams[row.entry.name] for row in rows]
            return {"id": id_, "citation": citation, "team_ids": teams}

        awards = [award("winner", "Winner", [r for r in self._rows if r.rank == 1 and r.score])]
        for each in self._results.problems:
            id_ = f"first-to-solve-{self._problems[each.id]}"
            solvers = [row for row in self._rows if each.id in row.firsts]
            awards.append(award(id_, f"First to solve problem {each.letter}", solvers))
        return awards

    def _states(self) -> list[tuple[datetime, _Object]]:
        """Each with the moment from which it holds."""
        final = max(self._results.finished, self._end + _MOMENT)
        steps = {
            "started": self._clock.start,
            "frozen": self._freeze,
            "ended": self._end,
            "thawed": self._freeze and final,
            "finalized": final,
            "end_of_updates": final + _MOMENT,
        }
        state: _Object = dict.fromkeys(steps)
        states = []
        for key, time in steps.items():
            if time:
                state = state | {key: self._time(time)}
                states.append((time, state))
        return states

    def _scoreboard(self) -> _Object:
        time, state = self._states()[-1]
        return {
            "time": self._time(time),
            "contest_time": _span(time - self._clock.start),
            "state": state,
            "rows": [self._row(row) for row in self._rows if row.rank],
        }

    def _row(self, row: Standing) -> _Object:
        cells = cells_of(row.entry, self._results.method)
        penalty, last = penalty_of(row.entry, self._results.method)
        solved = sum(cell.minute is not None for cell in cells.values())
        return {
            "rank": row.rank,
            "team_id": self._teams[row.entry.name],
            "score": {"num_solved": solved, "total_time": penalty}
            | ({"time": last} if solved else {}),
            "problems": [
                {
                    "problem_id": self._problems[id_],
                    "num_judged": cell.tries,
                    "num_pending": cell.pending,
                    "solved": cell.minute is not None,
                }
                | ({} if cell.minute is None else {"time": cell.minute})
                for id_, cell in cells.items()
            ],
        }

    def _time(self, time: datetime) -> str:
        return time.astimezone(self._clock.start.tzinfo).isoformat(timespec="milliseconds")


def _span(span: timedelta) -> str:
    seconds, milliseconds = divmod(span // _MOMENT, 1000)
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}.{milliseconds:03}"


def _language_id(title: str | None) -> str:
    plain = re.sub(r"[^a-z0-9]", "", (title or "").lower())[:36]
    return _LANGUAGE_IDS.get(title or "") or plain or _UNKNOWN.lower()
