"""Fitch's parsimony on 64 sites at a time. A set of states is (word, state), with a bit a site."""

import numpy as np

from selshift.likelihood.gene_plan import NONE
from selshift.runtime.compiler import inlined, kernel

_ONES, _PAIRS = np.uint64(0x5555555555555555), np.uint64(0x3333333333333333)
_NIBBLES, _BYTES = np.uint64(0x0F0F0F0F0F0F0F0F), np.uint64(0x0101010101010101)
_STIR = np.uint64(0x9E3779B97F4A7C15)


@inlined
def _count(bits: np.uint64) -> np.int64:
    bits -= (bits >> np.uint64(1)) & _ONES
    bits = (bits & _PAIRS) + ((bits >> np.uint64(2)) & _PAIRS)
    return np.int64((((bits + (bits >> np.uint64(4))) & _NIBBLES) * _BYTES) >> np.uint64(56))


@inlined
def _merge(sets: np.ndarray, first: int, second: int, out: int) -> None:
    a, b, merged = np.uint64(first), np.uint64(second), np.uint64(out)
    for word in range(sets.shape[1]):
        agree = np.uint64(0)
        for state in range(sets.shape[2]):
            agree |= sets[a, word, state] & sets[b, word, state]
        for state in range(sets.shape[2]):
            x, y = sets[a, word, state], sets[b, word, state]
            sets[merged, word, state] = (x & y) | (~agree & (x | y))


@inlined
def _misses(sets: np.ndarray, first: int, second: int, graft: int, word: int) -> np.uint64:
    """The sites at which a graft on the branch between two sets costs a change."""
    a, b, c, w = np.uint64(first), np.uint64(second), np.uint64(graft), np.uint64(word)
    agree = meets_both = meets_one = np.uint64(0)
    for state in range(sets.shape[2]):
        x, y, z = sets[a, w, state], sets[b, w, state], sets[c, w, state]
        agree, meets_both = agree | (x & y), meets_both | (x & y & z)
        meets_one |= (x | y) & z
    return ~(meets_both | (meets_one & ~agree))


@inlined
def _side(links: np.ndarray, node: int, towards: int) -> int:
    """The number of the set of everything on the side of `node`."""
    return 3 * node + (links[node, 1] == towards) + 2 * (links[node, 2] == towards)


@kernel
def fill_sets(links: np.ndarray, sets: np.ndarray, order: np.ndarray) -> None:
    """Both sides of every branch, from those of the tips. `order` is a buffer for (node, above)."""
    order[0, 0], order[0, 1], count = links[0, 0], 0, 1
    for step in range(len(order)):
        if step == count:
            break
        node = order[step, 0]
        for slot in range(3):
            below = links[node, slot]
            if below != order[step, 1] and links[below, 1] != NONE:
                order[count, 0], order[count, 1] = below, node
                count += 1
    for step in range(-count, count):
        index = step if step >= 0 else -1 - step
        node = order[index, 0]
        for slot in range(3):
            if (links[node, slot] == order[index, 1]) == (step < 0):
                a, b = links[node, (slot + 1) % 3], links[node, (slot + 2) % 3]
                _merge(sets, _side(links, a, node), _side(links, b, node), 3 * node + slot)


@kernel
def rank_regrafts(
    links: np.ndarray,
    sets: np.ndarray,
    counted: np.ndarray,
    joint: int,
    subtree: int,
    radius: int,
    slack: float,
    stack: np.ndarray,
    came_from: np.ndarray,
    best: np.ndarray,
) -> int:
    """Fill `best` with rows of (far node, extra changes, depth, signature), and count them.

    A target must save a change at some site, and lose at no more than `slack` standard deviations
    beyond what it saves. Of those that cost changes at the same sites, the nearest stands for all.
    `sets` has a spare row for each depth, after those of the tree.
    """
    spare, graft, found = 3 * len(links), _side(links, subtree, joint), 0
    slot = _side(links, joint, subtree) % 3
    a, b = links[joint, (slot + 1) % 3], links[joint, (slot + 2) % 3]
    home_a, home_b = _side(links, a, joint), _side(links, b, joint)
    for word in range(len(counted)):
        sets[spare, word, 0] = _misses(sets, home_a, home_b, graft, word) & counted[word]
    came_from[a] = came_from[b] = joint
    stack[0, 0], stack[0, 1], stack[0, 2] = a, 0, home_b
    stack[1, 0], stack[1, 1], stack[1, 2] = b, 0, home_a
    waiting = 2
    while waiting:
        waiting -= 1
        far, depth, behind = stack[waiting, 0], stack[waiting, 1], stack[waiting, 2]
        near = came_from[far]
        if depth:
            third = links[near, 0] + links[near, 1] + links[near, 2] - far - came_from[near]
            _merge(sets, behind, _side(links, third, near), spare + depth)
            behind, ahead = spare + depth, _side(links, far, near)
            saved, lost, stirred = np.int64(0), np.int64(0), np.uint64(0)
            for word in range(len(counted)):
                misses = _misses(sets, behind, ahead, graft, word) & counted[word]
                home = sets[spare, word, 0]
                saved, lost = saved + _count(home & ~misses), lost + _count(misses & ~home)
                stirred = (stirred ^ (stirred >> np.uint64(29)) ^ misses) * _STIR
            if saved and lost - saved <= slack * np.sqrt(lost + saved):
                found = _rank(best, found, far, lost - saved, depth, np.int64(stirred))
        if depth < radius and links[far, 1] != NONE:
            for slot in range(3):
                if links[far, slot] != near:
                    came_from[links[far, slot]] = far
                    stack[waiting, 0], stack[waiting, 1] = links[far, slot], depth + 1
                    stack[waiting, 2] = behind
                    waiting += 1
    return found


@inlined
def _rank(
    best: np.ndarray, found: int, far: int, extra: np.int64, depth: int, signature: np.int64
) -> int:
    place = found
    for row in range(found):
        if best[row, 3] == signature:
            place = row
    grown = place == found and found < len(best)
    place = min(place, len(best) - 1)
    if not grown and (extra, depth) >= (best[place, 1], best[place, 2]):
        return found
    while place and (extra, depth) < (best[place - 1, 1], best[place - 1, 2]):
        for column in range(4):
            best[place, column] = best[place - 1, column]
        place -= 1
    best[place, 0], best[place, 1], best[place, 2], best[place, 3] = far, extra, depth, signature
    return found + grown
