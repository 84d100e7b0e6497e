"""What the draws say of each site."""

from typing import NamedTuple

import numpy as np

from selshift.detectors.diffsel.chain import fitnesses, preferences
from selshift.detectors.diffsel.convergence import convergence
from selshift.runtime.job import Job

_BLOCK_VALUES = 2**21


class Effects(NamedTuple):
    """Effects are centred over amino acids, and are (site, foreground × amino acid).

    Attributes:
        positive: The posterior probability that an effect is.
        leading: Each site's effect whose sign is surest; of several such, the largest.
        rhat, ess: Of that effect.
    """

    means: np.ndarray
    positive: np.ndarray
    leading: np.ndarray
    rhat: np.ndarray
    ess: np.ndarray


class Intervals(NamedTuple):
    """The central 95%, with a last axis of (lower, upper); and the mean profiles."""

    effects: np.ndarray
    profiles: np.ndarray
    mean_profiles: np.ndarray


def centred_effects(points: np.ndarray) -> np.ndarray:
    effects = points[..., 1:, :].astype(np.float32)
    effects -= effects.mean(axis=-1, keepdims=True)
    return effects.reshape(*points.shape[:-2], -1)


def summarise_effects(points: np.ndarray, job: Job) -> Effects:
    def summarise(block: np.ndarray) -> Effects:
        effects = centred_effects(block)
        means, positive = effects.mean(axis=(0, 1), dtype=float), (effects > 0).mean(axis=(0, 1))
        sureness = np.abs(2 * positive - 1).round(9)
        leading = np.lexsort((np.abs(means), sureness))[:, -1]
        traces = effects[:, :, np.arange(len(leading)), leading]
        return Effects(means, positive, leading, *convergence(traces))

    return Effects(*map(np.concatenate, zip(*job.map(summarise, _blocks(points)), strict=True)))


def credible_intervals(points: np.ndarray, job: Job) -> Intervals:
    def summarise(block: np.ndarray) -> Intervals:
        profiles = preferences(fitnesses(block.astype(np.float32)))
        means = profiles.mean(axis=(0, 1), dtype=float)
        return Intervals(central(centred_effects(block)), central(profiles), means)

    return Intervals(*map(np.concatenate, zip(*job.map(summarise, _blocks(points)), strict=True)))


def central(draws: np.ndarray) -> np.ndarray:
    """The 95% interval over (chain, draw, …), as (…, lower or upper)."""
    pooled = np.sort(np.moveaxis(draws.reshape(-1, *draws.shape[2:]), 0, -1).copy())
    tail = round(0.025 * pooled.shape[-1])
    return pooled[..., [tail, -1 - tail]].astype(float)


def _blocks(points: np.ndarray) -> list[np.ndarray]:
    size = max(1, _BLOCK_VALUES // points[:, :, 0].size)
    return np.split(points, range(size, points.shape[2], size), axis=2)
