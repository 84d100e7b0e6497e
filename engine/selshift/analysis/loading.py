"""From users' files to a data set: the one path that the window, the commands and the API take."""

from dataclasses import replace
from typing import Any

import numpy as np

from selshift.analysis.inputs.carrying import with_paint_of
from selshift.analysis.inputs.choices import Choices
from selshift.analysis.inputs.lengths import with_usable_lengths
from selshift.analysis.inputs.names import without_descriptions
from selshift.analysis.inputs.opening import Opened, Opening, root_notices
from selshift.analysis.inputs.pruning import pruned
from selshift.data.dataset import Dataset
from selshift.data.painting import Painting
from selshift.data.tree import Tree
from selshift.formats.trees import PaintedTree
from selshift.runtime.job import Job


def load(
    alignment: Any, tree: Any = None, traits: Any = None, *, job: Job | None = None, **choices: Any
) -> Dataset:
    """Open an alignment and its tree. The result's `notices` say what was done to them.

    Args:
        alignment: A file's path, a Biopython alignment, or a mapping of names to sequences.
        tree: A file's path or an ete3 tree; None if the alignment's file holds the tree.
        traits: A table's path, or a mapping of names to states or numbers, to paint the tree.
        job: Threads, progress and cancellation.
        choices: Any of `code`, `cds`, `tree_number`, `outgroup`, `refit_lengths`, `pairs`,
            `drop_unmatched`, `trait_column`, `trait_scale`, `background`, `ancestors`, `clades`,
            `stems` and `tips`, which `Choices` explains.
    """
    return open_inputs(alignment, tree, traits, Choices(**choices), job).dataset


def load_tree(
    tree: Any, traits: Any = None, *, job: Job | None = None, **choices: Any
) -> PaintedTree:
    """Open and paint a tree that has no sequences. Its lengths are left as they are."""
    opening = Opening(Choices(**choices), job or Job())
    painted = opening.read_tree(tree)
    tips = painted.tree.tip_names
    return pruned(opening.paint(painted, traits, tips), set(tips))[0]


def load_alignment(alignment: Any, *, job: Job | None = None, **choices: Any) -> Dataset:
    """Open an alignment that has no tree yet. It stands on a star, without lengths or paint."""
    opening = Opening(Choices(**choices), job or Job())
    sequences, nucleotide = opening.read_alignment(alignment)
    labels = ("", *without_descriptions(sequences.names))
    star = Tree(np.r_[-1, np.zeros(len(labels) - 1)], np.full(len(labels), np.nan), labels)
    return opening.join(
        sequences, nucleotide, PaintedTree(star, Painting.blank(star)), None
    ).dataset


def open_inputs(
    alignment: Any,
    tree: Any = None,
    traits: Any = None,
    choices: Choices | None = None,
    job: Job | None = None,
) -> Opened:
    """`load`, with the details."""
    choices, job = choices or Choices(), job or Job()
    opened = match_inputs(alignment, alignment if tree is None else tree, traits, choices, job)
    dataset = with_usable_lengths(opened.dataset, choices.refit_lengths, job.part(0.3, 1))
    return replace(opened, dataset=dataset)


def match_inputs(alignment: Any, tree: Any, traits: Any, choices: Choices, job: Job) -> Opened:
    """The quick part of `open_inputs`, which leaves the branch lengths as they are."""
    opening = Opening(choices, job)
    opened = opening.join(*opening.read_alignment(alignment), opening.read_tree(tree), traits)
    return replace(opened, dataset=opened.dataset.with_notices(*root_notices(opened.dataset)))


def paint_from_traits(
    dataset: Dataset, traits: Any, choices: Choices | None = None, job: Job | None = None
) -> Opened:
    """Repaint an open data set from a trait table."""
    opening = Opening(choices or Choices(), job or Job())
    painted = PaintedTree(dataset.tree, dataset.painting)
    painted = opening.paint(painted, traits, dataset.tree.tip_names)
    repainted = replace(
        dataset,
        painting=painted.painting,
        notices=(*(n for n in dataset.notices if n.topic != "painted"), *painted.notices),
        sources=tuple(({s.role: s for s in dataset.sources} | opening.reader.sources).values()),
    )
    return Opened(repainted, opening.matches, opening.ties)


def change_tree(
    dataset: Dataset, tree: Any, choices: Choices | None = None, job: Job | None = None
) -> Opened:
    """An open data set on another tree. Unless that is painted, the paint is carried over."""
    choices = replace(choices or Choices(), code=dataset.alignment.code.number, cds=None)
    opened = open_inputs(dataset.alignment, tree, None, choices, job)
    new, old_names = opened.dataset, opened.matches["alignment"].matched
    if dataset.painting.branches.any() and not new.painting.branches.any():
        row_of = {name: row for row, name in enumerate(dataset.alignment.names)}
        rows = np.array([row_of[old_names[tip]] for tip in new.tree.tip_names])
        new = with_paint_of(dataset, new, rows)
    changed = replace(
        dataset,
        alignment=new.alignment,
        tree=new.tree,
        painting=new.painting,
        notices=(*dataset.notices, *(n for n in new.notices[1:] if n.topic != "masked")),
        sources=(*(s for s in dataset.sources if s.role != "tree"), *new.sources),
    )
    return replace(opened, dataset=changed)
