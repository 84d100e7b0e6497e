"""Notice branch lengths that are not substitutions, cheaply, and have them fitted."""

import numpy as np

from selshift.data.dataset import Dataset
from selshift.data.notice import Notice, counted
from selshift.data.tree import Tree
from selshift.runtime.job import Job

# Lengths per base, codon or amino acid, and those of other genes, lie well within these ratios to
# the change that the alignment shows. The methods fit their own scale, so only shape matters.
_LONGEST, _SHORTEST = 500.0, 1 / 500
_LONGEST_IF_DATED = 20.0
_DEEPEST = 20.0
_SAMPLE_CELLS = 2**21


def with_usable_lengths(
    dataset: Dataset, refit: bool, job: Job, model: str | None = None
) -> Dataset:
    fault = length_fault(dataset)
    if not (fault or refit):
        if zeros := int(np.count_nonzero(dataset.tree.lengths[1:] == 0)):
            text = f"Kept {counted(zeros, 'branch', 'branches')} of length zero."
            return dataset.with_notices(Notice("read", text))
        return dataset
    from selshift.analysis.branch_lengths import fit_branch_lengths

    if fault:
        dataset = dataset.with_notices(Notice("refitted", fault))
    return fit_branch_lengths(dataset, model, job)


def length_fault(dataset: Dataset) -> str | None:
    """Why the tree's lengths cannot be used, as a sentence."""
    tree, lengths = dataset.tree, dataset.tree.lengths[1:]
    if missing := int(np.count_nonzero(~np.isfinite(lengths))):
        if missing == len(lengths):
            return "The tree has no branch lengths."
        return f"The tree lacks the length of {counted(missing, 'branch', 'branches')}."
    if negative := int(np.count_nonzero(lengths < 0)):
        return f"The tree has {counted(negative, 'negative branch length')}."
    if (lengths == lengths[0]).all() and lengths[0].is_integer():
        return f"Every branch length is {lengths[0]:g}, which is a placeholder."
    if pair := _different_at_no_distance(dataset):
        return f"{pair[0]} and {pair[1]} differ, but the branches between them have length zero."
    if (seen := _length_seen(dataset)) > 0:
        ratio = tree.total_length / seen
        if ratio > _LONGEST or (ratio > _LONGEST_IF_DATED and _looks_dated(tree)):
            return (
                f"The branch lengths are about {ratio:,.0f} times what the sequences show, so they "
                "are times or counts, and not substitutions per site."
            )
        if ratio < _SHORTEST:
            return "The branch lengths are far too short for the differences between the sequences."
    return None


def _looks_dated(tree: Tree) -> bool:
    depths = tree.depths[tree.tips]
    return bool(depths.max() > _DEEPEST or depths.min() > 0.99 * depths.max())


def _length_seen(dataset: Dataset) -> float:
    """A rough tree length in changes per site, from the tips that are drawn side by side.

    The paths between such neighbours, round the tree, cover every branch twice.
    """
    alignment = dataset.alignment
    states = alignment.alphabet.codons if alignment.is_codon else alignment.alphabet.residues
    sample = states.take(alignment.tokens[:, :: alignment.tokens.size // _SAMPLE_CELLS + 1])
    neighbours = np.roll(sample, 1, axis=0)
    compared = (sample >= 0) & (neighbours >= 0)
    if not compared.any():
        return 0.0
    different = np.count_nonzero(compared & (sample != neighbours)) / np.count_nonzero(compared)
    return -np.log1p(-min(different, 0.9)) * alignment.num_sequences / 2


def _different_at_no_distance(dataset: Dataset) -> tuple[str, str] | None:
    tree, alignment = dataset.tree, dataset.alignment
    rows = np.flatnonzero(tree.lengths[tree.tips] == 0)
    if len(rows) < 2:
        return None
    letters, points = alignment.alphabet, _points(tree)[tree.tips]
    sets = letters.codon_sets if alignment.is_codon else letters.amino_acid_sets
    first, possible = -1, sets[:0]
    for row in rows[np.argsort(points[rows], kind="stable")].tolist():
        own = sets.take(alignment.tokens[row])
        if first < 0 or points[row] != points[first]:
            first, possible = row, own
        elif not (possible := possible & own).all():
            return alignment.names[first], alignment.names[row]
    return None


def _points(tree: Tree) -> np.ndarray:
    """For each node, its highest ancestor at no distance."""
    points, parents = list(range(tree.num_nodes)), tree.parents.tolist()
    for node in np.flatnonzero(tree.lengths == 0)[1:].tolist():
        points[node] = points[parents[node]]
    return np.array(points)
