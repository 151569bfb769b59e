# Every key is optional, and these are the defaults. docs/formats.md lists them all.
title: CAT-DOG
game: catdog
limits:
  cpu_seconds: 5
  wall_seconds: 15
  memory_mb: 512
  output_kb: 1024
tie_break: adaptive
timing:
  rounds: 5
  max_rounds: 10000
  budget_seconds: 60
  margin: 0.001
