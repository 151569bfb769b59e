"""`judge feedback --manual`."""

import os
import shutil
import zipfile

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

OWN = 'name,Style,Report,remarks\nOne Third,0.5,1,"Très bien,\nbut a < b"\nFull Marks,-1,,\n'
SCORES = {"Full Marks": "2", "One Third": "2.5", "Not Listed": "1"}
WORKSHEET = MOODLE.format("", "")
GERMAN_WITH_COMMENTS = WORKSHEET.replace(
    WORKSHEET.partition("\n")[0], "ID,Name,Nummer,Status,Bewertung,Bestwertung,Geändert,Kommentar"
)


def with_own(home, sheet, *flags, status=0):
    write(home, {"own.csv": sheet})
    return typed(home, "feedback", "out", "--manual", "own.csv", *flags, status=status).output


def scores(home):
    return {name: row["score"] for name, row in gradebook(home).items()}


def test_they_reach_the_feedback_the_gradebook_and_the_sites_sheet(home):
    said = with_own(home, OWN)
    assert "own.csv: 'Style' for 2 (-1 to 0.5), 'Report' for 1 (1), remarks for 1." in said
    assert "'Report' is empty, and so adds nothing, for Full Marks, Not Listed" in said
    assert (
        "Included in its score: +0.5 for Style, from the teacher\n"
        "Included in its score: +1 for Report, from the teacher\n"
        "Mark: 2.5 of 3.\n\nThe teacher's remarks:\nTrès bien,\nbut a < b\n"
    ) in zipped_text(home)
    assert zipped_text(home).endswith("score 2.50.\n")
    row = gradebook(home)["One Third"]
    assert (row["manual: Style"], row["manual: remarks"]) == ("0.5", "Très bien,\nbut a < b")
    assert scores(home) == SCORES
    for sheet, grade in ((WORKSHEET, "Grade"), (GERMAN_WITH_COMMENTS, "Bewertung")):
        content, _ = filled(home, sheet)
        assert marks_in(content, grade) == ["66.67", "83.33", ""]
        assert table(content)[2][-1] == "Très bien,<br>but a &lt; b"
    content, said = filled(home, GERMAN.format("", ""))
    assert "only their files have your remarks: One Third\n" in said
    assert table(content)[2][-1] == "-"
    content, _ = filled(home, CANVAS.format("", ""), "--column", "Homework 4")
    assert marks_in(content, "Homework 4 (8)")[1:] == ["20.00", "25.00"]
    typed(home, "publish", "site")
    assert not any(b"bien" in each for each in contents(home / "site").values())


def test_they_outlast_every_rerun(home):
    with_own(home, OWN)
    for lost in ("out", ".judge"):
        shutil.rmtree(home / lost)
        typed(home, "run", "all.zip")
        typed(home, "feedback", "out")
        assert scores(home) == SCORES
    with zipfile.ZipFile(home / "all.zip") as archive:
        archive.extractall(home / "unpacked")
    append(home / "puzzles/contest.yaml", "entries: {from: moodle}")
    typed(home, "run", "unpacked")
    assert "other work" not in typed(home, "feedback", "out").stderr
    write(home, {"own.csv": (changed := OWN.replace("-1", "-2"))})
    typed(home, "feedback", "out")
    assert scores(home)["Full Marks"] == "1"
    (home / "own.csv").unlink()
    assert "own.csv is gone" in typed(home, "feedback", "out").stderr
    shutil.rmtree(home / "out")
    typed(home, "feedback", "out", "--manual", "out/manual.csv")
    typed(home, "feedback", "out")
    assert (scores(home)["Full Marks"], (home / "out/manual.csv").read_text()) == ("1", changed)


def test_the_blank_sheet_is_filled_in_where_it_lies_and_never_written_over(home):
    filled(home, WORKSHEET)
    sheet = home / "out/manual.csv"
    assert table(sheet.read_bytes()) == [
        ["name", "id", "marks to add", "remarks"],
        *([name, id_, "", ""] for name, id_ in [("Full Marks", "1"), ("Not Listed", "3")]),
        *([name, id_, "", ""] for name, id_ in [("One Third", "2"), ("Sent Nothing", "9")]),
    ]
    sheet.write_bytes(mine := sheet.read_bytes().replace(b"2,,", b"2,1,").replace(b"9,,", b"9,1,"))
    for flags in ((), ("--manual", "out/manual.csv"), ()):
        typed(home, "feedback", "out", *flags)
        assert (scores(home)["One Third"], scores(home)["Sent Nothing"]) == ("2", "1")
    write(home, {"out/manual.xlsx": ""})
    os.utime(sheet, (0, 0))
    assert "manual.xlsx is newer than out/manual.csv" in typed(home, "feedback", "out").stderr
    said = with_own(home, OWN)
    assert "own.csv takes the place of out/manual.csv, whose marks no longer count" in said
    assert "out/manual.csv is not read" in said
    assert (sheet.read_bytes(), scores(home)) == (mine, SCORES)
    said = typed(home, "feedback", "out", "--manual", "out/gradebook.csv", status=2).stderr
    assert "is written anew by this command; fill in out/manual.csv" in said


@pytest.mark.parametrize(
    "sheet",
    [
        "Name;Style;Comment\r\nthird, ONE;1,5;Très bien\r\nFull Marks;\u22121;\r\n".encode(
            "utf-16"
        ),
        "Week 4\n\nStudent\tStyle\t# Seen\nOne Third\t+1.50\tyes\nFull Marks\t'-1\nTotal\t.5\n",
        'ID,Style,Report\n2.0,"1,5",-\nParticipant 1,-1,\n,,\n',
        "name,id,points\nOne Third,002,1.5\n#Left,7,2\nNobody,,\nFull Marks,,-1\n",
    ],
)
def test_a_sheet_is_read_as_people_save_it(home, sheet):
    with_own(home, sheet)
    assert scores(home) == SCORES


@pytest.mark.parametrize(
    ("sheet", "said"),
    [
        ("name,a\nOne Thrid,1", "own.csv:2: nobody is called 'One Thrid'; did you mean 'One Th"),
        ("name,a\nOne Third,1\nThird One,1", "own.csv:3: 'Third One' has a row already, on line 2"),
        ("name,id,a\nOne Third,1,1", "1 is not the id of 'One Third'"),
        ("name,a\n,1", "this row has no name"),
        ("name,a\nOne Third,=1+1", "'a' has '=1+1', a formula"),
        ("name,remarks\nOne Third,#NAME?", "a formula that failed"),
        ("name,a\nOne Third,01-May", "'01-May', which is no number"),
        ("name,number\nOne Third,2027", "beyond the full marks of 3"),
        ("name,a,remarks\nOne Third,1,5", "'remarks' has only the number 5"),
        ("name,a\nOne Third,1,5", "'5' is in a column with no heading"),
        ("name,a,b,Total\nOne Third,1,1,2", "own.csv:1: 'Total' would be added too"),
        ("name,a,a\nOne Third,1,1", "two columns are called 'a'"),
        ("rank,name,passed,score\n1,One Third,1,1", "is a gradebook"),
        ("One Third,1", "has no column called name"),
        ("PK\x03\x04", "is a workbook"),
    ],
)
def test_a_sheet_that_could_give_a_wrong_mark_is_refused_and_nothing_is_written(home, sheet, said):
    assert said in with_own(home, sheet, status=2)
    assert not (home / "out").exists()


def test_one_who_sent_nothing_gets_only_the_teachers_marks_even_from_a_namesake(home):
    write(home, {"sheet.csv": (sheet := WORKSHEET.replace("Sent Nothing", "One Third"))})
    said = with_own(home, "name,a\nOne Third,1", "--grades", "sheet.csv", status=2)
    assert "could mean any of One Third (id 2), One Third (id 9)" in said
    own = "name,id,a,remarks\nOne Third,9,1.5,=Oral\nAway (sent nothing),,1,\n"
    assert "all that they get: One Third; Away" in with_own(home, own, "--grades", "sheet.csv")
    content, _ = filled(home, sheet)
    assert marks_in(content) == ["100.00", "33.33", "50.00"]
    rows = gradebook(home)
    assert (rows["One Third (9)"]["score"], rows["Away"]["score"]) == ("1.5", "1")
    assert rows["One Third (9)"]["manual: remarks"] == table(content)[3][-1] == "'=Oral"
    assert "Mark: 1 of 3." in text_of(home, "away").read_text()


def test_a_groups_marks_are_for_all_and_a_members_for_one(home, pretend):
    pretend(sent_as("moodle", ("3", "Idle"), ("1", "Blue"), ("5", "Gone")))
    write(home, {"sheet.csv": GROUPS})
    with_own(home, "name,a,remarks\nBlue,1,\nStudent D,-0.5,Absent\n", "--grades", "sheet.csv")
    assert marks_in(filled(home, GROUPS)[0], "Bewertung")[2:4] == ["20.00", "15.00"]
    assert "Absent" not in zipped_text(home, "Blue_1")
    assert (
        "Mark: 1.5 of 3.\n\nThe teacher's remarks:\nAbsent"
        in text_of(home, "student-d").read_text()
    )
    assert "for Full Marks, Not Listed, Student C\n" in with_own(home, "name,a\nStudent D,1")


def test_they_give_no_mark_to_work_that_has_none_or_is_disqualified(home, pretend):
    pretend({"One Third": {"outcomes": (Outcome(verdict=Verdict.JUDGE_ERROR),) * 3}})
    append(home / "puzzles/contest.yaml", "rulings: [{disqualify: Not Listed, reason: Copied}]")
    assert "are not added: Not Listed" in with_own(home, f"{OWN}Not Listed,1,,\n")
    assert scores(home) == {"Full Marks": "2", "One Third": "", "Not Listed": "0"}
    assert marks_in(filled(home, WORKSHEET)[0]) == ["66.67", "", ""]
    assert "Très bien" in zipped_text(home)
    assert "Mark:" not in zipped_text(home)


def test_a_penalty_spares_them_and_the_teacher_is_told_of_new_work(home):
    append(home / "puzzles/contest.yaml", "deadline: 2020-01-01T00:00:00Z\nlate: {per_day: 0.5}\n")
    write(home, {"all.zip": zipped({"tardy_LATE_102_1_a.sh": "echo 1"})})
    typed(home, "run", "all.zip")
    assert "takes nothing off your marks: tardy" in with_own(home, "name,a\ntardy,1\n")
    assert scores(home) == {"tardy": ""}
    append(home / "puzzles/contest.yaml", "rulings: [{adjust: tardy, by: 0, reason: One day}]")
    write(home, {"all.zip": zipped({"tardy_LATE_102_2_a.sh": ENTRIES["Full Marks"]})})
    typed(home, "run", "all.zip")
    for _ in range(2):
        assert "other work has come from tardy" in typed(home, "feedback", "out").stderr
    assert scores(home) == {"tardy": "2.5"}


def test_a_new_remark_replaces_the_last_on_moodle_and_no_other_comment(home):
    with_own(home, "name,remarks\nFull Marks,First\nOne Third,Only")
    uploaded, said = filled(home, WORKSHEET)
    assert "which stays too: Full Marks\n" in said
    said = with_own(home, "name,remarks\nFull Marks,Second")
    assert "no longer has a mark or a remark for One Third" in said
    comments = marks_in(filled(home, uploaded)[0], "Feedback comments")
    assert comments == ['two\nlines, "quoted"<br>Second', "", ""]
