"""An organiser's own game: arguments and files in, and a checker of theirs to score the output."""
