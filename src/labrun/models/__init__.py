"""The models, their configs, and their stored form."""
