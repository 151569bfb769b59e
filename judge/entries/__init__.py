"""From what an entrant sent to source files: find the entries, unpack them, tidy them."""
