"""The painting that a tree file's marks stand for."""

from collections import Counter
from urllib.parse import unquote

import numpy as np

from selshift.data.notice import Notice, counted, listed
from selshift.data.painting import BACKGROUND, MAX_CONDITIONS, UNKNOWN, Painting
from selshift.data.tree import Tree
from selshift.formats.newick import Marks
from selshift.formats.states import absent_state, is_measurement, state_key

_UNMARKED = -2
_MOST_DIFFSEL_CONDITIONS = 5


def painted_by_marks(tree: Tree, marks: Marks) -> tuple[Tree, Painting, list[Notice]]:
    """The tree and its painting. Lengths that are Diffsel's conditions become NaN."""
    words = marks.tags or marks.clades | marks.branches
    if not words:
        return _painted_by_lengths(tree)
    keys = {word: state_key(word) for word in dict.fromkeys(words.values())}
    spellings = {key: word for word, key in reversed(keys.items()) if key is not None}
    if len(spellings) >= MAX_CONDITIONS or any(map(is_measurement, spellings)):
        text = (
            f"The tree's marks take {counted(len(spellings), 'value')}, such as "
            f"{listed(list(spellings)[:3])}. They are not a few conditions, and were ignored."
        )
        return tree, Painting.blank(tree), [Notice("painted", text, warning=True)]

    if all(key.isdecimal() and int(key) < MAX_CONDITIONS for key in spellings):
        indices = {key: int(key) for key in spellings}
        count = max(indices.values(), default=0) + 1
        names = [unquote(marks.names.get(str(index), "")) for index in range(count)]
    else:
        background = absent_state(spellings)
        if background is None and words.keys() >= set(tree.tips.tolist()):
            commonest = Counter(filter(None, map(keys.get, words.values()))).most_common(1)[0][0]
            background = keys.get(words.get(0, "")) or commonest
        foregrounds = sorted(spellings.keys() - {background})
        indices = {key: index for index, key in enumerate([background or "", *foregrounds])}
        names = [spellings.get(key, "") for key in indices]

    branches = np.full(tree.num_nodes, _UNMARKED)
    index_of = {word: UNKNOWN if key is None else indices[key] for word, key in keys.items()}
    if marks.clades and not marks.tags:
        painted, parents = branches.tolist(), tree.parents.tolist()
        for node, parent in enumerate(parents):
            inherited = painted[parent] if node else _UNMARKED
            painted[node] = index_of.get(marks.clades.get(node, "#"), inherited)
        branches[:] = painted
        words = marks.branches
    branches[list(words)] = [index_of[word] for word in words.values()]
    branches[(branches == UNKNOWN) & ~tree.is_tip] = _UNMARKED
    first_branches = set(branches[tree.parents == 0].tolist())
    if branches[0] == _UNMARKED and marks.tags and len(first_branches) == 1:
        branches[0] = max(BACKGROUND, *first_branches)
    branches[branches == _UNMARKED] = BACKGROUND
    painting = Painting.of(branches, names)
    return tree, painting, _summary(painting)


def _summary(painting: Painting) -> list[Notice]:
    counts = np.bincount(np.maximum(painting.branches[1:], BACKGROUND), minlength=1).tolist()
    marked = [
        f"{counted(count, 'branch', 'branches')} as {condition.name}"
        for count, condition in zip(counts[1:], painting.conditions[1:], strict=False)
        if count
    ]
    text = f"The tree marks {listed(marked)}; the rest are {painting.conditions[0].name}."
    return [Notice("painted", text)] if marked else []


def _painted_by_lengths(tree: Tree) -> tuple[Tree, Painting, list[Notice]]:
    values = np.unique(tree.lengths[1:])
    counts_from_zero = np.array_equal(values, np.arange(len(values)))
    if counts_from_zero and 2 <= len(values) <= _MOST_DIFFSEL_CONDITIONS:
        # Conditions run along clades, and small counts of changes do not.
        inherited = np.mean(tree.lengths[1:] == tree.lengths[tree.parents[1:]])
        if len(values) == 2 or inherited > 0.5:
            text = (
                f"Every branch length is one of {listed(range(len(values)))}. These were read as "
                "conditions, as Diffsel writes them, and not as lengths."
            )
            bare = tree.with_lengths(np.full(tree.num_nodes, np.nan))
            return bare, Painting.of(tree.lengths.astype(int)), [Notice("painted", text, True)]
    return tree, Painting.blank(tree), []
