"""Filling in Moodle's and Canvas's sheets."""

import json
import os

import pytest

from judge.results import Outcome, Verdict
from tests.courses.support import (
    CANVAS,
    ENTRIES,
    GERMAN,
    GROUPS,
    MOODLE,
    filled,
    gradebook,
    marks_in,
    sent_as,
    table,
    text_of,
    zipped_text,
)
from tests.entries.support import zipped
from tests.harness import write
from tests.in_process import append, contents, typed


def saved_with(separator, sheet):
    rows = table(sheet.encode())
    return "".join(
        separator.join('"' + c.replace('"', '""') + '"' for c in r) + "\r\n" for r in rows
    )


CLEAN = MOODLE.format("", "5")


@pytest.mark.parametrize(
    ("sheet", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace("-,\n", "-\n"), "utf-8"),
        (saved_with(";", CLEAN), "cp1252"),
        (saved_with("\t", CLEAN), "utf-16"),
        (f"Homework 4\n\n{CLEAN},,,,,,,\nTotal,,,,5,,,\n", "utf-8"),
        (
            "sep=,\n" + CLEAN.replace("Identifier", "IDENTIFIER").replace(",Grade", ", grade"),
            "utf-8",
        ),
    ],
)
def test_moodles_sheet_goes_back_as_moodle_reads_it(home, sheet, encoding):
    content, said = filled(home, sheet.encode(encoding))
    assert content.startswith("\ufeffIdentifier,".encode())
    assert table(content) == table(MOODLE.format("100.00", "33.33").encode())
    assert "which is replaced: One Third\n" in said
    assert "but not in the sheet: Not Listed\n" in said
    assert "sent nothing: Sent Nothing\n" in said


def test_a_sheet_in_another_language_gets_commas_and_decimal_points(home):
    content, _ = filled(home, GERMAN.format("", "").replace("g;;", "g;1,5;").encode("cp1252"))
    assert table(content)[0][1] == "Vollständiger Name"
    assert marks_in(content, "Bewertung") == ["12.50", "4.17", "1.5"]


@pytest.mark.parametrize("sheet", [CANVAS, "Marks\n" + saved_with(";", CANVAS).replace("ID", "id")])
def test_canvas_gets_only_the_marks_that_we_give(home, sheet):
    assert filled(home, sheet.format("", "5"), "--column", "homework 4")[0].decode() == (
        "Student,ID,SIS Login ID,Section,Homework 4 (8)\n    Points Possible,,,,30.00\n"
        '"Marks, Full",101,full,A,30.00\n"Third, One",102,one,A,10.00\n'
    )


def test_rulings_count_within_the_maximum_and_the_excused_stay_so(home):
    rulings = (
        "[{adjust: Full Marks, by: 1, reason: Bonus}, {disqualify: One Third, reason: Copied}]"
    )
    append(home / "puzzles/contest.yaml", f"rulings: {rulings}")
    content, said = filled(home, MOODLE.format("", ""))
    assert marks_in(content) == ["100.00", "0.00", ""]
    assert gradebook(home)["One Third"]["score"] == "0"
    assert "kept between 0 and the maximum: Full Marks" in said
    content, _ = filled(home, CANVAS.format("", "EX"), "--column", "Homework 4 (8)")
    assert marks_in(content, "ID") == ["", "101"]


@pytest.mark.parametrize(
    ("students", "marks"),
    [
        ([("3", "Ramp;D one two"), ("1", "Blue"), ("5", "Gone")], "30.00 30.00 10.00 10.00 "),
        ([("", "Idle"), ("1", "Blue"), ("2", "Blue")], "    30.00"),
        ([("3", "Blue-Student C"), ("4", "Blue-Student D"), ("9", "x")], "  30.00 10.00 "),
        ([("1", "Teilnehmerin"), ("2", "Teilnehmerin"), ("9", "x")], "30.00 10.00   "),
    ],
)
def test_a_groups_number_is_not_taken_for_a_participants(home, pretend, students, marks):
    pretend(sent_as("moodle", *students))
    assert marks_in(filled(home, GROUPS)[0], "Bewertung") == marks.split(" ")


def test_a_student_whose_name_has_changed_is_found_by_number(home):
    sheet = (
        MOODLE.format("", "").replace("One Third", "New\tName")
        + "Participant 3,Not Listed,,,,100,-,"
    )
    assert marks_in(filled(home, sheet)[0]) == ["100.00", "33.33", "", "33.33"]


def test_groups_are_refused_a_sheet_that_does_not_name_them(home, pretend):
    pretend(sent_as("moodle", ("2", "Red"), ("1", "Blue")))
    assert "and any Group column" in filled(home, MOODLE.format("", ""), status=2)


def test_names_that_differ_only_in_their_vowels_are_told_apart(home, pretend):
    pretend(sent_as("gradescope", ("a", "मीना"), ("b", "मोना")))
    sheet = "Student,ID,Section,Homework (8)\nPoints Possible,,,3\nमोना,1,A,\nमीना,2,A,\n"
    assert marks_in(filled(home, sheet)[0], "Homework (8)") == ["3.00", "1.00", "3.00"]


@pytest.mark.parametrize(
    "outcome",
    [
        Outcome(verdict=Verdict.CPU_LIMIT, doubt="stall"),
        Outcome(verdict=Verdict.BUILD_FAILED, doubt="stall"),
        Outcome(verdict=Verdict.JUDGE_ERROR, doubt="checker"),
        Outcome(verdict=Verdict.JUDGE_ERROR),
    ],
)
def test_what_is_not_judged_has_no_mark_in_any_file(home, pretend, outcome):
    others = Outcome(verdict=Verdict.ACCEPTED, score=0), Outcome(verdict=Verdict.WRONG_ANSWER)
    pretend({"One Third": {"outcomes": (*others, outcome)}})
    content, said = filled(home, MOODLE.format("", ""))
    assert marks_in(content) == ["100.00", "", ""]
    assert "there is no mark for One Third: not judged" in said
    row = gradebook(home)["One Third"]
    assert (row["rank"], row["score"], row["3"]) == ("", "", "not judged")
    assert "no mark yet" in (text := zipped_text(home))
    assert "score" not in text
    assert "Rank" not in text


def test_what_was_sent_again_since_the_run_has_no_mark(home):
    sent = {
        "Full Marks_1_assignsubmission_file/a.sh": ENTRIES["Full Marks"],
        "One Third_2_assignsubmission_file/a.sh": "echo new",
    }
    write(home, {"all.zip": zipped(sent)})
    assert marks_in(filled(home, MOODLE.format("", ""))[0]) == ["100.00", "", ""]


def test_late_work_has_no_mark_until_its_penalty_is_set(home):
    append(home / "puzzles/contest.yaml", "deadline: 2020-01-01T00:00:00Z\nlate: {per_day: 0.1}\n")
    sent = {"marksfull_LATE_101_1_a.sh": "read -r n; echo $n", "thirdone_102_2_a.sh": "echo 1"}
    write(home, {"all.zip": zipped(sent)})
    typed(home, "run", "all.zip")
    sheet, flags = CANVAS.format("", ""), ("--column", "Homework 4")
    content, said = filled(home, sheet, *flags)
    assert marks_in(content, "ID") == ["", "102"]
    assert "there is no mark for marksfull: late" in said
    assert gradebook(home)["marksfull"]["score"] == ""
    append(home / "puzzles/contest.yaml", "rulings: [{adjust: marksfull, by: 0, reason: One day}]")
    assert marks_in(filled(home, sheet, *flags)[0], "Homework 4 (8)")[1:] == ["27.00", "10.00"]


def test_moodles_sheet_says_who_was_late(home):
    append(home / "puzzles/contest.yaml", "deadline: 2020-01-01T00:00:00Z\nlate: {per_day: 0.1}\n")
    typed(home, "run", "all.zip")
    sheet = MOODLE.format("", "").replace("Submitted", "Submitted - 2 days 1 hour late", 1)
    assert marks_in(filled(home, sheet)[0]) == ["", "33.33", ""]


def test_while_entries_are_taken_feedback_shows_no_secret_puzzle(home):
    append(home / "puzzles/contest.yaml", "deadline: 2999-01-01T00:00:00Z\n")
    assert "only verdicts and scores" in typed(home, "feedback", "out").stderr
    hidden = "wrong answer\n  no more is shown, since this puzzle is hidden while entries are taken"
    assert f"\npuzzle-2: {hidden}\n\npuzzle-3: {hidden}\n\n" in zipped_text(home)


def test_what_the_teacher_wrote_outlasts_new_marks_and_is_uploaded(home):
    filled(home, sheet := MOODLE.format("", ""))
    append(path := text_of(home, "one-third"), "Très bien.\n")
    grades = home / "out/grades.csv"
    edited = grades.read_text().replace("100.00,100.00", "95,100").replace("-,\n", "-,See me\n", 1)
    grades.write_text(edited)
    typed(home, "feedback", "out")
    assert marks_in(grades.read_bytes()) == ["95", "33.33", ""]
    assert zipped_text(home) == path.read_text()
    assert zipped_text(home).endswith("Très bien.\n")

    append(home / "puzzles/contest.yaml", "rulings: [{adjust: One Third, by: 1, reason: Style}]")
    for _ in range(2):
        content, said = filled(home, sheet)
        assert marks_in(content) == ["95", "66.67", ""]
        assert marks_in(content, "Feedback comments")[1] == "See me"
        assert "your own changes to the marks are kept: Full Marks\n" in said
        assert zipped_text(home) == path.read_text()
        assert path.read_text().endswith("Passed 1 of 3 puzzles: score 2.\nTrès bien.\n")


def test_a_comment_is_kept_after_the_filled_sheet_was_given_as_the_sheet(home):
    content, _ = filled(home, sheet := MOODLE.format("", ""))
    write(home, {"out/grades.csv": content.replace(b"-,\n", b"-,See me\n", 1)})
    for _ in range(2):
        typed(home, "feedback", "out", "--grades", "out/grades.csv")
    assert marks_in(filled(home, sheet)[0], "Feedback comments")[1] == "See me"


def test_a_comment_that_the_teacher_removed_stays_out_and_a_replaced_one_is_told(home):
    content, _ = filled(home, sheet := MOODLE.format("", ""))
    edited = content.replace(b'"two\nlines, ""quoted"""', b"").replace(b",-,\n", b",-,Mine\n")
    write(home, {"out/grades.csv": edited.replace(b"Mine", b"", 1)})
    content, said = filled(home, sheet.replace("-,\n", "-,Newer\n", 1))
    assert marks_in(content, "Feedback comments") == ["", "Mine", "Mine"]
    assert "other text in 'Feedback comments', which is replaced: One Third\n" in said


def test_the_teachers_mark_is_not_said_to_be_replaced_once_the_site_has_it(home):
    content, _ = filled(home, MOODLE.format("", ""))
    write(home, {"out/grades.csv": content.replace(b"33.33", b"50")})
    content, said = filled(home, MOODLE.format("100.00", "50.00"))
    assert marks_in(content) == ["100.00", "50", ""]
    assert "replaced:" not in said


def test_a_student_who_joins_the_sheet_after_it_was_edited_gets_a_mark(home):
    content, _ = filled(home, sheet := MOODLE.format("", ""))
    write(home, {"out/grades.csv": content.replace(b"33.33", b"50")})
    content, _ = filled(home, sheet + "Participant 3,Not Listed,,,,100,-,")
    assert marks_in(content) == ["100.00", "50", "", "33.33"]


def test_a_students_file_has_their_name_in_any_script(home, pretend):
    pretend({"One Third": {"name": "मीना / Студент 2"}})
    typed(home, "feedback", "out")
    assert "मीना / Студент 2" in text_of(home, "मीना-студент-2--").read_text()


def test_a_mark_that_the_teacher_took_out_stays_out(home):
    flags = CANVAS.format("", ""), "--column", "Homework 4"
    content, _ = filled(home, *flags)
    write(home, {"out/grades.csv": content.replace(b",10.00", b",")})
    assert marks_in(filled(home, *flags)[0], "ID") == ["", "101"]


def test_notes_are_kept_in_a_folder_whose_manifest_has_only_names(home):
    filled(home, MOODLE.format("", ""))
    manifest = home / "out/.judge-feedback.json"
    manifest.write_text(
        json.dumps({"format": 1, "files": json.loads(manifest.read_text())["files"]})
    )
    append(path := text_of(home, "one-third"), "Well done.\n")
    os.utime(path, (later := manifest.stat().st_mtime + 1, later))
    before = path.read_bytes()
    append(home / "puzzles/contest.yaml", "rulings: [{adjust: One Third, by: 1, reason: Style}]")
    typed(home, "feedback", "out")
    assert zipped_text(home).endswith("\n\nPassed 1 of 3 puzzles: score 2.\nWell done.\n")
    assert before in contents(home / "out/replaced").values()
    assert (home / "out/grades.csv").exists()


def test_a_kit_and_a_site_lose_nothing_that_was_written_in_them(home):
    write(home, {"puzzles/sample/1.in": "7", "puzzles/sample/1.ans": "7"})
    typed(home, "publish", "site")
    typed(home, "kit", "kit")
    for name in ("kit/RULES.md", "site/index.html", "site/.gitattributes"):
        append(home / name, "My own line\n")
    append(home / "puzzles/contest.yaml", "title: Another title\n")
    typed(home, "kit", "kit")
    assert "your changes to index.html are not" in typed(home, "publish", "site").stderr
    assert "My own line" in (home / "site/.gitattributes").read_text()
    rules = (home / "kit/RULES.md").read_text()
    assert "Another title" in rules
    assert rules.endswith("My own line\n")
    assert "My own line" in next(home.glob(".judge/replaced/*/index.html")).read_text()


@pytest.mark.parametrize(
    ("sheet", "flags", "said"),
    [
        (CANVAS, (), "sheet.csv:1: has 2 assignments; give --column with one of: Quiz, Homework 4"),
        (CANVAS, ("--column", "Homework"), "did you mean 'Homework 4'?"),
        (CANVAS.replace(" (8)", ""), (), "its only assignment, Quiz, has marks and another title"),
        (CANVAS.replace("101", "1.01E+02"), ("--column", "Quiz"), ":4: a spreadsheet has rounded"),
        (MOODLE.replace("Maximum Grade", "Scale"), (), "has no maximum grade"),
        (MOODLE.replace("100.00", '"1,000"'), (), "sheet.csv:2: the maximum grade is '1,000' here"),
        (MOODLE.replace("Participant ", "Participant 5"), (), "has none of the students"),
        (MOODLE + '"Participant 8",Cut\n', (), "sheet.csv:6: this row has 2 cells"),
        (MOODLE + '"Participant 8,Cut\n', (), "line 6 cannot be read"),
        ("name,mark\na,1\n", (), "is neither Moodle's"),
        ("", (), "has no students"),
        ("PK\x03\x04", (), "is a workbook or a zip; give the sheet, as CSV"),
    ],
)
def test_a_sheet_that_cannot_be_filled_is_refused_and_nothing_is_written(home, sheet, flags, said):
    sheet = sheet.replace("{}", "").replace("7,", "x,")
    assert said in filled(home, sheet, *flags, status=2)
    assert not (home / "out").exists()


def test_feedback_has_each_loss_and_goes_back_under_moodles_names(home):
    typed(home, "feedback", "out")
    text = zipped_text(home)
    assert "3: wrong answer\n  line 1: '1' is not the answer\n  1\n  Its input:\n    3\n" in text
    assert "Its output:\n    1\n" in text
    assert (home / "out/gradebook.csv").read_text().splitlines()[1].endswith(",1")
    [for_jplag], [for_dolos] = (
        list(home.glob(f"out/sources/{p}")) for p in ("jplag/one*/*", "dolos/one*.sh")
    )
    assert for_jplag.read_text() == for_dolos.read_text() == ENTRIES["One Third"]


def test_no_alias_is_missing_or_stale_without_a_warning(home):
    def told():
        return next(home.glob("out/full-marks*.txt")).read_text().partition("this entry ")[2][:10]

    assert "no aliases" in typed(home, "feedback", "out").stdout
    assert "lacks these aliases" in typed(home, "publish", "site", "--anonymous").stderr
    typed(home, "feedback", "out")
    assert "alias" not in typed(home, "publish", "site", "--anonymous").stderr
    other = "--anonymous", "--key", "other.json"
    assert "lacks these aliases" in typed(home, "publish", "site", *other).stderr
    assert "alias" not in typed(home, "feedback", "out").stderr
    assert told().startswith("entry-")
    assert told() in (home / "site/leaderboard.txt").read_text()
    assert "other aliases" in typed(home, "feedback", "out", "--key", ".judge/aliases.json").stderr


def test_publishing_notices_a_new_download_and_names_no_id(home):
    typed(home, "publish", "site")
    assert '"student"' not in (home / "site/leaderboard.json").read_text()
    write(home, {"all.zip": zipped({"Full Marks_1_assignsubmission_file/a.sh": "echo new"})})
    assert "changed: Full Marks; removed: " in typed(home, "publish", "site", status=2).stderr


def test_the_last_sheet_and_its_column_are_filled_in_again_without_the_flags(home, pretend):
    pretend(sent_as("canvas", ("101", "marksfull"), ("102", "thirdone")))
    filled(home, CANVAS.format("", ""), "--column", "Homework 4")
    write(home, {"out/manual.csv": "name,Style\nOne Third,1\n"})
    assert "grades.csv there is sheet.csv" in typed(home, "feedback", "out").stdout
    content = (home / "out/grades.csv").read_bytes()
    assert marks_in(content, "Homework 4 (8)")[-2:] == ["30.00", "20.00"]
    (home / "sheet.csv").unlink()
    said = typed(home, "feedback", "out").stderr
    assert "the last sheet is not used: sheet.csv" in said
    assert "grades.csv is left as it was" in said
    assert (home / "out/grades.csv").read_bytes() == content
    typed(home, "feedback", "other")
    assert not (home / "other/grades.csv").exists()


def test_a_bare_run_takes_the_last_download_unless_the_folder_has_entries(home):
    def names(done):
        return {each["name"] for each in json.loads(done.stdout)["entries"]}

    write(home, {"entries/.DS_Store": ""})
    done = typed(home, "run", "--json")
    assert names(done) == set(ENTRIES)
    assert "Entries: all.zip, as in the last run" in done.stderr
    assert "holds no entries" in typed(home, "run", "entries", status=2).stderr
    write(home, {"entries/own.sh": "echo 1"})
    assert names(typed(home, "run", "--json")) == {"own"}
