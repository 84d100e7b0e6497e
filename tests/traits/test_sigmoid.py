from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import expm
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit

from selshift import Job, SelShiftError, detect
from selshift.analysis.detection import run_methods
from selshift.data.trait import Trait
from selshift.data.tree_edits import ladderise
from selshift.detectors.registry import DETECTORS
from selshift.models.amino_acid import amino_acid_model
from tests.traits.samples import graded_gene


def uncalibrated(dataset, method="pelican", threads=1):
    return dict(run_methods(dataset, method, simulate=False, job=Job(threads)))[method].result


def with_values(dataset, change, log=False):
    values = {tip: float(change(value)) for tip, value in dataset.painting.trait.values.items()}
    return dataset.with_painting(replace(dataset.painting, trait=Trait("x", values, log)))


def plain_likelihood(dataset, site, seen, ends, midpoint, slope, rate):
    tree, (groups, means) = dataset.tree, dataset.gradient.levels
    curve = expit(slope * (means - midpoint))
    shares = (curve - curve[0]) / (curve[-1] - curve[0])
    profiles = np.outer(1 - shares, ends[0]) + np.outer(shares, ends[1])
    rates = amino_acid_model("WAG").exchangeabilities[np.ix_(seen, seen)] * profiles[:, None]
    rates -= np.eye(len(seen)) * rates.sum(axis=2, keepdims=True)
    steps = expm(rates[groups] * rate * tree.lengths[:, None, None])
    alignment, partials = dataset.alignment, np.ones((tree.num_nodes, len(seen)))
    partials[tree.tips] = alignment.alphabet.residues[alignment.tokens[:, site], None] == seen
    for node in range(tree.num_nodes - 1, 0, -1):
        partials[tree.parents[node]] *= steps[node] @ partials[node]
    return np.log(profiles[groups[0]] @ partials[0])


def test_the_fit_is_a_peak_of_a_plain_likelihood():
    dataset = graded_gene(num_tips=20, null=0, shifted=12).dataset
    result, gradient = uncalibrated(dataset), dataset.gradient
    sites = np.flatnonzero(result.columns["df"] <= 5)[:4]
    assert len(sites) == 4
    for site in sites:
        seen = np.flatnonzero(result.profiles[site].any(axis=0))
        ends = result.profiles[site][:, seen] + 1e-10
        shape = [result.columns[key][site] for key in ("midpoint", "slope")]

        def loss(x, site=site, seen=seen):
            squares = x[3:].reshape(2, -1) ** 2 + 1e-10
            profiles = squares / squares.sum(axis=1, keepdims=True)
            return -plain_likelihood(dataset, site, seen, profiles, *x[1:3], np.exp(x[0]))

        rest = np.r_[shape, np.sqrt(ends).ravel()]
        grid = np.linspace(-4, 9, 14)
        near = grid[np.argmin([loss(np.r_[x, rest]) for x in grid])]
        rate = minimize_scalar(lambda x, r=rest: loss(np.r_[x, r]), bounds=(near - 1, near + 1))
        assert -rate.fun == pytest.approx(result.columns["lnl_alt"][site], abs=2e-3)
        limits = [
            (-5, 10),
            gradient.levels.means[[0, -1]],
            np.array([0.5, 10]) / gradient.known.std(),
        ]
        limits += [(-2, 2)] * ends.size
        best = minimize(loss, np.r_[rate.x, rest], bounds=limits, options={"maxiter": 5})
        assert best.fun > rate.fun - 0.05  # One site's rate climbs for ever, and ever more slowly.


@pytest.mark.parametrize("method", ["pelican", "gemma"])
def test_the_unit_the_drawing_and_the_threads_do_not_matter(method):
    dataset = graded_gene().dataset
    scores = uncalibrated(dataset, method).columns["score"]
    for other in (
        with_values(dataset, lambda x: 1000 * x + 5),
        with_values(dataset, lambda x: 10**x, log=True),
        replace(dataset, tree=dataset.tree.with_lengths(dataset.tree.lengths * 100)),
    ):
        assert uncalibrated(other, method).columns["score"] == pytest.approx(
            scores, abs=0.02, nan_ok=True
        )
    redrawn = uncalibrated(dataset.edited(ladderise(dataset.tree)), method, threads=2)
    np.testing.assert_array_equal(redrawn.columns["score"], scores)


def test_the_default_is_calibrated_and_finds_shifted_sites():
    gene = graded_gene(num_tips=60, null=60, shifted=20)
    analysis = detect(gene.dataset, job=Job(1))
    assert list(analysis.runs) == ["pelican"]
    assert "p_calibrated" in analysis["pelican"].columns
    true = gene.shifted[analysis.hits("pelican") - 1]
    assert true.sum() >= 3
    assert (~true).sum() <= 1


@pytest.mark.parametrize("method", sorted(DETECTORS.keys() - {"pelican", "gemma"}))
def test_other_methods_are_refused(method):
    with pytest.raises(SelShiftError, match="needs conditions, and 'simulated trait' is a contin"):
        detect(graded_gene().dataset, method)


def test_three_tips_and_a_trait_that_no_longer_varies():
    dataset = graded_gene(num_tips=3).dataset
    flat = replace(dataset, tree=dataset.tree.with_lengths(np.zeros(dataset.tree.num_nodes)))
    for each in dataset, flat:
        result = uncalibrated(each)
        assert np.isfinite(result.columns["score"][result.untested == ""]).all()
    with pytest.raises(SelShiftError, match="must be known for three tips, and differ"):
        detect(with_values(dataset, lambda x: 1))
