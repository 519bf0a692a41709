"""Learning a table's target from its other columns."""
