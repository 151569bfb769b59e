"""Small problem packages, all of one task: add the two numbers."""

import io
import json
import stat
import zipfile

from tests.harness import write
from tests.in_process import typed

ADDS = "read -r a b; echo $((a + b))\n"
SUBTRACTS = "read -r a b; echo $((a - b))\n"
ADDS_SMALL = 'read -r a b; [ "$a" -lt 100 ] && echo $((a + b)) || echo 0\n'
SPINS = "while :; do :; done\n"
NEW = "problem_format_version: 2025-09\nname: Sum\n"
QUICK = "limits: {time_limit: 0.2, time_resolution: 0.1}\n"


class Link(str):
    """As a file's content: where it leads."""


def case(name, a, b):
    return {f"data/{name}.in": f"{a} {b}\n", f"data/{name}.ans": f"{a + b}\n"}


PLAIN = {
    "problem.yaml": NEW + QUICK,
    "statement/problem.en.md": "Add the two numbers.\n",
    "input_validators/pair.sh": "grep -qx '[0-9]* [0-9]*' && exit 42; echo no pair >&2; exit 43\n",
    "submissions/accepted/adds.sh": ADDS,
    **case("sample/1", 1, 2),
    **case("secret/1", 30, 4),
    **case("secret/2", 500, 60),
}
LEGACY = PLAIN | {"problem.yaml": QUICK}
GROUPED = {name: content for name, content in PLAIN.items() if "data/secret" not in name} | {
    **case("secret/a/1", 30, 4),
    **case("secret/a/2", 31, 0),
    **case("secret/b/1", 32, 5),
    **case("secret/b/2", 500, 60),
    **case("secret/b/3", 33, 6),
}
# The number to guess is the input. Each guess is answered with <, > or =.
GUESS = {
    "problem.yaml": f"{NEW}type: interactive\n{QUICK}",
    "statement/problem.en.md": "Guess the number.\n",
    "output_validator/guess.sh": """read -r goal < "$1"
        for _ in 1 2 3 4 5; do
            read -r guess && [ "$guess" -ge 1 ] ||
                { echo "no guess" > "$3teammessage.txt"; exit 43; }
            [ "$guess" = "$goal" ] && echo = && exit 42
            [ "$guess" -lt "$goal" ] && echo '>' || echo '<'
        done; exit 43""",
    "data/sample/1.in": "7\n",
    "data/sample/1.ans": "",
    "data/sample/1.interaction": ">8\n<<\n>7\n<=\n",
    "data/secret/1.in": "13\n",
    "data/secret/1.ans": "",
}
BISECTS = """low=1 high=16
    while echo $((mid = (low + high) / 2)) && read -r reply && [ "$reply" != = ]; do
        [ "$reply" = '>' ] && low=$((mid + 1)) || high=$((mid - 1))
    done
"""


def make(folder, files):
    """None leaves a file out."""
    files = {name: content for name, content in files.items() if content is not None}
    write(folder, {name: each for name, each in files.items() if not isinstance(each, Link)})
    for name, target in files.items():
        if isinstance(target, Link):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(target)
    return folder


def zipped(files, top="sum/"):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            info = zipfile.ZipInfo(top + name)
            info.external_attr = (stat.S_IFLNK if isinstance(content, Link) else stat.S_IFREG) << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def beneath(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def run(folder, files, entries, *flags):
    """The entries of `judge run --json`, by name."""
    make(folder, beneath("sum", files) | beneath("entries", entries))
    done = typed(folder, "run", "entries", "--puzzles", "sum", "--json", "--rounds", 0, *flags)
    return {entry["name"]: entry for entry in json.loads(done.stdout)["entries"]}


def verify(folder, files, status=0):
    """The JSON, with `by_path` added."""
    make(folder / "sum", files)
    found = json.loads(typed(folder, "verify", "--puzzles", "sum", "--json", status=status).stdout)
    return found | {"by_path": {each["path"]: each for each in found.get("submissions", [])}}


def verdicts(entries):
    return {name: " ".join(r["verdict"] for r in each["runs"]) for name, each in entries.items()}
