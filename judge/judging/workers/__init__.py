"""One build or one run: the job, the worker that does it, and the verdict."""
