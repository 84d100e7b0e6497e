import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selshift.data.genetic_code import AMINO_ACIDS
from selshift.report.layout import ROOT_STUB, STYLES, lay_out
from selshift.report.residues import RESIDUE_GROUPS, logo
from tests.support import ladder, random_tree

seeds = st.integers(0, 10_000)


def random_layout(seed, style):
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, rng.integers(3, 30), polytomies=True)
    return rng, lay_out(tree, style, rng.choice(tree.num_nodes, rng.integers(4)))


@given(seeds)
def test_a_phylogram_keeps_lengths_and_centres_parents(seed):
    _, layout = random_layout(seed, "phylogram")
    tree, (x, y) = layout.tree, layout.points.T
    assert y[layout.leaves].tolist() == list(range(layout.num_rows))
    assert tree.clade_sizes[layout.leaves].sum() == tree.num_tips
    for node in layout.visible:
        assert x[node] == pytest.approx(ROOT_STUB + layout.unit * tree.depths[node])
        if node not in layout.leaves:
            children = tree.children(node)
            assert y[node] == (y[children[0]] + y[children[-1]]) / 2
    deepest = [tree.depths[tree.clade(leaf)].max() for leaf in layout.leaves]
    assert layout.reaches == pytest.approx(ROOT_STUB + layout.unit * np.array(deepest))


@given(seeds)
def test_the_bars_of_siblings_join_them_without_overlap(seed):
    _, layout = random_layout(seed, "cladogram")
    lines, branches = layout.strokes
    for node in np.setdiff1d(layout.visible, layout.leaves):
        children = layout.tree.children(node)
        drawn = np.abs(np.diff(lines[np.isin(branches, children), :, 1])).sum()
        assert drawn == pytest.approx(np.ptp(layout.rows[children]))


@given(seeds, st.sampled_from(STYLES))
def test_a_click_finds_the_branch_or_the_row(seed, style):
    _, layout = random_layout(seed, style)
    for node in layout.visible:
        assert layout.branch_at(*layout.midpoints[node], (1e7, 1e7)) == node
    for leaf in layout.leaves:
        assert layout.leaf_at(*layout.place(1.2, layout.rows[leaf])) == leaf
    assert layout.branch_at(3, -3, (100, 100)) is None


@given(seeds, st.sampled_from(STYLES))
def test_a_box_finds_the_branches_that_sampling_finds(seed, style):
    rng, layout = random_layout(seed, style)
    layout = lay_out(layout.tree, style)
    corners = rng.uniform(layout.points.min(axis=0), layout.points.max(axis=0), (2, 2))
    own = layout.strokes.lines[: layout.tree.num_nodes]
    samples = np.linspace(own[:, 0], own[:, 1], 5000)
    inside = ((samples >= corners.min(axis=0)) & (samples <= corners.max(axis=0))).all(axis=2)
    assert layout.branches_in(*corners.ravel()).tolist() == inside.any(axis=0).nonzero()[0].tolist()


@pytest.mark.parametrize("length", [0, np.nan])
def test_a_deep_tree_without_lengths_lines_its_tips_up(length):
    layout = lay_out(ladder(5000, length))
    assert layout.depths[layout.leaves] == pytest.approx(1)
    assert layout.scale_bar() is None


@pytest.mark.parametrize(("depth", "expected"), [(1, 0.2), (0.003, 0.0005), (65, 10)])
def test_the_scale_bar_is_round(depth, expected):
    bar = lay_out(ladder(2, depth)).scale_bar()
    assert bar == (expected, pytest.approx((1 - ROOT_STUB) * expected / depth))


def test_logos_stack_the_tallest_letter_outermost():
    heights = np.zeros(20)
    heights[:4] = 0.5, 0.25, -0.125, -0.625
    assert logo(heights) == [
        ("D", -0.125, 0.125),
        ("C", 0, 0.25),
        ("A", 0.25, 0.5),
        ("E", -0.75, 0.625),
    ]
    assert logo(np.full(20, np.nan)) == []


def test_every_amino_acid_has_one_colour():
    assert sorted("".join(group.letters for group in RESIDUE_GROUPS)) == list(AMINO_ACIDS)
