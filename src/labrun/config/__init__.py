"""From overrides to a checked config, through Hydra."""
