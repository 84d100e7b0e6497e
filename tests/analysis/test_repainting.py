import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selshift.analysis.repainting import random_painting, repainting_control
from selshift.cli.main import main
from selshift.data.painting import Painting
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift.simulation import simulate
from selshift.simulation.files import write_simulation
from selshift.simulation.trees import birth_death
from tests import support


@given(st.integers(0, 999), st.integers(2, 3))
def test_a_random_painting_keeps_the_kinds_of_transition(seed, num_conditions):
    rng = np.random.default_rng(seed)
    tree = support.random_tree(rng, 60, polytomies=True)
    painting = support.random_painting(rng, tree, num_conditions, origins=2)

    def kinds(each):
        nodes = each.transitions(tree)
        return np.bincount(3 * each.branches[tree.parents[nodes]] + each.branches[nodes], None, 9)

    moved = kinds(random_painting(tree, painting, rng))
    assert (moved <= kinds(painting)).all()
    assert moved[:3].sum() >= kinds(painting)[:3].sum() - 1


def test_random_clades_are_about_as_large_as_the_painted_ones():
    rng = np.random.default_rng(1)
    tree, painting = birth_death(200, 5, rng)
    sizes = [random_painting(tree, painting, rng).branches.sum() for _ in range(30)]
    assert np.mean(sizes) == pytest.approx(painting.branches.sum(), rel=0.3)
    assert len(set(sizes)) > 5


def test_random_paintings_are_not_drawn_to_the_painted_branches_by_their_length():
    rng = np.random.default_rng(1)
    tree = support.random_tree(rng, 200)
    painted = tree.is_tip & (rng.random(tree.num_nodes) < 0.4)
    tree = tree.with_lengths(np.where(tree.is_tip & ~painted, 0.1, 1.0))
    for _ in range(5):
        moved = random_painting(tree, Painting.of(painted.astype(int)), rng).branches
        chance = np.average(painted, weights=tree.lengths)
        assert np.average(painted, weights=tree.lengths * moved) < chance + 0.01


@pytest.fixture(scope="module")
def gene():
    return simulate(*birth_death(60, 5, np.random.default_rng(2)), 40, 20)


def test_true_shifts_outdo_random_paintings(gene):
    control = repainting_control(gene.dataset, repaintings=3, job=Job(threads=1))
    assert control.hits >= 5
    assert (control.as_many, control.p) == (0, 0.25)
    assert "0 of 3 random paintings" in control.sentences()[0]


def test_a_trait_that_could_be_nowhere_else_is_refused():
    dataset = support.random_dataset(1, num_tips=2 + 1)
    branches = np.zeros(dataset.tree.num_nodes, int)
    branches[dataset.tree.clade(np.flatnonzero(dataset.tree.clade_sizes == 2)[0])] = 1
    with pytest.raises(SelShiftError, match="no other clades"):
        repainting_control(dataset.with_painting(Painting.of(branches)), "multinomial")


def test_the_command_records_the_control(gene, tmp_path):
    write_simulation(gene, tmp_path)
    inputs = [str(tmp_path / name) for name in ("alignment.fasta", "tree.nhx")]
    main(["detect", *inputs, "--method", "pelican", "--repaint", "4", "-o", str(tmp_path / "out")])
    record = json.loads((tmp_path / "out" / "run.json").read_text())["methods"]["pelican"]
    assert len(record["repainting"]["random_hits"]) == 4
