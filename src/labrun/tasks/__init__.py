"""The tasks. Each has a light config module, so that a config is checked without delay."""
