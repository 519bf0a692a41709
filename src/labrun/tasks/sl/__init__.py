"""Sequential learning on a pool of measured materials."""
