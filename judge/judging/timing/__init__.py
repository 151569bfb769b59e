"""The rounds in which the valid entries are timed."""
