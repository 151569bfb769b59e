max_score: 20
