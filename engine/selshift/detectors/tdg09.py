"""TDG09: Pelican's test, under the conventions of the program that first proposed it."""

from dataclasses import replace

import numpy as np

from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.painting import BACKGROUND
from selshift.data.tree import Tree
from selshift.detectors.columns import Q
from selshift.detectors.interface import Detector, MethodResult, Options
from selshift.detectors.pelican import compare_profiles
from selshift.detectors.site_test import SITE_TEST_COLUMNS
from selshift.runtime.job import Job

_FASTEST = 100.0

_UNSTEPPED_Q = replace(
    Q,
    description="TDG09's false discovery rate: p × tested sites ÷ rank. Unlike Benjamini and "
    "Hochberg's, it can be higher for a stronger site than for a weaker one.",
)


def _run(dataset: Dataset, options: Options, job: Job) -> MethodResult:
    alignment, had_singletons = _without_singletons(dataset.alignment)
    prepared = _switching_midway(replace(dataset, alignment=alignment))
    result = compare_profiles(prepared, "WAG-PAL", job, _FASTEST)

    p = result.columns["p"]
    ordered = np.sort(p[~np.isnan(p)])
    q = np.minimum(p * len(ordered) / np.searchsorted(ordered, p, side="right").clip(1), 1)
    reasons = result.untested
    emptied = had_singletons & np.isin(reasons, ["invariant", "no residues"])
    return replace(
        result,
        columns={**result.columns, "q": q},
        untested=np.where(emptied, "invariant but for residues seen once", reasons),
    )


def _without_singletons(alignment: Alignment) -> tuple[Alignment, np.ndarray]:
    """Residues seen once, and ambiguous ones, as gaps; and the sites that had the former."""
    counts = alignment.residue_counts(np.zeros(alignment.num_sequences, np.int64), 1)[:, 0]
    is_kept = np.pad(counts > 1, ((0, 0), (0, 1)))  # The last column is residue −1.
    residues = alignment.alphabet.residues[alignment.tokens]
    kept = is_kept[np.arange(alignment.num_sites), residues]
    tokens = np.where(kept, alignment.tokens, alignment.alphabet.gap)
    return alignment.with_tokens(tokens), (counts == 1).any(axis=1)


def _switching_midway(dataset: Dataset) -> Dataset:
    """Halve each branch where the condition changes, and put the root in the background."""
    tree, conditions = dataset.tree, dataset.painting.branches
    lower = dataset.painting.transitions(tree)
    lower = lower[tree.parents[lower] > 0]
    parents, lengths = np.r_[tree.parents, tree.parents[lower]], tree.lengths.copy()
    parents[lower] = tree.num_nodes + np.arange(len(lower))
    lengths[lower] /= 2
    halved, old = Tree.from_parents(
        parents,
        np.r_[lengths, lengths[lower]],
        tree.labels + ("",) * len(lower),
        rank=np.r_[np.arange(tree.num_nodes), lower],
    )
    branches = np.r_[BACKGROUND, conditions[1:], conditions[tree.parents[lower]]][old]
    return replace(dataset, tree=halved, painting=replace(dataset.painting, branches=branches))


TDG09 = Detector(
    name="tdg09",
    title="TDG09",
    summary=(
        "The test from which Pelican descends. It ignores residues that are seen once, and finds "
        "fewer true sites; use it to compare with studies that used the original program."
    ),
    citation=(
        "Tamuri AU, dos Reis M, Hay AJ, Goldstein RA (2009). Identifying changes in selective "
        "constraints: host shifts in influenza. PLoS Comput Biol 5(11):e1000564."
    ),
    columns=tuple(_UNSTEPPED_Q if column is Q else column for column in SITE_TEST_COLUMNS),
    run=_run,
)
