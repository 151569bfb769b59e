"""An optimal solver for word puzzles."""
