"""Classifying pictures with a convolutional network."""
