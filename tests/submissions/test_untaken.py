"""Source that no problem took."""

import pytest

from judge.contest.load import load_contest
from judge.entries.listing import FoundEntry
from judge.submissions.answers import NoAnswer, answers_of
from judge.submissions.log import unlogged
from tests.entries.support import zipped
from tests.harness import Shell, write
from tests.in_process import contents, typed
from tests.server.serving import OPEN, Server

CASES = {"1.in": "1", "1.ans": "1", "sample/1.in": "2", "sample/1.ans": "2"}
NAMED = {
    "puzzles/contest.yaml": f"game: custom\nproblems: {{one: 60, two: 40}}\n{OPEN}",
    **{
        f"puzzles/{id_}/{name}": id_ + text
        for id_ in ("one", "two")
        for name, text in CASES.items()
    },
}
BY_MAIN = NAMED | {
    "puzzles/one/contest.yaml": "entries: {main: First}",
    "puzzles/two/contest.yaml": "entries: {main: Second}",
}
MAIN = "public static void main(String[] a) {}"
JAVA = {
    "src/First.java": f"class First {{ Helper helper; {MAIN} }} // not Secnd",
    "src/Helper.java": "class Helper {}",
    "src/FirstTest.java": "import org.junit.Test; class FirstTest {}",
    "old/Helper.java": "class Helper {}",
    "run.sh": "java First",
    "Empty.java": "\n",
}


@pytest.mark.parametrize(
    ("contest", "files", "named"),
    [
        (BY_MAIN, JAVA, None),
        (
            BY_MAIN,
            JAVA | {"A.java": "class A {}", "Secnd.java": "class Secnd {}"},
            "Secnd.java, A.java",
        ),
        (BY_MAIN, JAVA | {"Test2.java": f"class Test2 {{ {MAIN} }}"}, "Test2.java"),
        (BY_MAIN, {"first.py": "import util", "util.py": "1", "q2.py": "2"}, "q2.py"),
        (BY_MAIN, {"first.js": "require('./my-util')", "my-util.js": "1", "q2.js": "2"}, "q2.js"),
        (BY_MAIN, {"first.c": '#include "a.c"\nint main() {}', "a.c": "int a;"}, None),
        (BY_MAIN, {"a/first.py": "import u", "b/first.py": "1", "u.py": "2", "q.py": "3"}, "q.py"),
        (NAMED, {"one/main.py": "1", "one/spare.py": "2", "two.pdf": ""}, None),
        (NAMED, {"one.py": "1", "too.zip": zipped({"main.py": "2"})}, "too/main.py"),
    ],
)
def test_only_what_could_be_an_answer_is_named(tmp_path, contest, files, named):
    write(tmp_path, contest | {f"sent/{name}": text for name, text in files.items()})
    submission = unlogged(FoundEntry("sent", tmp_path / "sent"))
    _, (_, answer) = answers_of(submission, load_contest(tmp_path / "puzzles", part="secret"))
    assert isinstance(answer, NoAnswer)
    said = [each.partition("no problem took ")[2].partition(";")[0] for each in answer.warnings]
    assert said == ([named] if named else [])


def test_the_teacher_and_the_student_are_told_and_nobody_else(tmp_path, host):
    files = {"first.sh": "cat", "secnd.sh": "cat; true"}
    write(tmp_path, BY_MAIN | {f"entries/pupil/{name}": text for name, text in files.items()})
    assert "wrong name" in (typed(tmp_path, "run"), typed(tmp_path, "feedback", "out"))[1].stderr
    with Server(Shell(tmp_path)) as server:
        sender = server.invite("sender").signed_in()
        judged = sender.judged(files)
        page = sender.get(f"submissions/{judged['id']}").text
    told = (
        typed(tmp_path, "run").stdout,
        typed(tmp_path, "validate", "entries/pupil").stdout,
        *((tmp_path / "out" / name).read_text() for name in ("pupil.txt", "gradebook.csv")),
        judged["reply"],
        page,
    )
    warning = "two was not attempted, but no problem took secnd.sh; an answer to it must be called"
    assert [f"{warning} Second" in " ".join(each.split()) for each in told] == [True] * len(told)
    typed(tmp_path, "publish", "site", "--anonymous", "--force")
    assert not any(b"secnd" in each for each in contents(tmp_path / "site").values())
