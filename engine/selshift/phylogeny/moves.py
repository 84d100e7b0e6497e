"""What a rearrangement would gain, with the branches around it refitted. Nothing is changed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from selshift.phylogeny.branch_kernels import SHORTEST
from selshift.phylogeny.messages import Branches, TreeLikelihood
from selshift.phylogeny.topology import Edge


class Move(NamedTuple):
    """`Topology.regraft`'s arguments, and the lengths and the likelihood that would follow."""

    regraft: tuple[int, int, int, int]
    lengths: dict[Edge, float]
    lnl: float
    sites: np.ndarray


class _Arm(NamedTuple):
    """A subtree on a branch, ready to be joined to others."""

    end: np.ndarray
    length: float
    message: np.ndarray


def interchanges(tree: TreeLikelihood, u: int, v: int, worth: float, passes: int = 1) -> list[Move]:
    """The two NNIs of a branch. One that is below `worth` when it alone is refitted is left out."""
    topology, branches = tree.topology, tree.branches
    (a, b), (c, d) = topology.neighbours(u, but=v), topology.neighbours(v, but=u)
    holders = {a: u, b: u, c: v, d: v}
    messages = {node: tree.message(node, holder) for node, holder in holders.items()}
    arms: dict[int, _Arm] = {}
    moves, length = [], topology.length(u, v)
    for with_a, with_b in (c, d), (d, c):
        ends = [branches.join(messages[x], messages[y]) for x, y in ((a, with_a), (b, with_b))]
        middle = branches.fit(ends[0], ends[1], length)
        # Between branches of no length, the tree is the same.
        if middle.lnl < worth or (worth > -np.inf and max(length, middle.length) <= SHORTEST):
            continue
        arms = arms or {
            node: _Arm(tree.end(node, holder), topology.length(node, holder), messages[node])
            for node, holder in holders.items()
        }
        pairs = [[arms[a], arms[with_a]], [arms[b], arms[with_b]]]
        for _ in range(passes):
            for side, pair in enumerate(pairs):
                across = branches.send(ends[1 - side], middle.length)
                pair[0] = _refitted(branches, pair[0], pair[1].message, across)
                pair[1] = _refitted(branches, pair[1], pair[0].message, across)
                ends[side] = branches.join(pair[0].message, pair[1].message)
            before, middle = middle.lnl, branches.fit(ends[0], ends[1], middle.length)
            if middle.lnl < before + 1e-3:
                break
        edges = (a, v), (with_a, v), (b, u), (with_b, u)
        lengths = {edge: arm.length for edge, arm in zip(edges, pairs[0] + pairs[1], strict=True)}
        lengths[u, v] = middle.length
        moves.append(Move((u, b, v, with_b), lengths, middle.lnl, middle.sites))
    return moves


def regrafts(
    tree: TreeLikelihood, subtree: int, paths: Sequence[Sequence[int]], worth: float
) -> list[Move]:
    """A subtree at the ends of paths from its joint, as `Parsimony.regrafts` gives them.

    A place that is below `worth` when only the subtree's own branch is refitted is left out.
    """
    topology, branches, joint = tree.topology, tree.branches, paths[0][0]
    graft, stem = tree.end(subtree, joint), topology.length(subtree, joint)
    behind: dict[int, np.ndarray] = {}  # For a node, the end that faces it once the subtree is cut.
    moves = []
    for path in paths:
        for step in range(2, len(path)):
            previous, near, far = path[step - 2 : step + 1]
            if far in behind:
                continue
            if step == 2:
                (other,) = set(topology.neighbours(joint)) - {subtree, near}
                if near not in behind:
                    behind[near] = tree.end(other, joint)
                length = topology.length(other, joint) + topology.length(joint, near)
            else:
                length = topology.length(previous, near)
            (third,) = set(topology.neighbours(near)) - {previous, far}
            arriving = branches.send(behind[near], length)
            behind[far] = branches.join(arriving, tree.message(third, near))

        near, far = path[-2:]
        half = max(topology.length(near, far) / 2, SHORTEST)
        upper, lower = (_arm(branches, end, half) for end in (behind[far], tree.end(far, near)))
        fitted = branches.fit(graft, branches.join(upper.message, lower.message), stem)
        if fitted.lnl < worth:
            continue
        hanging = branches.send(graft, fitted.length)
        upper = _refitted(branches, upper, lower.message, hanging)
        lower = _refitted(branches, lower, upper.message, hanging)
        fitted = branches.fit(graft, branches.join(upper.message, lower.message), fitted.length)
        lengths = {(joint, near): upper.length, (joint, far): lower.length}
        lengths[joint, subtree] = fitted.length
        moves.append(Move((joint, subtree, near, far), lengths, fitted.lnl, fitted.sites))
    return moves


def _arm(branches: Branches, end: np.ndarray, length: float) -> _Arm:
    return _Arm(end, length, branches.send(end, length))


def _refitted(branches: Branches, arm: _Arm, first: np.ndarray, second: np.ndarray) -> _Arm:
    """An arm at its best length, where it meets two messages."""
    length = branches.fit(arm.end, branches.join(first, second), arm.length).length
    return arm if length == arm.length else _arm(branches, arm.end, length)
