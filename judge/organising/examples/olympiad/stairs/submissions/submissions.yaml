partially_accepted/table.py:
  score: 50
