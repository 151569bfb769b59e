"""Filling in Moodle's and Canvas's sheets."""

import shutil
import zipfile

import pytest

from tests.entries.support import zipped
from tests.harness import write
from tests.in_process import append, typed

ENTRIES = {"Full Marks": "read -r n; echo $n", "One Third": "echo 1", "Not Listed": "echo 2"}
MOODLE = (
    'Identifier,"Full name","ID number",Status,Grade,"Maximum Grade","Last modified (grade)",'
    '"Feedback comments"\n'
    '"Participant 1","Full Marks",7,Submitted,{},100.00,-,"two\nlines, ""quoted"""\n'
    '"Participant 2","One Third",7,Submitted,{},100.00,-,\n'
    '"Participant 9","Sent Nothing",7,"No submission",,100.00,-,\n'
)
GERMAN = (
    "ID;Vollständiger Name;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)\r\n"
    "Teilnehmer/in1;Full Marks;{};12,50;-\r\nTeilnehmer/in2;One Third;{};12,50;-\r\n"
    "Teilnehmer/in9;Sent Nothing;;12,50;-\r\n;;;;\r\n"
)
CANVAS = (
    "Student,ID,SIS Login ID,Section,Quiz (7),Homework 4 (8),Current Score\n"
    ",,,,,Manual Posting,\n"
    "    Points Possible,,,,5.00,30.00,(read only)\n"
    '"Marks, Full",101,full,A,4.00,{},80\n"Third, One",102,one,A,,{},\n"Nothing, Sent",109,x,A,,,\n'
)


@pytest.fixture(scope="module")
def judged(tmp_path_factory, host):
    home = tmp_path_factory.mktemp("class")
    cases = {f"puzzles/{n}.{suffix}": f"{n}\n" for n in (1, 2, 3) for suffix in ("in", "ans")}
    sent = {
        f"{name}_{id_}_assignsubmission_file/a.sh": source
        for id_, (name, source) in enumerate(ENTRIES.items(), 1)
    }
    settings = "game: custom\nscoring: points\ntie_break: none\n"
    write(home, cases | {"puzzles/contest.yaml": settings, "all.zip": zipped(sent)})
    typed(home, "run", "all.zip")
    return home


@pytest.fixture
def home(judged, tmp_path):
    return shutil.copytree(judged, tmp_path / "class")


def filled(home, sheet, *flags, status=0):
    write(home, {"sheet.csv": sheet})
    said = typed(home, "feedback", "out", "--grades", "sheet.csv", *flags, status=status).stderr
    return said if status else ((home / "out/grades.csv").read_bytes(), said)


@pytest.mark.parametrize(
    ("sheet", "encoding", "marks", "flags"),
    [
        (MOODLE, "utf-8-sig", ("100.00", "33.33"), ()),
        (GERMAN, "cp1252", ("12,50", "4,17"), ()),
        (GERMAN.replace(";", "\t"), "utf-16", ("12,50", "4,17"), ()),
        (CANVAS, "utf-8", ("30.00", "10.00"), ("--column", "homework 4")),
    ],
)
def test_marks_are_scaled_and_every_other_byte_stays(home, sheet, encoding, marks, flags):
    content, said = filled(home, sheet.format("", "5").encode(encoding), *flags)
    assert content == sheet.format(*marks).encode(encoding)
    assert "which is replaced: " in said
    assert "but not in the sheet: Not Listed\n" in said
    assert any(f"sent nothing: {name}\n" in said for name in ("Sent Nothing", "Nothing, Sent"))


def test_rulings_count_within_the_maximum_and_the_excused_stay_so(home):
    rulings = (
        "[{adjust: Full Marks, by: 1, reason: Bonus}, {disqualify: One Third, reason: Copied}]"
    )
    append(home / "puzzles/contest.yaml", f"rulings: {rulings}")
    content, said = filled(home, MOODLE.format("", ""))
    assert content.decode() == MOODLE.format("100.00", "0.00")
    assert "kept between 0 and the maximum: Full Marks" in said
    content, _ = filled(home, CANVAS.format("", "EX"), "--column", "Homework 4 (8)")
    assert content.decode() == CANVAS.format("30.00", "EX")


@pytest.mark.parametrize(
    ("sheet", "flags", "said"),
    [
        (CANVAS, (), "sheet.csv:1: has 2 assignments; give --column with one of: Quiz, Homework 4"),
        (CANVAS, ("--column", "Homework"), "did you mean 'Homework 4'?"),
        (MOODLE.replace("100.00", '"Fail\nPass"'), (), "has no maximum grade"),
        (MOODLE.replace("Participant ", "Participant 5"), (), "has none of the students"),
        (MOODLE + '"Participant 8",Cut\n', (), "sheet.csv:6: this row has 2 cells"),
        ("name,mark\n", (), "is neither Moodle's"),
        ("", (), "is neither Moodle's"),
        ("PK\x03\x04", (), "is a workbook; save it as CSV"),
    ],
)
def test_a_sheet_that_cannot_be_filled_is_refused_and_nothing_is_written(home, sheet, flags, said):
    sheet = sheet.replace("{}", "").replace("7,", "x,")
    assert said in filled(home, sheet, *flags, status=2)
    assert not (home / "out").exists()


def test_feedback_has_each_loss_and_goes_back_under_moodles_names(home):
    typed(home, "feedback", "out")
    with zipfile.ZipFile(home / "out/moodle-feedback.zip") as archive:
        text = archive.read("One Third_2_assignsubmission_file_/feedback.txt").decode()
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
