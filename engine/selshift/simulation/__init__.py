"""Simulation of genes on painted trees."""
