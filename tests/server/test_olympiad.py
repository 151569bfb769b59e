"""An olympiad, as `judge init` makes it."""

import json
import re
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.harness import Shell, write
from tests.in_process import typed
from tests.packages.examples import PLAIN, make
from tests.server.browsing import follow, press, reload
from tests.server.serving import Server, until

expect = pytest.importorskip("playwright.sync_api").expect


def olympiad(folder):
    typed(folder, "init", ".", "--template", "olympiad")
    edit(folder, cooldown_seconds=0)
    return Shell(folder)


def edit(folder, **keys):
    text = (folder / "puzzles/contest.yaml").read_text()
    for key, value in keys.items():
        text = re.sub(rf"(?m)^( *{key}): .*", rf"\1: {value}", text)
    write(folder, {"puzzles/contest.yaml": text})


def now(**later):
    return (datetime.now(UTC) + timedelta(**later)).isoformat()


def test_an_olympiad_from_the_countdown_to_the_audit(new_page, tmp_path, host):
    shell, jury = olympiad(tmp_path), tmp_path / "puzzles/bells/submissions/partially_accepted"
    code = re.search(r"join_code: (.*)", (tmp_path / "puzzles/contest.yaml").read_text())[1]
    with Server(shell) as server:
        page = new_page(server.url)
        page.get_by_label("Your name").fill("<b>pupil")
        page.get_by_label("The join code").fill(code.upper())
        press(page, "Join")
        link = page.locator("#link").inner_text()
        page.goto(server.url)
        expect(page.locator(".status")).to_have_text("Not started")
        assert "bells" not in page.content().lower()
        edit(tmp_path, start=now(seconds=3))
        reload(page)

        page.get_by_label("Problem").select_option("bells")
        page.locator("[type=file]").set_input_files(jury / "sieve.py")
        press(page, "Submit")
        scores = page.locator(".groups td.number")
        expect(scores).to_have_text(["0 of 25", "35 of 35", "0 of 40"])
        expect(page.locator("#verdict")).not_to_contain_text(re.compile("earns|of 100"))

        flags = jury / "first_bell.py", "--problem", "bells", "--server", server.url
        reply = shell.judge("submit", *flags, env={"JUDGE_TOKEN": link}).stdout
        assert re.search(r"1-one-bell +25 of 25 +accepted\s+2-short +0 of 35 +wrong answer", reply)
        assert not re.search("earns|of 100", reply)

        follow(page, "Entry")
        expect(page.locator("#total")).to_have_text(
            "You have 60 points, from your best on each group."
        )
        captions = page.locator(".groups caption")
        expect(captions).to_have_text(["Bells: 60 of 100", "Stairs: 0 of 100"])
        expect(scores.nth(0)).to_have_text("25 of 25")
        expect(scores.nth(1)).to_have_text("35 of 35")
        follow(page, "Standings")

        edit(tmp_path, deadline=now())
        time.sleep(1)  # a deadline lasts to the end of its second
        typed(tmp_path, "run")
        typed(tmp_path, "publish", "site", "--reveal")
        reload(page)
        follow(page, "the final standings")
        expect(page.locator("#standings .total")).to_have_text("60")
        assert "Audit passed" in typed(tmp_path, "audit", server.url).stdout


def test_a_pupil_cannot_tell_which_case_of_a_group_failed(tmp_path, host):
    shell = olympiad(tmp_path)
    edit(tmp_path, start=now(minutes=-1))
    told = []
    with Server(shell) as server:
        for name, known in (("first", "1: 1"), ("second", "20: 10946")):
            pupil = server.invite(name).signed_in()
            source = f"print({{3: 3, 10: 89, {known}}}.get(int(input()), 0))"
            said = pupil.judged({"stairs.py": source})
            row = until(lambda pupil=pupil, name=name: pupil.standings().get(name))
            pages = [
                pupil.get(each).text for each in ("", "standings", f"submissions/{said['id']}")
            ]
            assert not re.search(r"secret/|puzzle-\d\W*:", json.dumps([said["reply"], row, pages]))
            told.append((said["groups"], row["runs"]))
    assert told[0] == told[1]
    first = {"problem": "stairs", "name": "1-small", "verdict": "WA", "score": 0, "max_score": 20}
    assert told[0][0][0] == first


@pytest.mark.parametrize("template", ["olympiad", "icpc"])
def test_nor_which_of_a_pass_fail_problem_anywhere_before_the_reveal(tmp_path, host, template):
    cases = {f"data/secret/{n}.{end}": f"{n}\n" for n in range(1, 8) for end in ("in", "ans")}
    kept = {name: text for name, text in PLAIN.items() if not name.startswith("data/secret")}
    make(tmp_path / "echo", kept | cases)
    typed(tmp_path, "init", "final", "--template", template, "--package", "echo")
    shell, names = Shell(folder := tmp_path / "final"), {"ann": 2, "bob": 6}
    edit(folder, start=now(minutes=-1), freeze="null")
    told = []
    with Server(shell) as server:
        for name, slip in names.items():
            pupil = server.invite(name).signed_in()
            said = pupil.judged({"echo.sh": f"read n; [ $n = {slip} ] || echo $n"})
            told.append(
                [said["groups"], until(lambda p=pupil, n=name: p.standings().get(n))["runs"]]
            )
    typed(folder, "run")
    typed(folder, "feedback", "early")
    edit(folder, deadline=now())
    time.sleep(1)
    typed(folder, "run")
    typed(folder, "publish", "site")
    rows = json.loads((folder / "site/leaderboard.json").read_text())["entries"]
    for own, row in zip(told, rows, strict=True):
        own += row["runs"], (folder / f"early/{row['name']}.txt").read_text().count("\n")
    assert told[0] == told[1]
    assert [each["verdict"] for each in rows[0]["runs"]] == ["WA"]
    assert "Puzzle" not in (folder / "early/ann.txt").read_text()
