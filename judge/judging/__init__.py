"""Build, check, time, rank. `contest.py` is the whole story on one page."""
