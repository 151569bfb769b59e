"""A two-puzzle contest in a folder, and the real `judge` command to run on it."""

import contextlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
JUDGE = (sys.executable, "-m", "judge")

# Shell entries for the puzzles below.
SHORTEST = 'case $2 in cat) echo "cat cot cog dog";; *) echo none;; esac | tr " " "\\n"\n'
LONGER = SHORTEST.replace("cat cot cog dog", "cat rat tag got dog")


def c_entry(before=""):
    """A correct entry that first does `before`."""
    return f"""
        #include <signal.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include <time.h>
        #include <unistd.h>
        static inline void burn(double s) {{ while (clock() < s * CLOCKS_PER_SEC) {{}} }}
        int main(int argc, char **argv) {{
            {before}
            puts(strcmp(argv[2], "cat") ? "none" : "cat\\ncot\\ncog\\ndog");
        }}"""


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


class Shell:
    """The `judge` command, typed in one folder."""

    def __init__(self, folder):
        self.folder = folder

    def start(self, *arguments, prefix=(), env=None, **options):
        return subprocess.Popen(
            [*prefix, *JUDGE, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | (env or {}),
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options,
        )

    def judge(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            stdout, stderr = process.communicate()
        assert "Traceback (most recent call last):\n" not in stderr, stderr
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def run(self, *flags, **options):
        """The JSON of `judge run`, with `by_name` added."""
        done = self.judge("run", "entries", "--json", *flags, **options)
        assert done.returncode == 0, done.stderr
        results = json.loads(done.stdout)
        return results | {"by_name": {entry["name"]: entry for entry in results["entries"]}}


class Arena(Shell):
    def __init__(self, folder):
        super().__init__(folder)
        self.configure()
        (folder / "entries").mkdir()
        write(
            folder / "puzzles",
            {
                "words.txt": "cat\ncog\ncot\ndog\ngot\nrat\ntag\ntar\nzzz\n",
                "1-pets.yaml": "dictionary: words.txt\nstart: cat\nend: dog\n",
                "2-stuck.yaml": "dictionary: words.txt\nstart: rat\nend: zzz\n",
                "sample/words.txt": "cat\ncog\ncot\ndog\nyak\n",
                "sample/public.yaml": "dictionary: words.txt\nstart: cat\nend: dog\n",
            },
        )

    def configure(self, settings=""):
        write(self.folder, {"puzzles/contest.yaml": f"dictionary: {{min_words: 2}}\n{settings}\n"})

    def enter(self, files):
        write(self.folder / "entries", files)


def run_the_page(name, folder):
    """Pastes each block of shell in a page of the manual, and returns what they print."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / name).read_text(), re.DOTALL)
    script = f'judge() {{ "{sys.executable}" -m judge "$@"; }}\n{"".join(blocks)}'
    done = subprocess.run(["bash", "-ec", script], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def verdicts(entry):
    return [run["verdict"] for run in entry["runs"]]


def running(name):
    """The living processes of a program."""
    found, comm = [], f"{name}\n".encode()
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            if _read(f"/proc/{pid}/comm") == comm and b") Z " not in _read(f"/proc/{pid}/stat"):
                found.append(int(pid))
    return found


def _read(path):
    """Tests poll with this, and `open` would take most of their time."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 256)
    finally:
        os.close(descriptor)
