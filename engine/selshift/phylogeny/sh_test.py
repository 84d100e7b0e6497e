"""The test of Shimodaira and Hasegawa (1999), by resampling the sites' log-likelihoods."""

import numpy as np

from selshift.runtime.job import Job

REPLICATES = 1000
_STREAM = 9202
_BATCH = 100


def sh_p_values(by_site: np.ndarray, job: Job) -> np.ndarray:
    """For each tree of (tree, site), how often chance would leave it this far behind the best."""
    totals, num_sites = by_site.sum(axis=1), by_site.shape[1]
    rng, as_far = job.random(_STREAM), np.zeros(len(totals))
    for _ in range(REPLICATES // _BATCH):
        job.check()
        counts = rng.multinomial(num_sites, np.full(num_sites, 1 / num_sites), _BATCH)
        centred = (counts - 1.0) @ by_site.T  # So that all the trees are equally good.
        as_far += (centred.max(axis=1, keepdims=True) - centred >= totals.max() - totals).sum(
            axis=0
        )
    return (as_far + 1) / (REPLICATES + 1)
