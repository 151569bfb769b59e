"""One entrant for each student, from each site's download."""

import pytest

from judge.building.entry import read_files
from judge.courses.downloads import find_entrants
from judge.entries.errors import BuildError
from judge.entries.listing import FoundEntry
from judge.errors import InputError
from tests.entries.support import RULES, rules_from, write, zipped

METADATA = """---
submission_1:
  :submitters:
  - {":name": First Partner, ":sid": '007'}
  - {":name": Second Partner, ":sid": null, ":email": second@example.org}
  - {":name": Third Partner, ":sid": '007'}
  :created_at: 2027-06-13 21:05:00.123456000 -04:00
"""
# For each site: a download, and then each entrant's id, lateness and files.
DOWNLOADS = {
    "moodle": (
        {
            "Folder Student_11_assignsubmission_file/src/a.py": "a",
            "Folder Student_11_assignsubmission_file/b.py": "b",
            "Folder Student_11_assignsubmission_onlinetext/onlinetext.html": "",
            "Same Name_12_assignsubmission_file_/a.py": "a",
            "Same Name_13_assignsubmission_file_my_code.zip": zipped({"c.py": "c"}),
            "Types Only_14_assignsubmission_onlinetext_onlinetext.html": "",
            "Default group_assignsubmission_file/a.py": "a",
        },
        {
            "Default group": ("", False, ["a.py"]),
            "Folder Student": ("11", False, ["b.py", "src/a.py"]),
            "Same Name (12)": ("12", False, ["a.py"]),
            "Same Name (13)": ("13", False, ["c.py"]),
            "Types Only": ("14", False, []),
        },
    ),
    "canvas": (
        {
            "loosefiles_11_901_main.py": "import my_helper",
            "loosefiles_11_902_my_helper-2.py": "",
            "tardy_one_LATE_12_903_hw_4_1.zip": zipped({"src/a.py": ""}),
            "LATE_anon_aB3xZ_904_a.py": "",
            "typesonly_13_text.html": "",
            "นักเรียนหนึ่ง_15_907_a.py": "",
            "20231234_516_908_2027_a.py": "",
            "team_1_517_909_a.py": "",
            "team_2_LATE_518_910_a.py": "",
            "sent-twice_14_905_hw.zip": zipped({"old.py": ""}),
            "sent-twice_14_906_hw-1.zip": zipped({"new.py": ""}),
        },
        {
            "anon_aB3xZ": ("anon_aB3xZ", True, ["a.py"]),
            "loosefiles": ("11", False, ["main.py", "my_helper.py"]),
            "sent-twice": ("14", False, ["new.py"]),
            "tardy_one": ("12", True, ["a.py"]),
            "typesonly": ("13", False, []),
            "นักเรียนหนึ่ง": ("15", False, ["a.py"]),
            "20231234": ("516", False, ["2027_a.py"]),
            "team_1": ("517", False, ["a.py"]),
            "team_2": ("518", True, ["a.py"]),
        },
    ),
    "gradescope": (
        {"export/submission_metadata.yml": METADATA, "export/submission_1/a.py": ""},
        {
            "First Partner": ("007", False, ["a.py"]),
            "Second Partner": ("second@example.org", False, ["a.py"]),
            "Third Partner": ("007", False, ["a.py"]),
        },
    ),
    "classroom": (
        {
            "hw-4-submissions/hw-4-some-login/.git/HEAD": "",
            "hw-4-submissions/hw-4-some-login/a.py": "",
            "hw-4-submissions/hw-4-some-other/b.py": "",
        },
        {
            "some-login": ("some-login", False, ["a.py"]),
            "some-other": ("some-other", False, ["b.py"]),
        },
    ),
}


def files_of(found, rules=RULES):
    with found.on_disk(rules) as path:
        return list(read_files(FoundEntry(found.name, path), rules).files)


def students(path, rules=RULES):
    found, skipped, hint = find_entrants(path, rules)
    assert (skipped, hint) == ([], None)
    return {each.name: (each.student.id, each.student.late, files_of(each)) for each in found}


@pytest.mark.parametrize("site", DOWNLOADS)
def test_a_zip_is_recognised_and_a_folder_only_gets_a_hint_without_the_key(tmp_path, site):
    files, expected = DOWNLOADS[site]
    archive, folder = write(tmp_path / "in/all.zip", zipped(files)), write(tmp_path / "all", files)
    stated = rules_from(f"{{from: {site}}}")
    assert (
        students(archive)
        == students(folder, stated)
        == students(archive.parent, stated)
        == expected
    )
    found, _, hint = find_entrants(folder, RULES)
    assert f"entries: {{from: {site}}}" in hint
    assert not any(each.student for each in found)


CLONES = {
    "cs-hw-4-uni-one/.git/HEAD": "",
    "cs-hw-4-uni-one/.classroom50.yaml": "",
    "cs-hw-4-uni-one/a.py": "",
    "cs-hw-4-uni-two/.git/HEAD": "",
    "cs-hw-4-uni-two/b.py": "",
}
GRADED = CLONES | {
    "cs-hw-4-uni-one/result.json": "{}",
    "cs-hw-4-uni-one/results.json": "[]",
    "scores.csv": "username,first_name,last_name,score\nUni-One,First,Student,3\nuni-two,,,\n",
}
LOGINS = {"uni-one": ("uni-one", False, ["a.py"]), "uni-two": ("uni-two", False, ["b.py"])}
DATED = "cs-hw-4_submissions_2027_03_06_T_10_00_00"


@pytest.mark.parametrize(("name", "files"), [(DATED, GRADED), (DATED, CLONES), ("mine", GRADED)])
def test_classroom_50s_clones_need_no_key(tmp_path, name, files):
    folder = write(tmp_path / name, files)
    archive = write(tmp_path / "a.zip", zipped({f"{name}/{k}": v for k, v in files.items()}))
    assert students(folder) == students(archive) == LOGINS
    names = [each.student.name for each in find_entrants(folder, RULES).found]
    assert names == ["First Student" if files is GRADED else "uni-one", "uni-two"]


def test_classroom_50s_web_app_gives_a_zip_for_each_login(tmp_path):
    files = {
        f"{login}.zip": zipped({f"org-cs-hw-4-{login}-1a2b3c4/{source}": ""})
        for login, (_, _, [source]) in LOGINS.items()
    }
    assert students(write(tmp_path / "cs-hw-4-submissions (1).zip", zipped(files))) == LOGINS
    found, _, hint = find_entrants(write(tmp_path / "picked", files), RULES)
    assert ([each.name for each in found], hint) == (list(LOGINS), None)


@pytest.mark.parametrize("logins", [("login", "some-one"), ("group-1", "group-2")])
def test_plain_clones_lose_what_all_their_names_begin_with(tmp_path, logins):
    files = {f"hw-4-{login}/{name}": "" for login in logins for name in (".git/HEAD", "a.py")}
    assert tuple(students(write(tmp_path / "all.zip", zipped(files)))) == logins
    folder = write(tmp_path / "all", files | {"model/a.py": "", "notes.txt": ""})
    for rules, start in ((RULES, "hw-4-"), (rules_from("{from: classroom}"), "")):
        found, skipped, _ = find_entrants(folder, rules)
        assert {each.name for each in found} == {"model", *(start + each for each in logins)}
        assert [each.name for each in skipped] == ["notes.txt"]


def test_gradescope_says_when_it_was_sent(tmp_path):
    found = find_entrants(
        write(tmp_path / "a.zip", zipped(DOWNLOADS["gradescope"][0])), RULES
    ).found
    assert found[0].student.received.isoformat() == "2027-06-13T21:05:00-04:00"


def test_a_damaged_or_huge_submission_costs_only_its_author(tmp_path):
    rules = rules_from("{source_kb: 1, source_files: 2}")
    files = {
        "damaged_1_1_a.py": "to be damaged",
        "huge_2_2_a.py": "#" * 2_000_000,
        "escapes_3_3_x/../../a.py": "",
        "sound_4_4_a.py": "",
    }
    data = zipped(files, method=0).replace(b"to be damaged", b"is now spoilt")
    *faulty, sound = find_entrants(write(tmp_path / "all.zip", data), rules).found
    for found, said in zip(
        faulty, ("is damaged", "leads out", "the largest file is a.py"), strict=True
    ):
        with pytest.raises(BuildError, match=said):
            files_of(found, rules)
        assert found.sent() != sound.sent()
    assert files_of(sound, rules) == ["a.py"]


def test_what_a_teacher_adds_to_the_folder_is_an_entry_too(tmp_path):
    folder = write(tmp_path / "all", DOWNLOADS["moodle"][0] | {"model-answer.py": ""})
    found = find_entrants(folder, rules_from("{from: moodle}")).found
    assert [each.name for each in found if not each.student] == ["model-answer"]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (zipped({"a.py": ""}), "is a file; give the folder of entries or a course site's zip"),
        (zipped(DOWNLOADS["moodle"][0])[:-30], "is damaged, or is no zip; download it again"),
        (zipped({"submission_metadata.yml": "[", "submission_1/a": ""}), "yml is damaged"),
    ],
)
def test_another_file_is_refused(tmp_path, content, said):
    with pytest.raises(InputError, match=said):
        find_entrants(write(tmp_path / "all.zip", content), RULES)
