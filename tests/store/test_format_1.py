"""format-1/ is a contest as the first release left it. It must open for ever."""

import json
import shutil
from pathlib import Path

from tests.harness import Shell


def test_a_store_in_format_1_is_published_whole_and_judged_on(tmp_path, host):
    folder = shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "contest")
    (folder / ".judge").mkdir()
    (folder / "store.sqlite").rename(folder / ".judge/store.sqlite")
    shell = Shell(folder)

    assert shell.judge("publish", "site", "--reveal").returncode == 0
    entries = json.loads((folder / "site/leaderboard.json").read_text())["entries"]
    assert [(e["name"], e["steps"], e["rounds"], e["previous_rank"]) for e in entries] == [
        ("shortest", 3, 2, 1),
        ("longer", 4, 2, 2),
        ("always-none", None, 0, None),
        ("broken", None, 0, None),
    ]
    assert shell.judge("audit", "site").returncode == 0
    assert shell.run("--rounds", "0")["by_name"]["shortest"]["rank"] == 1
