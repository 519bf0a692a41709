"""Choosing what to measure next in a real campaign."""
