"""Building a folder as its author's IDE would have, without running that or any build tool."""
