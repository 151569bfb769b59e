"""What the last release of the store's format 2, and of the method's version 2, made."""

import json

from tests.harness import c_entry
from tests.in_process import typed
from tests.released.history import ONLY_THE_PAGES_UNCHECKED, installed

RELEASE = "8b7205d"


def test_its_store_and_site_keep_their_own_method(arena, tmp_path_factory):
    released = installed(RELEASE, tmp_path_factory.mktemp("released"))
    arena.configure("timing: {rounds: 1, budget_seconds: 0}")
    arena.enter({"quicker.c": c_entry("burn(0.05);"), "slower.c": c_entry("burn(0.062);")})
    released(arena.folder, "kit", "kit")
    released(arena.folder, "run", "entries")
    released(arena.folder, "publish", "old-site", "--reveal")
    announced = "--fingerprint", (arena.folder / "kit/fingerprint.txt").read_text()

    def ranks(site, said="Audit passed"):
        assert said in typed(arena.folder, "audit", site, *announced).stdout
        entries = json.loads((arena.folder / site / "leaderboard.json").read_text())["entries"]
        return [entry["rank"] for entry in entries]

    typed(arena.folder, "publish", "site", "--reveal")
    assert ranks("old-site", ONLY_THE_PAGES_UNCHECKED) == ranks("site") == [1, 1]
    arena.run()
    typed(arena.folder, "publish", "new-site", "--reveal")
    assert ranks("new-site") == [1, 2]
