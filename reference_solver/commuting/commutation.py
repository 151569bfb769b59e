"""Strings in which some neighbouring letters may swap: Mazurkiewicz's traces."""

from collections.abc import Iterator
from itertools import combinations, product

from reference_solver.commuting.evidence import ALPHABET, Equation


class Commutation:
    """The pairs that are known to commute so far, and what can be done with strings by them."""

    def __init__(self) -> None:
        # What each letter cannot pass, itself included: copies of a letter keep their order.
        self._blockers = {letter: set(ALPHABET) for letter in ALPHABET}

    def add(self, pair: str) -> None:
        self._blockers[pair[0]].discard(pair[1])
        self._blockers[pair[1]].discard(pair[0])

    def commute(self, a: str, b: str) -> bool:
        return b not in self._blockers[a]

    def all_commute(self, text: str) -> bool:
        letters = set(text)
        return all(len(self._blockers[letter] & letters) == 1 for letter in letters)

    def cancel(self, left: str, right: str) -> tuple[str, Equation, str]:
        """Take from two anagrams all that can be brought to the front, or the back, of both.

        Gives the front, what is left of each, and the back.
        """
        front, left, right = self._cancel_front(left, right)
        back, left, right = self._cancel_front(left[::-1], right[::-1])
        return front, (left[::-1], right[::-1]), back[::-1]

    def cancel_neatly(self, left: str, right: str) -> tuple[str, Equation, str]:
        """Like `cancel`, but slower, to spare a reader the swaps that are not needed."""
        left = self._toward(left, right)
        right = self._toward(right, left)
        outer_front, inner, outer_back = _NO_SWAPS.cancel(left, right)
        front, residue, back = self.cancel(*inner)
        return outer_front + front, residue, back + outer_back

    def normal(self, text: str) -> str:
        """The alphabetically first of the strings that swaps can make of this one."""
        done = ""
        for letter in text:
            blockers = self._blockers[letter]
            place = index = len(done)
            while index and done[index - 1] not in blockers:
                index -= 1
                if done[index] > letter:
                    place = index
            done = done[:place] + letter + done[place:]
        return done

    def around(self, part: str, text: str) -> Iterator[tuple[str, str]]:
        """What can stand before and after `part`, when swaps make it appear whole in `text`."""
        choices = []
        for letter in dict.fromkeys(part):
            places = [i for i, other in enumerate(text) if other == letter]
            copies = part.count(letter)
            choices.append([places[i : i + copies] for i in range(len(places) - copies + 1)])
        for choice in product(*choices):
            chosen = {place for places in choice for place in places}
            before = after = passed = ""
            for place, letter in enumerate(text):
                if place in chosen:
                    passed += letter
                elif self._blockers[letter].isdisjoint(passed):
                    before += letter
                else:
                    after += letter
                    passed += letter
            if self.normal(before + part + after) == self.normal(text):
                yield before, after

    def _toward(self, text: str, goal: str) -> str:
        """Make every swap that is allowed and that brings `text` nearer to its anagram."""
        homes = {letter: iter([i for i, c in enumerate(goal) if c == letter]) for letter in goal}
        order: list[int] = []
        for letter in text:
            home, place = next(homes[letter]), len(order)
            blockers = self._blockers[letter]
            while place and order[place - 1] > home and goal[order[place - 1]] not in blockers:
                place -= 1
            order.insert(place, home)
        return "".join(goal[home] for home in order)

    def _cancel_front(self, left: str, right: str) -> tuple[str, str, str]:
        front = kept = ""
        for letter in left:
            blockers = self._blockers[letter]
            if blockers.isdisjoint(kept):
                head, _, tail = right.partition(letter)
                if blockers.isdisjoint(head):
                    front += letter
                    right = head + tail
                    continue
            kept += letter
        return front, kept, right


_NO_SWAPS = Commutation()


def swaps(text: str, goal: str) -> Iterator[tuple[str, str]]:
    """The fewest swaps of neighbours that make `goal`: the two letters, and the string after."""
    for place, letter in enumerate(goal):
        for i in range(text.index(letter, place), place, -1):
            swapped = text[i - 1 : i + 1]
            text = text[: i - 1] + swapped[::-1] + text[i + 1 :]
            yield swapped, text


def pairs_in(text: str) -> Iterator[str]:
    return map("".join, combinations(sorted(set(text)), 2))
