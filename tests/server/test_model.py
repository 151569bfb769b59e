"""Random contests on a real server. The standings, the run and the audit agree with a model.

The clock is moved by moving the start and the deadlines. They lie half a day off the real time, so
the course of a contest depends on its seed alone. JUDGE_MODEL_SEEDS="2 3 4" plays others.
"""

import contextlib
import json
import os
import random
import re
import shutil
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.entries.support import zipped
from tests.harness import Shell, write
from tests.in_process import typed
from tests.server import model
from tests.server.model import DAY, GROUPS, WORTH, Sent
from tests.server.serving import Person, Server, until

SEED = "4"
NAMES = ("first", "Second Team")
FILES = {"grouped": "grouped.sh", "named": "solver.sh"}
CASES = {
    "grouped": {"pair/a": "a", "pair/b": "b", "large/c": "c", "d": "d", "sample/s": "s"},
    "named": {"e": "e", "f": "f"},
}
PUZZLES = {
    "grouped/contest.yaml": "groups: {pair: 3, large: 6}",
    "named/contest.yaml": "entries: {main: solver}",
} | {
    f"{problem}/{case}.{suffix}": f"{letter}\n"
    for problem, cases in CASES.items()
    for case, letter in cases.items()
    for suffix in ("in", "ans")
}
ALL_THAT_CAN_HAPPEN = {
    *("whole upload", "partial upload", "repeated upload", "late upload", "refused upload"),
    *("trial", "by hand", "joins the log", "filed", "filed out of order", "excused", "withdrawn"),
    *("last", "best", "best_per_group", "mixed groups", "penalised", "out of time", "extended"),
    *("before the start", "kill", "restart", "refused reveal", "reveal"),
}


def now():
    return datetime.now(UTC)


def source(solves):
    """One that solves nothing does not even build."""
    return f"read -r x; case $x in [s{solves}]) echo $x;; esac\n" if solves else "if then\n"


def files_of(solves):
    return {FILES[problem]: source(each) for problem, each in solves.items()}


def table(results):
    return {each["name"]: (each["score"], each["rank"]) for each in results["entries"]}


class Play:
    """Each step is taken both in the model and for real."""

    def __init__(self, folder, seed, stack):
        self.folder, self.random, self.stack = folder, random.Random(seed), stack
        self.model, self.began = model.Contest(), now().replace(microsecond=0)
        self.numbered, self.uploaded, self.reached = {}, {}, set()
        write(folder / "puzzles", PUZZLES)
        (folder / "entries").mkdir()
        self.save()
        self.server = stack.enter_context(Server(Shell(folder)))
        self.tokens = {name: self.server.invite(name).token for name in NAMES}
        self.meet()

    def meet(self):
        self.people = {
            name: self.stack.enter_context(Person(self.server.url, token)).signed_in()
            for name, token in self.tokens.items()
        }

    def save(self):
        contest = self.model
        late = {"per_day": float(model.PER_DAY), "max_days": model.MAX_DAYS}
        settings = {
            "game": "custom",
            "problems": WORTH,
            "serve": {"cooldown_seconds": 0, "live": "secret", "standings": "entrants"},
            "counts": contest.counts,
            "start": contest.start,
            "deadline": contest.deadline,
            "extensions": contest.extensions,
            "late": contest.penalty and late,
        }
        text = json.dumps({k: v for k, v in settings.items() if v}, default=datetime.isoformat)
        write(self.folder, {"puzzles/contest.yaml": text})

    def note(self, what, if_=True):
        self.reached |= {what} if if_ else set()

    def some_day(self, *days):
        return self.began + self.random.choice(days) * DAY

    def some_answers(self, problems=None):
        problems = problems or self.random.choice([[*WORTH], [*WORTH], ["grouped"], ["named"]])
        letters = {each: "".join(GROUPS[each]) for each in problems}
        return {p: "".join(e for e in letters[p] if self.random.random() < 0.6) for p in problems}

    def upload(self, name, solves, files, only_for=None, **fields):
        sent = Sent(solves, now(), only_for)
        reply, is_taken = self.people[name].upload(files, **fields), self.model.takes(name, now())
        assert reply.status_code == (202 if is_taken else 403), reply.text
        self.note("refused upload", not is_taken)
        if is_taken:
            self.note("late upload", self.model.days_late(name, sent.received))
            self.uploaded[name] = solves, files, only_for, fields
            self.filed(name, sent, self.people[name].submission(reply.json()["id"])["submission"])
        return is_taken

    def filed(self, name, sent, receipt):
        had_file = name in self.model.by_hand
        self.model.file(name, sent)
        self.note("joins the log", had_file and name not in self.model.by_hand)
        self.numbered[name, receipt["number"]] = sent

    def upload_whole(self, name):
        solves = self.some_answers()
        files = {"helper.sh": "true", "named.sh": ""} | files_of(solves)
        files = self.random.choice([files, {"work.zip": zipped(files)}])
        self.note("whole upload", self.upload(name, solves, files))

    def upload_part(self, name):
        solves = self.some_answers([problem := self.random.choice([*WORTH])])
        by_field = {"any.sh": source(solves[problem])}, {"problem": problem}
        files, fields = self.random.choice([by_field, (files_of(solves), {})])
        self.note("partial upload", self.upload(name, solves, files, problem, **fields))

    def upload_again(self, name):
        if name in self.uploaded:
            *sent, fields = self.uploaded[name]
            self.note("repeated upload", self.upload(name, *sent, **fields))

    def try_out(self, name):
        reply = self.people[name].upload({"grouped.sh": source("abcd")}, trial="1")
        is_early = self.model.start and now() < self.model.start
        assert reply.status_code == (403 if is_early else 202), reply.text
        self.note("trial", not is_early)

    def put_by_hand(self, name):
        self.model.by_hand[name] = sent = Sent(self.some_answers(), now(), by_hand=True)
        write(self.folder, {"new.zip": zipped(files_of(sent.solves))})
        (self.folder / "new.zip").rename(self.folder / f"entries/{name}.zip")
        self.note("by hand")

    def submit(self, name):
        """Some come in the last second of a day, or in the first of the next."""
        received = self.some_day(-5.5, -4.5, -3.5, -2.5, -1.5, -0.5)
        received += timedelta(seconds=self.random.choice([-1, 0, 1]))
        solves, insists = self.some_answers(), self.random.random() < 0.6
        shutil.rmtree(self.folder / "mail", ignore_errors=True)
        write(self.folder / "mail", files := files_of(solves))
        only_for = None if len(solves) > 1 else next(iter(solves))
        path = f"mail/{next(iter(files))}" if only_for else "mail"
        is_open = self.model.takes(name, received)
        passes = "grouped" not in solves or solves["grouped"]
        flags = "--name", name, "--received", received.isoformat(), *["--late"] * insists
        status = 0 if (is_open or insists) and passes else 1
        done = typed(self.folder, "submit", path, "--json", *flags, status=status)
        receipt = json.loads(done.stdout)["submission"]
        assert bool(receipt) == (is_open or insists)
        if receipt:
            self.filed(name, sent := Sent(solves, received, only_for, not is_open), receipt)
            self.note("filed" if is_open else "excused")
            self.note("filed out of order", self.model.log[name][-1] is not sent)
            if self.model.counts == "last":
                assert receipt["counts"] == (sent in self.counting(name))

    def withdraw(self, name):
        if numbers := [number for whose, number in self.numbered if whose == name]:
            number = self.random.choice(numbers)
            shutil.rmtree(self.folder / f"entries/.submissions/{name}/{number}")
            self.model.log[name].remove(self.numbered.pop((name, number)))
            self.note("withdrawn")

    def move_the_clock(self, name):
        contest = self.model
        contest.deadline = self.some_day(-2.5, -1.5, -1.5, -0.5, -0.5, 0.5)
        contest.start = self.some_day(-6.5, -4.5, -3.5, -3.5)
        contest.penalty = self.random.random() < 0.8
        extension = contest.deadline + self.random.choice([1, 2]) * DAY
        contest.extensions = {name: extension} if self.random.random() < 0.5 else {}
        self.save()

    def go_back_before_the_start(self, name):
        contest = self.model
        before = contest.start, contest.deadline, contest.extensions
        contest.start, contest.deadline, contest.extensions = now() + DAY, now() + 2 * DAY, {}
        self.save()
        self.try_out(name)
        self.note("before the start", not self.upload(name, {}, files_of({"named": "ef"})))
        contest.start, contest.deadline, contest.extensions = before
        self.save()

    def restart(self, how):
        getattr(self.server.process, how)()
        self.server.process.wait()
        self.server = self.stack.enter_context(Server(Shell(self.folder)))
        self.meet()
        self.note("kill" if how == "kill" else "restart")

    def counting(self, name):
        eligible = self.model.eligible(name)
        return [each for id_ in WORTH for each in self.model.chosen(name, id_, eligible)]

    def check_entrant(self, name):
        contest, person = self.model, self.people[name]
        eligible, said_to_count, page = contest.eligible(name), [], person.get("").text
        unnumbered = [each for each in eligible if each.by_hand]
        shown = re.findall(r"copy</b>(?:(?!</li>).)*score ([\d.]+)", page, re.DOTALL)
        assert sorted(map(float, shown)) == sorted(contest.own_score(name, e) for e in unnumbered)

        told = [person.submission(id_) for id_ in re.findall(r'submissions/(\w+)"><b>', page)]
        assert all(each.get("state") == "done" for each in told)
        told = {each["submission"]["number"]: each for each in told if not each["trial"]}
        assert told.keys() == {number for whose, number in self.numbered if whose == name}
        for number, each in told.items():
            sent, receipt = self.numbered[name, number], each["submission"]
            said_to_count += [sent] * receipt["counts"]
            if sent in eligible:
                assert each["score"] == contest.own_score(name, sent)
                self.note("penalised", contest.penalty and receipt["late"] and each["score"])
                assert receipt["late"] == bool(contest.days_late(name, sent.received))
                self.note("extended", contest.days_late("", sent.received) and not receipt["late"])
            self.note("out of time", sent not in eligible)

        counting = set(self.counting(name)) - set(unnumbered)
        if contest.counts == "best_per_group":  # the manual leaves open which of equals it is
            score = contest.score(name, eligible)
            assert set(said_to_count) <= counting
            assert contest.score(name, said_to_count + unnumbered) == score
            best = model.Contest(**vars(contest) | {"counts": "best"})
            self.note("mixed groups", score > best.score(name, eligible))
        else:
            assert set(said_to_count) == counting

    def check_live(self):
        """What is not uploaded reaches the server within seconds."""
        give_up = time.monotonic() + 30
        while True:
            try:
                for name in NAMES:
                    self.check_entrant(name)
                live = self.people[NAMES[0]].api("GET", "standings").json()
                assert table(live) == self.model.standings()
                return self.note(self.model.counts)
            except AssertionError:
                if time.monotonic() > give_up:
                    raise
                time.sleep(0.2)

    def check_run(self):
        run = json.loads(typed(self.folder, "run", "--json").stdout)
        assert table(run) == self.model.standings()
        assert (run["work"]["builds"], run["work"]["checks"]) == (0, 0)
        for entry in run["entries"]:
            name, eligible = entry["name"], self.model.eligible(entry["name"])
            own = {id_: self.model.score(name, eligible, [id_]) for id_ in WORTH}
            assert entry["problems"] == own

    def check_site(self, *flags):
        typed(self.folder, "publish", "site", "--reveal", "--sources", *flags)
        published = json.loads((self.folder / "site/leaderboard.json").read_text())
        assert table(published) == self.model.standings()
        audit = typed(self.folder, "audit", "site", "--rerun").stdout
        assert f"{len(published['entries'])} gave the published verdicts" in audit

    def one_round(self, counts, interruption):
        steps = [
            *(self.upload_whole, self.upload_part, self.submit) * 2,
            *(self.upload_again, self.put_by_hand, self.try_out, self.move_the_clock),
            self.random.choice([self.withdraw, self.go_back_before_the_start]),
        ]
        self.random.shuffle(steps)
        self.model.counts = counts
        for step in (self.move_the_clock, *steps):
            step(name := self.random.choice(NAMES))
            print(step.__name__, name)
        if interruption:
            self.restart(interruption)
        self.check_live()
        if self.model.standings():
            self.check_run()
            if any(self.model.takes(name, now()) for name in NAMES):
                typed(self.folder, "publish", "site", "--reveal", status=2)
                self.note("refused reveal")
            self.check_site("--force")

    def reveal(self):
        contest = self.model
        contest.deadline, contest.extensions = now().replace(microsecond=0), {}
        contest.penalty = False
        self.save()
        until(lambda: contest.is_over("", now()))
        self.check_live()
        typed(self.folder, "kit", "kit")
        self.check_run()
        self.check_site()
        contest.deadline, contest.revealed = None, True  # so that the reveal alone closes it
        self.save()
        self.upload_part(NAMES[0])
        self.check_live()
        self.note("reveal")


@pytest.mark.parametrize("seed", os.environ.get("JUDGE_MODEL_SEEDS", SEED).split())
def test_the_standings_the_run_and_the_audit_agree_with_the_model(tmp_path, host, seed):
    with contextlib.ExitStack() as stack:
        play = Play(tmp_path, seed, stack)
        ways = play.random.sample(["last", "last", "best", "best_per_group"], 4)
        for counts, interruption in zip(ways, [None, "kill", None, "terminate"], strict=True):
            play.one_round(counts, interruption)
        play.reveal()
    print("not reached:", ALL_THAT_CAN_HAPPEN - play.reached)
    assert seed != SEED or play.reached == ALL_THAT_CAN_HAPPEN
