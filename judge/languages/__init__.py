"""The languages, as languages.yaml and contest.yaml define them, and this host's toolchains."""
