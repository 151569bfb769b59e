problem_format_version: 2025-09
type: pass-fail
name: Lockers
uuid: 6d5412b3-9ecc-4a37-8393-c60f8e55a6c4
limits:
  time_limit: 1
  memory: 512
