"""Tables in a terminal."""

from rich.cells import cell_len

from judge.report.terminal import WIDTH, Indented, NamedRows, TableRow, plain_text
from judge.report.verification import GroupResult, SubmissionResult, Verification, package_table


def shown(*rows):
    return plain_text(
        [NamedRows([TableRow(["Rank", "Entry", "Score"]), *rows], 1, "right")]
    ).splitlines()


def test_names_stay_text_and_notes_stay_beneath_their_rows():
    assert shown(
        TableRow(["1=", "[red]x[/] :smile:", "100"], notes=[Indented("a note", 8)]),
        TableRow(["10 ", "\u6f22\u5b57", "5"]),
    ) == [
        "Rank  Entry              Score",
        "  1=  [red]x[/] :smile:    100",
        "        a note",
        " 10   \u6f22\u5b57                   5",
    ]


def test_only_a_name_is_cut_and_it_is_then_given_in_full():
    for name in ("a long name " * 9, "\u6f22" * 50):
        _, row, *rest = lines = shown(TableRow(["1 ", name, "1234567890"]))
        assert max(map(cell_len, lines)) == WIDTH
        assert row.endswith("\u2026  1234567890")
        assert "".join("".join(rest).split()) == "infull:" + "".join(name.split())
    assert "9" * 70 in "".join(shown(TableRow(["1 ", "a name", "9" * 70])))


def test_groups_that_do_not_fit_as_columns_are_listed_beneath_each_submission():
    groups = {f"secret/group-{n}": GroupResult("AC", 5) for n in range(20)}
    row = SubmissionResult(path="accepted/a.c", verdict="AC", ok=True, language="C", groups=groups)
    found = Verification(
        id="",
        title="Sum",
        time_limit=1,
        time_limit_derived=False,
        cases=20,
        groups=list(groups),
        submissions=[row],
    )
    lines = plain_text(package_table(found)).splitlines()
    assert lines[2:4] == ["Submission    Verdict  Slowest", "accepted/a.c  AC       -        ok"]
    assert " ".join(lines[4:]).split() == ", ".join(f"group-{n}: AC 5" for n in range(20)).split()
    assert max(map(len, lines)) <= WIDTH
