"""Carry a painting over to another tree of the same tips, and say what could not be carried."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from selshift.analysis.inputs.ancestors import by_parsimony
from selshift.data.dataset import Dataset
from selshift.data.gradient import Gradient
from selshift.data.notice import Notice, counted, listed
from selshift.data.painting import BACKGROUND, Painting
from selshift.data.tree import Tree
from selshift.data.tree_edits import prune
from selshift.phylogeny.clades import ABSENT, CladeMatch
from selshift.phylogeny.foreground import foreground_branches

_MOST_DESCRIBED = 5


class Carried(NamedTuple):
    """Attributes:
    stand_ins: For each old foreground node, the new node in its place, or `ABSENT`.
    lacking: How many of the foreground's origins, and of its stems, the new tree lacks.
    """

    painting: Painting
    stand_ins: np.ndarray
    lacking: int
    notices: tuple[Notice, ...]


def carry(old: Tree, painting: Painting, new: Tree) -> Carried:
    """Branches with the same tips keep their paint, and the others follow the tips by parsimony.

    Paint that the tips do not imply, such as a stem's, goes to the clade most like its own.
    """
    match, before = CladeMatch(old, new), painting.branches
    if painting.trait:
        return Carried(Gradient(new, painting.trait).halves, match.in_new, 0, ())
    of_tips, count = before[old.tips], painting.num_conditions
    implied = by_parsimony(old, of_tips, count).states == before
    guessed = by_parsimony(new, of_tips[match.rows], count).states
    if not (implied.all() or before[~old.is_tip].any()):  # Only tips' own branches were wanted.
        guessed = np.zeros_like(guessed)
    is_new, is_lost = match.in_old == ABSENT, match.in_new == ABSENT
    after = np.where(is_new, guessed, before[match.in_old])

    stand_ins = match.in_new.copy()
    for node in np.flatnonzero(is_lost & ~implied).tolist():
        # Only a foreground may displace paint, and then only that of the background.
        free = is_new | ((before[match.in_old] == BACKGROUND) & (before[node] > BACKGROUND))
        stand_ins[node] = found = match.nearest(node, free)
        if found != ABSENT:
            after[found] = before[node]
    lost = [node for node in foreground_branches(painting).tolist() if is_lost[node]]
    for node in lost:
        if implied[node]:
            stand_ins[node] = match.nearest(node, after == before[node])

    carried = replace(painting, branches=after)
    lacking = [n for n in lost if not implied[n] or before[old.parents[n]] != before[n]]
    texts = [_instead(match, painting, carried, n, stand_ins[n]) for n in lacking[:_MOST_DESCRIBED]]
    if more := len(lacking) - len(texts):
        texts.append(f"This tree lacks {counted(more, 'more painted clade')}.")
    joined = [
        f"({_names(new, node)})"
        for node in np.setdiff1d(carried.origins(new), stand_ins).tolist()
        if is_new[node] and not any(match.members(n)[new.rows(node)].all() for n in lacking)
    ]
    if joined:
        texts.append(
            f"Painted tips form new clades, whose stems were painted: {listed(joined, 4)}."
        )
    notices = tuple(Notice("painted", text, warning=True) for text in texts)
    return Carried(carried, stand_ins, len(lacking), notices)


def with_paint_of(old: Dataset, new: Dataset, rows: np.ndarray) -> Dataset:
    """`rows` has each new tip's row in the old data set, which may spell its name otherwise."""
    if trait := old.painting.trait:
        names = zip((old.tree.tip_names[row] for row in rows), new.tree.tip_names, strict=True)
        values = {now: trait.values[was] for was, now in names if was in trait.values}
        notice = Notice("painted", f"Estimated the ancestors' {trait.name} again, on this tree.")
        painting = replace(new.painting, trait=replace(trait, values=values))
        return new.with_painting(painting).with_notices(notice)
    labels = list(old.tree.labels)
    for tip, name in zip(old.tree.tips[rows].tolist(), new.tree.tip_names, strict=True):
        labels[tip] = name
    kept = np.isin(np.arange(old.tree.num_tips), rows)
    tree, sources = prune(replace(old.tree, labels=tuple(labels)), kept)
    carried = carry(tree, replace(old.painting, branches=old.painting.branches[sources]), new.tree)
    notice = Notice("painted", "Carried the paint over to the branches with the same tips.")
    return new.with_painting(carried.painting).with_notices(notice, *carried.notices)


def _instead(match: CladeMatch, before: Painting, after: Painting, node: int, stand_in: int) -> str:
    old, new, condition = match.old, match.new, before.branches[node]
    text = f"This tree lacks the painted clade of {_names(old, node)}. "
    if stand_in == ABSENT:
        return text + "No branch was painted in its place."
    members = match.members(node)
    if (before.branches[old.clade(node)] == condition).all():
        origins = [n for n in after.origins(new).tolist() if members[new.rows(n)].any()]
        if len(origins) > 1:
            groups = listed((f"({_names(new, origin)})" for origin in origins), 4)
            return text + f"Its tips were painted as {len(origins):,} separate groups: {groups}."
    wanted, found = set(old.tip_names[old.rows(node)]), set(new.tip_names[new.rows(stand_in)])
    changes = [
        f"{word} {listed(sorted(names), 4)}"
        for word, names in (("with", found - wanted), ("without", wanted - found))
        if names
    ]
    return text + f"The nearest was painted instead: the same {', and '.join(changes)}."


def _names(tree: Tree, node: int) -> str:
    return listed(sorted(tree.tip_names[tree.rows(node)]), 3)
