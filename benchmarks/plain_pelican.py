"""Pelican as plain scalar numba, one site at a time: the yardstick for the tuned path.

Square-root weights, BFGS from one start, and exact gradients from one pass up and one down in
the eigenbasis.
"""

import numba
import numpy as np

from selshift.models.amino_acid import amino_acid_model


@numba.njit(cache=True, error_model="numpy")
def _loss(x, tips, exchange, parents, lengths, conditions):
    nodes, k = tips.shape
    weights = x[1:].reshape(-1, k)
    m, rate = len(weights), np.exp(x[0])
    profiles, values = np.empty((m, k)), np.empty((m, k))
    right, left = np.empty((m, k, k)), np.empty((m, k, k))
    for c in range(m):
        profiles[c] = weights[c] ** 2 / (weights[c] ** 2).sum() + 1e-10
        roots = np.sqrt(profiles[c])
        symmetric = exchange * np.outer(roots, roots) - np.diag(exchange @ profiles[c])
        values[c], vectors = np.linalg.eigh(rate * symmetric)
        right[c], left[c] = vectors / roots.reshape(-1, 1), vectors.T * roots

    partials = tips.copy()
    messages, decays, below = np.zeros((nodes, k)), np.empty((nodes, k)), np.zeros((nodes, k))
    log_scale = 0.0
    for node in range(nodes - 1, 0, -1):
        c, parent, largest = conditions[node], parents[node], 0.0
        for n in range(k):
            decays[node, n] = np.exp(values[c, n] * lengths[node])
            for j in range(k):
                below[node, n] += left[c, n, j] * partials[node, j]
        for i in range(k):
            for n in range(k):
                messages[node, i] += right[c, i, n] * decays[node, n] * below[node, n]
            messages[node, i] = max(messages[node, i], 1e-200)
            partials[parent, i] *= messages[node, i]
            largest = max(largest, partials[parent, i])
        if largest < 1e-50:
            partials[parent] /= largest
            log_scale += np.log(largest)

    likelihood = profiles[conditions[0]] @ partials[0]
    by_profile, modes, above = np.zeros((m, k)), np.zeros((m, k, k)), np.empty(k)
    by_profile[conditions[0]] = partials[0] / likelihood
    partials[0] *= profiles[conditions[0]] / likelihood
    for node in range(1, nodes):
        c = conditions[node]
        above[:] = 0
        for i in range(k):
            outside = partials[parents[node], i] / messages[node, i]
            for n in range(k):
                above[n] += outside * right[c, i, n]
        for i in range(k):
            total = 0.0
            for n in range(k):
                total += above[n] * decays[node, n] * left[c, n, i]
                change = decays[node, i] - decays[node, n]
                if i == n:
                    change = decays[node, n] * lengths[node]
                modes[c, i, n] += above[i] * below[node, n] * change
            partials[node, i] *= total

    gradient = np.zeros(len(x))
    for c in range(m):
        by_cell = left[c].T @ (modes[c] / (values[c].reshape(-1, 1) - values[c] + np.eye(k)))
        by_cell = by_cell @ right[c].T
        by_entry = rate * (exchange * (by_cell - np.diag(by_cell).reshape(-1, 1))).sum(axis=0)
        gradient[0] += by_entry @ profiles[c]
        by_profile[c] += by_entry
        centred = by_profile[c] - by_profile[c] @ profiles[c]
        gradient[1 + c * k : 1 + c * k + k] = 2 * weights[c] * centred / (weights[c] ** 2).sum()
    return -np.log(likelihood) - log_scale, -gradient


@numba.njit(cache=True, error_model="numpy")
def _minimise(x, *site):
    value, gradient = _loss(x, *site)
    inverse = np.diag(np.where(np.arange(len(x)) == 0, 0.3, 0.02))
    for _ in range(200):
        step = -inverse @ gradient
        step /= max(1.0, np.abs(step).max())
        if -step @ gradient < 1e-6:
            break
        for _ in range(20):
            new_value, new_gradient = _loss(x + step, *site)
            if new_value <= value + 1e-4 * (step @ gradient):
                break
            step *= 0.3
        change = new_gradient - gradient
        if step @ change > 0:
            shear = np.eye(len(x)) - np.outer(step, change) / (step @ change)
            inverse = shear @ inverse @ shear.T + np.outer(step, step) / (step @ change)
        x, value, gradient = x + step, new_value, new_gradient
    return x, -value


def plain_pelican(dataset):
    """The null and alternative log-likelihoods of each site, with two conditions."""
    tree, conditions = dataset.tree, dataset.painting.branches.copy()
    shape = tree.parents.copy(), np.maximum(tree.lengths / tree.total_length, 1e-9)
    wag = amino_acid_model("WAG").exchangeabilities
    alphabet, tokens = dataset.alignment.alphabet, dataset.alignment.tokens
    found = np.full((dataset.alignment.num_sites, 2), np.nan)
    for site, column in enumerate(alphabet.residues[tokens].T):
        seen, counts = np.unique(column[column >= 0], return_counts=True)
        if len(seen) > 1:
            tips = np.ones((tree.num_nodes, len(seen)))
            allowed = alphabet.amino_acid_sets[tokens[:, site], None] >> seen & 1
            tips[tree.tips] = allowed | ~allowed.any(axis=1, keepdims=True)
            data = tips, wag[np.ix_(seen, seen)], *shape
            start = np.r_[3.0, np.sqrt(counts / counts.sum())]
            null, found[site, 0] = _minimise(start, *data, 0 * conditions)
            _, found[site, 1] = _minimise(np.r_[null, null[1:]], *data, conditions)
    return found
