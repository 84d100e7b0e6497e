from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, optimize, stats

from benchmarks.gemma import correlations, distinct_markers, log_p_errors, run_original
from selshift.analysis.detection import detect
from selshift.analysis.loading import load
from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.data.painting import Painting
from selshift.detectors.gemma import GEMMA, _log_student_tail, associate
from selshift.likelihood.contrasts import Contrasts
from selshift.runtime.job import Job
from tests.support import ladder, peer, random_dataset, random_proteins, random_tree


def gemma(dataset, **job):
    return detect(dataset, "gemma", job=Job(**job))["gemma"]


def plain_test(kinship, trait, marker):
    """ln p and the effect, by dense algebra and a search for λ."""
    design, df = np.column_stack([np.ones(len(trait)), marker]), len(trait) - 2

    def fit(log_ratio):
        covariance = np.exp(log_ratio) * kinship + np.eye(len(trait))
        precision = np.linalg.inv(covariance)
        information = design.T @ precision @ design
        effects = np.linalg.solve(information, design.T @ precision @ trait)
        squares = (trait - design @ effects) @ precision @ (trait - design @ effects)
        deviance = sum(np.linalg.slogdet(m)[1] for m in (covariance, information))
        t = effects[1] / np.sqrt(np.linalg.inv(information)[1, 1] * squares / df)
        return deviance + df * np.log(squares), np.log(2) + stats.t.logsf(abs(t), df), effects[1]

    grid = np.linspace(np.log(1e-5), np.log(1e5), 47)
    best = np.argmin([fit(x)[0] for x in grid])
    limits = grid[max(best - 1, 0)], grid[min(best + 1, 46)]
    return fit(optimize.minimize_scalar(lambda x: fit(x)[0], bounds=limits).x)[1:]


@given(st.integers(0, 10**6), st.integers(3, 30), st.booleans())
def test_contrasts_give_the_products_of_the_dense_inverse(seed, num_tips, polytomies):
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, num_tips, polytomies=polytomies)
    ratios, fixed = np.array([1e-4, 0.3, 5, 1e4]), rng.normal(size=(2, num_tips))
    values = rng.normal(size=(3, num_tips)) * (rng.random((3, num_tips)) < 0.4)
    contrasts = Contrasts(tree, ratios, fixed)
    covariances = ratios[:, None, None] * correlations(tree) + np.eye(num_tips)
    solved = np.linalg.solve(covariances, values.T[None]).transpose(2, 0, 1)
    expected = [(solved * values[:, None]).sum(axis=2), solved @ fixed[0], solved @ fixed[1]]
    np.testing.assert_allclose(contrasts.products(values), expected, rtol=1e-7, atol=1e-10)
    np.testing.assert_allclose(contrasts.log_determinants, np.linalg.slogdet(covariances)[1])


@settings(max_examples=3)
@given(st.integers(0, 10**6))
def test_markers_agree_with_a_plain_fit(seed):
    dataset = random_dataset(seed, 25, 5, gaps=0.1, polytomies=True, mean_length=0.3)
    residues, markers = distinct_markers(dataset)
    found = associate(dataset.tree, dataset.tip_conditions, residues, markers, Job(1))
    for (site, residue), *ours in zip(markers, *found, strict=True):
        present, known = residues[site] == residue, residues[site] >= 0
        marker = np.where(known, present, present[known].mean())
        plain = plain_test(correlations(dataset.tree), dataset.tip_conditions, marker)
        np.testing.assert_allclose(ours, plain, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("gene", ["cyperaceae", "hiv"])
def test_log_p_agrees_with_the_original_to_three_digits(shared, gene, tmp_path):
    dataset = load(shared / "data" / gene / "codons.fasta", shared / "data" / gene / "tree.nhx")
    p, _ = run_original(peer("gemma"), dataset, tmp_path)
    assert np.count_nonzero(p > 0) > 350
    assert log_p_errors(dataset, p).max() < 5e-4


def test_a_site_takes_its_best_residue_times_the_number_of_tests():
    dataset = random_dataset(3, 40, 30, gaps=0.05)
    residues, markers = distinct_markers(dataset)
    p = np.exp(associate(dataset.tree, dataset.tip_conditions, residues, markers, Job(1)).log_p)
    columns = gemma(dataset).columns
    sizes = set()
    for site in np.unique(markers[:, 0]):
        own = markers[:, 0] == site
        sizes.add(own.sum())
        assert columns["p"][site] == pytest.approx(min(1, p[own].min() * own.sum()), rel=1e-4)
        if own.sum() > 1:
            assert columns["residue"][site] == AMINO_ACIDS[markers[own, 1][p[own].argmin()]]
        else:
            assert columns["effect"][site] >= 0
    assert {1, 3} <= sizes


def test_an_exact_match_ranks_first_and_untestable_sites_say_why():
    dataset = random_dataset(5, 30)
    rows = [("WA--" if c else "CA-K") + "ST"[i % 2] for i, c in enumerate(dataset.tip_conditions)]
    sequences = dict(zip(dataset.tree.tip_names, rows, strict=True))
    result = gemma(replace(dataset, alignment=Alignment.from_strings(sequences, "protein")))
    assert list(result.untested) == ["", "invariant", "no residues", "invariant", ""]
    assert result.columns["score"][4] < 50 < result.columns["score"][0] < np.inf
    assert result.columns["residue"][0] == "W"
    assert result.columns["effect"][0] == pytest.approx(1)


def test_the_far_tail_stays_accurate():
    df, t = 4000, 60.0
    rest, _ = integrate.quad(lambda x: np.exp(np.diff(stats.t.logpdf([t, x], df))[0]), t, t + 2)
    expected = np.log(2 * rest) + stats.t.logpdf(t, df)
    assert _log_student_tail(np.array([df / (df + t * t)]), df)[0] == pytest.approx(expected, 1e-5)


def test_units_and_threads_do_not_matter():
    dataset = random_dataset(1, 20, 900)
    scaled = replace(dataset, tree=dataset.tree.with_lengths(dataset.tree.lengths * 1e4))
    scores = gemma(dataset, threads=1).columns["score"]
    np.testing.assert_array_equal(gemma(dataset, threads=3).columns["score"], scores)
    np.testing.assert_allclose(gemma(scaled).columns["score"], scores, atol=1e-5)


@pytest.mark.parametrize(("num_tips", "length"), [(3, 0.1), (8, 0.0), (3000, 0.01)])
def test_odd_trees_give_p_values(num_tips, length):
    tree = ladder(num_tips, length)
    alignment = random_proteins(np.random.default_rng(0), ladder(num_tips, 0.5), 12)
    painting = Painting.blank(tree).painted(tree.tips[::3], 1)
    result = gemma(Dataset(alignment, tree, painting))
    p = result.columns["p"][result.untested == ""]
    assert len(p) and ((p >= 0) & (p <= 1)).all()


def test_a_gene_with_nothing_to_test():
    dataset = random_dataset(1)
    same = Alignment.from_strings(dict.fromkeys(dataset.tree.tip_names, "MK"), "protein")
    assert np.isnan(gemma(replace(dataset, alignment=same)).columns["p"]).all()


def test_refusals():
    assert "two conditions" in GEMMA.refusal(random_dataset(1, num_conditions=3))
    dataset = random_dataset(1)
    stem = np.flatnonzero(~dataset.tree.is_tip)[-1]
    only_stem = dataset.with_painting(Painting.blank(dataset.tree).painted(stem, 1))
    assert "every tip" in GEMMA.refusal(only_stem)


def test_few_origins_bring_a_warning():
    few, many = (random_dataset(1, 60) for _ in range(2))
    tips = np.zeros(many.tree.num_nodes, int)
    tips[many.tree.tips[::2]] = 1
    many = many.with_painting(many.painting.of(tips))
    assert "far too small" in detect(few, "gemma")["gemma"].notices[0].text
    assert not detect(many, "gemma")["gemma"].notices
