import shutil

import pytest

from tests.entries.support import zipped
from tests.harness import ROOT, run_the_page, write

SHEET = (
    "Student,ID,Section,Homework (1)\n    Points Possible,,,50.00\n"
    "Complete,1,A,{}\nPartial,2,A,{}\n"
)


@pytest.mark.skipif(not shutil.which("javac"), reason="there is no javac")
def test_the_page_leads_from_the_download_to_the_marks(tmp_path, host):
    solution = {path.name: path.read_text() for path in ROOT.glob("tests/programs/homework/*")}
    partial = {
        "hw4/WordLadder.java": "public class WordLadder { unfinished",
        "hw4/LongestLader.java": "class LongestLader {}",
        "hw4/word_pyramid.py": 'print("No pyramid for", input("Word? "))',
    }
    download = {f"complete_1_{n}_{name}": text for n, (name, text) in enumerate(solution.items())}
    download["complete_1_7_Pyramid.java"] = "class Pyramid {}"  # named after a question, by chance
    download["complete_1_6_pyramid.py"] = ""
    download |= {"partial_LATE_2_8_hw4-1.zip": zipped(partial), "partial_LATE_2_9_report.pdf": ""}
    files = {"submissions.zip": zipped(download), "sheet.csv": SHEET.format("", "")}
    write(
        tmp_path, files | {"algs4.jar": zipped({"META-INF/MANIFEST.MF": "Manifest-Version: 1.0\n"})}
    )

    said = run_the_page("homework.md", tmp_path)
    assert "WordLadder.java:1: error: " in said
    assert "after the deadline" in said
    marks = tmp_path / "hw4/marks"
    assert (marks / "grades.csv").read_text() == SHEET.format("62.50", "0.00")
    feedback = (marks / "partial.txt").read_text()
    for text in ("Problem pyramid: 0 of 20", "Read from its output: none", "Word? No pyramid for"):
        assert text in feedback
    assert "no class or source file is called LongestWordLadder" in feedback
    assert "no problem took LongestLader.java;" in " ".join(feedback.split())
    assert "Mark: 100 of 80, with a bonus of 20." in (marks / "complete.txt").read_text()
    sources = sorted(path.name for path in marks.glob("sources/jplag/ladder/complete/*"))
    assert sources == ["WordLadder.java", "Words.java"]
