problem_format_version: 2025-09
type: pass-fail
name: Stamps
uuid: 5147aa8e-ce76-4805-b4b3-7ba7e498ffb6
limits:
  time_limit: 1
  memory: 512
