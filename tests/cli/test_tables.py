"""Tables in a terminal."""

from rich.cells import cell_len

from judge.report.terminal import WIDTH, Indented, NamedRows, Row, plain_text


def shown(*rows):
    return plain_text(
        [NamedRows([Row(["Rank", "Entry", "Score"]), *rows], 1, "right")]
    ).splitlines()


def test_names_stay_text_and_notes_stay_beneath_their_rows():
    assert shown(
        Row(["1=", "[red]x[/] :smile:", "100"], notes=[Indented("a note", 8)]),
        Row(["10 ", "\u6f22\u5b57", "5"]),
    ) == [
        "Rank  Entry              Score",
        "  1=  [red]x[/] :smile:    100",
        "        a note",
        " 10   \u6f22\u5b57                   5",
    ]


def test_only_a_name_is_cut_and_it_is_then_given_in_full():
    for name in ("a long name " * 9, "\u6f22" * 50):
        _, row, *rest = lines = shown(Row(["1 ", name, "1234567890"]))
        assert max(map(cell_len, lines)) == WIDTH
        assert row.endswith("\u2026  1234567890")
        assert "".join("".join(rest).split()) == "infull:" + "".join(name.split())
    assert "9" * 70 in "".join(shown(Row(["1 ", "a name", "9" * 70])))
