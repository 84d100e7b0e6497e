import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ks_2samp

from selshift.analysis.loading import load_tree
from selshift.runtime.errors import SelShiftError
from selshift.simulation.trees import birth_death, made_tree, tree_statistics


def made(recipe):
    return made_tree(recipe, np.random.default_rng(1))


@pytest.mark.parametrize("transitions", [1, 5, 64])
def test_terminal_transitions(transitions):
    statistics = tree_statistics(*made(f"terminal:{transitions}"))
    assert statistics == pytest.approx((7, 128, transitions, transitions, 0.01, 0.01, 0.01))


@pytest.mark.parametrize("transitions", [1, 8, 64])
def test_equal_clades_keep_the_foregrounds_tips_and_length(transitions):
    tree, painting = made(f"clades:{transitions}")
    assert len(painting.origins(tree)) == transitions
    assert painting.branches[tree.tips].sum() == 64
    assert np.bincount(painting.branches, tree.lengths) == pytest.approx([1.27, 1.27])


def test_scaled_lengths():
    assert tree_statistics(*made("scaled:2.5"))[2:5] == pytest.approx((4, 4, 0.025))


def test_the_stand_in_has_the_statistics_of_the_papers_rodents():
    expected = (11, 32, 10, 10, 0.0192, 0.0252, 0.0353)
    assert tree_statistics(*made("rodents-stand-in")) == pytest.approx(expected, abs=5e-5)


@given(st.integers(0, 10**6), st.integers(3, 60), st.floats(0, 0.33))
def test_random_trees_are_binary_and_clocklike_with_separate_origins(seed, tips, share):
    origins = max(1, int(share * tips))
    tree, painting = birth_death(tips, origins, np.random.default_rng(seed))
    assert len(set(tree.tip_names)) == tips
    assert set(tree.num_children) == {0, 2}
    assert tree.lengths.min() >= 0
    np.testing.assert_allclose(tree.depths[tree.tips], 0.3)
    assert len(set(tree.parents[painting.origins(tree)])) == origins


def test_without_extinction_lineages_split_as_in_a_yule_process():
    rng, lineages = np.random.default_rng(1), np.arange(2, 11)
    waits = rng.exponential(1 / lineages, (1000, 9))
    drawn = [birth_death(10, 1, rng, extinction=0, height=1).tree.total_length for _ in waits]
    assert ks_2samp(drawn, waits @ lineages / waits.sum(axis=1)).pvalue > 0.001


@pytest.mark.parametrize(
    "recipe",
    ["terminal:65", "terminal", "clades:3", "scaled:0", "scaled:x", "birth-death:9:5"],
)
def test_impossible_recipes_are_refused(recipe):
    with pytest.raises(SelShiftError):
        made(recipe)


def test_a_file_name_is_no_recipe():
    assert made("terminal.nwk") is None


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cyperaceae", (79, 5, 0.0207, 0.0239, 0.196)),
        ("amaranthaceae", (179, 15, 0.0045, 0.0035, 0.0356)),
        ("influenza", (434, 1, 0.0603, 0.0608, 49.0709)),
    ],
)
def test_statistics_agree_with_table_1(shared, name, expected):
    loaded = load_tree(shared / "data" / name / "tree.nhx")
    found = tree_statistics(loaded.tree, loaded.painting)
    assert found[1:3] + found[4:] == pytest.approx(expected, rel=0.02)
