"""Reading a package of the ICPC's problem package format as a `Problem`."""
