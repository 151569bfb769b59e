"""Trying a problem package against its own validators and submissions."""
