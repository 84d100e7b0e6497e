"""Whole jobs: load a data set, run detectors on it, and keep the results."""
