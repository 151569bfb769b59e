"""Which contest a command is for, and where its results go."""

import contextlib
import json
from pathlib import Path

import pytest

from judge.contest.folder import builtin_folder
from judge.contest.home import find_home
from judge.errors import InputError
from tests.harness import SHORTEST, Arena, write
from tests.in_process import contents, typed
from tests.packages.examples import PLAIN, beneath, make, zipped
from tests.server.serving import PROVISIONAL

CONTESTS = {
    **{f"{name}/puzzles/contest.yaml": "" for name in ("winter", "spring", "winter/inner")},
    **{f"{name}/entries/a.c": "" for name in ("winter", "spring", "winter/inner", "plain")},
    "winter/puzzles/one/contest.yaml": "",
    "winter/entries/puzzles/contest.yaml": "",
    "winter/entries/sly/puzzles/contest.yaml": "",
    "winter/mail/sly/puzzles/contest.yaml": "",
    "winter/kit/puzzles/contest.yaml": "",
    "winter/kit/fingerprint.txt": "",
    "plain/entries/sly/puzzles/contest.yaml": "",
    "bare/puzzles/1.yaml": "",
    "bare/entries/a.c": "",
    "empty/notes.txt": "",
    **beneath("setter/sum", PLAIN),
    "zipped/sum.zip": zipped(PLAIN),
    "exported/sum.zip": zipped({"domjudge-problem.ini": "", "data/secret/1.in": ""}),
}


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    return make(tmp_path_factory.mktemp("contests"), CONTESTS)


def found(top, folder, needs="puzzles", **given):
    given = {"puzzles": None} | {key: Path(each) for key, each in given.items()}
    with contextlib.chdir(top / folder):
        home = find_home(**given, needs=needs)
        places = home.puzzles, home.entries, home.results
        return [each and each.resolve().relative_to(top).as_posix() for each in places]


@pytest.mark.parametrize(
    ("folder", "given", "home"),
    [
        *((each, {}, "winter") for each in ("winter", "winter/mail", "winter/entries")),
        *((each, {}, "winter") for each in ("winter/puzzles/one", "winter/entries/sly")),
        ("winter/entries", {"entries": "."}, "winter"),
        ("winter", {"entries": "."}, "winter"),
        (".", {"entries": "winter"}, "winter"),
        (".", {"entries": "winter/entries"}, "winter"),
        (".", {"entries": "bare/entries"}, "bare"),
        (".", {"entry": "winter/entries/sly/main.c"}, "winter"),
        (".", {"puzzles": "winter"}, "winter"),
        (".", {"puzzles": "bare"}, "bare"),
        (".", {"puzzles": "winter/puzzles"}, "winter"),
        ("spring", {"puzzles": "../winter", "entries": "../winter/entries"}, "winter"),
        ("spring", {"entry": "../winter/mail/a.c"}, "spring"),
        ("winter", {"entry": "mail/sly/main.c"}, "winter"),
        ("winter", {"entries": "inner/entries"}, "winter/inner"),
        ("winter/kit", {"entry": "../entries/a.c"}, "winter/kit"),
        (".", {"entry": "winter/kit/a.c"}, "winter/kit"),
    ],
)
def test_the_puzzles_entries_and_results_lie_together(top, folder, given, home):
    assert found(top, folder, **given) == [f"{home}/{n}" for n in ("puzzles", "entries", ".judge")]


@pytest.mark.parametrize(
    ("folder", "given", "places"),
    [
        (".", {"entries": "winter/all.zip"}, "winter/puzzles winter/all.zip winter/.judge"),
        (".", {"entries": "a.zip", "puzzles": "winter"}, "winter/puzzles a.zip winter/.judge"),
        (".", {"entries": "winter", "results": "r"}, "winter/puzzles winter/entries r"),
        ("winter/kit", {"entries": ".."}, "winter/kit/puzzles winter/entries winter/kit/.judge"),
        ("empty", {"puzzles": "../setter/sum"}, "setter/sum setter/entries empty/.judge"),
        ("setter/sum/data", {}, "setter/sum setter/entries setter/.judge"),
        (
            "spring",
            {"entries": "entries", "puzzles": "../winter"},
            "winter/puzzles spring/entries spring/.judge",
        ),
    ],
)
def test_what_is_stated_holds(top, folder, given, places):
    assert found(top, folder, **given) == places.split()


@pytest.mark.parametrize("given", [{}, {"entries": "entries"}, {"entry": "entries/sly/main.c"}])
def test_the_built_in_contest_is_for_where_there_is_no_other(top, given):
    assert found(top, "plain", **given) == [None, "plain/entries", "plain/.judge"]


@pytest.mark.parametrize(
    ("folder", "given", "said"),
    [
        ("spring", {"entries": "../winter/entries"}, "but the working folder has puzzles"),
        (".", {"entries": "winter/puzzles"}, "has the puzzles, and not the entries"),
        (".", {}, "bare: is a contest, so the built-in one is not used"),
        ("setter", {"entries": "entries"}, "sum: is a contest"),
        ("zipped", {"entry": "a.c"}, "sum.zip: is a contest"),
        ("exported", {}, "sum.zip: is a contest"),
    ],
)
def test_a_doubt_is_refused(top, folder, given, said):
    with pytest.raises(InputError, match=said):
        found(top, folder, **given)


def test_the_judges_own_folder_gives_way_to_any_contest(top):
    with contextlib.chdir(builtin_folder().parent):
        assert find_home(None, top / "winter/entries").results.resolve() == top / "winter/.judge"
        assert find_home(None, Path("entries")).results == Path(".judge")
    with contextlib.chdir(top / "winter"):
        assert find_home(None, builtin_folder().parent / "entries").puzzles == Path("puzzles")


def test_accounts_that_were_made_in_the_working_folder_stay_in_use(tmp_path):
    write(tmp_path, {"winter/puzzles/contest.yaml": "", ".judge/server/server.sqlite": ""})
    assert found(tmp_path, ".", puzzles="winter")[2] == ".judge"
    assert found(tmp_path, ".", entries="winter/entries")[2] == "winter/.judge"


@pytest.fixture
def winter(tmp_path, host):
    (tmp_path / "winter").mkdir()
    arena = Arena(tmp_path / "winter")
    arena.enter({"shortest.sh": SHORTEST})
    return arena.folder


@pytest.mark.parametrize("words", ["winter/entries", "winter", "--puzzles winter"])
def test_a_run_from_outside_is_published_from_either_place(winter, words):
    done = typed(winter.parent, "run", *words.split(), "--rounds", 0, "--json")
    assert [each["steps"] for each in json.loads(done.stdout)["entries"]] == [3]
    for folder in (winter, winter.parent):
        typed(folder, "publish", "site")
        typed(folder, "feedback", "marks")
        assert "shortest" in (folder / "site/leaderboard.txt").read_text()
    typed(winter.parent, "invite", "first-entrant")
    assert (winter / ".judge/server").is_dir() and not (winter.parent / ".judge").exists()


def test_no_account_or_kit_is_made_for_the_built_in_contest_from_beside_another(top):
    for words in ("invite first-entrant", "kit kit"):
        assert "--puzzles" in typed(top, *words.split(), status=2).stderr
    assert found(top, "setter", "accounts") == [None, "setter/entries", "setter/.judge"]


def test_provisional_puzzles_stay_hidden_in_a_contest_with_no_deadline(winter):
    write(winter, PROVISIONAL)
    typed(winter, "run", "--provisional", "--rounds", 0)
    typed(winter.parent, "feedback", "marks", "--provisional", "--puzzles", "winter")
    text = (winter.parent / "marks/shortest.txt").read_text()
    assert "puzzle-1: accepted" in text and "quagga" not in text


@pytest.mark.parametrize("lost", ["", ".judge-kit.json", "fingerprint.txt"])
def test_the_organisers_commands_refuse_a_kit(winter, lost):
    typed(winter, "kit", "kit")
    kit = winter / "kit"
    write(kit, {"entries/old.sh": SHORTEST, "mine.sh": SHORTEST})
    if lost:
        (kit / lost).unlink()
    before = contents(winter)
    for words in ("submit mine.sh", "run", "serve --port 0", "invite me", "kit again", "verify"):
        said = typed(kit, *words.split(), status=2).stderr
        assert "is a kit for entrants" in said and "--server" in said, words
    typed(winter.parent, "submit", "winter/kit/mine.sh", status=2)
    typed(kit, "publish", "site", status=2)
    assert contents(winter) == before


def test_nothing_is_filed_where_it_would_reach_nobody(winter, tmp_path):
    make(tmp_path, beneath("setter/sum", PLAIN) | {"away/a.sh": SHORTEST})
    typed(tmp_path / "setter", "kit", "kit", "--puzzles", "sum")
    typed(winter, "run", "--rounds", 0)
    typed(winter, "publish", "site", "--reveal")
    typed(winter, "kit", "kit")
    (tmp_path / "copied").mkdir()
    (winter / "kit/puzzles").rename(tmp_path / "copied/puzzles")
    before = contents(tmp_path)
    for folder in ("setter/kit", "winter/site", "copied", "away"):
        said = typed(tmp_path / folder, "submit", tmp_path / "away/a.sh", status=2).stderr
        assert "--server" in said, folder
    assert contents(tmp_path) == before
