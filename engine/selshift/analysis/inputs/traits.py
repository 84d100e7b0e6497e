"""Paint a tree from a table of its tips' traits."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from selshift.analysis.inputs.ancestors import Reconstruction, by_likelihood, by_parsimony
from selshift.analysis.inputs.trait_table import TraitColumn
from selshift.data.notice import Notice, counted, listed
from selshift.data.painting import MAX_CONDITIONS, UNKNOWN, Painting
from selshift.data.tree import Tree
from selshift.formats.states import absent_state, as_digit, state_key
from selshift.formats.trees import PaintedTree
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job

_PLAIN_HEADINGS = {"trait", "state", "condition", "phenotype", "group", "value", "label"}
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|Err:\d+")


def painted_by_trait(
    painted: PaintedTree,
    column: TraitColumn,
    needed: Sequence[str],
    background: str | None,
    method: Reconstruction,
    job: Job,
) -> tuple[PaintedTree, np.ndarray]:
    """The painted tree and its tied nodes. Only `needed` tips are reported as unknown."""
    tree = painted.tree
    keys = _states(column)
    counts = Counter(key for key in map(keys.get, column.cells.values()) if key)
    spellings = {keys[cell]: cell for cell in reversed(column.cells.values())}
    tip_keys = [keys.get(column.cells.get(tip, "")) for tip in tree.tip_names]
    _check_states(counts, spellings, column)
    _check_strays(counts, keys, column)

    def tip_states(order: Sequence[str]) -> np.ndarray:
        index: dict[str | None, int] = {key: number for number, key in enumerate(order)}
        return np.array([index.get(key, UNKNOWN) for key in tip_keys])

    first, reason = absent_state(counts) or "", ""
    if background is not None:
        first = keys.get(background) or state_key(background) or ""
        if first not in counts:
            known = listed(repr(spellings[key]) for key in counts)
            raise SelShiftError(f"No tip has the state {background!r}. The states are {known}.")
    elif not first:
        by_count = sorted(counts, key=lambda key: (-counts[key], key))
        history = by_parsimony(tree, tip_states(by_count), len(counts))
        first = by_count[history.states[0]]
        reason = ", the commonest" if 0 in history.ties else ", the ancestral state"
    order = [first, *sorted(counts.keys() - {first}, key=lambda k: (k.isdecimal() and len(k), k))]
    if method == "ml":
        ancestors = by_likelihood(tree, tip_states(order), len(order), job)
    else:
        ancestors = by_parsimony(tree, tip_states(order), len(order))

    if set(map(as_digit, order)) == {"0", "1"}:
        telling = as_digit(first) == "0" and column.heading.lower() not in _PLAIN_HEADINGS
        names = ["", column.heading if telling else ""]
    else:
        names = [spellings[key] for key in order]
    states = [f"{spellings[key]!r} ({counted(counts[key], 'tip')})" for key in order]
    text = (
        f"Painted {f'{column.heading!r} ' if column.heading else ''}from the tips' states, with "
        f"ancestors by {'maximum likelihood' if method == 'ml' else 'parsimony'}. The background "
        f"is {states[0]}{reason}; the foreground is {listed(states[1:])}."
    )
    notices = [*column.notices, Notice("painted", text)]
    if painted.painting.branches.any():
        notices.append(Notice("painted", "The trait table replaces the tree's earlier paint."))
    if unknown := [tip for tip in needed if not keys.get(column.cells.get(tip, ""))]:
        text = f"No state is known for {listed(unknown)}, which the methods leave out."
        notices.append(Notice("painted", text, warning=True))
    notices += _ties_notices(tree, ancestors.ties)
    painting = Painting.of(ancestors.states, names)
    return replace(painted, painting=painting).with_notices(*notices), ancestors.ties


def _states(column: TraitColumn) -> dict[str, str | None]:
    """For each cell, its state in one spelling. `0/1` and the like are unknown."""
    keys = {cell: state_key(cell) for cell in column.cells.values()}
    known = set(filter(None, keys.values()))
    for cell, key in keys.items():
        parts = {state_key(part) for part in re.split(r"[/&|+]| or ", cell.strip("{}()"))}
        if key and ((len(parts) > 1 and parts <= known) or key.endswith("?")):
            keys[cell] = None
    known = set(filter(None, keys.values()))
    if known == {"+"}:
        return keys | {cell: "0" for cell in keys if cell in ("-", "–", "−")}
    # Initials alone may be amino acids or sexes.
    if set(map(as_digit, known)) >= {"0", "1"} and not all(
        k.isalpha() and len(k) == 1 for k in known
    ):
        return {cell: key and as_digit(key) for cell, key in keys.items()}
    return keys


def _check_states(
    counts: Counter[str], spellings: Mapping[str | None, str], column: TraitColumn
) -> None:
    trait = repr(column.heading) if column.heading else "The trait"
    shown = listed((repr(spellings[key]) for key in counts), 4)
    if len(counts) < 2:
        raise SelShiftError(
            f"{trait} has {f'only the state {shown}' if counts else 'no known state'}, so there "
            "is no foreground to compare with a background. An empty cell counts as unknown."
        )
    distinct = len(counts) > 4 and len(counts) > 0.75 * counts.total()
    if len(counts) > MAX_CONDITIONS or distinct:
        raise SelShiftError(
            f"{trait} has {counted(len(counts), 'value')}: {shown}. SelShift compares a few "
            f"states, at most {MAX_CONDITIONS}, or a trait that is all numbers."
        )


def _check_strays(
    counts: Counter[str], keys: Mapping[str, str | None], column: TraitColumn
) -> None:
    """Refuse a slip that would become a condition of its own."""
    from rapidfuzz.distance import OSA

    numbers = sum(key.isdecimal() for key in counts)
    for tip, cell in column.cells.items():
        key = keys[cell]
        if not key:
            continue
        lone = counts[key] == 1
        if _SPREADSHEET_ERROR.fullmatch(cell) or (lone and numbers > 1 and not key.isdecimal()):
            raise SelShiftError(
                f"{tip} has {cell!r}, which is not like the other states. Correct it, or write NA."
            )
        for other in counts if lone else ():
            words = set(key.split()) ^ set(other.split())
            spelled_out = all(len(word) > 4 and word.isalpha() for word in words)
            # 'Asexual' is no slip for 'sexual'.
            if spelled_out and OSA.distance(key, other) == 1 and key[1:] != other != "a" + key:
                raise SelShiftError(
                    f"{tip} has {cell!r}, which is one letter from the state {other!r}. Correct "
                    "the spelling, or give the states clearly different names."
                )


def _ties_notices(tree: Tree, ties: np.ndarray) -> list[Notice]:
    places = []
    for node in ties[:4].tolist():
        names = tree.tip_names[tree.rows(node)]
        places.append(f"the ancestor of {names[0]} and {names[-1]}" if node else "the root")
    text = (
        f"Two states are as likely at {counted(len(ties), 'node')}"
        f"{', among them' if len(ties) > 4 else ':'} {'; '.join(places)}. Each keeps the state "
        "above it where it can, so that changes come late."
    )
    return [Notice("painted", text, warning=True)] if places else []
