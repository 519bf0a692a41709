"""Many jobs under one parent run: grids, sheets and tuning."""
