from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp

from selshift.analysis.detection import detect, null_scores, run_methods
from selshift.analysis.loading import load
from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.genetic_code import AMINO_ACIDS, genetic_code
from selshift.data.painting import Painting
from selshift.detectors.calibration import NullTail
from selshift.detectors.profile_bayes.analysis import FittedGene
from selshift.detectors.profile_bayes.changes import gainers, kinds_of_change, towards_gc
from selshift.detectors.profile_bayes.detector import PROFILE_BAYES
from selshift.detectors.profile_bayes.learning import dealt
from selshift.detectors.profile_bayes.library import features_of
from selshift.detectors.profile_bayes.mixtures import shares
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift.simulation import Scenario, simulate, simulate_omega
from selshift.simulation.accuracy import precision_recall_auc
from selshift.simulation.trees import birth_death
from tests.support import random_dataset

NAME = PROFILE_BAYES.name
DESIGN = birth_death(48, 4, np.random.default_rng(5))


def run(dataset, threads=1):
    return detect(dataset, NAME, job=Job(threads=threads))[NAME]


def translated(dataset):
    return replace(dataset, alignment=dataset.alignment.translated())


@pytest.fixture(scope="module")
def gene():
    return simulate(*DESIGN, 360, 40, oracle=True)


@pytest.fixture(scope="module")
def analysis(gene):
    return detect(gene.dataset)


def test_it_comes_near_the_oracle_and_beats_pelican(gene, analysis):
    ours, pelican = (analysis[name].columns["score"] for name in (NAME, "pelican"))
    ours, pelican, limit = (
        precision_recall_auc(scores, gene.shifted).value for scores in (ours, pelican, gene.oracle)
    )
    assert ours > max(pelican, 0.9 * limit)
    assert gene.shifted[analysis.hits(NAME) - 1].mean() > 0.85
    assert analysis[NAME].gene["p"] < 0.01
    assert analysis[NAME].gene["shifted_share"] == pytest.approx(0.1, abs=0.05)


def test_every_residue_has_a_preference_within_its_interval(analysis):
    result = analysis[NAME]
    lower, upper = np.moveaxis(result.profile_intervals, -1, 0)
    assert ((lower > 0) & (lower <= result.profiles) & (result.profiles <= upper)).all()
    np.testing.assert_allclose(result.profiles.sum(axis=2), 1)


@pytest.mark.parametrize(
    "scenario", [Scenario(), Scenario(gbgc=10), Scenario(ne=1), Scenario(rate_spread=1, gaps=0.3)]
)
def test_p_values_are_calibrated_without_shifts(scenario):
    analysis = detect(simulate(*DESIGN, 700, 0, scenario).dataset)
    for p in analysis[NAME].columns["p"], analysis["pelican"].columns["p_calibrated"]:
        p = p[~np.isnan(p)]
        assert np.mean(p < 0.05) == pytest.approx(0.05, abs=0.01 + 0.65 / np.sqrt(len(p)))
    assert len(analysis.hits(NAME)) <= 1


def test_gbgc_is_measured_from_codons_and_roughly_from_proteins(analysis):
    dataset = simulate(*DESIGN, 500, 0, Scenario(gbgc=5)).dataset
    codons, proteins = run(dataset), run(translated(dataset))
    assert codons.gene["gbgc"][0]["strength"] == pytest.approx(5, abs=1.2)
    assert 2.5 < proteins.gene["gbgc"][0]["strength"] < 10
    assert ["towards G and C" in notice.text for notice in codons.notices] == [True]
    assert "towards_gc" in proteins.columns.keys() - codons.columns.keys()
    assert not analysis[NAME].notices


def test_a_gene_wide_rise_in_omega_is_not_read_as_shifts():
    dataset = simulate_omega(*DESIGN, [600], np.array([[0.1, 0.25]]))
    result = run(dataset)
    assert np.mean(result.columns["p"] < 0.05) < 0.085
    assert (result.columns["q"] <= 0.05).sum() <= 1


def test_a_gene_without_preferences_is_not_read_as_losing_them():
    result = run(simulate_omega(*DESIGN, [400], np.array([[1.0, 1.0]])))
    assert result.gene["shifted_share"] < 0.2
    assert (result.columns["posterior"] > 0.5).mean() < 0.02


def test_threads_and_the_unit_of_length_change_nothing(gene, analysis):
    tree = gene.dataset.tree
    other = run(replace(gene.dataset, tree=tree.with_lengths(tree.lengths * 137.1)), threads=3)
    for key, values in analysis[NAME].columns.items():
        np.testing.assert_array_equal(other.columns[key], values)
    np.testing.assert_array_equal(other.profile_intervals, analysis[NAME].profile_intervals)


def test_calibration_leaves_published_values_alone_and_needs_no_profile_bayes(gene, analysis):
    plain = detect(gene.dataset, "pelican")["pelican"].columns
    alone = detect(gene.dataset, "pelican", calibrate=True)
    assert list(alone.runs) == ["pelican"]
    assert "p_calibrated" not in plain
    for key, values in analysis["pelican"].columns.items():
        np.testing.assert_array_equal(plain.get(key, alone["pelican"].columns[key]), values)


def test_scoring_and_calibrating_apart_give_the_same_p_values(gene, analysis):
    scores = dict(run_methods(gene.dataset, NAME, simulate=False))[NAME].result.columns["score"]
    tail = NullTail.of(*null_scores(gene.dataset, NAME)[NAME], PROFILE_BAYES.tail_decay)
    np.testing.assert_array_equal(tail.p_values(scores), analysis[NAME].columns["p"])


def test_a_shift_in_one_of_several_conditions_is_placed_and_named():
    tree, painting = DESIGN
    branches = painting.branches.copy()
    for origin in painting.origins(tree)[1:]:
        branches[tree.clade(origin)] = 3
    dataset = simulate(tree, painting, 40, 0).dataset
    sequences = {
        name: ("TCT" if condition == 3 else "GCT") + "---" + dataset.alignment.sequence(row)
        for row, (name, condition) in enumerate(
            zip(tree.tip_names, branches[tree.tips], strict=True)
        )
    }
    painted = Painting.of(branches, ["Land", "Sea", "Unused", "Air"])
    result = run(Dataset(Alignment.from_strings(sequences, "codon"), tree, painted))
    assert np.nanargmax(result.columns["score"]) == 0
    first = [result.columns[key][0] for key in ("condition", "change", "gained", "lost")]
    assert first == ["Air", "direction", "S", "A"]
    assert np.nanargmax(result.profiles[0, :, AMINO_ACIDS.index("S")]) == 3
    assert np.isnan(result.profiles[:, 2]).all()
    assert (result.untested[1], np.isnan(result.columns["p"][1])) == ("no residues", True)


def test_changes_are_put_into_words():
    def profile(**fitness):
        return shares(np.array([[fitness.get(letter, 0.0) for letter in AMINO_ACIDS]]))

    lysine, arginine, flat = profile(K=8), profile(R=8, G=7), profile()
    for before, after, kind in (
        (lysine, arginine, "direction"),
        (lysine, flat, "relaxation"),
        (flat, lysine, "intensification"),
    ):
        assert kinds_of_change(before, after, np.zeros((1, 2))) == [kind]
    assert gainers(lysine, arginine) == ["RG"]
    assert towards_gc(genetic_code(), lysine, arginine)
    assert not towards_gc(genetic_code(), arginine, lysine)


@settings(max_examples=6)
@given(st.integers(0, 999), st.integers(3, 8), st.sampled_from([0, 0.5]), st.sampled_from([0, 1]))
def test_odd_data_give_probabilities(seed, num_tips, gaps, zero_share):
    dataset = random_dataset(seed, num_tips, 1 + seed % 4, gaps=gaps, polytomies=True)
    if PROFILE_BAYES.refusal(dataset, {}):
        return
    lengths = dataset.tree.lengths * (np.arange(dataset.tree.num_nodes) % 2) * (1 - zero_share)
    result = run(replace(dataset, tree=dataset.tree.with_lengths(lengths)))
    tested = result.untested == ""
    assert np.isfinite(result.columns["score"][tested]).all()
    assert ((result.columns["p"][tested] > 0) & (result.columns["p"][tested] <= 1)).all()


def test_an_alignment_of_gaps_is_refused():
    with pytest.raises(SelShiftError, match="all gaps"):
        run(random_dataset(1, gaps=1.0))


@pytest.fixture(scope="module")
def long_gene():
    profiles = np.random.default_rng(1).dirichlet(np.ones(20), 6)
    gene = simulate(*DESIGN, 1801, 200, profiles=profiles)
    return gene, FittedGene(gene.dataset, Job())


def test_recurring_profiles_are_learned_and_simulated(long_gene):
    gene, fitted = long_gene
    assert fitted.fit.model.learned.share > 0.8
    null = fitted.null_sample(Job())
    tail = NullTail.of(fitted.scores_of(null, Job()), null.log_weights, PROFILE_BAYES.tail_decay)
    p = tail.p_values(fitted.fit.log_bayes_factors / np.log(10))
    assert np.mean(p[~gene.shifted] < 0.05) == pytest.approx(0.05, abs=0.02)


def test_each_fold_meets_its_own_library_in_any_block(long_gene):
    fit = long_gene[1].fit
    learned, design = fit.model.learned, fit.model.design
    chosen = dealt(fit.histories.num_sites, 40)
    whole, _ = learned.weigh(design, fit.histories)
    np.testing.assert_array_equal(learned.weigh(design, fit.histories.at(chosen))[0], whole[chosen])
    assert design.block_size % len(learned.libraries) == 0


def test_learned_profiles_are_weighed_as_by_a_plain_product(long_gene):
    fit = long_gene[1].fit
    learned, design = fit.model.learned.libraries[0], fit.model.design
    features = features_of(design, fit.histories.at(slice(50)))
    found = learned.weigh(design, features, share_out=True)
    logs = features.swapaxes(0, 1).astype(float) @ learned.tables
    wholes, sides = logs.sum(axis=1) + learned.log_weights, logs[0] + learned.log_weights
    np.testing.assert_allclose(found.wholes, logsumexp(wholes, axis=2).T, atol=1e-3)
    np.testing.assert_allclose(found.sides[:, 0], logsumexp(sides, axis=2).T, atol=1e-3)
    chances = shares(np.c_[found.wholes, found.sides.sum(axis=(1, 2))] + np.log(learned.kinds))
    owners = chances[:, :1] * shares(wholes[0]) + chances[:, -1:] * shares(sides[1])
    np.testing.assert_allclose(
        found.features[0, 1], features[:, 1].T @ owners, atol=0.02, rtol=0.01
    )


@pytest.mark.parametrize(
    ("name", "known", "within"),
    [
        ("cyperaceae", {329}, 1),
        ("amaranthaceae", {260, 288}, 5),
        ("hiv", {65, 67, 70, 100, 103, 151, 181, 184, 188, 190}, 15),
    ],
)
def test_known_sites_of_real_genes_come_first(shared, name, known, within):
    dataset = load(shared / "data" / name / "codons.fasta", shared / "data" / name / "tree.nhx")
    scores = dict(run_methods(dataset, NAME, simulate=False))[NAME].result.columns["score"]
    assert known <= set(np.argsort(-scores)[:within] + 1)
