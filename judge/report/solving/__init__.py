"""What `judge solve` shows: its answers as lines, as JSON and as a page."""
