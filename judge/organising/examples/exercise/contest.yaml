# `judge verify` checks this file, and docs/exercise.md goes from here to the marks.
title: Temperatures
game: custom

# What students read, in Markdown.
task: |
  Read a number of days, from 1 to 100, and then each day's temperature: a whole number on a line
  of its own. Print the average temperature, to at least two decimals, and then the highest.

# Students never get it. `judge answers` runs it on each NAME.in, and writes NAME.ans.
model_answer: model.py

# Programs may prompt and label their answers, and a number may be off by 0.01.
checker_args: ignore_prompts float_absolute_tolerance 0.01

# Each group is a folder of cases, and earns its points if all of them are passed.
# Students get the cases in sample/, which earn nothing.
scoring: points
groups: {ordinary: 60, freezing: 20, extremes: 20}

limits: {cpu_seconds: 5, memory_mb: 512}

# The kit tells students that their source is never published.
private_sources: true
