"""Image networks in PyTorch."""
