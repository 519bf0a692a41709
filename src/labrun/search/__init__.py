"""Sequential learning: finding the best of a pool in few measurements."""
