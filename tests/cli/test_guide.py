import json
import os
import re
import subprocess
import sys

from tests.harness import ROOT


def test_the_guide_leads_from_an_empty_folder_to_audited_standings(tmp_path, host):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/guide.md").read_text(), re.DOTALL)
    script = f'judge() {{ "{sys.executable}" -m judge "$@"; }}\n{"".join(blocks)}'
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.endswith("Audit passed.\n")
    for folder, part, count in (("live", "provisional", 5), ("site", "secret", 10)):
        board = json.loads((tmp_path / "knapsack" / folder / "leaderboard.json").read_text())
        assert (board["part"], board["scoring"], len(board["puzzles"])) == (part, "relative", count)
        first, second = board["entries"]
        assert (first["name"], second["rank"]) == ("densest-first", 2)
        assert 100 >= first["score"] > second["score"] > 0
