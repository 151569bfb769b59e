"""The static site: it works from a folder, without scripts, and asks no other host for anything."""
