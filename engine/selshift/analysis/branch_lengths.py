"""Fit a tree's branch lengths to the alignment."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from selshift.data.dataset import Dataset
from selshift.data.notice import Notice
from selshift.data.tree import Tree
from selshift.models.named import model_names, named_model
from selshift.runtime.job import Job

# As in IQ-TREE. No branch is left at zero, where a change would be impossible.
_SHORTEST = 1e-6


class FittedLengths(NamedTuple):
    """`by_site` computes each column's log-likelihood."""

    dataset: Dataset
    model: str
    by_site: Callable[[], np.ndarray]


def fit_branch_lengths(
    dataset: Dataset, model: str | None = None, job: Job | None = None
) -> Dataset:
    """The data set with maximum-likelihood branch lengths, and a notice that says so.

    The topology, the root and the painting stay. The old lengths may be missing or in any unit:
    they only say where on its branch the root lies.

    Args:
        model: Any name that `infer_tree` takes; by default `GTR+G4`, or `LG+G4` for protein.
    """
    return fitted_lengths(dataset, model, job).dataset


def fitted_lengths(dataset: Dataset, model: str | None, job: Job | None) -> FittedLengths:
    from selshift.phylogeny.gene_model import GeneModel

    job = (job or Job()).part(0, 1, "Fitting branch lengths")
    job.report(0)
    # Rounding must not depend on the order in which the tree is drawn.
    edit = dataset.tree.in_name_order
    ordered = dataset.edited(edit)
    chosen = named_model(model or model_names(ordered.alignment)[0], ordered.alignment)
    name, level = chosen.name, chosen.level
    gene = GeneModel(ordered.alignment, chosen)
    fit = gene.fit(ordered.tree, job, tolerance=2e-3)
    lengths = np.empty(dataset.tree.num_nodes)
    lengths[edit.sources] = fit.tree.lengths
    tree = dataset.tree.with_lengths(np.maximum(keep_root(dataset.tree, lengths), _SHORTEST))

    text = (
        f"Branch lengths were fitted under {name}, in substitutions per {level} "
        f"(tree length {tree.total_length:.4g}, log-likelihood {fit.lnl:.2f})."
    )
    if not fit.converged:
        text += " The fit did not converge."
    job.report(1)
    fitted = replace(dataset, tree=tree).with_notices(Notice("refitted", text, not fit.converged))
    return FittedLengths(fitted, name, partial(gene.site_log_likelihoods, fit, job))


def keep_root(tree: Tree, lengths: np.ndarray) -> np.ndarray:
    """The data tell only the sum of two branches at the root, so divide it as it was divided."""
    pair = tree.children(0)
    if len(pair) == 2:
        old = tree.lengths[pair]
        usable = (old > 0).all() and np.isfinite(old.sum())
        lengths[pair] = lengths[pair].sum() * (old / old.sum() if usable else 0.5)
    return lengths
