"""A contest of three problems, each with another game or scoring, and entrants for it."""

from tests.entries.support import zipped
from tests.harness import LONGER, SHORTEST

ADDS = "read -r a b; echo $((a + b))\n"
WORDS = "cat\ncog\ncot\ndog\ngot\nrat\ntag\n"

PUZZLES = {
    "puzzles/contest.yaml": (
        "title: Homework\ntie_break: none\nproblems: {words: 50, sum: 30, tour: 20}\n"
    ),
    "puzzles/words/contest.yaml": "scoring: relative\ndictionary: {min_words: 2}\n",
    "puzzles/words/words.txt": WORDS,
    "puzzles/words/1.yaml": "dictionary: words.txt\nstart: cat\nend: dog\n",
    "puzzles/words/sample/words.txt": f"{WORDS}yak\n",
    "puzzles/words/sample/1.yaml": "dictionary: words.txt\nstart: cat\nend: dog\n",
    "puzzles/sum/contest.yaml": "game: custom\ntitle: Two numbers\nlimits: {cpu_seconds: 1}\n",
    "puzzles/sum/1.in": "1 2\n",
    "puzzles/sum/1.ans": "3\n",
    "puzzles/sum/2.in": "2 2\n",
    "puzzles/sum/2.ans": "4\n",
    "puzzles/sum/sample/1.in": "5 6\n",
    "puzzles/sum/sample/1.ans": "11\n",
    "puzzles/tour/contest.yaml": "game: custom\nchecker: check.sh\nscoring: relative\n",
    "puzzles/tour/check.sh": 'grep -ax "[0-9]*" > "$3score.txt" && exit 42; exit 43\n',
    "puzzles/tour/1.yaml": "args: secret",
    "puzzles/tour/sample/1.yaml": "args: public",
}
ENTRANTS = {
    "entries/complete/words.sh": SHORTEST,
    "entries/complete/Sum.sh": ADDS,
    "entries/complete/tour/main.sh": "echo 20",
    "entries/complete/sum.pdf": "a report",
    "entries/zipped.zip": zipped({"top/words.sh": LONGER, "top/tour.sh": "echo 10"}),
    "entries/unfinished/words.c": "int main( {",
    "entries/unfinished/sum.sh": "echo 4",
    "entries/unreadable.zip": "not an archive",
}
STANDINGS = [
    ("complete", 90, {"words": 50, "sum": 30, "tour": 10}),
    ("zipped", 57.5, {"words": 37.5, "sum": 0, "tour": 20}),
    ("unfinished", 15, {"words": 0, "sum": 15, "tour": 0}),
    ("unreadable", 0, {"words": 0, "sum": 0, "tour": 0}),
]


def standings(results):
    return [(entry["name"], entry["score"], entry["problems"]) for entry in results["entries"]]
