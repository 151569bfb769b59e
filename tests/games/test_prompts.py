"""`checker_args: ignore_prompts`, on outputs as beginners print them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.errors import InvalidValueError
from judge.games.base import Accepted
from judge.games.custom.prompts import find_answer
from judge.games.custom.tokens import comparison_of

FIZZ = "1\n2\nFizz\n4\nBuzz"
# By input, answer and flags: the outputs that pass, and those that fail.
OUTPUTS = {
    ("3 4", "7", ""): (
        [
            *("Sum: 7", "Sum=7", "Enter 2 numbers: 7", "7.", "Sum7", "$7", "---7---", "Wait...7"),
            *("3 + 4 = 7", "3+4=7", "3 4\n7", "3 4 7", "3, 4 -> 7", "You entered 3.0 and 4.0\n7"),
            *("a: 3\nb: 4\n7", "Enter number 1\nEnter number 2\n7", "1st number: 2nd number: 7"),
            *("7 is the sum of 3 and 4", "Lab 12, 2027\nThe sum is 7\nBye!"),
            *("Number (1-100): Number (1-100): 7\nPress 0 to quit: ", "\x1b[32m7\x1b[0m"),
            *("Product: 12\nSum: 7", "Sum: 7 (3 + 4)", "Sum: 7 = 3 + 4", "The sum (3 + 4) is 7"),
            *("The sum is 7 (of 2 numbers).", "It is 7 cm (3 and 4)"),
        ],
        [
            *("-7", "Sum: \u22127", "17", "7.0", "0.7", "7e1", "1,7", "Sum:", "Is it 7?"),
            *("6 7", "7 8", "6\n7", "7 or 8", "Sum: 6\nSum: 7", "The sum is 6\nThe sum is 7"),
            *("Enter 7 numbers: 4", "Sum: 7\nSum: 3", "7 (8)", "6 (7)", "Enter two: 6\n7"),
            " ".join(map(str, range(8))),
            "".join(f"Is it {n}? " for n in range(100)) + "\nBye",
            "".join(f"{'x' * n} {n + 100}\n" for n in range(1, 20)) + "Sum: 7",
            "word " * 5000 + "7",
        ],
    ),
    ("3 4", "4", ""): (
        [
            *("4 is larger than 3", "a? b? The number 4 is larger than 3.", "Max: 4 (not 3)"),
            *("The larger of 3 and 4 is 4", "The largest is 4 out of 3, 4", "3 < 4, so it is 4"),
            *(
                "3 is less than 4, so the larger is 4",
                "3 is at position 4",
                "3 is smaller than 4, so 4 wins",
            ),
        ],
        [
            *("3 is larger than 4", "a: b: 3 is the larger of 3 and 4", "Max: 3 (not 4)"),
            *("The larger of 3 and 4 is 3", "The largest is 3 out of 3, 4"),
        ],
    ),
    ("1 3", "2 1 3", ""): (["Distance: 2 (1, 3)", "1 3\nDistance: 2 (1, 3)"], ["It is 2 (3, 1)"]),
    ("9 8", "8.5 9", ""): (["Mean: 8.5 (2 days)\nMax: 9 (day 1)"], ["Mean: 8.5\nMax: 8 (9)"]),
    ("10 3", "3 1", ""): (["3 is the quotient of 10 and 3, remainder 1"], ["3 (1 left, 2)"]),
    ("3 9 5 7", "5 7 9", ""): (["Sorted 3 numbers (5, 7, 9)"], ["Sorted 3 numbers (5, 9, 7)"]),
    ("1 9", "9", ""): (["Sorted 1 numbers (9)"], ["Max: 1 (9)"]),
    ("3 5 9 2", "5.33 9", ""): (["Mean is 5.33 out of 3 numbers, max 9"], ["5.33 out of 3"]),
    ("2 4 6", "2 2 2 3", ""): (["4 = 2 * 2\n6 = 2 * 3"], ["4 = 2 * 2\n6 = 3 * 3"]),
    ("3 4", "Sum: 7", ""): (["The sum is 7", "SUM=7"], ["7", "Total: 7", "7 sum"]),
    ("3 4", "3 4", ""): (["Sorted: [3, 4]", "3 is less than 4"], ["Sorted: [2, 3, 4]", "4 3"]),
    ("3 4", "Sum: 7", "case_sensitive"): (["a? b? Sum = 7"], ["The sum is 7"]),
    ("3\n1\n2\n7", "Average: 3.33", "float_absolute_tolerance 0.01"): (
        ["How many? Number 1: Number 2: Number 3: The average of 3 numbers is 3.3333333."],
        ["n: x: x: x: Average: 3.00", "Average: 3.00\nAverage: 3.33", "Average: 3,33"],
    ),
    ("3 9 4", "9", ""): (
        [
            "3 9 4\n9",
            "You entered 3 9 4\nMax: 9",
            "9 is larger than 3 and 4",
            "9 is the largest of 3, 9, and 4",
        ],
        ["3 9 4", "You entered 3 and 9 and 4", "a: 3\nb: 9\nc: 4\nMax: 4"],
    ),
    ("1 2 3 4", "2 4", ""): (
        ["Evens: [2, 4]", "Numbers? 2\n4", "1 2 3 4\n2 4", "2 is even\n4 is even"],
        ["1 2 3 4", "Evens: 1, 2, 4", "Even: 1\nEven: 2\nEven: 4", "4 2", "2", "2 2 4"],
    ),
    ("5", "2\n3\n5", ""): (
        ["Limit: 2 is prime\n3 is prime\n5 is prime"],
        ["Limit: 1 is prime\n2 is prime\n3 is prime\n5 is prime", "Limit: 1\n2\n3\n5"],
    ),
    ("3", "2 1", ""): (["From: 2 1 Go!"], ["From: 3 2 1"]),
    ("1 2 4", "1\n4\n16", ""): (
        [
            "The square of 1 is 1\nThe square of 2 is 4\nThe square of 4 is 16",
            "1 * 1 = 1\n2 * 2 = 4\n4 * 4 = 16",
            "Number 1: 1\nNumber 2: 4\nNumber 3: 16",
        ],
        ["Number 1: 1\nNumber 2: 2\nNumber 3: 16", "Enter 1 number: a: 2 b: 4 c: 16"],
    ),
    ("7", "prime", ""): (
        ["7 is a prime number.", "Prime or not? Prime!\nGoodbye"],
        ["7 is not prime", "It isn't a prime", "prime composite", "Prime: false", "Prime? "],
    ),
    ("15", "not prime", ""): (
        [
            *("15 is not a prime number", "15 isn't prime.\nHave a nice day!"),
            "This checks if a number is prime.\nn: 15 is not prime\nProgram finished.",
        ],
        ["n: 15 is prime\n15 is not prime", "15 is a prime\n15 isn't prime", "15 is prime"],
    ),
    ("2000", "leap", ""): (
        ["Leap year test\nYear: 2000 is a leap year"],
        ["2000 is not a leap year\n2000 is a leap year"],
    ),
    ("10 20 35", "65 21.67", ""): (
        ["10 + 20 + 35 = 65\n65 / 3 = 21.67", "Total: 65 out of 300\nMean: 21.67/100"],
        ["10 + 20 + 35 = 65\n65 / 3 = 21", "65 / 3 = 21.67 / 2"],
    ),
    ("7", "yes", ""): (["Yes, 7 is prime.", "Yes or no? yes"], ["no yes", "yes no", "yes\nno"]),
    ("5", FIZZ, ""): (
        [f"FizzBuzz\nUp to: {FIZZ}"],
        [f"Up to: Buzz\n{FIZZ}", FIZZ.replace("Fizz", "3\nFizz"), FIZZ.replace("4", "Bang\n4")],
    ),
    ("2", "#.\n.#", ""): (["Size: #.\n.#"], ["Size: .#\n.#", "Size: #.\n##\n.#", "#.\n.#\n.."]),
    ("3 3", "=", ""): (["Two numbers: ="], ["Two numbers: <", "Two numbers: "]),
    ("1 3", "", ""): (["Enter 2 numbers: ", "No evens"], ["Evens: 1"]),
}


def found(output, answer, read="", flags=""):
    how = comparison_of(["ignore_prompts", *flags.split()])
    return find_answer(output.encode(), answer.encode(), read.encode(), how)


@pytest.mark.parametrize(("read", "answer", "flags"), OUTPUTS)
def test_right_answers_are_found_and_wrong_ones_and_guesses_fail(read, answer, flags):
    right, wrong = OUTPUTS[read, answer, flags]
    passing = [e for e in right + wrong if isinstance(found(e, answer, read, flags), Accepted)]
    assert passing == right


def test_an_entrant_is_told_their_own_token_but_never_the_answer():
    rejected = found(output := "2 \u00d7 number:\nSum: 12\n", "987", "3 4")
    assert rejected.reason == "line 2: '12' is not what the answer has there"
    assert "987" in rejected.note
    assert output.encode()[rejected.mismatch[1]] == b"12"
    assert found("avg 14 max 17", "14.5 17", "12 17").reason.startswith("line 1: '14' is not")


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.sampled_from([*"123456", *":?=,.\n", "is", "sum", "or"]), max_size=14))
def test_no_output_passes_for_two_numbers_that_the_input_lacks(pieces):
    output = " ".join(pieces)
    assert sum(isinstance(found(output, each, "8 9"), Accepted) for each in "123456") <= 1


@pytest.mark.parametrize(
    "form", ["{} is larger than {}", "Max: {} ({})", "The max is {} out of {}", "Max: {} (min {})"]
)
def test_nor_does_a_sentence_pass_for_both_numbers_of_the_input(form):
    passes = [isinstance(found(form.format(3, 4), each, "3 4"), Accepted) for each in "34"]
    assert passes == [True, False]


def test_an_answer_is_shown_however_long_the_prompts_before_it():
    [line] = found("Enter a number: " * 9 + "Sum: 7", "7").display
    assert line.text.startswith("... ") and line.text.endswith("number: Sum: 7")


def test_space_cannot_be_both_ignored_and_compared():
    with pytest.raises(InvalidValueError, match="keep one"):
        found("", "", flags="space_change_sensitive")


@pytest.mark.parametrize("output", [b"17\n22\n", b"Width: Height: 17\n22\n"])
def test_a_wrong_number_in_a_list_is_set_beside_the_one_in_its_place(output):
    answer = b"18\n22\n"
    wanted, said = find_answer(output, answer, b"2 9", comparison_of([])).mismatch
    assert (answer[wanted], output[said]) == (b"18", b"17")
