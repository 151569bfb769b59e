"""An entrant is shown a run's output only if the run could read nothing that the kit lacks."""

import json

import pytest

from judge.contest.load import load_contest
from judge.results import KitLacks
from tests.harness import Shell
from tests.in_process import contents, typed
from tests.packages.examples import GUESS, NEW, PLAIN, QUICK, Link, beneath, case, make
from tests.server.serving import Server

ONE = ("sample/1",)
TELLS = 'read -r a b; echo "saw $a"; echo "said $a" >&2\n'
MIXED = PLAIN | {
    **case("sample/1", 1111, 2),
    **case("sample/2", 777001, 2),
    "data/sample/2.in.download": "5 6\n",
    "data/sample/2.ans": "11\n",  # which the kit has
    **case("secret/1", 777002, 4),
    "data/sample/3.in": Link("../secret/1.in"),
    "data/sample/3.ans": "0\n",
}


def lacks_of(folder, files):
    return load_contest(make(folder, files), part="sample").problems[0].kit_lacks


@pytest.mark.parametrize(
    ("changes", "lacks"),
    [
        ({}, {}),
        ({"output_validator/check.sh": "exit 42"}, {}),
        ({"data/secret/1.in": Link("../sample/1.in")}, {}),
        ({"data/sample/1.in": Link("../secret/1.in")}, {"inputs": ONE}),
        ({"data/sample/1.files/a": Link("../../secret/1.in")}, {"inputs": ONE}),
        ({"data/sample/1.in.download": "5 6"}, {"inputs": ONE}),
        ({"data/sample/1.in.statement": "5 6"}, {"inputs": ONE}),
        ({"data/sample/1.ans": Link("../secret/1.ans")}, {"answers": ONE}),
        ({"data/sample/1.out": "3"}, {"answers": ONE}),
        ({"data/sample/1.ans.download": "3"}, {"answers": ONE}),
        (GUESS, {"inputs": ONE, "answers": ONE}),
        (
            {"problem.yaml": f"{NEW}type: multi-pass\n{QUICK}", "output_validator/v.sh": "exit 42"},
            {"inputs": ONE},
        ),
        ({"include/c/key.h": "// 1\n"}, {"languages": ("C",)}),
        ({"include/c/key.h": "// 1\n", "attachments/key.h": "// 2\n"}, {"languages": ("C",)}),
        ({"include/c/key.h": "// 1\n", "attachments/key.h": "// 1\n"}, {}),
    ],
)
def test_what_the_kit_lacks(tmp_path, changes, lacks):
    assert lacks_of(tmp_path, PLAIN | changes) == KitLacks(**lacks)


def everywhere(folder, entry):
    """All that entrants get of that entry, by its channel."""
    sent = "submit", entry, "--name", "teller"
    told = {
        "reply": typed(folder, *sent, status=1).stdout,
        "json": typed(folder, *sent, "--json", status=1).stdout,
    }
    whole = typed(folder, "run", "entries", "--sample", "--json", "--rounds", 0).stdout
    typed(folder, "publish", "site", "--sample")
    typed(folder, "feedback", "marks", "--sample")
    told["feedback"] = (folder / "marks/teller.txt").read_text()
    told["site"] = b"\n".join(contents(folder / "site").values()).decode()
    return {channel: " ".join(text.split()) for channel, text in told.items()}, whole


@pytest.mark.usefixtures("host")
def test_only_the_samples_in_the_kit_show_their_output(tmp_path):
    make(tmp_path, beneath("puzzles", MIXED) | {"tells.sh": TELLS})
    told, whole = everywhere(tmp_path, "tells.sh")
    for channel, text in told.items():
        assert "77700" not in text and "input that is not in the kit" in text, channel
        assert ("saw 1111" if channel == "site" else "said 1111") in text, channel
    assert "said 777001" in whole and "said 777002" in whole
    _, *hidden = json.loads(told["json"])["entries"][0]["runs"]
    assert [(r["verdict"], r["cpu_seconds"], r["memory_kb"]) for r in hidden] == [
        ("WA", None, None)
    ] * 2


@pytest.mark.usefixtures("host")
@pytest.mark.parametrize(
    ("name", "source", "leak"),
    [
        ("a.c", '#include "key.txt"\nmain() {}', "SECRET"),
        ("a.sh", "cat key.txt >&2", "SECRET"),
        ("a.sh", "exit $(($(wc -c < key.txt) + 70))", "status 77"),
    ],
)
def test_an_included_file_comes_out_of_no_build_or_run(tmp_path, name, source, leak):
    files = PLAIN | {"include/default/key.txt": "SECRET\n"}
    make(tmp_path, beneath("puzzles", files) | {name: source})
    told, whole = everywhere(tmp_path, name)
    assert leak in whole
    for channel, text in told.items():
        assert leak not in text and "files that are not in the kit" in text, channel


@pytest.mark.usefixtures("host")
def test_a_checker_does_not_quote_an_answer_that_the_kit_lacks(tmp_path):
    quotes = {"output_validator/v.sh": 'cp "$2" "$3teammessage.txt"; exit 43'}
    files = PLAIN | quotes | {"data/sample/1.ans": "SECRET", "data/sample/1.out": "3"}
    make(tmp_path, beneath("puzzles", files) | {"tells.sh": TELLS})
    told, whole = everywhere(tmp_path, "tells.sh")
    assert "SECRET" in whole and not any("SECRET" in text for text in told.values())
    assert "saw 1" in told["reply"] and "said 1" in told["reply"]


@pytest.mark.usefixtures("host")
@pytest.mark.parametrize(
    ("changes", "source"),
    [
        ({"sample/1.in": Link("../1.in")}, TELLS),
        ({"contest.yaml": "game: custom\nsupport_files: [1.in]"}, 'cat "$SUPPORT/1.in" >&2'),
    ],
)
def test_a_contest_of_our_own_form_gives_no_secret_puzzle_away(tmp_path, changes, source):
    files = {"contest.yaml": "game: custom", "1.in": "777001", "1.ans": "1"}
    files |= {"1.yaml": "input: 1.in\nanswer: 1.ans"}
    files |= {"sample/1.in": "5", "sample/1.ans": "2"}
    make(tmp_path, beneath("puzzles", files | changes) | {"tells.sh": source})
    told, whole = everywhere(tmp_path, "tells.sh")
    assert "777001" in whole and not any("777001" in text for text in told.values())


@pytest.mark.usefixtures("host")
def test_the_server_tells_the_organiser_alone_even_once_the_sample_is_replaced(tmp_path):
    files = {name: each for name, each in MIXED.items() if "sample/3" not in name}
    make(tmp_path, beneath("puzzles", files))
    with Server(Shell(tmp_path)) as server:
        entrant, organiser = server.invite("teller").signed_in(), server.organiser()
        ids = [entrant.judged({"a.sh": TELLS}, trial=trial)["id"] for trial in ("1", "")]

        def seen_by(person, id_):
            return person.get(f"submissions/{id_}").text, json.dumps(person.submission(id_))

        for id_ in ids:
            assert all("said 777001" in text for text in seen_by(organiser, id_))
            assert all("said 1111" in t and "777001" not in t for t in seen_by(entrant, id_))
        make(tmp_path / "puzzles", case("sample/2", 5, 6))
        (tmp_path / "puzzles/data/sample/2.in.download").unlink()
        assert not any("777001" in text for text in seen_by(entrant, ids[0]))
