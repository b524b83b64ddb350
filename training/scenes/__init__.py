"""Real hands, cut out and regloved, in rooms that the data set never shows."""
