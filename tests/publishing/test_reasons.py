"""A ruling's reason gives away no puzzle and no person."""

import json

import pytest

from judge.publishing.mentions import Text, parts_of_a_name
from tests.in_process import append, contents, typed


def rule(contest, **reasons):
    ruling = json.dumps({"disqualify": "twin", **reasons})
    append(contest / "puzzles/contest.yaml", f"rulings: [{ruling}]")


@pytest.mark.parametrize(
    ("name", "reason", "is_named"),
    [
        ("Xu Qi", "It has the comments of Xu.", True),
        ("Quickest", "A copy of QUICKEST", True),
        ("Détour", "It is detour's", True),
        ("Größe", "Groesse wrote it", True),
        ("Mueller", "Müller wrote it", True),
        ("Mueller", "See hwMu\u0308ller.c", True),
        ("s1234567", "A copy from student 1234567", True),
        ("team2026", "It is from 2026", False),
        ("Greedy", "See hw4_GreedyLadder.java", True),
        ("greedy", "See mygreedy2.py", True),
        ("最短路径", "与最短路径的代码相同", True),
        ("最短 路径", "抄袭了路径的", True),
        ("Xu Qi", "The quixotic exuberance", False),
        ("Greedy", "It agrees with another", False),
    ],
)
def test_a_name_is_found_however_it_is_spelt(name, reason, is_named):
    assert any(map(Text(reason).has_name, parts_of_a_name(name))) == is_named


@pytest.mark.parametrize("secret", ["2-stuck", "quagga", "QZJ", "xvk"])
def test_a_secret_puzzle_is_guarded_until_the_reveal(contest, secret):
    rule(contest, reason=f"It prints a remembered answer for {secret}.")
    said = typed(contest, "publish", "site", status=2).stderr
    assert "contest.yaml:3: the reason has" in said
    typed(contest, "publish", "site", "--reveal")


def test_it_is_guarded_on_the_samples_too_whose_own_words_are_free(contest):
    typed(contest, "run", "entries", "--sample")
    rule(contest, reason="It knows cat to dog, and qzj.")
    said = typed(contest, "publish", "site", "--sample", status=2).stderr
    assert "the reason has 'qzj'" in said


def test_an_anonymous_site_has_no_reason_and_promises_none(contest):
    rule(contest, reason="Nickname copied it.")
    typed(contest, "publish", "site", "--anonymous")
    everything = b"".join(contents(contest / "site").values())
    assert b"disqualified" in everything
    assert b"Nickname" not in everything
    assert b"reason for any failure" not in everything


def test_a_public_reason_is_published_in_its_place_and_guarded(contest):
    rule(contest, reason="It knows qzj.", public_reason="It is by authored.")
    assert "'authored'" in typed(contest, "publish", "site", "--anonymous", status=2).stderr
    typed(contest, "publish", "site")
    everything = b"".join(contents(contest / "site").values())
    assert b"It is by authored." in everything
    assert b"qzj" not in everything
    typed(contest, "feedback", "private")
    assert "It knows qzj." in (contest / "private/twin.txt").read_text()
