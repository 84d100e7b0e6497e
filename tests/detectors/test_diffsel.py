from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import expm
from scipy.signal import lfilter

from benchmarks import diffsel as comparison
from benchmarks.diffsel_calibration import calibrate
from selshift.analysis.detection import detect
from selshift.analysis.storage import open_analysis, save
from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.genetic_code import AMINO_ACIDS, genetic_code
from selshift.data.painting import Painting
from selshift.detectors.diffsel import DIFFSEL, findings
from selshift.detectors.diffsel.chain import Chain, fitnesses
from selshift.detectors.diffsel.convergence import convergence
from selshift.detectors.diffsel.sampling import sample
from selshift.detectors.diffsel.summary import centred_effects
from selshift.likelihood.mapping import map_substitutions
from selshift.models.mutation_selection import (
    Mutation,
    log_stationary_frequencies,
    substitution_rates,
)
from selshift.models.reversible import set_members
from selshift.runtime.errors import Cancelled, SelShiftError
from selshift.runtime.job import Job
from selshift.simulation.gillespie import evolve_fitness
from tests.support import ladder, peer, random_dataset, random_painting, random_tree


def diffsel(dataset, job=None, **options):
    options = {"diffsel": {"draws": 200, **options}}
    return detect(dataset, "diffsel", options=options, job=job or Job(1))


def gene(seed, num_tips=6, num_sites=8, num_conditions=2, code=1):
    """Simulated with no shift. A tenth of the codons are gaps."""
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, num_tips, polytomies=True)
    painting = random_painting(rng, tree, num_conditions)
    fitness = np.repeat(rng.normal(size=(num_sites, 1, 20)), num_conditions, axis=1)
    mutation = Mutation.random(rng)
    tips = evolve_fitness(tree, painting.branches, genetic_code(code), mutation, fitness, rng).tips
    alignment = Alignment.from_codons(tree.tip_names, tips, code)
    tokens = np.where(rng.random(tips.shape) < 0.1, alignment.alphabet.gap, alignment.tokens)
    return Dataset(alignment.with_tokens(tokens), tree, painting)


def started(dataset, seed=1):
    chain = Chain(dataset.alignment, dataset.tree, dataset.painting.branches, Job(1, seed), 0)
    chain.lengths[:] = dataset.tree.lengths
    code, fitness = dataset.alignment.code, fitnesses(chain.points)
    roots = np.exp(log_stationary_frequencies(code, chain.mutation, fitness[:, 0]))
    return chain, substitution_rates(code, chain.mutation, fitness), roots


@settings(max_examples=5)
@given(st.integers(0, 10**6), st.sampled_from([1, 2]), st.integers(2, 3))
def test_the_likelihood_agrees_with_plain_pruning_after_a_move(seed, code, num_conditions):
    dataset = gene(seed, 5, 3, num_conditions, code)
    tree, alignment, changes = dataset.tree, dataset.alignment, dataset.alignment.code.changes
    chain = started(dataset)[0]
    chain.move_gene(chain.move_sites(chain.blocks[0], chain.arena(), 0.0))
    chain.lengths[:] = tree.lengths

    fitness, size = fitnesses(chain.points), len(alignment.code.codons)
    matrices = np.zeros((3, num_conditions, size, size))
    rates = substitution_rates(alignment.code, chain.mutation, fitness)
    matrices[:, :, changes.source, changes.target] = rates
    matrices -= np.eye(size) * matrices.sum(axis=3, keepdims=True)
    partials = np.ones((tree.num_nodes, 3, size))
    for tip, row in zip(tree.tips, alignment.tokens, strict=True):
        partials[tip] = set_members(alignment.alphabet.codon_sets[row], size)
    for node in range(tree.num_nodes - 1, 0, -1):
        moves = expm(matrices[:, dataset.painting.branches[node]] * tree.lengths[node])
        partials[tree.parents[node]] *= (moves @ partials[node][:, :, None])[:, :, 0]
    roots = np.exp(log_stationary_frequencies(alignment.code, chain.mutation, fitness[:, 0]))
    plain = np.log((partials[0] * roots).sum(axis=1)).sum()
    found = chain.move_sites(chain.blocks[0], chain.arena(), 0.0).log_likelihood
    assert found == pytest.approx(plain, abs=0.03)


def test_drawn_histories_average_to_the_expected_ones():
    dataset = gene(3)
    whole = dataset.alignment.with_sites(np.flatnonzero(dataset.alignment.tokens.all(axis=0)))
    dataset = replace(dataset, alignment=whole.with_sites(np.arange(128) % whole.num_sites))
    chain, rates, roots = started(dataset)
    arena, block, changes = chain.arena(), chain.blocks[0], dataset.alignment.code.changes
    tree, conditions, alignment = dataset.tree, dataset.painting.branches, dataset.alignment
    mapped = map_substitutions(tree, conditions, alignment.alphabet, alignment.tokens, rates, roots)
    kinds = 4 * changes.source_base + changes.target_base
    expected = np.array([np.bincount(kinds, row, 16) for row in mapped.counts.sum(axis=0)])

    chain._steps[:] = 0  # The fitnesses stay where they are.
    tallies = [chain.move_sites(block, arena, 0.0) for _ in range(60)]
    counts, exposures = (np.mean([tally[i] for tally in tallies], axis=0) for i in (0, 1))
    leaving = np.zeros((*rates.shape[:2], len(alignment.code.codons)))
    np.add.at(leaving, (..., changes.source), rates)
    for condition in 0, 1:
        own = conditions == condition
        np.testing.assert_allclose(counts[own].sum(axis=0), expected[condition], 0.05, 0.8)
        exposure = tree.lengths[own] @ exposures[own] @ chain.mutation.rates.ravel()
        assert exposure == pytest.approx((mapped.times * leaving)[:, condition].sum(), rel=0.01)


def test_simulation_based_calibration():
    assert min(p for _, p in calibrate(30).values()) > 0.001


def test_convergence_of_known_series():
    noise = np.random.default_rng(0).normal(size=(2, 4000, 20))
    for kept in 0.0, 0.8:
        found = convergence(lfilter([1], [1, -kept], noise, axis=1))
        assert found.ess.mean() == pytest.approx(8000 * (1 - kept) / (1 + kept), rel=0.07)
        assert found.rhat.max() < 1.015
    apart = convergence(noise + np.array([0, 1])[:, None, None])
    assert apart.rhat.min() > 1.1 and apart.ess.max() < 20


def test_longer_chains_keep_evenly_spaced_draws():
    dataset = gene(1)
    arguments = dataset.alignment, dataset.tree, dataset.painting.branches
    every = next(sample(*arguments, 20, Job(1)))
    rounds = sample(*arguments, 5, Job(1))
    assert [next(rounds).iterations for _ in range(2)] == [5, 10]
    third = next(rounds)
    np.testing.assert_array_equal(third.points, every.points[:, 3::4])
    np.testing.assert_array_equal(third.gene, every.gene[:, 3::4])


def test_a_convergent_site_is_found_with_its_effect(tmp_path):
    dataset = gene(2, 24, 12)
    tree = dataset.tree
    painting = Painting.of(np.isin(np.arange(tree.num_nodes), tree.tips[::3]) * 2)
    ends = ["TCT---" if c else "GCTAAA" for c in painting.branches[tree.tips]]
    rows = {
        n: dataset.alignment.sequence(i) + ends[i] + "---" for i, n in enumerate(tree.tip_names)
    }
    analysis = diffsel(Dataset(Alignment.from_strings(rows, "codon"), tree, painting))
    result, serine = analysis["diffsel"], AMINO_ACIDS.index("S")
    columns = {key: values[12] for key, values in result.columns.items()}
    assert np.nanargmax(result.columns["score"]) == 12 and DIFFSEL.hits(result, 0.05)[12]
    assert columns["score"] == pytest.approx(abs(2 * columns["positive"] - 1))
    assert columns["residue"] == "S" and columns["effects"].startswith("S +")
    assert 0 < columns["effect_low"] < columns["effect"] < columns["effect_high"]
    low, high = result.profile_intervals[12, 2, serine]
    assert max(low, 2 * result.profiles[12, 0, serine]) < result.profiles[12, 2, serine] < high
    assert np.isnan(result.profiles[:, 1]).all()
    assert list(result.untested[12:]) == ["", "residues in one condition only", "no residues"]
    assert result.gene["converged"] and not result.notices[0].warning
    assert np.nanmax(result.columns["rhat"]) <= 1.05 and np.nanmin(result.columns["ess"]) >= 40

    save(analysis, tmp_path / "gene.selshift")
    assert open_analysis(tmp_path / "gene.selshift")["diffsel"].gene == result.gene


def test_only_the_seed_matters(monkeypatch):
    monkeypatch.setattr("selshift.detectors.diffsel.chain._MOST_BLOCK_SITES", 8)
    dataset = gene(4, 6, 12, num_conditions=3)
    result = diffsel(dataset, max_iterations=200)["diffsel"]
    assert any(" in Foreground 2" in name for name in result.columns["residue"])
    other = replace(dataset, tree=dataset.tree.with_lengths(dataset.tree.lengths * 0))
    again = diffsel(other, Job(3), max_iterations=200)["diffsel"]
    np.testing.assert_array_equal(again.columns["effect"], result.columns["effect"])


def test_chains_that_do_not_converge_stop_with_a_warning(monkeypatch):
    monkeypatch.setattr(findings, "MOST_RHAT", 0.9)
    tree = ladder(3)
    rows = dict(zip(tree.tip_names, ["ATGAAA", "ATGAAR", "ATGCAA"], strict=True))
    painting = Painting.blank(tree).painted(1, 1)
    dataset = Dataset(Alignment.from_strings(rows, "codon"), tree, painting)
    result = diffsel(dataset, max_iterations=500)["diffsel"]
    assert result.gene["iterations"] == 400 and not result.gene["converged"]
    assert result.notices[0].warning and "max_iterations" in result.notices[0].text


def test_progress_rises_and_cancelling_stops_it():
    seen = []

    def watch(stage, done):
        seen.append(done)
        if done > 0.4:
            job.cancel()

    job = Job(2, on_progress=watch)
    with pytest.raises(Cancelled):
        diffsel(gene(1), job)
    assert seen == sorted(seen) and len(seen) > 100 and seen[-1] < 0.41


def test_refusals():
    assert "needs coding sequences" in DIFFSEL.refusal(random_dataset(1))
    with pytest.raises(SelShiftError, match="limit is 375"):
        diffsel(gene(1, 6, 400), draws=20_000)


def test_posteriors_agree_with_the_original(shared, tmp_path):
    dataset = comparison.small_case()
    dataset = replace(dataset, alignment=dataset.alignment.with_sites(slice(32, 36)))
    comparison.run_original(peer("diffsel"), dataset, 100, tmp_path)
    theirs = centred_effects(comparison.read_original(sorted(tmp_path.glob("*.chain")), dataset)[0])
    ours = centred_effects(comparison.run_ours(dataset, 500)[0]).mean(axis=(0, 1))
    first, second = theirs.mean(axis=1)
    assert np.std(ours - theirs.mean(axis=(0, 1))) < 0.8 * np.std(first - second)
