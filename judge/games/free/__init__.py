"""Finding the answer in an output that was written for people to read."""
