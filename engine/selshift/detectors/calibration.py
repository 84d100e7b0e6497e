"""p-values from the scores of simulated sites."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from selshift.data.dataset import Dataset
from selshift.detectors.columns import P_CALIBRATED, Q_CALIBRATED
from selshift.detectors.interface import Detector, MethodResult, Options
from selshift.detectors.statistics import benjamini_hochberg
from selshift.runtime.job import Job

_NEIGHBOURS = 20
_LOG_SMALLEST_P = np.log(1e-300)


class NullSample(NamedTuple):
    """Simulated sites which, with their weights, stand for the sites of a gene with no shift.

    The weights of all samples are on one scale, so samples can be joined end to end.
    """

    dataset: Dataset
    log_weights: np.ndarray


@dataclass(frozen=True, eq=False)
class NullTail:
    """How often sites with no shift reach each score.

    Attributes:
        scores: Of the simulated sites, in descending order.
        log_p: The log p-value of a site that 0, 1, 2 and so on of them equal or outscore.
        decay: As `Detector.tail_decay`.
    """

    scores: np.ndarray
    log_p: np.ndarray
    decay: float

    @classmethod
    def of(cls, scores: np.ndarray, log_weights: np.ndarray, decay: float) -> "NullTail":
        """From a detector's scores of a null sample. Sites that it did not test are left out."""
        tested = np.flatnonzero(~np.isnan(scores))
        order = tested[np.argsort(-scores[tested], kind="stable")]
        # One more site, below every score, gives p = 1 there and serves an empty sample.
        log_weights = np.r_[log_weights[order], np.log(0.5)]
        # As in (b + 1) / (n + 1), the tested site counts too. It weighs what those below it do.
        padded = np.pad(log_weights, (0, _NEIGHBOURS - 1), "edge")
        windows = np.lib.stride_tricks.sliding_window_view(padded, _NEIGHBOURS)
        own = np.logaddexp.reduce(windows, axis=1) - np.log(_NEIGHBOURS)
        above = np.r_[-np.inf, np.logaddexp.accumulate(log_weights[:-1])]
        log_tail = np.maximum.accumulate(np.logaddexp(above, own))
        return cls(scores[order], log_tail - log_tail[-1], decay)

    def p_values(self, scores: np.ndarray) -> np.ndarray:
        """NaN where the score is."""
        # Equal columns can differ in their last digits, and must count as ties.
        lowered = scores * (1 - 1e-5 * np.sign(scores)) - 1e-5
        log_p = self.log_p[np.searchsorted(-self.scores, -lowered, side="right")]
        if self.decay and len(self.scores):
            log_p = log_p - self.decay * np.maximum(scores - self.scores[0], 0)
        return np.where(np.isnan(scores), np.nan, np.exp(np.maximum(log_p, _LOG_SMALLEST_P)))


def run_calibrated(
    detector: Detector, dataset: Dataset, options: Options, null: NullSample, job: Job
) -> MethodResult:
    """A detector's result, with calibrated p-values and q-values for the sites that it tests."""
    real, simulated = dataset.alignment.num_sites, null.dataset.alignment.num_sites
    share = real / (real + simulated)
    result = detector.run(dataset, options, job.part(0, share))
    scores = detector.run(null.dataset, options, job.part(share, 1)).columns["score"]
    p = NullTail.of(scores, null.log_weights, detector.tail_decay).p_values(result.columns["score"])
    added = {P_CALIBRATED.key: p, Q_CALIBRATED.key: benjamini_hochberg(p)}
    return replace(result, columns={**result.columns, **added})
