"""Programs rely on the keys, and the leaderboard must gain no private one."""

import json

from tests.harness import SHORTEST, write
from tests.in_process import typed

TOP = "format title game sample finished sandbox accounting machine tie_break margin seed"
TOP += " copy_spread warnings puzzles entries {}part scoring problems full_marks"
ENTRY = "name author language rank too_close valid steps over_par cpu_seconds cpu_interval rounds"
ENTRY += " warnings late ruling runs score problems best sole_best adjustments"
RUN = "puzzle verdict steps cpu_seconds reason points"


def keys(text):
    entry = (document := json.loads(text))["entries"][0]
    return [" ".join(each) for each in (document, entry, entry["runs"][0])]


def test_each_document_has_its_own_keys_in_order(arena):
    write(arena.folder, {"right.sh": SHORTEST})
    private = f"{TOP} work skipped identical cluster_machines timed_on"
    below = [f"{ENTRY} build_log student counted", f"{RUN} memory_kb stderr"]
    filed = typed(arena.folder, "submit", "right.sh", "--json").stdout
    assert keys(filed) == [private.format("submission "), *below]
    receipt = json.loads(filed)["submission"]
    assert " ".join(receipt) == "name problem number received late sha256 counts"

    judged = typed(arena.folder, "run", "entries", "--rounds", 0, "--json").stdout
    assert keys(judged) == [private.format(""), *below]

    typed(arena.folder, "publish", "site")
    public = f"{TOP.format('')} objective unit revealed provisional practice fingerprint gone"
    public += " frozen"
    published = (arena.folder / "site/leaderboard.json").read_text()
    assert keys(published) == [public, f"{ENTRY} previous_rank", RUN]
