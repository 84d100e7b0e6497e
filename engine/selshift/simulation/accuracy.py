"""How well scores and calls recover a known truth."""

import math
from typing import NamedTuple

import numpy as np

_Z_95 = 1.959964


class Estimate(NamedTuple):
    """A value and its 95% interval; NaN if there is nothing to estimate it from."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


def precision_recall(scores: np.ndarray, shifted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Precision and recall at each distinct score, from the highest. NaN ranks last."""
    _, ranks = np.unique(np.where(np.isnan(scores), np.inf, -scores), return_inverse=True)
    found = np.bincount(ranks, shifted).cumsum()
    return found / np.bincount(ranks).cumsum(), found / found[-1]


def precision_recall_auc(scores: np.ndarray, shifted: np.ndarray) -> Estimate:
    """Average precision, with the logit interval of Boyd, Eng and Page (2013)."""
    positives = int(shifted.sum())
    if positives in (0, len(shifted)):
        return Estimate()
    precision, recall = precision_recall(scores, shifted)
    area = float(precision @ np.diff(recall, prepend=0))
    if area > 1 - 1e-12:  # The logit is infinite, so this is the binomial interval.
        return Estimate(1.0, proportion(np.ones(positives)).low, 1.0)
    logit, half = math.log(area / (1 - area)), _Z_95 / math.sqrt(positives * area * (1 - area))
    return Estimate(area, *((1 + math.tanh((logit + side) / 2)) / 2 for side in (-half, half)))


def proportion(outcomes: np.ndarray) -> Estimate:
    """The share that is true, with Wilson's interval."""
    if not outcomes.size:
        return Estimate()
    share, padding = float(outcomes.mean()), _Z_95**2 / outcomes.size
    centre = (share + padding / 2) / (1 + padding)
    half = math.sqrt(padding * (share * (1 - share) + padding / 4)) / (1 + padding)
    return Estimate(share, max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half)))
