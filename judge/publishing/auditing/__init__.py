"""Checking a revealed site as a stranger would. Nothing in it is trusted."""
