"""Collect rival trees, each with the data set's tips and root, and each topology once."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from selshift.analysis.inputs.named_tips import Group, find_tips
from selshift.analysis.inputs.names import NameRule
from selshift.analysis.inputs.pruning import pruned
from selshift.analysis.rivals.weakness import branch_supports
from selshift.data.dataset import Dataset, Source
from selshift.data.notice import Notice, counted, listed
from selshift.data.tree import Tree
from selshift.formats.files import read_file
from selshift.formats.objects import tree_of
from selshift.formats.trees import PaintedTree, TreeFile
from selshift.phylogeny.clades import rooted_like
from selshift.phylogeny.foreground import foreground_splits
from selshift.phylogeny.rearrangements import nni, spr
from selshift.phylogeny.reconciliation import Species
from selshift.phylogeny.splits import topology_key
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job

MAX_TREES = 1000
WEAK = 0.8


@dataclass(frozen=True)
class Rivals:
    """Where rival trees come from.

    Attributes:
        trees: Files, each of one tree or many, or ete3 trees.
        burn_in: The share of each file's trees to skip at its start.
        sample: How many of each file's remaining trees to take, evenly spaced; by default all.
        infer: Whether to add the maximum-likelihood tree.
        rearrange: The most trees to add by interchanging neighbours across weak branches.
        moves: Pairs of groups of tips: the first one's clade is moved beside the second's.
        species: Adds the tree whose weak branches are rearranged to suit this species tree.
        weak: The support, from 0 to 1, below which a branch is weak.
        rule: How the files' names are matched to the data set's.
    """

    trees: Sequence[Any] = ()
    burn_in: float = 0.0
    sample: int | None = None
    infer: bool = False
    rearrange: int = 0
    moves: Sequence[tuple[Group, Group]] = ()
    species: Species | None = None
    weak: float = WEAK
    rule: NameRule = field(default_factory=NameRule)

    def __post_init__(self) -> None:
        if not 0 <= self.burn_in < 1:
            raise SelShiftError(f"The burn-in is a share from 0 to below 1, not {self.burn_in:g}.")
        if not 0 <= self.weak <= 1:
            raise SelShiftError(f"Weak support is a share from 0 to 1, not {self.weak:g}.")
        if self.rearrange < 0 or (self.sample is not None and self.sample < 1):
            raise SelShiftError("A number of trees to sample or rearrange must be positive.")


class Rival(NamedTuple):
    """`marked` has the splits of the branches that the tree's own file paints."""

    name: str
    origin: str
    tree: Tree
    notices: tuple[Notice, ...] = ()
    marked: frozenset[int] = frozenset()


class Gathering:
    """`found` begins with the data set's own tree."""

    def __init__(self, dataset: Dataset, rivals: Rivals, model: str | None, job: Job) -> None:
        self._dataset, self._rivals, self._model, self._job = dataset, rivals, model, job
        self._own_file = next((s for s in dataset.sources if s.role == "tree"), None)
        name = self._own_file.name if self._own_file else "your tree"
        self.found = [Rival(name, "own", dataset.tree)]
        self.notices: list[Notice] = []
        self.sources: list[Source] = []
        self._seen = {topology_key(dataset.tree): 0}
        self._repeats: list[str] = []
        # A slip in the names of a move is refused before anything slow.
        moved = [self._moved(*move) for move in rivals.moves]
        for number, source in enumerate(rivals.trees, 1):
            self._read(source, number)
        for rival in moved:
            self._add(rival)
        if rivals.infer:
            self._add(self._inferred())
        if rivals.species:
            self._add(self._reconciled(rivals.species))
        if rivals.rearrange:
            self._rearrange()
        if self._repeats:
            count = counted(len(self._repeats), "repeated topology", "repeated topologies")
            self.notices.append(Notice("read", f"Dropped {count}: {listed(self._repeats, 4)}."))

    def _add(self, rival: Rival) -> None:
        key = topology_key(rival.tree)
        if key in self._seen:
            self._repeats.append(f"{rival.name} (as {self.found[self._seen[key]].name})")
            return
        if len(self.found) > MAX_TREES:
            raise SelShiftError(
                f"There are over {MAX_TREES:,} different rival trees, which is the limit. "
                "Take a sample from each file (--sample N)."
            )
        tree, exact = rooted_like(rival.tree, self._dataset.tree)
        if tree is not rival.tree or not exact:
            text = "It was rooted as the first tree is."
            if not exact:
                text = "It lacks the first tree's root, and was rooted on the nearest branch."
            notices = (*rival.notices, Notice("read", text, warning=not exact))
            rival = rival._replace(tree=tree, notices=notices)
        taken = {each.name for each in self.found}
        names = (rival.name + f" ({copy})" * (copy > 1) for copy in range(1, len(taken) + 2))
        self._seen[key] = len(self.found)
        self.found.append(rival._replace(name=next(n for n in names if n not in taken)))

    def _read(self, source: Any, position: int) -> None:
        if not isinstance(source, str | os.PathLike):
            self._take(f"tree {position}", lambda: tree_of(source))
            return
        file = read_file(source)
        try:
            trees = TreeFile(file.text)
        except SelShiftError as error:
            self.notices.append(refusal(file.name, error))
            return
        self.sources.append(file.source("rival trees"))
        is_own = self._own_file is not None and self._own_file.sha256 == self.sources[-1].sha256
        numbers = np.arange(int(self._rivals.burn_in * len(trees)), max(len(trees), 1)) + 1
        if (sample := self._rivals.sample) and sample < len(numbers):
            numbers = numbers[np.arange(1, sample + 1) * len(numbers) // sample - 1]
        if len(numbers) < len(trees):
            text = f"Took {len(numbers):,} of the {len(trees):,} trees in {file.name}."
            self.notices.append(Notice("read", text))
        for number in numbers.tolist():
            self._job.check()
            name = file.name + f"#{number}" * (len(trees) > 1)
            repeats = len(self._repeats)
            self._take(name, partial(trees.read, number))
            # The first tree's own file holds it once, which is no repeat.
            if is_own and self._repeats[repeats:] == [f"{name} (as {self.found[0].name})"]:
                self.found[0], is_own = self.found[0]._replace(name=name), False
                self._repeats.pop()

    def _take(self, name: str, read: Callable[[], PaintedTree]) -> None:
        try:
            painted = self._on_own_tips(read())
        except SelShiftError as error:
            self.notices.append(refusal(name, error))
            return
        notices = tuple(notice for notice in painted.notices if notice.topic == "pruned")
        marked = foreground_splits(painted.tree, painted.painting)
        self._add(Rival(name, "file", painted.tree, notices, marked))

    def _on_own_tips(self, painted: PaintedTree) -> PaintedTree:
        tree, wanted = painted.tree, self._dataset.tree.tip_names
        spelled = self._rivals.rule.paired(tree.tip_names, wanted, shared=False)[0]
        if missing := [name for name in wanted if name not in spelled]:
            raise SelShiftError(
                f"It lacks {listed(missing)}, and trees are comparable only on the same sequences."
            )
        painted = pruned(painted, set(spelled.values()))[0]
        ours, tree = {theirs: name for name, theirs in spelled.items()}, painted.tree
        labels = (ours[n] if tip else n for n, tip in zip(tree.labels, tree.is_tip, strict=True))
        return replace(painted, tree=replace(tree, labels=tuple(labels)))

    def _moved(self, clade: Group, beside: Group) -> Rival:
        tree = self._dataset.tree
        subtree, target = (tree.common_ancestor(find_tips(tree, tips)) for tips in (clade, beside))
        name = f"{_clade_name(tree, subtree)} beside {_clade_name(tree, target)}"
        return Rival(name, "moved", spr(tree, subtree, target).tree)

    def _inferred(self) -> Rival:
        from selshift.analysis.tree_inference import infer_tree

        job = self._job.part(0, 0.9, "Inferring a tree")
        found = infer_tree(self._dataset, self._model, search="spr", support="none", job=job)
        return Rival(f"inferred ({found.model})", "inferred", found.tree)

    def _reconciled(self, species: Species) -> Rival:
        tree, order = self._dataset.tree.in_name_order
        weak = np.flatnonzero(np.isin(order, self._weak_branches)).tolist()
        return Rival("reconciled", "reconciled", species.reconciled(tree, weak, self._job))

    def _rearrange(self) -> None:
        """First where the paint changes, since that is where a wrong tree costs most."""
        tree, painting = self._dataset.tree, self._dataset.painting
        changes = painting.transitions(tree)
        near_paint = {*changes.tolist(), *tree.parents[changes].tolist()}
        branches = sorted(self._weak_branches, key=lambda node: node not in near_paint)
        enough = len(self.found) + self._rivals.rearrange
        for node in branches:
            self._job.check()
            for number, (other, _) in enumerate(nni(tree, node), 1):
                if len(self.found) == enough:
                    return
                if topology_key(other) not in self._seen:
                    self._add(
                        Rival(f"NNI {number} at {_clade_name(tree, node)}", "rearranged", other)
                    )

    @cached_property
    def _weak_branches(self) -> list[int]:
        """Weakest first."""
        supports, source = branch_supports(self._dataset, self._model, self._job.part(0.9, 1))
        weak = [node for node, support in supports.items() if support < self._rivals.weak]
        text = (
            f"By {source}, {counted(len(weak), 'branch has', 'branches have')} support below "
            f"{self._rivals.weak:g}."
        )
        self.notices.append(Notice("method", text))
        return sorted(weak, key=supports.__getitem__)


def refusal(name: str, error: SelShiftError) -> Notice:
    return Notice("read", f"{name} was left out. {error}", warning=True)


def _clade_name(tree: Tree, node: int) -> str:
    """Two tips whose common ancestor it is."""
    clades = tree.children(node) or [node]
    return "+".join(sorted(min(tree.tip_names[tree.rows(n)]) for n in clades)[:2])
