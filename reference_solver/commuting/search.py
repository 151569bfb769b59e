"""Deciding every pair: the cheap methods first, and each only for the pairs that are still open."""

from collections.abc import Iterable

from reference_solver.commuting.cancelling import anagram_facts, cancel_to_the_end
from reference_solver.commuting.combining import Combiner
from reference_solver.commuting.evidence import PAIRS, Chart, Witness
from reference_solver.commuting.ledger import Ledger
from reference_solver.commuting.permuting import permutation_witnesses
from reference_solver.commuting.refuting import projections, weightings
from reference_solver.words import anagram_classes, only_words

_COMBINING_BUDGET = 10_000_000  # counted in work, not time, so that every machine agrees


def commuting_letters(words: Iterable[str]) -> Chart:
    """A proof for each pair that commutes and a witness for each that does not, where found."""
    ledger = Ledger()
    witnesses: dict[str, Witness] = {}

    def still_open() -> list[str]:
        return [pair for pair in PAIRS if pair not in ledger.pairs and pair not in witnesses]

    facts = anagram_facts(anagram_classes(only_words(words)).values())
    residues = cancel_to_the_end(ledger, facts)
    witnesses |= projections(residues, still_open())
    witnesses |= weightings(residues, ledger.commutation, still_open())
    combiner = Combiner(ledger, _COMBINING_BUDGET)
    while still_open() and combiner.prove_a_pair(residues.values()):
        residues = cancel_to_the_end(ledger, list(residues.values()))
    swaps = [(pair, pair[::-1]) for pair in ledger.pairs]
    witnesses |= permutation_witnesses([*swaps, *residues], still_open())
    proofs = {pair: ledger.proof(pair) for pair in sorted(ledger.pairs)}
    return Chart(proofs, dict(sorted(witnesses.items())))
