"""A command and its limits go in, facts come out. Nothing here knows of words or verdicts."""
