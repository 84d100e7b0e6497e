"""How well each inner branch is supported."""

import numpy as np

from selshift.data.dataset import Dataset
from selshift.data.tree import Tree
from selshift.models.named import model_names, named_model
from selshift.runtime.job import Job, single_blas_thread


def branch_supports(dataset: Dataset, model: str | None, job: Job) -> tuple[dict[int, float], str]:
    """From 0 to 1 by node, and where they come from: the tree's labels, or else the alignment."""
    if labelled := labelled_supports(dataset.tree):
        return labelled, "the tree's own labels"
    from selshift.phylogeny.gene_model import GeneModel
    from selshift.phylogeny.support import branch_support

    job = job.part(0, 1, "Finding weak branches")
    tree, order = edit = dataset.tree.in_name_order
    alignment = dataset.edited(edit).alignment
    gene = GeneModel(alignment, named_model(model or model_names(alignment)[0], alignment))
    with single_blas_thread():
        found = branch_support(gene, gene.fit(tree, job.part(0, 0.5)), job.part(0.5, 1))
    supports = {int(order[node]): support.sh_alrt for node, support in found.items()}
    return supports, f"SH-aLRT under {gene.model.name}"


def labelled_supports(tree: Tree) -> dict[int, float]:
    """Shares or percentages. Of several on a branch, as in `0.98/75`, the lowest counts."""
    values = {}
    for node in np.flatnonzero(~tree.is_tip)[1:].tolist():
        try:
            values[node] = [float(part) for part in tree.labels[node].split("/")]
        except ValueError:
            continue
    if len(set(map(len, values.values()))) != 1:
        return {}
    table = np.array(list(values.values()))
    ordered = np.sort(table[:, 0])
    are_node_numbers = (
        len(table) > 2 and ordered[0] <= tree.num_tips + 2 and (np.diff(ordered) == 1).all()
    )
    if are_node_numbers or not ((table >= 0) & (table <= 100)).all():
        return {}
    shares = table / np.where(table.max(axis=0) > 1, 100, 1)
    return dict(zip(values, shares.min(axis=1).tolist(), strict=True))
