"""From source files to a program, and the command that starts it."""
