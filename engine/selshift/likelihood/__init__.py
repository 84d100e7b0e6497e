"""Likelihoods, gradients and optimisers: arrays in, arrays out."""
