"""Running one job and recording it."""
