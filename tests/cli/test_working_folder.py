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
