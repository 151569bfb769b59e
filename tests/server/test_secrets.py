"""Every route, in every phase, as everybody, with a search of each reply for every secret."""

import hashlib
import io
import re
import zipfile
from collections import defaultdict
from datetime import UTC, datetime, timedelta, timezone

from judge.server.web.app import ROUTES
from tests.harness import Shell, write
from tests.in_process import contents, typed
from tests.packages import examples
from tests.server.serving import Person, Server, until

# Who finds each secret: the Stranger, the Entrant, the Rival and the Organiser. Nobody else may,
# and each of these must. A small letter finds it only if `serve.standings` shows them every row.
# While it is "extended" the deadline has passed, and the rival alone may still send.
PHASES = ("not started", "open", "extended", "closed", "revealed")
WHO_FINDS = """
    title               SERO  SERO  SERO  SERO  SERO
    announcement        ERO   ERO   ERO   ERO   ERO
    public-answer       ERO   ERO   ERO   ERO   ERO
    private-question    EO    EO    EO    EO    EO
    private-answer      EO    EO    EO    EO    EO
    task                O     ERO   ERO   ERO   SERO
    sample-name         O     ERO   ERO   ERO   ERO
    sample-words        O     ERO   ERO   ERO   ERO
    secret-name         -     -     -     -     SERO
    secret-words        -     -     -     -     SERO
    provisional-name    -     -     -     -     -
    provisional-words   -     -     -     -     -
    sample-output       O     EO    EO    EO    EO
    secret-output       -     -     -     -     SERO
    provisional-output  -     -     -     -     -
    sample-log          O     EO    EO    EO    EO
    hidden-log          -     -     -     -     -
    source              O     EO    EO    EO    EO
    file-name           O     EO    EO    EO    EO
    trial               O     EO    EO    EO    EO
    by-hand             O     O     O     O     O
    entrant-name        EO    sErO  sErO  sErO  SERO
    rival-name          RO    seRO  seRO  seRO  SERO
    rival-mark          O     seRO  seRO  seRO  SERO
    extension           RO    RO    RO    RO    RO
    join-code           O     O     O     O     O
    reason              -     -     -     -     -
    public-reason       -     -     -     -     SERO
    token               -     -     -     -     -
    path                O     O     O     O     O
"""
EVERY_ROW = {"own": "", "entrants": "er", "public": "ser"}
# The others are found as "the-NAME".
PATTERNS = {
    "sample-words": "yakyam",
    "secret-words": "qzjqz[jk]",
    "provisional-words": "xvkxv[jk]",
    "sample-output": "said-yakyak",
    "secret-output": "said-qzjqzj",
    "provisional-output": "said-xvkxvk",
    "sample-log": "logged-yakyak",
    "hidden-log": "logged-(qzj|xvk)",
    "rival-mark": r"(?<![\w.])8,?765\b",
    "extension": r"\+05:?45",
}
NOSY = '# the-source\necho "logged-$2" >&2; cat "$1" >&2; echo "said-$2"; cat "$1"\n'
BY_HAND = 'echo the-by-hand >&2; yes "$2\n$3" | head -n 8766\n'
SETTINGS = """
title: the-title
task: the-task
dictionary: {{min_words: 2}}
start: {start}
deadline: {deadline}
extensions: {{the-rival-name: {extension}, nobody: {deadline}}}
serve: {{cooldown_seconds: 0, join_code: the-join-code, live: {live}, standings: {standings}}}
rulings:
  - {{out_of_competition: the-entrant-name, reason: the-reason, public_reason: the-public-reason}}
"""
FILES = (
    *("index.html", "evidence.zip", "puzzles/contest.yaml", "puzzles/secret.txt"),
    *("puzzles/provisional/provisional.txt", "%2e%2e/.judge/server/server.sqlite"),
)
NAMED = {"/static/{name}": ["serve.css"], "/task/{page}": ["sum", "sum.sv"]}
FOR_ANYONE = {"/healthz", "/static/{name}", "/enter", "/news"}
FOR_THE_ORGANISER = {
    *("/queue", "/people", "/revocations", "/announcements", "/rejudge"),
    *("/questions/{id}", "/submissions/{id}/rejudge"),
}


def configure(folder, phase, standings="own", closed=None):
    past, future = (datetime(year, 1, 1, tzinfo=UTC) for year in (2000, 2999))
    extension = (closed if phase in ("closed", "revealed") else future) + timedelta(seconds=1)
    settings = SETTINGS.format(
        start=(future - timedelta(1) if phase == "not started" else past).isoformat(),
        deadline=(future if phase in ("not started", "open") else closed).isoformat(),
        extension=extension.astimezone(timezone(timedelta(hours=5, minutes=45))).isoformat(),
        live="provisional" if phase in ("not started", "open") else "secret",
        standings=standings,
    )
    write(folder, {"puzzles/contest.yaml": settings})


def set_up_puzzles(folder):
    for part, place, start, end in (
        ("sample", "sample/", "yakyak", "yakyam"),
        ("secret", "", "qzjqzj", "qzjqzk"),
        ("provisional", "provisional/", "xvkxvk", "xvkxvj"),
    ):
        puzzle = f"dictionary: {part}.txt\nstart: {start}\nend: {end}\n"
        files = {f"the-{part}-name.yaml": puzzle, f"{part}.txt": "\n".join(sorted([start, end]))}
        write(folder / f"puzzles/{place}", files)
    configure(folder, "open")


def converse(entrant, organiser):
    """Returns the id of a question that the walk may answer."""

    def asked(text):
        before = question_ids()
        entrant.fill("questions", text=text)
        return (question_ids() - before).pop()

    def question_ids():
        return set(re.findall(r"questions/(\d+)", organiser.get("questions").text))

    organiser.fill(f"questions/{asked('the-private-question')}", text="the-private-answer")
    organiser.fill(f"questions/{asked('Why?')}", text="the-public-answer", public="on")
    organiser.fill("announcements", text="the-announcement")
    return asked("idle")


def walk(person, routes, ids, files=FILES):
    """Each route with a reply, for each thing that its address can name."""
    fields = {"csrf": person.csrf(), "text": "idle", "name": "idle", "trial": "yes", "code": "0"}
    bearer = {"Authorization": f"Bearer {person.token}"}
    for route in sorted(routes, key=lambda route: route.path == "/leave"):
        values = files if ":path}" in route.path else NAMED.get(route.path, ids)
        for path in dict.fromkeys(re.sub(r"\{.*?\}", each, route.path) for each in values):
            reply = person.request(
                route.method,
                path[1:],
                headers=bearer if route.is_api else None,
                data=fields if route.method != "GET" else None,
                files={"file": ("a.sh", "echo")} if route.is_upload else None,
            )
            yield route, reply
    if person.token and any(route.path == "/leave" for route in routes):
        person.signed_in()


def text_of(content):
    if not content.startswith(b"PK"):
        return content.decode(errors="replace")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return " ".join(f"{name} {text_of(archive.read(name))}" for name in archive.namelist())


def search(replies, patterns):
    """The routes on which each secret was found, and the statuses of each route."""
    found, statuses = defaultdict(set), defaultdict(set)
    for route, reply in replies:
        assert reply.status_code < 429, route
        if route.path != "/{name:path}":  # the published site places its plots by inline styles
            assert "'unsafe-" not in reply.headers["Content-Security-Policy"]
        statuses[route.path].add(reply.status_code)
        headers = [each for each in reply.headers.multi_items() if each[0] != "content-length"]
        text = f"{headers} {text_of(reply.content)}"
        for secret in (each for each, pattern in patterns.items() if pattern.search(text)):
            found[secret].add(route.path)
    return found, statuses


def test_each_secret_is_found_by_those_who_may_see_it_and_by_nobody_else(tmp_path, host):
    table = {secret: who for secret, *who in map(str.split, WHO_FINDS.strip().splitlines())}
    set_up_puzzles(tmp_path)
    write(tmp_path, {"entries/the-rival-name/the-by-hand.sh": BY_HAND})
    with Server(Shell(tmp_path), "--puzzles", tmp_path / "puzzles") as server:
        entrant, rival = map(Person.signed_in, server.invite("the-entrant-name", "the-rival-name"))
        organiser = server.organiser()
        people = {"S": Person(server.url), "E": entrant, "R": rival, "O": organiser}
        tokens = "|".join(each.token for each in (entrant, rival, organiser))
        patterns = PATTERNS | {"token": tokens, "path": re.escape(str(tmp_path))}
        patterns = {each: re.compile(patterns.get(each, f"the-{each}")) for each in table}

        question = converse(entrant, organiser)
        entrant.judged({"the-file-name.sh": NOSY})
        closed = datetime.now(UTC).replace(microsecond=0)
        ids = [question, *re.findall(r'submissions/([^"/]+)"', organiser.get("queue").text)]
        assert len(ids) == 3

        # What no reply may hold does exist, and a rehearsal's site lies ready to be leaked.
        kept = [typed(tmp_path, "run", "--provisional", "--rounds", 0, "--json").stdout]
        kept += [typed(tmp_path, "run", "--rounds", 0, "--json").stdout, server.link]
        typed(tmp_path, "publish", "site", "--reveal", "--force")
        typed(tmp_path, "feedback", "feedback", "--provisional")
        kept += map(text_of, contents(tmp_path / ".judge").values())
        for secret in (each for each, who in table.items() if set(who) == {"-"}):
            assert any(map(patterns[secret].search, kept)), secret

        wrong = []
        for column, phase in enumerate(PHASES):
            trial = entrant.judged({"a.sh": "echo the-trial"}, trial="yes")["id"]
            if phase == "extended":
                until(lambda: datetime.now(UTC) > closed + timedelta(seconds=2))
            if phase == "revealed":
                typed(tmp_path, "run", "--rounds", 0)
                typed(tmp_path, "publish", "site", "--reveal")
            for standings, every_row in EVERY_ROW.items():
                configure(tmp_path, phase, standings, closed)
                # Forms are sent once in each phase, where there is most to hide.
                routes = [each for each in ROUTES if each.method == "GET" or standings == "own"]
                for letter, person in people.items():
                    person.headers["X-Forwarded-For"] = f"192.0.2.{column}"  # for the rate limits
                    found, statuses = search(walk(person, routes, [*ids, trial]), patterns)
                    letters = {letter, letter.lower()} & {*"SERO", *every_row}
                    allowed = {each for each, who in table.items() if letters & set(who[column])}
                    wrong += (
                        f"{phase}, {standings}: {letter} finds {each} at {found[each] or 'none'}"
                        for each in allowed ^ set(found)
                    )
                    if letter in "ER" and standings == "own":
                        assert all(statuses[each] == {403} for each in FOR_THE_ORGANISER)
                    elif letter == "S" and standings == "own" and phase != "revealed":
                        assert {p for p, each in statuses.items() if min(each) < 300} == FOR_ANYONE
            if phase == "not started":
                configure(tmp_path, "open")
        assert not wrong, "\n".join(wrong)


def test_a_package_is_shown_from_the_start_to_those_who_may_see_the_task(tmp_path, host):
    linked = {
        "statement/a.gif": "GIF89a the-picture",
        "statement/problem.en.pdf": "%PDF the-pdf",
        "attachments/tool.py": "the-attachment",
        "statement/draft.gif": "GIF89a the-draft",
        "data/secret/1.in": "the-secret-case",
    }
    package = linked | {
        "statement/problem.en.md": "the-statement ![](a.gif) <!-- the-comment -->",
        "statement/problem.sv.tex": r"the-swedish \iffalse \includegraphics{draft} the-hint \fi",
        "data/sample/1.in": "the-sample",
    }
    examples.make(tmp_path / "puzzles/sum", examples.PLAIN | package)
    files = [
        f"statements/{hashlib.sha256(content.encode()).hexdigest()}.{suffix}"
        for content in linked.values()
        for suffix in ("gif", "pdf", "bin")
    ]
    public = {"statement", "swedish", "picture", "pdf", "attachment", "sample"}
    patterns = {e: re.compile(f"the-{e}") for e in {*public, "comment", "hint", "draft", "secret"}}
    routes = [each for each in ROUTES if each.method == "GET" and each.path != "/kit.zip"]

    def start_in(year):
        settings = f"problems: {{sum: 1}}\nstart: {year}-01-01T00:00:00Z"
        write(tmp_path, {"puzzles/contest.yaml": f"{settings}\nserve: {{standings: public}}"})

    start_in(2999)
    with Server(Shell(tmp_path), "--puzzles", tmp_path / "puzzles") as server:
        people = Person(server.url), server.invite("ann").signed_in(), server.organiser()
        for year, expected in ((2999, [set(), set(), public]), (2000, [set(), public, public])):
            start_in(year)
            found = (search(walk(each, routes, ["1"], files), patterns)[0] for each in people)
            assert list(map(set, found)) == expected
