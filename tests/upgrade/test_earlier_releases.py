"""What earlier releases made opens whole."""

import json

import pytest

from tests.harness import SHORTEST, Shell, write
from tests.in_process import append, contents, typed
from tests.publishing.forging import edit, repack, swap
from tests.server.serving import Person, Server, until
from tests.upgrade.conftest import FIRST, RELEASES, SECOND, THIRD

GAMES = ("catdog", "ladder", "longest", "pyramid", "center", "custom")
FOLDERS = [
    *((release, name) for release in RELEASES for name in ("contest", "ties")),
    *((FIRST, game) for game in GAMES),
    *((SECOND, "course"), (THIRD, "course"), (THIRD, "package"), (THIRD, "exported")),
    *((FIRST, "stray"), (THIRD, "stray"), (THIRD, "free"), (THIRD, "marked")),
    (SECOND, "chain"),
]


def standings(site):
    entries = json.loads((site / "leaderboard.json").read_text())["entries"]
    keys = ("name", "rank", "too_close", "steps", "cpu_seconds", "rounds", "late")
    return [[each.get("score", each["steps"]), *map(each.get, keys)] for each in entries]


def fingerprint(home):
    return (home / "kit/fingerprint.txt").read_text().strip()


def audited(home, site, *flags, status=0):
    announced = "--fingerprint", fingerprint(home)
    return typed(home, "audit", site, *announced, *flags, status=status).stdout


def forged(site):
    if (site / "evidence.zip").exists():
        repack(site)


@pytest.mark.parametrize(("release", "name"), FOLDERS)
def test_a_run_publishes_the_same_and_both_sites_pass_their_audit(made_by, release, name, host):
    home = made_by(release, name)
    said = audited(home, "old-site")
    assert "Audit passed" in said
    assert "Taken as recorded: " in said

    assert "Final standings" in typed(home, "publish", "site", "--reveal").stdout
    assert standings(home / "site") == standings(home / "old-site")
    assert "Audit passed" in audited(home, "site")
    assert "warning: entries" not in typed(home, "feedback", "private").stderr


@pytest.mark.parametrize("release", RELEASES)
def test_ranks_stand_as_recorded_and_a_new_run_owns_up_to_another_method(made_by, release, host):
    home = made_by(release, "ties")
    assert "kit promised" not in typed(home, "publish", "site", "--reveal").stderr
    assert [row[2] for row in standings(home / "site")] == [1, 1 + (release == THIRD), 3, 4, None]
    for site in ("old-site", "site"):
        assert ("which equal scores share a rank" in audited(home, site)) == (release == THIRD)

    swap(home / "puzzles/contest.yaml", "  - {order", "#")
    typed(home, "run", "entries")
    said = f"kit promised version {RELEASES.index(release) + 1} of the method"
    assert said in typed(home, "publish", "site", "--reveal").stderr
    assert said in (home / "site/index.html").read_text()
    assert said in audited(home, "site")


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize(
    ("old", "new"), [("<b>3</b>", "<b>1</b>"), ('total">4<', 'total">3<'), (">longer<", ">other<")]
)
def test_the_standings_on_an_old_front_page_are_still_checked(made_by, release, old, new):
    home = made_by(release, "contest")
    swap(home / "old-site/index.html", old, new)
    assert "longer: index.html does not give it" in audited(home, "old-site", status=1)


@pytest.mark.parametrize("release", RELEASES)
def test_no_recorded_rank_puts_a_worse_score_ahead(made_by, release):
    home = made_by(release, "contest")
    edit(home / "old-site/leaderboard.json", lambda all: all["entries"][2].update(rank=1))
    forged(home / "old-site")
    assert "longer: its rank is published as 1" in audited(home, "old-site", status=1)


def test_a_tie_that_a_disqualification_made_can_be_decided_or_undone(made_by):
    home = made_by(SECOND, "chain")

    def ranks():
        typed(home, "publish", "site", "--reveal")
        audited(home, "site")
        return {row[1]: row[2] for row in standings(home / "site")}

    append(home / "puzzles/contest.yaml", "  - {order: [slower, quicker], reason: It came first.}")
    for _ in range(2):
        assert ranks() == {"slower": 1, "quicker": 2, "copied": None}
    swap(home / "puzzles/contest.yaml", "  - {", "#")
    swap(home / "puzzles/contest.yaml", "rulings:", "")
    assert ranks() == {"copied": 1, "quicker": 1, "slower": 3}


@pytest.mark.parametrize(("claimed", "status"), [("0.3.0", 0), ("0.2.0", 2), ("9.0.0", 2)])
def test_an_output_that_is_now_read_otherwise_is_named(made_by, claimed, status):
    home = made_by(THIRD, "free")
    edit(home / "old-site/evidence.json", lambda all: all["machine"].update(judge=claimed))
    forged(home / "old-site")
    said = audited(home, "old-site", status=status)
    assert "empty on 2 (wrong answer, now accepted), vague on 2 (accepted, now wrong" in said


@pytest.mark.parametrize(
    ("name", "entry", "score"), [("marked", "wrong", 0), ("free", "plain", 2), ("free", "mute", 99)]
)
def test_no_verdict_stands_that_no_reading_could_give(made_by, name, entry, score):
    def forge(evidence):
        [runs] = (each["runs"] for each in evidence["entries"] if each["name"] == entry)
        runs[0].update(verdict="AC", score=score)

    home = made_by(THIRD, name)
    edit(home / "old-site/evidence.json", forge)
    forged(home / "old-site")
    assert f"{entry} on 1: published as accepted" in audited(home, "old-site", status=1)


@pytest.mark.parametrize("release", RELEASES)
def test_aliases_and_receipts_still_hold(made_by, release, host):
    home = made_by(release, "contest")
    typed(home, "publish", "anonymous", "--reveal", "--anonymous")
    assert standings(home / "anonymous") == standings(home / "old-anonymous")
    assert b"quick" not in contents(home / "anonymous")["evidence.json"]
    typed(home, "publish", "old-anonymous", "--anonymous")
    assert not (home / "old-anonymous/evidence.json").exists()  # so its manifest was read too

    earlier = ("--name", "tardy", "--received", "2020-06-01T00:00:00Z")
    said = typed(home, "submit", "mail/quick.sh", *earlier).stdout
    assert "submission 2 of tardy" in said
    assert "It DOES NOT COUNT: submission 1 was received later" in said
    assert "taken after the deadline" in typed(home, "run", "entries", "--rounds", 0).stdout
    assert "Accepted on" in typed(home / "kit", "validate", home / "mail/quick.sh").stdout


def test_what_was_withdrawn_by_removing_its_copy_stays_so(made_by, host):
    home = made_by(THIRD, "contest")
    (home / "entries/quick.sh").unlink()
    flags = "--name", "quick", "--received", "2000-01-01T00:00:00Z", "--json"
    wrong = home / "entries/wrong.sh"
    (home / "again.sh").write_bytes(wrong.read_bytes())
    receipt = json.loads(typed(home, "submit", "again.sh", *flags, status=1).stdout)["submission"]
    assert (receipt["number"], receipt["counts"]) == (3, True)


def test_an_entrants_old_file_can_be_put_back_by_hand(made_by, host):
    home = made_by(THIRD, "contest")
    old = (home / "entries/quick.sh").read_bytes()
    wrong = home / "entries/.submissions/quick/1/sent/wrong.sh"
    typed(home, "submit", wrong, "--name", "quick", "--late", status=1)
    (home / "entries/quick.sh").write_bytes(old)
    entries = json.loads(typed(home, "run", "--rounds", 0, "--json").stdout)["entries"]
    assert next(each["valid"] for each in entries if each["name"] == "quick")


@pytest.mark.parametrize("release", RELEASES)
def test_the_defaults_that_a_kit_promised_hold(made_by, release, host):
    home = made_by(release, "contest")
    old = fingerprint(home)
    done = typed(home, "run", "entries", "--rounds", 0, "--json")
    assert json.loads(done.stdout)["margin"] == 0.01
    assert "contest.yaml" not in done.stderr
    assert old in typed(home, "kit", "kit").stdout
    assert "margin: 0.01\n" in (home / "kit/puzzles/contest.yaml").read_text()
    typed(home, "publish", "site", "--reveal")
    for each in (old, fingerprint(home)):
        assert "Audit passed" in typed(home, "audit", "site", "--fingerprint", each).stdout


@pytest.mark.parametrize("release", [SECOND, THIRD])
def test_so_do_its_tie_break_on_points_and_its_languages(made_by, release, host):
    home = made_by(release, "course")
    write(home, {"entries/newcomer/echo.rb": "puts gets"})
    results = json.loads(typed(home, "run", "entries", "--rounds", 0, "--json").stdout)
    assert results["tie_break"] == "adaptive"
    assert results["entries"][-1]["score"] == 0


@pytest.mark.parametrize(
    ("game", "file", "addition", "said"),
    [
        ("custom", "puzzles/check.c", "/* mended */", "(checker)"),
        ("ladder", "puzzles/lent.h", "/* mended */", "(support_files)"),
        ("catdog", "puzzles/three.txt", "cut\n", "(puzzle 1)"),
        ("center", "puzzles/contest.yaml", "timing: {margin: 0.5}", "(timing)"),
        ("center", "puzzles/contest.yaml", "attempts: 2", "(attempts)"),
        ("center", "puzzles/contest.yaml", "limits: {stack_mb: 8}", "(limits)"),
        ("center", "entries/wrong.sh", " # mended", "(changed: wrong)"),
    ],
)
def test_a_change_since_a_first_run_is_still_noticed(made_by, game, file, addition, said):
    home = made_by(FIRST, game)
    append(home / file, addition)
    assert said in typed(home, "publish", "site", status=2).stderr


def test_a_timeout_that_the_first_doubted_blocks_publishing(made_by):
    said = typed(made_by(FIRST, "doubt"), "publish", "site", status=2).stderr
    assert "a busy machine may have caused a timeout of dozes" in said


def test_entries_that_cannot_be_checked_for_changes_are_mentioned(made_by):
    home = made_by(FIRST, "center")
    (home / "entries").rename(home / "sent")
    assert "were not checked for changes" in typed(home, "publish", "site").stderr
    assert "not checked" not in typed(home, "publish", "site", "--entries", "sent").stderr


@pytest.mark.parametrize("name", ["package", "exported"])
def test_published_sources_run_again_under_the_limit_that_was_promised(made_by, name, host):
    home = made_by(THIRD, name)
    assert "2 gave the published verdicts" in audited(home, "old-site", "--rerun")
    assert fingerprint(home) in typed(home, "kit", "again", "--puzzles", "double").stdout


def test_a_servers_tokens_and_uploads_work(made_by, host):
    home = made_by(THIRD, "server")
    people = json.loads((home / "people.json").read_text())
    with Server(Shell(home)) as server:
        first, second, organiser = (Person(server.url, each["token"]) for each in people["invited"])
        ids = people["submissions"]
        counts = {key: organiser.verdict(id_)["submission"]["counts"] for key, id_ in ids.items()}
        assert counts == {"replaced": False, "counts": True, "trial": False, "rival": True}
        assert first.verdict(ids["counts"])["passed"]
        assert second.api("GET", f"submissions/{ids['counts']}").status_code == 404

        still_signed_in = Person(server.url, cookies=people["cookies"])
        assert "May a word repeat?" in still_signed_in.get("questions").text
        assert still_signed_in.get("kit.zip").status_code == 200
        by_old_link = Person(server.url)
        link = people["invited"][0]["link"].split("/", 3)[3]
        assert "first-team" in by_old_link.get(link, follow_redirects=True).text

        assert second.judged({"b.sh": SHORTEST})["submission"]["number"] == 2
        until(lambda: [each["steps"] for each in first.standings().values()] == [3, 3])
