"""One neuron learns whether a > b."""
