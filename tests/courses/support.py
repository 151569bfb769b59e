"""A class of three, its course sites' sheets, and what `judge feedback` makes of them."""

import csv
import zipfile

from judge.results import Student
from tests.harness import write
from tests.in_process import typed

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
GROUPS = "Kennung,Name,Status,Gruppe,Bewertung,Bestwertung\n" + "".join(
    f"Teilnehmer/in{n},Student {'ABCDE'[n - 1]},-,{group},,30\n"
    for n, group in enumerate(["R&D: one_two", "R&D: one_two", "Blue", "Blue", "Idle"], 1)
)


def filled(home, sheet, *flags, status=0):
    write(home, {"sheet.csv": sheet})
    said = typed(home, "feedback", "out", "--grades", "sheet.csv", *flags, status=status).stderr
    return said if status else ((home / "out/grades.csv").read_bytes(), said)


def table(content):
    return list(csv.reader(content.decode("utf-8-sig").splitlines(keepends=True)))


def marks_in(content, column="Grade"):
    header, *rows = table(content)
    return [row[header.index(column)] for row in rows]


def gradebook(home):
    lines = (home / "out/gradebook.csv").read_text("utf-8-sig").splitlines(keepends=True)
    return {row["name"]: row for row in csv.DictReader(lines)}


def text_of(home, start):
    return next(home.glob(f"out/{start}*.txt"))


def zipped_text(home, folder="One Third_2"):
    with zipfile.ZipFile(home / "out/moodle-feedback.zip") as archive:
        return archive.read(f"{folder}_assignsubmission_file_/feedback.txt").decode()


def sent_as(site, *students):
    """The id and the name under which each entry came."""
    pairs = zip(ENTRIES, students, strict=False)
    return {entry: {"student": Student(site=site, id=i, name=name)} for entry, (i, name) in pairs}
