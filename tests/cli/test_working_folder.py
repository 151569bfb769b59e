"""The folder that a run starts in, and words that are typed."""

import json

import pytest

from tests.harness import SHORTEST, verdicts, write
from tests.in_process import typed

TIDY = """
set -e
[ ! -e left-behind ] && [ "$(cat notes.txt out/log.txt)" = sentsent ] && [ -z "$(ls "$TMPDIR")" ]
cmp dictionary.txt "$1"
echo again | tee left-behind notes.txt out/log.txt > /dev/null
if echo spoilt 2> /dev/null > dictionary.txt; then cmp -s dictionary.txt "$1" && exit 1; fi
"""


def run(arena, *flags):
    results = json.loads(typed(arena.folder, "run", "entries", "--json", *flags).stdout)
    return {entry["name"]: entry for entry in results["entries"]}


@pytest.mark.parametrize("level", ["namespaces", "landlock", "none"])
def test_each_run_has_a_fresh_writable_folder_within_the_scratch_limit(arena, level):
    arena.configure("limits: {scratch_mb: 1}")
    tidy = TIDY.rpartition("if echo")[0] if level == "none" else TIDY
    arena.enter(
        {
            "tidy/main.sh": tidy + SHORTEST,
            "tidy/notes.txt": "sent",
            "tidy/out/log.txt": "sent",
            "laden/main.sh": f"head -c 900000 /dev/zero > more; {SHORTEST}",
            "laden/table.dat": "x" * 3_000_000,
            "greedy.sh": f"head -c 1500000 /dev/zero > more; {SHORTEST}",
        }
    )
    entries = run(arena, "--rounds", 2, "--sandbox", level)
    assert {name: set(verdicts(entry)) for name, entry in entries.items()} == {
        "tidy": {"AC"},
        "laden": {"AC"},
        "greedy": {"OLE"},
    }


def test_the_words_are_typed_and_the_dictionary_replaces_every_copy(arena):
    arena.configure("protocol: {input: stdin, dictionary_name: words.english.txt}")
    script = (
        "set -e; [ $# = 0 ]; cmp words.english.txt src/words.english.txt; grep -qx cog words.e*\n"
        f': >> words.english.txt; read -r a; read -r b; ! read -r c; set -- - "$a" "$b"\n{SHORTEST}'
    )
    own = {f"typed/{folder}words.english.txt": "x" * 3_000_000 for folder in ("", "src/")}
    arena.enter({"typed/main.sh": script} | own)
    assert verdicts(run(arena, "--rounds", 0)["typed"]) == ["AC", "AC"]
    typed(arena.folder, "kit", "kit")
    rules = (arena.folder / "kit/RULES.md").read_text()
    assert "reads from standard input\n\n    START\n    END\n\n`words.english.txt` in the" in rules
    assert "Accepted" in typed(arena.folder / "kit", "validate", "../entries/typed").stdout
    write(arena.folder, {"puzzles/contest.yaml": "protocol: {dictionary_name: ../words}"})
    assert "a name such as words.txt" in typed(arena.folder, "verify", status=2).stderr


STALE, TOTAL = "1\n2\n", "print(sum(map(int, open({}))))"
LISTING = "import glob\nprint(sum(int(open(name).read()) for name in glob.glob('parts/*.num')))"
RESOURCE = """package app;
public class Total { public static void main(String[] a) {
    var numbers = new java.util.Scanner(Total.class.getResourceAsStream("numbers.txt"));
    System.out.println(numbers.nextInt() + numbers.nextInt());
} }"""
WITH_OWN_DATA = {
    "same": {"main.py": TOTAL.format("'numbers.txt'"), "numbers.txt": STALE},
    "large": {"main.py": TOTAL.format("'NUMBERS.txt'"), "NUMBERS.txt": STALE * 2_000_000},
    "case": {"main.py": TOTAL.format("'Numbers.TXT'"), "Numbers.TXT": STALE},
    "beside": {
        "src/main.py": TOTAL.format("__file__[:-7] + 'numbers.txt'"),
        "src/numbers.txt": STALE,
        "notes.txt": "",
    },
    "folder": {"main.py": TOTAL.format("'numbers.txt'"), "numbers.txt/old": STALE},
    "file": {"main.py": LISTING, "parts": STALE},
    "listing": {"main.py": LISTING, "parts/a.num": "1", "parts/sample.num": "2"},
    "own": {"main.py": "print(open('parts/own.txt').read())", "parts/own.txt": "30"},
    "nearest": {"main.py": "print(10 + int(open('x/parts/a.num').read()))", "x/parts/a.num": "1"},
    "module": {"main.py": "import given\nprint(given.TOTAL)", "given.py": "TOTAL = 3"},
    "support": {"main.py": TOTAL.format("'data/lent.txt'"), "data/lent.txt": STALE},
    "no-copy": {"main.py": "print(open('table.txt').read())", "table.txt": "30"},
    "resource": {"src/Total.java": RESOURCE, "src/numbers.txt": STALE},
}


def test_no_copy_of_the_entrants_takes_the_place_of_the_organisers_file(arena):
    files = {
        "contest.yaml": "game: custom\nscoring: points\nsupport_files: [lent]",
        "1.yaml": "files: [d/numbers.txt, d/a.num, d/parts, d/given.py, d/main.py]\nanswer: d/sum",
        "d/sum": "30",
        "d/numbers.txt": "10\n20\n",
        "d/a.num": "99",
        "d/parts/a.num": "20",
        "d/parts/b.num": "10",
        "d/given.py": "TOTAL = 30",
        "d/main.py": "not the program",
        "lent/lent.txt": "30",
        "lent/library/table.txt": "99",
    }
    write(arena.folder / "sums", files)
    for name, sent in WITH_OWN_DATA.items():
        write(arena.folder / "entries" / name, sent)
    entries = run(arena, "--puzzles", "sums", "--rounds", 0)
    assert {name: verdicts(entry) for name, entry in entries.items()} == {
        name: ["AC"] for name in WITH_OWN_DATA
    }
