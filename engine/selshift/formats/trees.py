"""The trees in a Newick, NEXUS, PAML or alignment file."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from urllib.parse import unquote

import numpy as np

from selshift.data.notice import Notice, counted, listed
from selshift.data.painting import MAX_CONDITIONS, UNKNOWN, Painting
from selshift.data.tree import Tree, TreeEdit
from selshift.formats import nexus, phylip
from selshift.formats.alignments import appended_tree, sequence_format
from selshift.formats.files import check_count, excerpt
from selshift.formats.newick import COMMENT, Marks, parse_newick
from selshift.formats.nexus import TreeText
from selshift.formats.states import are_measurements, state_key
from selshift.formats.tree_marks import painted_by_marks
from selshift.runtime.errors import SelShiftError

# What may precede a tree: comments, lines of counts, and a name as in `tree one = `.
_OPENING = re.compile(rf"(?:\s++|{COMMENT}|#.*+|[\d \t]++(?=[\n(])|[\w .*-]++=)*+(?=\()")
_STOCKHOLM_TREE = re.compile(r"\n#=GF[ \t]++NH[ \t]++(.*+)")


@dataclass(frozen=True, eq=False)
class PaintedTree:
    """A tree without sequences.

    Attributes:
        numbered: Whether the tips are PAML's numbers, which stand for rows of the alignment.
        tip_traits: The tips' tags, if every tip has one and no ancestor has, or if they are
            measurements.
        trait_name, trait_scale: What the file says of those measurements, if anything.
    """

    tree: Tree
    painting: Painting
    notices: tuple[Notice, ...] = ()
    numbered: bool = False
    tip_traits: dict[str, str] | None = None
    trait_name: str = ""
    trait_scale: str = ""

    @classmethod
    def of(cls, tree: Tree, marks: Marks) -> "PaintedTree":
        _check_tips(tree)
        tips = tree.tips.tolist()
        traits = {tree.labels[tip]: marks.tags.get(tip, "NA") for tip in tips}
        if marks.tags and (marks.trait or _are_measured(marks, traits)):
            name, scale = (unquote(marks.trait.get(key, "")) for key in ("Name", "Scale"))
            return cls(tree, Painting.blank(tree), (), False, traits, name, scale)
        tree, painting, notices = painted_by_marks(tree, marks)
        if marks.tags.keys() == set(tips) and len(set(painting.branches[tips]) - {UNKNOWN}) > 1:
            return cls(tree, Painting.blank(tree), tip_traits=traits)
        return cls(tree, painting, tuple(notices))

    def edited(self, edit: TreeEdit) -> "PaintedTree":
        return replace(self, tree=edit.tree, painting=self.painting.edited(edit))

    def with_notices(self, *notices: Notice) -> "PaintedTree":
        return replace(self, notices=self.notices + notices)


def _are_measured(marks: Marks, traits: dict[str, str]) -> bool:
    """Tags that are all small whole numbers are conditions, however many there are."""
    keys = filter(None, map(state_key, set(marks.tags.values())))
    numbered = all(key.isdecimal() and int(key) < MAX_CONDITIONS for key in keys)
    return not numbered and are_measurements(traits.values())


class TreeFile:
    """Finds a file's trees, and parses only the one that is asked for."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._trees: list[TreeText] = []
        if nexus.HEADER.match(text):
            self._trees = nexus.nexus_trees(text)
            return
        start: int | None = 0
        if (kind := sequence_format(text)) == "Stockholm":
            self._text = "".join(_STOCKHOLM_TREE.findall(text))
        elif kind:
            start = appended_tree(text)
        elif not _OPENING.match(text):  # A title may stand above a whole tree.
            start = appended_tree(text) if ");" in text or "];" in text else None
        if start is not None:
            self._find_newick(start)

    def __len__(self) -> int:
        return len(self._trees)

    def read(self, number: int = 1) -> PaintedTree:
        """A tree by its number, from 1."""
        if not self._trees:
            if sequence_format(self._text):
                raise SelShiftError("This is an alignment, and it holds no tree.")
            begins = f" It begins {excerpt(self._text[:1000])}." if self._text else ""
            raise SelShiftError(f"There is no Newick or NEXUS tree in this file.{begins}")
        if not 1 <= number <= len(self):
            raise SelShiftError(f"There is no tree {number}: it has {counted(len(self), 'tree')}.")
        start, stop, translation = self._trees[number - 1]
        tree, marks = parse_newick(self._text[start:stop])
        if translation:
            named = zip(tree.labels, tree.is_tip.tolist(), strict=True)
            tree = replace(tree, labels=tuple(translation.get(n, n) if t else n for n, t in named))
        from_paml = phylip.HEADER.match(self._text) or marks.branches or marks.clades
        numbered = bool(from_paml) and all(name.isdecimal() for name in tree.tip_names)
        return replace(PaintedTree.of(tree, marks), numbered=numbered)

    def _find_newick(self, start: int) -> None:
        for _, _, stop in nexus.statements(self._text, start):
            if opening := _OPENING.match(self._text, start, stop):
                self._trees.append(TreeText(opening.end(), stop, {}))
                check_count(len(self._trees), "trees")
            start = stop


def _check_tips(tree: Tree) -> None:
    """Refuse a tree whose tips cannot be told apart, or are the halves of decimal numbers."""
    check_count(tree.num_tips, "tips")
    bare = tree.tips[np.isnan(tree.lengths[tree.tips])]
    halves = sum(tree.labels[tip].isdecimal() for tip in bare.tolist())
    measured = tree.lengths[1:][np.isfinite(tree.lengths[1:])]
    if halves and len(measured) >= halves and (measured % 1 == 0).all():
        raise SelShiftError("The tree's lengths have decimal commas. Write 0.1 for 0,1.")
    if tree.num_tips < 2:
        raise SelShiftError("A tree needs at least two tips.")
    if "" in tree.tip_names:
        raise SelShiftError("The tree has a tip without a name.")
    if repeated := [name for name, count in Counter(tree.tip_names).items() if count > 1]:
        raise SelShiftError(f"The tree has more than one tip named {listed(repeated)}.")
