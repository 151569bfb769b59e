"""Which letters commute, when anagrams are equal and equal ends may be cancelled.

A pair of letters is named by the two in alphabetical order, such as "ab". `search` leads: it proves
pairs by `cancelling` and `combining`, and refutes them by `refuting` and `permuting`. `verifier`
checks the outcome, and shares only the plain values in `evidence` with the rest.
"""
