"""A contest's folder, read into frozen values."""
