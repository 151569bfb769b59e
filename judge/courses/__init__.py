"""Course sites: their downloads of submissions, and the sheets that take marks back."""
