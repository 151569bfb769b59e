"""Only a ruling's public reason is published."""

import json

import pytest

from tests.in_process import append, contents, typed


@pytest.mark.parametrize("flags", [(), ("--reveal",), ("--reveal", "--anonymous")])
def test_a_reason_is_for_the_feedback_alone(contest, flags):
    rulings = [
        {"disqualify": "twin", "reason": "Nickname copied it."},
        {"adjust": "longer", "by": 1, "reason": "Nickname helped."},
        {"out_of_competition": "shortest", "reason": "Nickname", "public_reason": "It is ours."},
    ]
    append(contest / "puzzles/contest.yaml", f"rulings: {json.dumps(rulings)}")
    typed(contest, "publish", "site", *flags)
    site = contents(contest / "site")
    assert b"disqualified" in site["index.html"]
    assert b"It is ours." in site["index.html"]
    assert b"Nickname" not in b"".join(site.values())
    typed(contest, "feedback", "private")
    assert "Nickname copied it." in (contest / "private/twin.txt").read_text()
