"""Genome scans: setting one up, and reading its results."""
