"""The best that any detector could do: the Bayes factor from a site's complete history."""

import numpy as np

from selshift.data.painting import BACKGROUND
from selshift.models.mutation_selection import cpg_factors
from selshift.simulation.gillespie import History
from selshift.simulation.scenario import Scenario
from selshift.simulation.truth import Truth


def has_oracle(scenario: Scenario) -> bool:
    """A partial or gradual shift would need a sum over every pair of profiles, so it has none."""
    return scenario.shift in (0, 1) and not scenario.gradient


class Oracle:
    """Knows the list of profiles and every parameter, but not what each site drew."""

    def __init__(self, truth: Truth, root_condition: int) -> None:
        self._truth, self._root_condition = truth, root_condition
        self._tables = {
            (shifted, foreground): self._table(shifted, foreground)
            for shifted in (False, True)
            for foreground in (False, True)
        }

    def log_bayes_factors(self, history: History) -> np.ndarray:
        """For each site, ln P(history | shifted) − ln P(history | null)."""
        step = max(1, 2**19 // len(self._truth.profiles))
        blocks = (
            History(*(part[start : start + step] for part in history))
            for start in range(0, len(history.roots), step)
        )
        return np.concatenate([self._score(block) for block in blocks])

    def _score(self, history: History) -> np.ndarray:
        conditions = range(history.counts.shape[1])
        null = np.sum([self._log_likelihoods(history, c, False) for c in conditions], axis=0)
        parts = [self._log_likelihoods(history, c, True) for c in conditions]
        if self._truth.scenario.shift:  # Each condition draws its own profile.
            return np.sum([_log_mean(part) for part in parts], axis=0) - _log_mean(null)
        return _log_mean(np.sum(parts, axis=0)) - _log_mean(null)

    def _log_likelihoods(self, history: History, condition: int, shifted: bool) -> np.ndarray:
        """As (site, profile), without the terms that no profile affects."""
        from scipy.sparse import csr_array

        log_rates, leaving, log_roots = self._tables[shifted, condition > BACKGROUND]
        times = history.times[:, condition].reshape(len(history.roots), -1)
        total = csr_array(history.counts[:, condition]) @ log_rates - times @ leaving
        return total + log_roots[history.roots] if condition == self._root_condition else total

    def _table(self, shifted: bool, foreground: bool) -> list[np.ndarray]:
        truth = self._truth
        every = np.arange(len(truth.profiles))
        process = truth.process(every, every, shifted, foreground)
        leaving = process.leaving()
        if truth.scenario.cpg != 1:
            factors = cpg_factors(truth.code, truth.scenario.cpg if foreground else 1)
            leaving = np.hstack([process.leaving(row) for row in factors])
        log_roots = np.log(np.maximum(process.frequencies, np.finfo(float).tiny))
        return [np.ascontiguousarray(t.T) for t in (np.log(process.rates), leaving, log_roots)]


def _log_mean(logs: np.ndarray) -> np.ndarray:
    top = logs.max(axis=1)
    # Terms that would underflow add nothing, and are slow to compute.
    return top + np.log(np.exp(np.maximum(logs - top[:, None], -60)).mean(axis=1))


def oracle_q_values(log_bayes_factors: np.ndarray, shifted_share: float) -> np.ndarray:
    """The false share to expect if a site and all stronger ones are accepted."""
    with np.errstate(divide="ignore"):
        log_odds = log_bayes_factors + np.log(shifted_share) - np.log1p(-shifted_share)
    order = np.argsort(-log_odds)
    q = np.empty(len(order))
    q[order] = np.exp(-np.logaddexp(0, log_odds[order])).cumsum() / np.arange(1, len(order) + 1)
    return q
