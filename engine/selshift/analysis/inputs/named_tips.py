"""Root and paint a tree by its tips' names, as a click does in the window."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np

from selshift.analysis.inputs.names import NameRule, closest_name, name_key
from selshift.data.notice import Notice, counted, listed
from selshift.data.tree import Tree
from selshift.data.tree_edits import reroot
from selshift.formats.trees import PaintedTree
from selshift.runtime.errors import SelShiftError

# Names in a list, or in one text with commas between them. `*` stands for any characters.
Group = str | Sequence[str]

_FOREGROUND = 1


def rooted(painted: PaintedTree, outgroup: Group) -> PaintedTree:
    """Root halfway along the branch between the outgroup and the rest, unless it is there."""
    tree = painted.tree
    tips = find_tips(tree, outgroup)
    if branch := outgroup_branch(tree, tips):
        painted = painted.edited(reroot(tree, branch))
    names = listed(tree.labels[tip] for tip in tips.tolist())
    return painted.with_notices(Notice("read", f"Rooted the tree on {names}."))


def outgroup_branch(tree: Tree, tips: Sequence[int] | np.ndarray) -> int:
    """The branch that parts these tip nodes from the rest, or 0 if the root does."""
    inside = tree.sum_below(np.isin(np.arange(tree.num_nodes), tips).astype(np.int64))
    is_outgroup = (inside == inside[0]) & (tree.clade_sizes == inside[0])
    is_rest = (inside == 0) & (tree.clade_sizes == tree.num_tips - inside[0])
    branches = np.flatnonzero((is_outgroup | is_rest)[1:]) + 1
    if not len(branches):
        names = listed(tree.labels[tip] for tip in tips)
        raise SelShiftError(f"No branch of the tree parts the outgroup, {names}, from the rest.")
    return int(branches[0]) if len(branches) == 1 else 0


def painted_by_names(
    painted: PaintedTree, clades: Sequence[Group], stems: Sequence[Group], tips: Sequence[Group]
) -> PaintedTree:
    """Add whole clades, the stems of clades, and tips' own branches to the foreground."""
    tree, painting, notices = painted.tree, painted.painting, []
    for groups, whole in (clades, True), (stems, False):
        for group in groups:
            found = find_tips(tree, group)
            node = tree.common_ancestor(found)
            names = listed((tree.labels[tip] for tip in found.tolist()), 3)
            if node == 0:
                raise SelShiftError(
                    f"The common ancestor of {names} is the root, so their clade is the whole "
                    "tree. Name each foreground clade apart, or root the tree on an outgroup."
                )
            painting = painting.painted(tree.clade(node) if whole else node, _FOREGROUND)
            size = counted(int(tree.clade_sizes[node]), "tip")
            text = (
                f"Painted the {'' if whole else 'stem of the '}clade of {names}, which has {size}."
            )
            notices.append(Notice("painted", text))
    for group in tips:
        found = find_tips(tree, group)
        painting = painting.painted(found, _FOREGROUND)
        names = listed(tree.labels[tip] for tip in found.tolist())
        notices.append(Notice("painted", f"Painted the tips {names}."))
    return replace(painted, painting=painting).with_notices(*notices)


def named_by_rows(painted: PaintedTree, names: Sequence[str]) -> PaintedTree:
    """Name the tips of a PAML tree that numbers them by their rows in the alignment."""
    tree = painted.tree
    name_of = {str(number): name for number, name in enumerate(names, 1)}
    if set(tree.tip_names) != name_of.keys() or not name_of.keys().isdisjoint(names):
        return painted
    nodes = zip(tree.labels, tree.is_tip.tolist(), strict=True)
    tree = replace(tree, labels=tuple(name_of[label] if tip else label for label, tip in nodes))
    text = "The tips are numbers, and were read as PAML does: as the order of the sequences."
    return replace(painted, tree=tree).with_notices(Notice("matched", text, warning=True))


def find_tips(tree: Tree, group: Group) -> np.ndarray:
    """The nodes of the tips that a group names."""
    if isinstance(group, str):
        group = [group] if group in tree.tip_names else group.split(",")
    typed = [name.strip() for name in group if name.strip()]
    if not typed:
        raise SelShiftError("Name at least one tip.")
    found = set()
    for name in typed:
        if "*" in name and name not in tree.tip_names:
            pattern = "*".join(map(_plain, name.split("*")))
            tips = [tip for tip in tree.tip_names if fnmatchcase(_plain(tip), pattern)]
        elif name in tree.tip_names:
            tips = [name]
        else:
            tips = _spelled(name, tree.tip_names)
        if not tips:
            nearest = closest_name(name, tree.tip_names)
            raise SelShiftError(f"The tree has no tip {name!r}. The nearest is {nearest!r}.")
        found.update(tips)
    return tree.tips[[name in found for name in tree.tip_names]]


def _spelled(name: str, tips: Sequence[str]) -> list[str]:
    return list(NameRule().paired([name], tips, shared=True)[0])


def _plain(text: str) -> str:
    """Like a name's key, but keeping a separator at either end."""
    return name_key(f"a{text}a")[1:-1]
