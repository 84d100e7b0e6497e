import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selshift.data.genetic_code import genetic_code
from selshift.data.painting import UNKNOWN, Painting
from selshift.data.tree_edits import ladderise
from selshift.models.mutation_selection import log_stationary_frequencies
from selshift.models.preferences import measured_profiles
from selshift.runtime.errors import Cancelled, SelShiftError
from selshift.runtime.job import Job
from selshift.simulation import Scenario, simulate
from selshift.simulation.trees import birth_death
from tests.simulation.exact import FORK, FORK_PAINT, fit_p
from tests.support import ladder, random_painting, random_tree

TWO = np.random.default_rng(0).dirichlet([30] * 20, 2)


def codons(gene):
    alignment = gene.dataset.alignment
    return alignment.alphabet.codons[alignment.tokens]


@pytest.mark.parametrize(
    ("scenario", "own", "other"),
    [
        (Scenario(), 0, 4),
        (Scenario(shift=0.25, ne=8), 6, 2),
        (Scenario.named("relax"), 0, 0),
        (Scenario.named(relax=0.5), 2, 0),
        (Scenario.named("shift+relax", relax=0.5, gbgc=1), 0, 2),
    ],
)
def test_each_kind_of_site_reaches_its_equilibrium(scenario, own, other):
    gene = simulate(FORK, FORK_PAINT, 8000, 8000, scenario, profiles=TWO, scale=80)
    truth, (background, foreground, _) = gene.truth, codons(gene)
    first, (old, new) = truth.picks[:, 0] == 0, np.log(TWO)

    def follows(states, fitness, gbgc):
        logs = log_stationary_frequencies(genetic_code(), truth.mutation, fitness, gbgc)
        return fit_p(states, np.exp(logs)) > 0.001

    assert follows(background[first], scenario.ne * old, 0)
    assert follows(foreground[first & ~gene.shifted], scenario.ne * old, scenario.gbgc)
    assert follows(foreground[first & gene.shifted], own * old + other * new, scenario.gbgc)
    assert not follows(foreground[first & gene.shifted], scenario.ne * old, scenario.gbgc)


def test_persistent_positive_selection_speeds_up_null_sites_alone():
    def changed(scenario):
        gene = simulate(FORK, FORK_PAINT, 5000, 5000, scenario, scale=0.3)
        differs = np.not_equal(*genetic_code().amino_acids[codons(gene)[[0, 2]]])
        return np.array([differs[~gene.shifted].mean(), differs[gene.shifted].mean()])

    null, shifted = changed("pps") / changed("shift")
    assert null > 1.7
    assert shifted == pytest.approx(1, abs=0.25)


def test_scenarios_take_the_papers_strengths_and_combine():
    assert Scenario.named("gBGC, cpg + pps") == Scenario(shift=1, gbgc=10, cpg=10, pps=2, ne=4)
    assert Scenario.named("relax+gbgc", gbgc=5) == Scenario(shift=0, relax=1, gbgc=5)
    assert Scenario.named("relax+gbgc", gbgc=5).title == "relaxation + gBGC 5"


@pytest.mark.parametrize("scenario", ["shift", "cpg"])
def test_the_gene_depends_on_the_seed_but_not_on_threads_or_drawing_order(scenario):
    tree, painting = birth_death(12, 2, np.random.default_rng(1))
    turned, sources = ladderise(tree, small_first=False)
    assert turned.tip_names != tree.tip_names

    def sequences(tree, painting, job):
        gene = simulate(tree, painting, 6000, 100, Scenario.named(scenario, gaps=0.1), job=job)
        return {name: gene.dataset.alignment.sequence(i) for i, name in enumerate(tree.tip_names)}

    first = sequences(tree, painting, Job(1, 7))
    assert first == sequences(turned, Painting.of(painting.branches[sources]), Job(3, 7))
    assert first != sequences(tree, painting, Job(1, 8))


@given(
    st.integers(0, 10**6), st.integers(1, 9), st.sampled_from(["shift", "relax+pps", "cpg+gbgc"])
)
def test_any_painted_tree_gives_a_gene_and_its_truth(seed, num_sites, scenario):
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, 6, polytomies=True)
    tree = tree.with_lengths(tree.lengths * (np.arange(tree.num_nodes) % 3 > 0))
    painting = random_painting(rng, tree, 3).painted(tree.tips[0], UNKNOWN)
    shifted = num_sites // 2
    gene = simulate(
        tree, painting, num_sites - shifted, shifted, scenario, code=2, job=Job(1, seed)
    )
    assert codons(gene).shape == (6, num_sites)
    assert codons(gene).min() >= 0
    assert gene.dataset.alignment.code.number == 2
    assert gene.dataset.true_shifts == tuple(np.flatnonzero(gene.shifted) + 1)
    assert len(gene.dataset.true_shifts) == shifted
    assert "simulated" in gene.dataset.notices[0].text


@pytest.mark.parametrize("scenario", ["shift", "cpg"])
def test_another_processors_rounding_gives_the_same_gene(scenario):
    design = birth_death(50, 3, np.random.default_rng(1), height=1)
    first, second = (
        codons(simulate(*design, 2000, 200, Scenario.named(scenario, ne=ne)))
        for ne in (4, 4 + 1e-15)
    )
    assert np.array_equal(first, second)


def test_a_shifted_site_never_keeps_its_profile_even_if_that_is_listed_twice():
    profiles = TWO[[0, 1, 0, 0]]
    truth = simulate(FORK, FORK_PAINT, 0, 200, profiles=profiles).truth
    assert ((truth.picks == 1).sum(axis=1) == 1).all()
    assert set(truth.picks[:, 1]) == {0, 1, 2, 3}


def test_rates_vary_and_gaps_fall_as_asked():
    gene = simulate(FORK, FORK_PAINT, 30_000, 0, Scenario(rate_spread=1.5, gaps=0.2))
    rates, (a, b, _) = gene.truth.site_rates, codons(gene)
    assert (rates.mean(), rates.std()) == pytest.approx((1, 1.5), rel=0.05)
    assert (codons(gene) < 0).mean() == pytest.approx(0.2, abs=0.02)
    differs = (a != b) & (a >= 0) & (b >= 0)
    assert differs[rates > 2].mean() > 10 * differs[rates < 0.1].mean()


def test_a_deep_ladder_needs_no_recursion():
    tree = ladder(5000, 0.001)
    assert codons(simulate(tree, Painting.blank(tree), 3, 0)).shape == (5000, 3)


def test_profiles_with_zeros_and_the_strongest_settings_stay_finite():
    scenario = Scenario(ne=40, gbgc=100, cpg=100, pps=100)
    gene = simulate(FORK, FORK_PAINT, 20, 20, scenario, profiles=np.eye(20), oracle=True)
    assert np.isfinite(gene.oracle).all()


def test_measured_profiles_ship():
    assert measured_profiles().shape == (1889, 20)
    np.testing.assert_allclose(measured_profiles().sum(axis=1), 1)


def test_saturated_branches_are_warned_of():
    assert simulate(FORK, FORK_PAINT, 5, 1, scale=50).dataset.notices[-1].warning


@pytest.mark.parametrize("scenario", ["shift", "cpg"])
def test_a_simulation_can_be_cancelled(scenario):
    job = Job(1, on_progress=lambda *_: job.cancel())
    with pytest.raises(Cancelled):
        simulate(FORK, FORK_PAINT, 20_000, 0, scenario, job=job)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"null": -1}, "zero or more"),
        ({"null": 0, "shifted": 0}, "from 1 to"),
        ({"null": 10**12}, "from 1 to"),
        ({"scenario": "drift"}, "no scenario 'drift'"),
        ({"scenario": Scenario(shift=0)}, "no shift and no relaxation"),
        ({"scale": 0}, "above zero"),
        ({"scale": math.nan}, "above zero"),
        ({"scale": 1e6}, "years"),
        ({"code": 7}, "genetic code 7"),
        ({"profiles": TWO[[0, 0]]}, "two different profiles"),
        ({"profiles": TWO[:, :19]}, "20 numbers"),
        ({"profiles": np.log(TWO)}, "logarithm"),
        ({"profiles": 0 * TWO}, "zero for every"),
        ({"painting": Painting.blank(FORK)}, "No branch is in the foreground"),
        ({"painting": Painting.of([1] * 5)}, "Every branch"),
        ({"painting": Painting.of([0, 1])}, "another tree"),
        ({"tree": FORK.with_lengths(FORK.lengths * math.nan)}, "needs branch lengths"),
        ({"tree": FORK.with_lengths(FORK.lengths * 0)}, "length zero"),
    ],
)
def test_impossible_requests_are_refused(changes, cause):
    with pytest.raises(SelShiftError, match=cause):
        simulate(**{"tree": FORK, "painting": FORK_PAINT} | changes)


@pytest.mark.parametrize("strength", [{"cpg": 0}, {"ne": math.nan}, {"relax": 2}, {"omega": 1}])
def test_impossible_strengths_are_refused(strength):
    with pytest.raises(SelShiftError, match=next(iter(strength))):
        Scenario.named(**strength)
