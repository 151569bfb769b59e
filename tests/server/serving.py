"""A real `judge serve` on loopback, and people who use it without a browser."""

import contextlib
import json
import re
import subprocess
import time

import httpx
import psutil

from tests.harness import Arena, write
from tests.in_process import typed

OPEN = "serve: {cooldown_seconds: 0, join_code: open sesame}"
# Words that no page of ours holds, so that a search for them finds only leaks.
PROVISIONAL = {
    "puzzles/provisional/quagga.yaml": "dictionary: okapi.txt\nstart: qzj\nend: xvk\n",
    "puzzles/provisional/okapi.txt": "qzj\nxvk\nwqx\n",
}


def until(condition, seconds=60):
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.02)
    return value


def is_alive(process):
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def arena_at(folder, settings=OPEN):
    arena = Arena(folder)
    arena.configure(settings)
    return arena


class Server:
    def __init__(self, shell, *flags, **options):
        self.folder, self._log = shell.folder, shell.folder / "serve.log"
        with self._log.open("a") as log:
            self.process = shell.start("serve", "--port", 0, *flags, stderr=log, **options)
        said = self.process.stdout.readline() + self.process.stdout.readline()
        assert "organiser's link" in said, self.log
        self.link = said.split()[-1]
        [self.port] = until(self._ports)
        self.url = f"http://127.0.0.1:{self.port}/"

    def _ports(self):
        """A look can miss them: a child that is starting has the socket too, and hides it."""
        assert self.process.poll() is None, self.log
        own = (self.process.pid, "LISTEN")
        return {c.laddr.port for c in psutil.net_connections("tcp") if (c.pid, c.status) == own}

    @property
    def log(self):
        return self._log.read_text()

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def worker(self):
        def found():
            with contextlib.suppress(psutil.Error):
                children = psutil.Process(self.process.pid).children()
                return next((c for c in children if "judge.server.worker" in c.cmdline()), None)

        return until(found)

    def invite(self, *names):
        invited = json.loads(typed(self.folder, "invite", *names, "--json").stdout)["invited"]
        people = [Person(self.url, each["token"]) for each in invited]
        return people if names[1:] else people[0]

    def organiser(self):
        return Person(self.url, self.link.partition("token=")[2]).signed_in()

    def edit(self, settings):
        write(self.folder, {"puzzles/contest.yaml": f"dictionary: {{min_words: 2}}\n{settings}\n"})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.communicate(timeout=30)
        except subprocess.TimeoutExpired:
            self.process.kill()
            raise
        assert "Traceback" not in self.log, self.log


class Person(httpx.Client):
    """With no token, a stranger."""

    def __init__(self, url, token=None, **options):
        super().__init__(base_url=url, timeout=60, verify=False, trust_env=False, **options)
        self.token = token

    def api(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return self.request(method, f"api/{path}", headers=headers, **options)

    def upload(self, files, **fields):
        parts = [("file", each) for each in files.items()]
        return self.api("POST", "submissions", files=parts, data=fields)

    def sent(self, files, **fields):
        reply = self.upload(files, **fields)
        assert reply.status_code == 202, reply.text
        return reply.json()["id"]

    def submission(self, id_):
        return self.api("GET", f"submissions/{id_}").json()

    def verdict(self, id_):
        return until(lambda: (each := self.submission(id_))["state"] == "done" and each)

    def judged(self, files, **fields):
        return self.verdict(self.sent(files, **fields))

    def standings(self):
        return {each["name"]: each for each in self.api("GET", "standings").json()["entries"]}

    def signed_in(self):
        assert self.fill("enter", token=self.token).status_code == 303
        return self

    def csrf(self):
        page = self.get("account", follow_redirects=True).text
        return re.search(r'name="csrf" value="(\w+)"', page)[1]

    def fill(self, path, files=None, **fields):
        """Sends a page's form."""
        return self.post(path, data={"csrf": self.csrf(), **fields}, files=files)

    def invite(self, roster):
        """As an organiser on the People page. Returns the tokens by name."""
        shown = re.search(r'name="shown" value="(\w+)"', self.fill("people", text=roster).text)[1]
        assert self.fill("people", text=roster, shown=shown).status_code == 303
        return dict(re.findall(r"^(.*)\t.*token=(\w+)$", self.get("people").text, re.MULTILINE))
