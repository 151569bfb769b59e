import json

from tests.harness import run_the_page


def test_the_guide_leads_from_an_empty_folder_to_audited_standings(tmp_path, host):
    assert run_the_page("guide.md", tmp_path).endswith("Audit passed.\n")
    for folder, part, count in (("live", "provisional", 5), ("site", "secret", 10)):
        board = json.loads((tmp_path / "knapsack" / folder / "leaderboard.json").read_text())
        assert (board["part"], board["scoring"], len(board["puzzles"])) == (part, "relative", count)
        first, second = board["entries"]
        assert (first["name"], second["rank"]) == ("densest-first", 2)
        assert 100 >= first["score"] > second["score"] > 0
