"""The organiser's work before the judging: a new contest, the entrants' kit, and submissions."""
