"""Infer a gene's tree under one model, or rank many models by their trees."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from selshift.analysis.inputs.carrying import with_paint_of
from selshift.analysis.inputs.named_tips import Group, find_tips, outgroup_branch
from selshift.analysis.tree_inputs import TreeInputs, default_models
from selshift.data.dataset import Dataset
from selshift.data.notice import Notice, counted, listed
from selshift.data.painting import Painting
from selshift.data.tree import Tree
from selshift.data.tree_edits import reroot
from selshift.phylogeny.options import SUPPORTS, SearchOptions
from selshift.phylogeny.roots import hung
from selshift.phylogeny.splits import robinson_foulds
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job, single_blas_thread

if TYPE_CHECKING:  # These load the compiler.
    from selshift.phylogeny.criteria import Criteria
    from selshift.phylogeny.gene_model import FittedTree, GeneModel
    from selshift.phylogeny.inference import Found
    from selshift.phylogeny.support import Support

_SATURATED = 10.0  # Substitutions per site, beyond which a branch's length means nothing.


@dataclass(frozen=True, eq=False)
class InferredTree:
    """One model's best tree.

    Attributes:
        dataset: The alignment on the tree, ready to be painted. Its notices say what was done.
        notices: Those of the search alone.
        parameters: The model's estimates, by name.
        criteria: AICc and BIC, and the log-likelihood on the scale on which models compare.
        support: For each node of the tree below an inner branch.
    """

    dataset: Dataset
    notices: tuple[Notice, ...]
    model: str
    lnl: float
    parameters: Mapping[str, Any]
    criteria: "Criteria"
    site_log_likelihoods: np.ndarray
    support: "Mapping[int, Support]"
    options: SearchOptions
    start: str
    seed: int
    stopped: bool

    @property
    def tree(self) -> Tree:
        return self.dataset.tree


@dataclass(frozen=True, eq=False)
class Ranking:
    """Models' trees, best first by `criterion`: `aicc`, or `bic` where sites are too few."""

    trees: tuple[InferredTree, ...]
    criterion: str

    @cached_property
    def distances(self) -> np.ndarray:
        """The normalised Robinson–Foulds distance between each pair of `trees`."""
        upper = np.zeros((len(self.trees),) * 2)
        for i, j in zip(*np.triu_indices(len(upper), 1), strict=True):
            upper[i, j] = robinson_foulds(self.trees[i].tree, self.trees[j].tree, normalised=True)
        return upper + upper.T


def infer_tree(
    alignment: Any, model: str | None = None, *, job: Job | None = None, **keywords: Any
) -> InferredTree:
    """Search for the maximum-likelihood tree.

    Args:
        alignment: Anything that `load` takes, or a `Dataset`.
        model: A name such as `GY+F3X4` (the default for codons) or `LG+G4` (for protein).
        keywords: Those of `SearchOptions`, `Watch` and `TreeInputs.read`, and `outgroup`.
    """
    return rank_models(alignment, [model], job=job, **{"search": "thorough"} | keywords).trees[0]


def rank_models(
    alignment: Any,
    models: Sequence[str | None] | None = None,
    *,
    outgroup: Group | None = None,
    job: Job | None = None,
    **keywords: Any,
) -> Ranking:
    """Search under each model, and rank them.

    It takes the keywords of `infer_tree`, but `search` is `spr` by default.
    """
    from selshift.phylogeny.criteria import criteria
    from selshift.phylogeny.inference import Watch, find_tree

    job = job or Job()
    keywords.setdefault("search", "spr")
    options = SearchOptions(**_take(keywords, SearchOptions))
    watch = Watch(**_take(keywords, Watch))
    inputs = TreeInputs.read(alignment, job=job.part(0, 0.01), **keywords)
    if outgroup is not None:
        find_tips(inputs.dataset.tree, outgroup)  # A misspelt name is refused before the search.
    if isinstance(models, str):
        models = [models]
    genes = inputs.genes(models or default_models(inputs.dataset.alignment))
    shares = np.cumsum([0, *(gene.cost for gene in genes)]) / sum(gene.cost for gene in genes)
    searching = job.part(0.01, 0.9)
    results: list[tuple[GeneModel, Found, Criteria]] = []
    with single_blas_thread():
        for gene, first, last in zip(genes, shares, shares[1:], strict=False):
            if results and watch.stop.is_set():
                break
            found = find_tree(gene, inputs.start, options, watch, searching.part(first, last))
            results.append((gene, found, criteria(gene, found.fitted)))
        criterion = "bic" if any(math.isnan(scores.aicc) for *_, scores in results) else "aicc"
        results.sort(key=lambda result: getattr(result[2], criterion))
        notices = _ranking_notices(len(results), len(genes), criterion)
        trees: list[InferredTree] = []
        for gene, found, scores in results:
            found = found._replace(notices=[*found.notices, *notices])
            span = len(trees) / len(results), (len(trees) + 1) / len(results)
            finishing = job.part(0.9, 1, "Testing the branches").part(*span)
            trees.append(_finished(inputs, gene, found, scores, options, outgroup, finishing))
    for _, found, _ in results:
        if found.checkpoint and not watch.stop.is_set():
            found.checkpoint.remove()
    return Ranking(tuple(trees), criterion)


def _take(keywords: dict[str, Any], kind: type) -> dict[str, Any]:
    return {each.name: keywords.pop(each.name) for each in fields(kind) if each.name in keywords}


def _finished(
    inputs: TreeInputs,
    gene: "GeneModel",
    found: "Found",
    scores: "Criteria",
    options: SearchOptions,
    outgroup: Group | None,
    job: Job,
) -> InferredTree:
    from selshift.analysis.branch_lengths import keep_root
    from selshift.phylogeny.support import branch_support

    old, tree, own = inputs.dataset, found.fitted.tree, isinstance(inputs.start, Tree)
    if own and options.fixed_topology:
        lengths = np.empty(tree.num_nodes)
        lengths[old.tree.in_name_order.sources] = tree.lengths
        dataset = replace(old, tree=old.tree.with_lengths(keep_root(old.tree, lengths)))
    else:
        tree = hung(tree, like=old.tree)
        row_of = {name: row for row, name in enumerate(old.alignment.names)}
        rows = np.array([row_of[name] for name in tree.tip_names])
        painting = replace(old.painting, branches=Painting.blank(tree).branches)
        dataset = replace(
            old, alignment=old.alignment.with_rows(rows), tree=tree, painting=painting
        )
        if old.painting.branches.any():
            dataset = with_paint_of(old, dataset, rows)
    notices = [*found.notices, *_fit_notices(gene, found.fitted, inputs.start_title, options)]
    if outgroup is not None:
        dataset, notice = _rooted(dataset, outgroup)
        notices.append(notice)
    elif dataset.tree.num_children[0] > 2 and not (own and options.fixed_topology):
        text = "The search cannot place the root, which takes an outgroup (--outgroup)."
        notices.append(Notice("method", text))

    fitted, support = replace(found.fitted, tree=dataset.tree), {}
    if options.support != "none":
        support, labels = branch_support(gene, fitted, job), list(fitted.tree.labels)
        for node, each in support.items():
            labels[node] = f"{getattr(each, options.support.replace('-', '_')):.3f}"
        dataset = replace(dataset, tree=replace(fitted.tree, labels=tuple(labels)))
        notices.append(Notice("method", f"Branches are labelled with {SUPPORTS[options.support]}."))
    return InferredTree(
        dataset.with_notices(*notices), tuple(notices), gene.model.name, fitted.lnl,
        gene.model.describe(fitted.values), scores, gene.site_log_likelihoods(fitted, job), support,
        options, inputs.start if isinstance(inputs.start, str) else "user", job.seed, found.stopped,
    )  # fmt: skip


def _rooted(dataset: Dataset, outgroup: Group) -> tuple[Dataset, Notice]:
    tree = dataset.tree
    tips = find_tips(tree, outgroup)
    try:
        branch = outgroup_branch(tree, tips)
    except SelShiftError as error:  # The search's result is worth more than its root.
        return dataset, Notice("method", f"{error} So the tree was not rooted on it.", warning=True)
    text = f"Rooted the tree on {listed(tree.labels[tip] for tip in tips.tolist())}."
    return dataset.edited(reroot(tree, branch)), Notice("method", text)


def _fit_notices(
    gene: "GeneModel", fitted: "FittedTree", start: str, options: SearchOptions
) -> list[Notice]:
    tree, model = fitted.tree, gene.model
    moves = {"nni": "NNI", "spr": "NNI and SPR", "thorough": "NNI, SPR and perturbations"}
    how = f"The tree was inferred under {model.name} by {moves[options.search]}, from {start}."
    if options.fixed_topology:
        how = f"The branch lengths of {start} were fitted under {model.name}."
    text = (
        f"{how} Its log-likelihood is {fitted.lnl:.2f}, and its length "
        f"{tree.total_length:.4g} substitutions per {model.level}."
    )
    notices = [Notice("refitted", text)]
    if not fitted.converged:
        notices.append(Notice("method", "The last fit did not converge.", warning=True))
    if len(long := np.flatnonzero(tree.lengths > _SATURATED)):
        tips = [tree.labels[node] for node in long.tolist() if tree.is_tip[node]]
        text = (
            f"{counted(len(long), 'branch is', 'branches are')} saturated, with over "
            f"{_SATURATED:g} substitutions per {model.level}"
            f"{f' (to {listed(tips)})' if tips else ''}. Such a branch's length and place are "
            "unreliable: check that the sequences are homologous, aligned and in frame."
        )
        notices.append(Notice("method", text, warning=True))
    if not tree.total_length > 1e-5:
        notices.append(Notice("method", "The sequences do not differ, so any tree fits.", True))
    return notices


def _ranking_notices(done: int, wanted: int, criterion: str) -> list[Notice]:
    notices = []
    if done < wanted:
        text = f"Only {done} of the {wanted} models were tried before the search was stopped."
        notices.append(Notice("method", text, warning=True))
    if done > 1 and criterion == "bic":
        text = "AICc needs more sites than parameters, so the models are ranked by BIC."
        notices.append(Notice("method", text))
    return notices
