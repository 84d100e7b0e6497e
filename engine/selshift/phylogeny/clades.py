"""Find one tree's clades, or their nearest likenesses, in another tree of the same tips."""

from functools import cached_property

import numpy as np

from selshift.data.tree import Tree, TreeEdit
from selshift.data.tree_edits import reroot

ABSENT = -1


class CladeMatch:
    """Two rooted trees, whose tips have the same names.

    Attributes:
        rows: For each new tip, its row in the old tree.
    """

    def __init__(self, old: Tree, new: Tree) -> None:
        self.old, self.new = old, new
        row_of = {name: row for row, name in enumerate(old.tip_names)}
        self.rows = np.array([row_of[name] for name in new.tip_names])

    @cached_property
    def in_old(self) -> np.ndarray:
        """For each new node, the old node with the same tips, or `ABSENT`."""
        # A clade is known by the sum of its tips' random numbers.
        numbers = np.random.default_rng(0).integers(1, 2**63, len(self.rows), np.uint64)
        nodes = {clade: node for node, clade in enumerate(_sums(self.old, numbers).tolist())}
        clades = _sums(self.new, numbers[self.rows]).tolist()
        return np.array([nodes.get(clade, ABSENT) for clade in clades])

    @cached_property
    def in_new(self) -> np.ndarray:
        """For each old node, the new node with the same tips, or `ABSENT`."""
        found, shared = np.full(self.old.num_nodes, ABSENT), self.in_old != ABSENT
        found[self.in_old[shared]] = np.flatnonzero(shared)
        return found

    def members(self, node: int) -> np.ndarray:
        """Which of the new tips are in an old clade."""
        rows = self.old.rows(node)
        return (self.rows >= rows.start) & (self.rows < rows.stop)

    def nearest(self, node: int, allowed: np.ndarray | None = None) -> int:
        """The new branch whose tips are most like an old clade's, by Jaccard's index.

        A tie goes to a clade that the old tree lacks. `ABSENT` if no allowed one shares a tip.
        """
        common = _sums(self.new, self.members(node).astype(np.int64))
        likeness = common / (self.new.clade_sizes + self.old.clade_sizes[node] - common)
        likeness[0] = 0
        if allowed is not None:
            likeness[~allowed] = 0
        return self._best(likeness) if likeness.any() else ABSENT

    def nearest_split(self, node: int) -> int:
        """The new branch that parts an old clade from the rest with the fewest tips misplaced.

        In a tie, the root's branch goes first.
        """
        common = _sums(self.new, self.members(node).astype(np.int64))
        misplaced = self.new.clade_sizes + self.old.clade_sizes[node] - 2 * common
        closeness = np.abs(2 * misplaced - self.new.num_tips)
        closeness[0] = -1
        return (
            1
            if self.new.num_children[0] == 2 and closeness[1] == closeness.max()
            else self._best(closeness)
        )

    def _best(self, merits: np.ndarray) -> int:
        """Ties never depend on the order in which the tree is drawn."""
        ordered = self.new.in_name_order.sources
        best = ordered[merits[ordered] == merits.max()]
        return int(best[np.argmax(self.in_old[best] == ABSENT)])


def rooted_like(tree: Tree, model: Tree) -> tuple[Tree, bool]:
    """The tree with its root as near as can be to the model's, and whether that is exact."""
    match, basal = CladeMatch(model, tree), model.children(0)
    if (match.in_new[basal] != ABSENT).all() and tree.num_children[0] == len(basal):
        return tree, True
    largest = max(basal, key=lambda node: (model.clade_sizes[node], _first_name(model, node)))
    branch = match.nearest_split(largest)
    if branch != 1 or tree.num_children[0] > 2:
        tree = reroot(tree, branch).tree
    if len(basal) > 2:  # The model is unrooted, and hangs from the node above its largest clade.
        inside = CladeMatch(model, tree).members(largest)
        rest = min(tree.children(0), key=lambda node: inside[tree.rows(node)].mean())
        tree = without_branch(tree, rest).tree
    return tree, bool((CladeMatch(model, tree).in_new[basal] != ABSENT).all())


def without_branch(tree: Tree, node: int) -> TreeEdit:
    """Dissolve one of the root's two branches into the other."""
    parents, lengths = tree.parents.copy(), tree.lengths.copy()
    if not tree.is_tip[node]:
        lengths[tree.children(0)] = lengths[tree.children(0)].sum()
        parents[tree.children(node)], parents[node] = 0, -2
    return Tree.from_parents(parents, lengths, tree.labels)


def _first_name(tree: Tree, node: int) -> str:
    return min(tree.tip_names[tree.rows(node)])


def _sums(tree: Tree, of_tips: np.ndarray) -> np.ndarray:
    sums = np.r_[of_tips.dtype.type(0), np.cumsum(of_tips)][tree.tips_before]
    return sums[tree.clade_ends] - sums[:-1]
