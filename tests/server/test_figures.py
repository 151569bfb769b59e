"""At 320 px no figure breaks across lines or is cut off, on the server's pages or on the site."""

from datetime import UTC, datetime

import pytest

from tests.harness import Shell, write
from tests.in_process import typed
from tests.server.browsing import SPOILT
from tests.server.serving import Server, until

PROBLEM = {
    "check.sh": 'grep -ax "[0-9.]*" > "$3score.txt" && exit 42; exit 43\n',
    "1.yaml": "args: one\npar: 1234567.125",
    "2.yaml": "args: two\npar: 0.1",
    "sample/1.yaml": "args: public",
}
CUSTOM = "game: custom\nchecker: check.sh\n"
SERVE = "deadline: 2999-01-01T00:00:00Z\nserve: {live: secret, standings: entrants}\n"
IDS = "travelling", "packing", "routing", "colouring"
ONE = {"contest.yaml": CUSTOM + SERVE} | PROBLEM
SEVERAL = {
    "contest.yaml": f"{SERVE}problems: {dict.fromkeys(IDS, 333.33)}",
    **{f"{id_}/contest.yaml": f"{CUSTOM}scoring: relative" for id_ in IDS},
    **{f"{id_}/{name}": text for id_ in IDS for name, text in PROBLEM.items()},
}
NAMES = "first", "The Unpronounceables of Somewhere", "close", "last"
LONG = "1234567.891011121", "1234567.891011121", "1234567.891011987", "98765432.1"
SIDE_BY_SIDE = "4444.444", "4444.444", "4444.448", "4888.888"  # the longest that share a line


@pytest.mark.parametrize(("puzzles", "scores"), [(ONE, SIDE_BY_SIDE), (ONE, LONG), (SEVERAL, LONG)])
def test_decimal_scores_stay_whole_on_a_phone(new_page, tmp_path, host, puzzles, scores):
    def spoilt(paths):
        return [f"{path}: {each}" for path in paths for each in look_at(server.url + path)]

    def look_at(url):
        assert page.goto(url).ok
        page.locator("details").evaluate_all("all => all.forEach((each) => { each.open = true })")
        return page.evaluate(SPOILT)

    write(tmp_path / "puzzles", puzzles)
    names = IDS if puzzles is SEVERAL else ["a"]
    with Server(Shell(tmp_path)) as server:
        for person, name, score in zip(server.invite(*NAMES), NAMES, scores, strict=True):
            sent = person.judged({f"{each}.sh": f"echo {score} # {name}" for each in names})
        page = new_page(f"{server.url}enter?token={person.token}")
        found = spoilt(["", "task", "standings", f"submissions/{sent['id']}"])
        page = new_page(server.link.replace("#", "?"))
        found += spoilt(["queue", "people", f"submissions/{sent['id']}"])

        settings = tmp_path / "puzzles/contest.yaml"
        now = f"{datetime.now(UTC):%FT%TZ}"
        settings.write_text(settings.read_text().replace("2999-01-01T00:00:00Z", now))
        until(lambda: f"{datetime.now(UTC):%FT%TZ}" > now)
        typed(tmp_path, "run", "--rounds", 3)
        typed(tmp_path, "publish", "site", "--reveal")
        site = tmp_path / "site"
        found += spoilt(str(each.relative_to(site)) for each in site.rglob("*.html"))
        assert scores[0] in (site / "entries/first.html").read_text()
    assert not found, "\n".join(found)
