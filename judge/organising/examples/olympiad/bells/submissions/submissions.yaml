partially_accepted/first_bell.py:
  score: 25
partially_accepted/sieve.py:
  score: 35
