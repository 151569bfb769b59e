problem_format_version: 2025-09
type: scoring
name: Bells
uuid: abda27b5-17d5-4e57-8f75-0158b95e5856
limits:
  time_limit: 1
  memory: 512
