dictionary:
  min_words: 2
  max_words: 8000
  min_length: 3
  max_length: 9
  shared_with_samples: false
require_optimal: false
format: 1
title: CAT-DOG
game: catdog
practice: false
limits:
  cpu_seconds: 5.0
  wall_seconds: 15.0
  memory_mb: 512
  output_kb: 1024
  processes: 64
  open_files: 256
  scratch_mb: 64
tie_break: adaptive
timing:
  rounds: 5
  max_rounds: 8
  budget_seconds: 30.0
  margin: 0.01
require_exit_zero: false
entries:
  own_builds: true
  source_kb: 4096
  source_files: 1000
  product_mb: 64
  build:
    cpu_seconds: 60
    wall_seconds: 120
    memory_mb: 2048
    output_kb: 4096
    processes: 256
    open_files: 1024
    scratch_mb: 512
languages: {}
