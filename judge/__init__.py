"""A contest judge. Its interface is the `judge` command; these modules are private."""
