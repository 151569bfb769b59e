import ast
from pathlib import Path

import pytest

from reference_solver import commuting_letters, verify_chart
from reference_solver.commuting import verifier
from reference_solver.commuting.evidence import (
    Chart,
    Lemma,
    Permutations,
    Projection,
    Step,
    Weighting,
)

WORDS = ["dire", "ride", "dirten", "rident", "ten", "net", "affy", "yaff", "abby", "baby"]
ABBY = Lemma("abby", (Step("abby", "baby", "baby", True),), "ab", "ba")
PROOF = commuting_letters(WORDS).proofs["en"]


def flaws_of_proof(pair, proof, words=WORDS):
    return verify_chart(words, Chart({pair: tuple(proof)}, {}))


def tampered(lemma):
    """The lemma with each of its strings, in turn, made wrong by one letter."""
    for field in ("start", "left", "right"):
        yield lemma._replace(**{field: "z" + getattr(lemma, field)[1:]})
    for i, step in enumerate(lemma.steps):
        wrong = [step._replace(**{f: "z" + getattr(step, f)[1:]}) for f in ("old", "new", "result")]
        for steps in [(), *zip(wrong)]:
            yield lemma._replace(steps=lemma.steps[:i] + steps + lemma.steps[i + 1 :])


def test_sound_proofs_are_accepted():
    assert flaws_of_proof("ab", [ABBY]) == flaws_of_proof("en", PROOF) == []


def test_no_letter_step_or_lemma_of_a_proof_can_be_changed_or_left_out():
    assert len(PROOF) > 1
    for i, lemma in enumerate(PROOF):
        for lemmas in [(), *zip(tampered(lemma))]:
            assert flaws_of_proof("en", PROOF[:i] + lemmas + PROOF[i + 1 :])


@pytest.mark.parametrize("missing", ["dire", "ride", "dirten", "rident", "ten", "net"])
def test_a_proof_needs_each_of_its_words_in_the_list(missing):
    (flaw,) = flaws_of_proof("en", PROOF, [word for word in WORDS if word != missing])
    assert "are not anagrams in the word list" in flaw


@pytest.mark.parametrize(
    ("pair", "proof", "flaw"),
    [
        ("en", PROOF[::-1], "used before it is proved"),
        ("fy", [Lemma("fy", (Step("fy", "yf", "yf", False),), "fy", "yf")], "before it is proved"),
        ("fy", [Lemma("affy", (Step("affy", "yaff", "yaff", True),), "fy", "yf")], "not cancel"),
        ("ab", [Lemma("dire", (Step("dire", "abby", "abby", True),), "ab", "ba")], "not anagrams"),
        ("by", [ABBY], "does not reach by = yb"),
        ("ab", [], "does not reach"),
        ("ba", [ABBY], "not a pair of letters in alphabetical order"),
    ],
)
def test_a_false_argument_is_named(pair, proof, flaw):
    (found,) = flaws_of_proof(pair, proof)
    assert flaw in found


@pytest.mark.parametrize(
    ("pair", "witness", "flaw"),
    [
        ("fy", Projection("fy"), "tells affy from yaff"),
        ("fy", Projection("qz"), "does not tell fy from yf"),
        ("fy", Weighting(3, {"fy": 1}), "tells affy from yaff"),
        ("fy", Weighting(2, {"fy": 2}), "does not tell"),
        ("fy", Weighting(0, {"fy": 1}), "not positive"),
        ("fy", Permutations(3, {"f": (1, 2, 0), "y": (1, 0, 2)}), "tells affy from yaff"),
        ("fy", Permutations(3, {"f": (1, 0, 2), "y": (1, 0, 2)}), "does not tell"),
        ("qz", Permutations(2, {"q": (0, 0), "z": (1, 1)}), "not a permutation"),
        ("qz", "trust me", "no known kind"),
    ],
)
def test_a_false_witness_is_named(pair, witness, flaw):
    (found,) = verify_chart(WORDS, Chart({}, {pair: witness}))
    assert flaw in found


@pytest.mark.parametrize(
    "witness", [Weighting(2, {"fy": 1}), Permutations(3, {"f": (1, 0, 2), "y": (0, 2, 1)})]
)
def test_a_witness_holds_until_the_list_gains_anagrams_that_break_it(witness):
    chart = Chart({}, {"fy": witness})
    assert verify_chart(WORDS, chart) == []
    assert verify_chart([*WORDS, "fyfa"], chart) == ["fy: the witness tells affy from fyfa"]


def test_the_verifier_takes_nothing_from_the_search_but_its_values():
    nodes = list(ast.walk(ast.parse(Path(verifier.__file__).read_text())))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    ours = {module for module in modules if module.startswith("reference_solver")}
    assert ours == {"reference_solver.commuting.evidence"}
