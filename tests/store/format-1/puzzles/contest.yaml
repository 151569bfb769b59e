dictionary: {min_words: 2}

