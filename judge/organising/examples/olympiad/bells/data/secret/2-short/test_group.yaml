max_score: 35
