problem_format_version: 2025-09
type: scoring
name: Stairs
uuid: 9d33eeef-b15e-48e8-9183-22ccec326cdc
limits:
  time_limit: 1
  memory: 512
