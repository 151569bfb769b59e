"""The tie-break's rates, on made-up times: `python -m benchmarks.simulated`.

Seeded contests with the default settings are played through the real schedule and ranking.
"""

from tests.judging.simulation import (
    HUNDRED,
    contests,
    copies,
    pairs,
    parts_copies,
    puts_a_leader_behind,
)

PYTHON = copies("usual", 13, 27_000)
CHAIN = {f"{step}-0": 27_000 * 1.02**step for step in range(30)}
SCENES = {
    "14 Python entries, one 7% dearer": (PYTHON | {"rival": 27_000 * 1.07}, [60], 0.115, 400),
    "One 3% dearer, ten minutes more": (PYTHON | {"rival": 27_000 * 1.03}, [60, 600], 0.115, 50),
    "Two C entries 3.5% apart, 6 s": ({"usual": 6000, "rival": 6000 * 1.035}, [6], 0.05, 400),
    "A hundred copies of four programs": (HUNDRED, [60], 0.115, 40),
    "Seven pairs of copies, 3% apart": (pairs(7, 1.03), [60], 0.115, 400),
    "The same, 5% apart": (pairs(7, 1.05), [60], 0.115, 400),
    "Twenty pairs, 3% apart": (pairs(20, 1.03), [60], 0.115, 400),
    "The same, ten minutes more": (pairs(20, 1.03), [60, 600], 0.115, 100),
    "Twenty pairs in C, a minute": (pairs(20, 1.03, 4000), [60], 0.115, 100),
    "A winner 8% ahead of thirty, 2% apart": (CHAIN | {"winner": 25_000}, [60], 0.115, 100),
}


def main() -> None:
    for description, (costs, budgets, noise, count) in SCENES.items():
        played = list(contests(costs, *budgets, count=count, noise=noise))
        behind = sum(ranks[-1] == ["rival"] for ranks in played)
        said = f"the rival is behind in {behind}, " * ("rival" in costs)
        alone = sum(ranks[0] == ["winner"] for ranks in played)
        said += f"the winner is alone in {alone}, " * ("winner" in costs)
        parted = sum(map(parts_copies, played))
        unfair = sum(puts_a_leader_behind(ranks, costs) for ranks in played)
        said += f"copies are parted in {parted}, and one is behind no quicker entry in {unfair}"
        print(f"{description}: of {count}, {said}", flush=True)


if __name__ == "__main__":
    main()
