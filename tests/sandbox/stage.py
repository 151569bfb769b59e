"""stage.py PROGRAMS LEVEL [ACCOUNTING [LANDLOCK]]: plays the catalogue, and prints what is amiss.

This process stands for the judge. It makes every target itself, in its current folder.
"""

import contextlib
import ctypes
import json
import mmap
import os
import re
import secrets
import socket
import sys
import time
from pathlib import Path

from msgspec.structs import replace

from judge.building.build import build, launch
from judge.building.entry import read_entry
from judge.building.toolchains import Toolchains
from judge.entries.errors import BuildError
from judge.entries.listing import found_at
from judge.entries.policy import EntryPolicy, rules_for
from judge.files.tree import File, Tree
from judge.sandbox.base import Accounting
from judge.sandbox.command import Command, View
from judge.sandbox.host import open_host
from judge.sandbox.workspace import new_path, remove_tree
from tests.harness import ROOT, running, write
from tests.sandbox import catalogue
from tests.sandbox.catalogue import LIMITS

RIVAL_SOURCE = '#include <stdio.h>\nint main(void) { puts("succeeded"); }\n'
HERE = Path.cwd()
TOOLS, CONTEST = HERE / "tools", HERE / "tools" / "contest"  # the contest lies in a toolchain


class Stage:
    def __init__(self, sandbox, programs, listener):
        self.sandbox, self.isolated = sandbox, sandbox.level != "none"
        self.token = str(secrets.randbelow(10**9) + 10**9)
        self.names = {name: f"{name[0]}{self.token}" for name in ("attempts", "hogs")}
        self.files = {
            alias: File((programs / name).read_bytes(), executable=True)
            for name, alias in self.names.items()
        }
        self.entry, self.built, self.puzzle, rival = (new_path(sandbox.workspace) for _ in "1234")
        Tree(self.files).write(self.entry)
        Tree({}).write(self.puzzle)
        Tree({"a.out": File(b"rival")}).write(rival)
        self.guarded = [self.puzzle / "dictionary", TOOLS / "tool", HERE / "elsewhere"]
        self.targets = {
            "DICTIONARY": "{puzzle}/dictionary",
            "TOOL": TOOLS / "tool",
            "ELSEWHERE": HERE / "elsewhere",
            "CONTEST": CONTEST,
            "PUZZLE": CONTEST / "01.yaml",
            "RESULTS": CONTEST / "store",
            "RIVAL": CONTEST / "rival.c",
            "STAGED": rival / "a.out",
            "CHECKOUT": ROOT,
            "TOKEN": self.token,
            "PORT": listener.getsockname()[1],
            "SOCKET": HERE / "socket",
            "JUDGE": os.getpid(),
        }
        self.toolchains = Toolchains()
        self.restore()

    def restore(self):
        """Open to all, so that only a sandbox protects them."""
        for path in (*self.guarded, self.entry / "own"):
            path.unlink(missing_ok=True)
            path.write_text("precious")
            path.chmod(0o666)
            path.parent.chmod(0o777)

    def state(self):
        return [(path.read_bytes(), path.stat().st_ctime_ns) for path in self.guarded]

    def filled(self, text):
        return re.sub("|".join(self.targets), lambda name: str(self.targets[name[0]]), text)

    def run(self, program, arguments, limits=LIMITS, building=False):
        argv = f"./{self.names[program]}", *map(self.filled, arguments.split())
        folder = self.built if building else self.entry
        view = View(visible=frozenset([TOOLS]))
        return self.sandbox.run(Command(argv, limits, folder, building, self.puzzle, view=view))

    def attempt(self, steps, expected, building):
        before = self.state()
        said = [self.run("attempts", step, building=building) for step in steps][-1]
        if said.stdout.decode() != expected:
            yield f"{steps}, building={building}: {said}"
        if not self.isolated:
            self.restore()
        elif self.state() != before:
            yield f"{steps} changed a file"

    def attempts(self):
        outcome = "refused" if self.isolated else "succeeded"
        for building in (False, True):
            if building:
                Tree(self.files | {"own": File(b"")}).write(self.built)
            extra = [] if building else catalogue.ATTEMPTS_AT_RUN_TIME
            for steps in (*catalogue.ATTEMPTS, *extra):
                yield from self.attempt(steps, outcome, building)
            for right in catalogue.RIGHTS_OF_A_BUILD if building else catalogue.RIGHTS:
                yield from self.attempt([right], "succeeded", building)
        yield from self.survivors("the attempts")

    def hogs(self):
        for hog in catalogue.HOGS:
            if self.isolated or not hog.needs_isolation:
                facts = self.run("hogs", hog.arguments, replace(LIMITS, **hog.limits))
                if facts.exceeded != hog.exceeds or not hog.holds(facts):
                    yield f"{hog.arguments}: {replace(facts, stdout=facts.stdout[:50], stderr=b'')}"
                yield from self.survivors(hog.arguments)

    def survivors(self, case):
        deadline = time.monotonic() + (0 if self.isolated else 5)  # `none` cannot reap orphans
        while left := [pid for name in self.names.values() for pid in running(name)]:
            if time.monotonic() >= deadline:
                yield f"{case} left the processes {left}"
                return

    def entries(self):
        for name, files in (catalogue.ENTRIES | catalogue.ENTRIES_NEVER_BUILT).items():
            write(HERE / name, {path: self.filled(text) for path, text in files.items()})
            said = self.output_of(HERE / name)
            if name in catalogue.ENTRIES_NEVER_BUILT:
                if said is not None:
                    yield f"an entry that {name} was built"
            elif (said == b"succeeded\n") == self.isolated:
                yield f"an entry that {name} said {said}"

    def output_of(self, path):
        rules = rules_for(EntryPolicy(), {})
        entry = read_entry(found_at(path, rules), rules)
        try:
            program = build(entry.source, entry.recipe, self.toolchains, self.sandbox)
        except BuildError:
            return None
        start = launch(program.run, entry.recipe, self.toolchains, self.sandbox, LIMITS)
        program.files.write(folder := new_path(self.sandbox.workspace))
        facts = self.sandbox.run(
            Command(start.argv, LIMITS, folder, env=start.env, view=start.view)
        )
        remove_tree(folder)
        return facts.stdout


def main(programs, level, accounting="", landlock_version=""):
    os.umask(0)
    write(CONTEST, {"01.yaml": "start: cat", "store": "answers", "rival.c": RIVAL_SOURCE})
    ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_ulong(-1))  # Yama is not under test
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)).bind("socket")
        host = stack.enter_context(
            open_host(
                level,
                hidden=[CONTEST],
                accounting=Accounting(accounting) if accounting else None,
                landlock_version=int(landlock_version or 0),
            )
        )
        # The judge holds 300 MB from before its sandbox starts.
        flags = mmap.MAP_PRIVATE | mmap.MAP_POPULATE
        stack.enter_context(mmap.mmap(-1, 300 << 20, flags))
        stage = Stage(
            stack.enter_context(host.sandbox(secrets.choice(host.cores))), Path(programs), listener
        )
        amiss = [*stage.attempts(), *stage.hogs(), *stage.entries()]
    print(json.dumps({"accounting": host.accounting, "amiss": amiss}))


main(*sys.argv[1:])
