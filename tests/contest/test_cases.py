"""Folders of NAME.in and NAME.ans."""

import pickle
import tracemalloc
from functools import partial

import pytest

from judge.contest.load import load_contest, verify_contest
from judge.errors import InputError
from judge.games.base import Accepted, Rejected
from judge.games.custom.puzzles import Material
from tests.harness import write

CUSTOM = "game: custom\nscoring: points\n"


def cases(*names):
    return {f"{name}.{suffix}": f"{name}\n" for name in names for suffix in ("in", "ans")}


def load(folder, files):
    write(folder, {"contest.yaml": CUSTOM} | files)
    return load_contest(folder, part="secret")


def test_cases_need_no_file_and_a_subfolder_names_a_group(tmp_path):
    files = cases("10", "2", "large/a", "other/b", "sample/s", "provisional/p", ".git/x")
    contest = load(tmp_path, files | {"contest.yaml": f"{CUSTOM}groups: {{large: 5}}"})
    assert [(each.id, each.group) for each in contest.puzzles] == [
        ("2", None),
        ("10", None),
        ("large-a", "large"),
        ("other-b", None),
    ]
    assert contest.warnings == ()
    assert [each.id for each in load_contest(tmp_path, part="provisional").puzzles] == ["p"]


def test_one_file_sets_many_with_its_keys(tmp_path):
    sets = {"set.yaml": "cases: data\npoints: 2\nargs: -v\nchecker_args: case_sensitive"}
    contest = load(tmp_path, cases("data/a", "data/b", "unnamed") | sets)
    assert [(p.id, p.points, p.args, p.checker_args) for p in contest.puzzles] == [
        (id_, 2, ("-v",), ("case_sensitive",)) for id_ in ("set-a", "set-b")
    ]
    assert contest.puzzles[1].answer.read() == b"data/b\n"


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"a.in": "", "a.out": ""}, "a.in: has no a.ans beside it; rename a.out"),
        (cases("a-b", "a/b"), "has the same id as"),
        ({"set.yaml": "cases: data", "data/notes.txt": ""}, "set.yaml:1: cases: .* has no NAME.in"),
        ({"set.yaml": "cases: gone"}, "set.yaml:1: cases: .*gone: cannot be listed"),
        (cases("d/a") | {"set.yaml": "cases: d\ninput: d/a.in"}, "set.yaml:2: input is for one"),
        (cases("d/a") | {"set.yaml": "cases: d\nfiles: d"}, "entrants could read a.ans"),
        (cases("d/a") | {"set.yaml": "cases: d\nchecker_args: x"}, "set.yaml:2: checker_args is"),
        ({f"{n}.in": "" for n in range(99)}, "this and 93 more cases have faults too"),
        ({"notes.txt": ""}, "has no puzzles; .* NAME.in and NAME.ans"),
    ],
)
def test_faulty_cases_are_refused(tmp_path, files, said):
    with pytest.raises(InputError, match=said):
        load(tmp_path, files)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_programs_get_data_with_a_byte_order_mark_as_plain_utf_8(tmp_path, encoding):
    given, answer = "é 2\n".encode(encoding), "ü\n".encode(encoding)
    contest = load(tmp_path, {"1.in": given, "1.ans": answer})
    [puzzle] = pickle.loads(pickle.dumps(contest.puzzles))
    case = puzzle.check_request(b"")
    assert puzzle.staged[puzzle.stdin].read() == case.input.read() == "é 2\n".encode()
    assert case.answer.read() == "ü\n".encode()
    exported = contest.problems[0].game.export(puzzle).values()
    assert {given, answer} < {blob.read() for blob in exported}


def test_too_many_cases_are_refused_before_any_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr("judge.games.custom.puzzles.MAX_PUZZLES", 2)
    assert len(load(tmp_path / "few", cases("1", "more/2", "sample/3")).puzzles) == 2
    monkeypatch.setattr(Material, "text_at", lambda _, path, visible: pytest.fail(f"read {path}"))
    with pytest.raises(InputError, match="has over 2 puzzles"):
        load(tmp_path / "many", cases("1", "2", "more/3"))


def test_an_input_that_is_not_text_is_passed_on_as_it_is(tmp_path):
    [puzzle] = load(tmp_path, {"1.in": b"\x89PNG\xe9\0", "1.ans": "1"}).puzzles
    assert puzzle.staged[puzzle.stdin].read() == b"\x89PNG\xe9\0"


@pytest.mark.parametrize("printed", ["utf-8", "cp1252"])
@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_output_is_compared_with_the_answer_as_text(tmp_path, saved, printed):
    contest = load(tmp_path, {"1.in": "", "1.ans": "Größe\r\n".encode(saved)})
    check = partial(contest.problems[0].game.check, contest.puzzles[0])
    assert isinstance(check("Größe\n".encode(printed)), Accepted)
    assert isinstance(check("Grüße\n".encode(printed)), Rejected)


def test_data_stays_on_disk_and_a_change_to_it_is_noticed(tmp_path):
    write(tmp_path, {f"{n}.{end}": f"{n:8}" * 2**17 for n in range(10) for end in ("in", "ans")})
    tracemalloc.start()
    contest = load(tmp_path, {})
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 2**20
    write(tmp_path, {"0.ans": "changed!" * 2**17})
    with pytest.raises(InputError, match="changed while it was in use"):
        contest.puzzles[0].answer.read()


def verified(folder, files):
    write(folder, {"contest.yaml": CUSTOM} | cases("sample/s") | files)
    return verify_contest(folder).secret


def test_the_folder_of_a_puzzle_file_has_no_other_part_among_its_cases(tmp_path):
    contest = verified(tmp_path, cases("1", "provisional/p") | {"all.yaml": "cases: .\nargs: -v"})
    assert ([puzzle.id for puzzle in contest.puzzles], contest.warnings) == (["all-1"], ())


def test_other_arguments_do_not_hide_that_a_sample_gives_a_case_away(tmp_path):
    files = {"s.yaml": "cases: data/secret\nargs: --big", "sample/x.yaml": "cases: ../data"}
    with pytest.raises(InputError, match="this sample has the same input and answer as the secret"):
        verified(tmp_path, cases("data/1", "data/secret/2") | files)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (cases("1", "2") | {"2.yaml": "input: 2.in\nanswer: 2.ans"}, "1.in: is part of no puzzle"),
        (cases("1") | {"2.in.txt": "", "2.ans": ""}, "2.ans: is part of no puzzle"),
        (cases("1", "Provisional/1"), "Provisional: is not called provisional"),
    ],
)
def test_cases_that_seem_misplaced_draw_a_warning(tmp_path, files, said):
    assert any(said in warning for warning in verified(tmp_path, files).warnings)


def test_puzzles_are_not_blamed_for_settings_that_cannot_be_read(tmp_path):
    with pytest.raises(InputError) as caught:
        load(tmp_path, {"contest.yaml": f"Week one\n{CUSTOM}", "1.yaml": "answer: |\n  3\n"})
    assert [(each.path.name, each.line) for each in caught.value.faults] == [("contest.yaml", 1)]


def test_each_problem_whose_settings_cannot_be_read_is_named(tmp_path):
    files = {"contest.yaml": "problems: {a: 1, b: 1}", "a/contest.yaml": "[", "b/contest.yaml": "["}
    with pytest.raises(InputError) as caught:
        load(tmp_path, files)
    assert [each.path.parent.name for each in caught.value.faults] == ["a", "b"]


def test_only_the_hidden_part_knows_the_names_of_its_files(tmp_path):
    files = {"contest.yaml": f"{CUSTOM}problems: {{a: 1}}", "a/d/Big.txt": "1", "a/d/open.txt": "2"}
    files |= {"a/1.yaml": "files: d/Big.txt\nanswer: |\n  1\n"}
    write(tmp_path, files | {"a/sample/1.yaml": "files: ../d/open.txt\nanswer: |\n  2\n"})
    secret, sample, _ = verify_contest(tmp_path)
    assert secret.rules.provided == ("big.txt", "open.txt")
    assert sample.rules.provided == ("open.txt",)
