"""Build, check, time, rank. Verdicts, statistics and ranking are pure functions."""
