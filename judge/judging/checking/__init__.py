"""Every entry is built, and run on every puzzle for its verdicts and its score."""
