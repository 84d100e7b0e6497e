"""Simulated genes with a known truth, and the measures of how well a detector recovers it."""

from selshift.simulation.omega import simulate_omega
from selshift.simulation.scenario import Scenario
from selshift.simulation.simulator import Simulation, simulate

__all__ = ["Scenario", "Simulation", "simulate", "simulate_omega"]
