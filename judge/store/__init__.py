"""The results store: one SQLite file of builds, verdicts, raw samples and past standings."""
