"""From what an entrant sent to a program that can be run: find, read, build, launch."""
