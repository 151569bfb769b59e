"""A package's files as a problem. Nothing is run."""

import os
import pickle
import tracemalloc
import zipfile

import pytest

from judge.contest.load import load_contest
from judge.contest.package import data as package_data
from judge.contest.package import files as package_files
from judge.errors import InputError
from judge.files.blob import Blob
from tests.in_process import typed
from tests.packages.examples import (
    ADDS,
    GROUPED,
    LEGACY,
    NEW,
    PLAIN,
    Link,
    beneath,
    case,
    make,
    zipped,
)

SCORING = f"{NEW}type: scoring\n"
BOTH_MULTIPLIERS = "limits: {time_multiplier: 2, time_multipliers: {ac_to_time_limit: 3}}"


@pytest.fixture(params=["folder", "zip"])
def load(request, tmp_path):
    def load(files, part="secret"):
        files = {name: content for name, content in files.items() if content is not None}
        if request.param == "folder":
            return load_contest(make(tmp_path / "sum", files), part=part)
        return load_contest(make(tmp_path, {"sum.kpp": zipped(files)}) / "sum.kpp", part=part)

    return load


def refusal(load, files):
    with pytest.raises(InputError) as error:
        load(files)
    return str(error.value)


def test_the_samples_are_judged_first_and_then_the_rest_in_the_formats_order(load):
    more = case("secret/10", 1, 1) | case("secret/1-x", 2, 2) | case("secret/15/deep", 3, 3)
    puzzles = load(PLAIN | more).puzzles
    ids = "sample/1 secret/1 secret/1-x secret/10 secret/15/deep secret/2"
    assert [each.id for each in puzzles] == ids.split()
    assert pickle.loads(pickle.dumps(puzzles[-1])).answer.read() == b"560\n"


def test_the_samples_are_read_without_opening_the_secret_cases(load):
    broken = PLAIN | {"data/secret/3.in": Link("/etc/passwd")}
    assert [each.id for each in load(broken, "sample").puzzles] == ["sample/1"]


def test_the_formats_conventions_and_limits_become_the_settings(load):
    stated = "limits: {time_limit: 3, memory: 300, output: 2, code: 9, compilation_time: 100}\n"
    [problem] = load(PLAIN | {"problem.yaml": f"{NEW}{stated}languages: [python3, ada]"}).problems
    settings, limits = problem.settings, problem.settings.limits
    assert (limits.cpu_seconds, limits.wall_seconds, limits.output_kb) == (3, 7, 2048)
    assert (limits.memory_mb, limits.stack_mb) == (300, 300)
    assert (settings.entries.source_kb, settings.entries.build.cpu_seconds) == (9, 100)
    assert (settings.title, settings.require_exit_zero) == ("Sum", True)
    assert (problem.game.objective, list(problem.rules.languages)) == ("max", ["python", "pypy"])


def test_a_legacy_package_has_its_title_from_the_statement(load):
    statement = {"problem_statement/problem.tex": "\\problemname{$a+b$}\n%% plainproblemname: a+b"}
    assert load(LEGACY | statement).settings.title == "a+b"


def test_settings_are_inherited_key_by_key_with_constants_filled_in(load):
    files = GROUPED | {
        "problem.yaml": f"{NEW}constants: {{eps: 1e-6, n: {{value: 1_000, tex: '10^3'}}}}",
        "data/secret/test_group.yaml": (
            "args: ['{{n}}', '{{n.tex}}', '{{other}}']\n"
            "output_validator_args: [float_tolerance, {{eps}}]"
        ),
        "data/secret/b/test_group.yaml": "args: [b]",
        "data/secret/b/2.yaml": "output_validator_args: [case_sensitive]\nhint: Large",
    }
    found = {each.id: (each.args, each.checker_args) for each in load(files).puzzles}
    assert found["sample/1"] == ((), ())
    assert found["secret/a/1"] == (("1000", "10^3", "{{other}}"), ("float_tolerance", "1e-6"))
    assert found["secret/b/1"] == (("b",), ("float_tolerance", "1e-6"))
    assert found["secret/b/2"] == (("b",), ("case_sensitive",))


def test_a_constant_in_quotes_keeps_its_underscores_in_a_draft_too(load):
    metadata = "problem_format_version: draft\nconstants: {a: '1_000', b: 1_000}"
    files = PLAIN | {"problem.yaml": metadata, "data/sample/1.yaml": "args: ['{{a}}', '{{b}}']"}
    assert load(files).puzzles[0].args == ("1_000", "1000")


def test_the_uses_of_constants_in_a_file_are_bounded(tmp_path):
    files = PLAIN | {"problem.yaml": f"{NEW}constants: {{n: 5}}"}
    load_contest(make(tmp_path, files | {"include/c/a.h": "{{n}}" * 10_000}), part="secret")
    with pytest.raises(InputError, match=r"a\.h: uses constants over 10000 times"):
        load_contest(make(tmp_path, {"include/c/a.h": "{{n}}" * 10_001}), part="secret")


def test_legacy_flags_follow_those_of_the_problem(load):
    files = LEGACY | {
        "problem.yaml": "validator_flags: float_tolerance 1",
        "data/secret/testdata.yaml": "output_validator_flags: float_tolerance 2",
    }
    assert [" ".join(each.checker_args) for each in load(files).puzzles[:2]] == [
        "float_tolerance 1",
        "float_tolerance 1 float_tolerance 2",
    ]


def test_links_inside_the_package_are_followed(load):
    links = {
        "data/secret/3.in": Link("../sample/1.in"),
        "data/secret/3.ans": Link("./again/1.ans"),
        "data/secret/again": Link("../../data/sample"),
        "generators/tools": Link("/usr"),  # which is never read
    }
    digests = {each.id: each.digest for each in load(PLAIN | links).puzzles}
    assert digests["secret/3"] == digests["secret/again/1"] == digests["sample/1"]


@pytest.mark.parametrize(
    "name", ["data/secret/1.ans", "data/secret/more", "include/c", "output_validator/check.c"]
)
@pytest.mark.parametrize("target", ["/etc/passwd", "../../../../../../../../etc", "hidden"])
def test_a_link_that_leads_out_is_refused(load, name, target):
    target = "../" * name.count("/") + ".git/config" if target == "hidden" else target
    said = refusal(load, PLAIN | {name: Link(target), ".git/config": "token"})
    assert f"{name}: is a link that leads out of the package, or to a hidden file" in said


def test_links_in_a_circle_come_to_an_end(load):
    circle = {f"data/secret/{name}": Link(".") for name in "abcdef"}
    assert "folders deep" in refusal(load, PLAIN | circle)


def test_names_that_the_format_ignores_are_left_out_with_a_warning(load):
    contest = load(PLAIN | case("secret/my case", 1, 1) | case("secret/.old", 1, 1))
    assert len(contest.puzzles) == 3
    assert [each.rpartition("/")[2].partition(" is")[0] for each in contest.warnings] == [
        "my case.ans",
        "my case.in",
    ]


def test_a_contest_yaml_inside_a_package_is_never_read(load):
    contest = load(PLAIN | {"contest.yaml": "languages: {c: {programs: [./mine]}}"})
    assert contest.problems[0].rules.known["c"].programs[0] == "cc"
    assert "contest.yaml: is no part of the format, and is not read" in contest.warnings[0]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"problem.yaml": f"{NEW}type: submit-answer"}, "problem.yaml:3: submit-answer problems"),
        ({"problem.yaml": "problem_format_version: 2031-01\nnew: 1"}, "version '2031-01' of"),
        ({"problem.yaml": f"{NEW}type: [scoring, teamwork]"}, "type 'teamwork' is not supported"),
        ({"problem.yaml": f"{NEW}limit: {{}}"}, ":3: unknown key 'limit'; did you mean 'limits'?"),
        ({"problem.yaml": "type: scoring\ngrading: {objective: min}"}, ":2: 'objective: min'"),
        ({"problem.yaml": "validation: custom"}, "says 'custom', but no output validator"),
        ({"problem.yaml": f"{NEW}type: multi-pass"}, "says 'multi-pass', but no output validator"),
        ({"problem.yaml": "validator_flags: sloppy"}, "problem.yaml:1: validator_flags is wrong"),
        ({"problem.yaml": f"{NEW}languages: [ada]"}, "allows no language that this judge has"),
        ({"static_validator/check.py": ""}, "static_validator: is not supported"),
        ({"output_validator/check.ml": ""}, "a validator in ocaml is not supported"),
        ({"output_validator/check.py": "#!/usr/bin/python2"}, "a validator in python2 is not"),
        ({"output_validators/check": "exit 42"}, "check: is a validator in no known language"),
        ({"output_validators/check.py.txt": ""}, "is a validator in no known language"),
        ({"output_validator/check": "exit 42"}, "is a validator in no known language"),
        ({"output_validator": "exit 42"}, "output_validator: is no folder"),
        ({"output_validator/a.sh": "", "output_validators/b.sh": ""}, "has both output_validator"),
        (beneath("output_validator", {"a.py": "", "b.py": ""}), "add a script called run"),
        (LEGACY | {"data/testdata.yaml": "\ngrading: custom"}, "yaml:2: a custom grader is not"),
        (LEGACY | {"data/testdata.yaml": "grader_flags: mean"}, "grader has no flag 'mean'"),
        ({"data/secret/test_group.yaml": "on_reject: break"}, ":1: on_reject is no key of version"),
        (
            {"data/secret/1.yaml": "input_validator_args: a\ninput_validator_flags: b"},
            ":2: input_validator_flags is another name",
        ),
        (
            {"problem.yaml": BOTH_MULTIPLIERS},
            "time_multiplier is another name",
        ),
        ({"data/secret/test_group.yaml": "max_score: 5"}, ":1: max_score is for a scoring problem"),
        ({"data/secret/test_group.yaml": "static_validation_score: 5"}, "static validation is"),
        ({"data/secret/1.yaml": "output_validator_args: [x]"}, "1.yaml:1: the output validator's"),
        ({"data/secret/1.ans": None}, "secret/1.in: has no 1.ans beside it"),
        ({"data/secret/1.in": None}, "secret/1.ans: has no 1.in beside it"),
        ({"data/secret/1.in": Link("gone")}, "secret/1.in: is no file, or a link to none"),
    ],
)
def test_what_we_do_not_do_is_refused_by_name(tmp_path, changes, said):
    with pytest.raises(InputError) as error:
        load_contest(make(tmp_path, PLAIN | changes), part="secret")
    [fault] = error.value.faults
    assert said in str(fault)


@pytest.mark.parametrize(
    ("a", "b", "said"),
    [
        ("max_score: 60", "max_score: 60", "its groups can score 120, which is over its 100"),
        ("max_score: 60", "", "secret/b has no highest score"),
        ("max_score: 1\nrequire_pass: secret/b", "max_score: 1", "a/test_group.yaml:2: require_p"),
        ("max_score: 1", None, "secret/b: has no test_group.yaml, so it is no group"),
        ("max_score: 1", "accept_score: 1", "accept_score is no key of version 2025-09"),
        ("max_score: 1", "max_score: 1\nscoring: {score: 2}", "another name for scoring.score"),
    ],
)
def test_groups_that_make_no_sense_are_refused(tmp_path, a, b, said):
    groups = {"data/secret/a/test_group.yaml": a, "data/secret/b/test_group.yaml": b}
    with pytest.raises(InputError, match=said):
        load_contest(make(tmp_path, GROUPED | groups | {"problem.yaml": SCORING}), part="secret")


def test_test_cases_may_not_lie_beside_scored_groups(load):
    files = PLAIN | case("secret/a/1", 1, 1) | {"data/secret/a/test_group.yaml": "max_score: 1"}
    assert "secret: has both test cases and" in refusal(load, files | {"problem.yaml": SCORING})


def test_a_hybrid_is_graded_by_the_keys_of_one_version(load):
    files = GROUPED | {
        "problem.yaml": "problem_format_version: 2023-07-draft\ntype: scoring",
        "data/secret/a/testdata.yaml": "max_score: 1",
        "data/secret/b/testdata.yaml": "accept_score: 1",
    }
    assert "max_score does not go with the legacy way" in refusal(load, files)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"input_validator/a.py": ""}, "is not read; use a folder called input_validators"),
        ({"output_validators/README": ""}, "is not used; add its source"),
        ({"problem.yaml": f"{NEW}languages: [c, pyhton3]"}, "did you mean 'python3'?"),
        ({"include/pyhton3/a.py": ""}, "no language has that name; did you mean 'python3'?"),
        ({"include/lib.py": ""}, "include/lib.py: is added to no entry"),
        ({"data/sample/7.yaml": ""}, "7.yaml: is not read"),
        ({"data/secret/a/test_group.yaml": ""}, "secret/a: has no test cases"),
        ({"data/top.in": ""}, "top.in: is not read; move it into data/secret"),
        (case("secrets/1", 1, 2), "data/secrets: is not read; did you mean 'secret'?"),
    ],
)
def test_what_nothing_reads_draws_a_warning(tmp_path, changes, said):
    [warning] = load_contest(make(tmp_path, PLAIN | changes), part="secret").warnings
    assert said in warning


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"output_validator.py": ""}, "py: is not read; use a folder called output_validator"),
        (LEGACY | {"output_validators/a.py": ""}, "is not used; say 'validation: custom'"),
        ({"data/secret/test_group.yml": ""}, "is not read; did you mean 'test_group.yaml'?"),
        ({"data/testdata.yml": ""}, "is not read; did you mean 'testdata.yaml'?"),
        ({"data/secret/1.yml": ""}, "1.yml: is not read; call it NAME.yaml"),
        (LEGACY | case("secret/a b", 1, 1), "a b.in: would not be judged"),
        ({"data/secret/1.ans": "1" * (9 << 20)}, "1.in: its answer is over the output limit"),
    ],
)
def test_nothing_is_judged_with_a_slip_that_would_change_verdicts(tmp_path, changes, said):
    make(tmp_path, beneath("sum", PLAIN | changes) | {"entries/adds.sh": ADDS})
    load_contest(tmp_path / "sum", part="secret")  # so that what was judged can be published
    for command in (("run", "entries"), ("kit", "kit"), ("verify",)):
        assert said in typed(tmp_path, *command, "--puzzles", "sum", status=2).stderr


def test_notes_headers_and_languages_that_we_lack_draw_none(load):
    names = ["output_validators/README.md", "output_validators/lib.h", "output_validators/a.sh"]
    names += ["include/README", "include/cppgmp/a.h", "data/generate.sh", "data/secret/1.yaml"]
    metadata = {"problem.yaml": f"{NEW}languages: [c, ada, python3numpy]"}
    contest = load(PLAIN | dict.fromkeys(names, "") | metadata)
    assert (contest.warnings, [each.name for each in contest.problems[0].checkers]) == ((), ["a"])


def test_a_python_validator_starts_at_the_formats_entry_point(load):
    files = beneath("output_validator", dict.fromkeys(("main.py", "__main__.py"), ""))
    assert load(PLAIN | files).problems[0].checkers[0].recipe.main == "__main__.py"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"not a zip", "the archive is damaged"),
        (zipped(PLAIN | {"../../out": ""}), "leads out of the archive"),
        (zipped({"readme": ""}), "has no problem.yaml"),
        (zipped(PLAIN)[:-30], "the archive is damaged"),
    ],
    ids=["no zip", "path", "no package", "cut"],
)
def test_a_bad_archive_is_refused(tmp_path, content, said):
    with pytest.raises(InputError, match=said):
        load_contest(make(tmp_path, {"sum.zip": content}) / "sum.zip", part="secret")


def test_a_zip_needs_no_folder_around_it_and_gives_the_same_puzzles(tmp_path):
    make(tmp_path, beneath("sum", PLAIN) | {"flat.zip": zipped(PLAIN, top="")})
    folder, archive = (load_contest(tmp_path / n, part="secret") for n in ("sum", "flat.zip"))
    assert folder.puzzles == archive.puzzles


def test_a_file_that_claims_to_be_huge_is_refused_before_it_is_unpacked(tmp_path):
    make(tmp_path, {"sum.zip": zipped(PLAIN | {"data/secret/3.ans": ""})})
    with zipfile.ZipFile(tmp_path / "sum.zip", "a") as archive:
        archive.writestr("sum/data/secret/3.in", "")
        archive.filelist[-1].file_size = 1 << 31
    with pytest.raises(InputError, match=r"3\.in: is over the limit of 512 MB"):
        load_contest(tmp_path / "sum.zip", part="secret")


@pytest.mark.parametrize(
    ("module", "limit", "said"),
    [
        (package_files, "MAX_TOTAL_MB", "holds over 1 MB"),
        (package_data, "MAX_PUZZLES", "has over 1 test cases"),
    ],
)
def test_too_much_data_is_refused_before_any_is_read(load, monkeypatch, module, limit, said):
    def read_by(chunks, size, real=Blob.read_by):
        sizes.append(size)
        return real(chunks, size)

    def at(path, max_bytes, real=Blob.at):
        sizes.append(max_bytes)
        return real(path, max_bytes=max_bytes)

    sizes = []
    monkeypatch.setattr(Blob, "read_by", read_by)
    monkeypatch.setattr(Blob, "at", at)
    samples = [name for name in PLAIN if name.startswith("data/sample/")]
    large = PLAIN | dict.fromkeys(samples) | {f"data/secret/{n}.in": str(n) * 600_000 for n in "12"}
    load(large)
    assert 600_000 in sizes
    sizes.clear()
    monkeypatch.setattr(module, limit, 1)
    assert said in refusal(load, large)
    assert 600_000 not in sizes


def test_a_pipe_among_the_cases_is_not_waited_for(tmp_path):
    make(tmp_path, PLAIN | {"data/secret/1.in": None})
    os.mkfifo(tmp_path / "data/secret/1.in")
    with pytest.raises(InputError, match="is no file"):
        load_contest(tmp_path, part="secret")


def test_a_contest_may_still_have_a_puzzle_called_problem(tmp_path):
    files = {"contest.yaml": "game: custom", "problem.yaml": "cases: data/secret"}
    contest = load_contest(make(tmp_path, files | case("secret/1", 1, 2)), part="secret")
    assert [each.id for each in contest.puzzles] == ["problem-1"]


def test_the_file_that_names_a_package_has_the_last_word_and_says_so(tmp_path):
    settings = "package: sum\ntitle: Ours\nlimits: {cpu_seconds: 4}"
    contest = load_contest(
        make(tmp_path, beneath("sum", PLAIN) | {"contest.yaml": settings}), part="secret"
    )
    assert (contest.settings.title, contest.problems[0].settings.limits.wall_seconds) == ("Ours", 9)
    assert "contest.yaml:3: limits.cpu_seconds overrides the package's own" in contest.warnings[0]
    make(tmp_path, {"contest.yaml": "package: sum\nscoring: relative"})
    with pytest.raises(InputError, match=r"contest\.yaml:2: scoring is for the package to decide"):
        load_contest(tmp_path, part="secret")


def test_among_several_problems_a_package_inherits_only_what_it_leaves_open(tmp_path):
    settings = (
        "problems: {stated: 1, open: 2}\nscoring: relative\n"
        "limits: {cpu_seconds: 4, memory_mb: 99, stack_mb: 8}"
    )
    files = beneath("stated", PLAIN) | {"open.zip": zipped(PLAIN | {"problem.yaml": NEW})}
    contest = load_contest(make(tmp_path, files | {"contest.yaml": settings}), part="secret")
    assert [
        (each.settings.scoring, limits.cpu_seconds, limits.memory_mb, limits.stack_mb)
        for each in contest.problems
        for limits in [each.settings.limits]
    ] == [("points", 0.2, 99, 99), ("points", 4, 99, 99)]


def test_the_faults_of_all_problems_are_told_at_once(tmp_path):
    files = beneath("a", PLAIN | {"problem.yaml": "type: x"}) | beneath("b", PLAIN)
    files |= {"b/data/secret/1.ans": None, "contest.yaml": "problems: {a: 1, b: 1}"}
    with pytest.raises(InputError) as error:
        load_contest(make(tmp_path, files), part="secret")
    assert [each.path.name for each in error.value.faults] == ["problem.yaml", "1.in"]


@pytest.mark.parametrize(
    ("settings", "part", "said"),
    [
        ("problems: {sum: 1}", "secret", "yaml:1: there is both sum and sum.zip; keep one"),
        ("\npackage: gone", "secret", "yaml:2: package: there is no folder or zip file .*gone"),
        ("package: sum", "provisional", "a problem package, which has no provisional test cases"),
    ],
)
def test_a_contest_is_told_what_is_amiss_with_its_package(tmp_path, settings, part, said):
    make(tmp_path, beneath("sum", PLAIN) | {"sum.zip": zipped(PLAIN), "contest.yaml": settings})
    with pytest.raises(InputError, match=said):
        load_contest(tmp_path, part=part)


def test_a_large_file_of_a_zip_is_never_held_whole(tmp_path):
    make(tmp_path, {"sum.zip": zipped(PLAIN | {"data/sample/1.in": "7" * (16 << 20)})})
    tracemalloc.start()
    try:
        [puzzle] = load_contest(tmp_path / "sum.zip", part="sample").puzzles
        puzzle.input.write(tmp_path / "copy")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 10 << 20
    assert (tmp_path / "copy").read_bytes() == b"7" * (16 << 20)
