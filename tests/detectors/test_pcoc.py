from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import expm
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp

from benchmarks.pcoc import run_bppml
from selshift.analysis.detection import detect
from selshift.analysis.loading import load
from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.painting import Painting
from selshift.detectors.pcoc import PCOC, models
from selshift.likelihood.patterns import Patterns
from selshift.likelihood.profile_pairs import PairLikelihood
from selshift.models.gamma import gamma_rates
from selshift.models.preferences import cat_profiles
from selshift.models.reversible import normalised, rate_matrix, set_members
from selshift.runtime.errors import Cancelled, SelShiftError
from selshift.runtime.job import Job
from tests.support import ladder, peer, random_dataset, random_proteins

C10 = cat_profiles("C10").profiles
POSTERIORS = ("posterior", "pc_posterior", "oc_posterior")


def pcoc(dataset, job=None, **options):
    return detect(dataset, "pcoc", options={"pcoc": options}, job=job)["pcoc"]


def plain_log_likelihoods(dataset, convergent, before, after, forced, rate):
    tree, alignment = dataset.tree, dataset.alignment
    partials = np.ones((tree.num_nodes, alignment.num_sites, 20))
    for tip, row in zip(tree.tips, alignment.tokens, strict=True):
        partials[tip] = set_members(alignment.alphabet.amino_acid_sets[row], 20)
    for node in range(tree.num_nodes - 1, 0, -1):
        profile = after if convergent[node] else before
        matrix = normalised(rate_matrix(1 - np.eye(20), profile), profile)
        matrix *= tree.lengths[node] * rate
        moves = expm(matrix)
        if forced and convergent[node] and not convergent[tree.parents[node]]:
            moves -= np.diag(np.exp(np.diag(matrix)))
            moves /= moves.sum(axis=1, keepdims=True)
        partials[tree.parents[node]] *= partials[node] @ moves.T
    return np.log(partials[0] @ before)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(3, 10), st.booleans())
def test_every_model_agrees_with_plain_pruning(seed, num_tips, polytomies):
    dataset = random_dataset(seed, num_tips, 4, gaps=0.2, polytomies=polytomies)
    # Any branches at all, so that there are losses, and origins below them.
    convergent = np.r_[False, True, np.random.default_rng(seed).random(num_tips * 2) < 0.5]
    convergent = convergent[: dataset.tree.num_nodes]
    patterns, rates = Patterns.of(dataset.alignment, "amino acid"), np.array([0.01, 0.5, 1, 9])
    likelihood = PairLikelihood(dataset.tree, convergent, patterns, C10[:2], rates, Job(1))
    found = likelihood.log_likelihoods(slice(None))[patterns.of_site]
    for a, c, forced, rate in np.ndindex(found.shape[1:]):
        plain = plain_log_likelihoods(dataset, convergent, C10[a], C10[c], forced, rates[rate])
        np.testing.assert_allclose(found[:, a, c, forced, rate], plain, rtol=1e-7, atol=1e-7)


def test_the_grids_agree_with_a_direct_fit_of_each_models_shape():
    dataset, profiles = random_dataset(2, 25, 40, mean_length=0.15), C10[[1, 6]]
    tree, convergent = dataset.tree, dataset.painting.branches > 0
    patterns = Patterns.of(dataset.alignment, "amino acid")

    def fitted(*model):
        def at(log_shape):
            rates = gamma_rates(np.exp(log_shape))
            likelihood = PairLikelihood(tree, convergent, patterns, profiles, rates, Job(1))
            return logsumexp(likelihood.log_likelihoods(slice(None))[:, *model], axis=1, b=0.25)

        limits = np.log([0.05, 300])
        return at(minimize_scalar(lambda x: -at(x) @ patterns.counts, bounds=limits).x)

    found = models.compare_models(tree, convergent, patterns, profiles, True, Job(1))
    for ours, shift, forced in zip(found[:4], (0, 1, 1, 0), (0, 1, 0, 1), strict=True):
        direct = logsumexp([fitted(a, a ^ shift, forced) for a in (0, 1)], axis=0, b=0.5)
        np.testing.assert_allclose(ours, direct, atol=0.05)


def test_the_originals_posteriors_on_pepc(shared):
    folder = shared / "data" / "cyperaceae"
    dataset = load(folder / "protein-maize-numbering.fasta", folder / "tree.nhx")
    original = np.loadtxt(folder / "pcoc-results.tsv", skiprows=1)[:, 3:].T
    as_run = pcoc(dataset, lengths="given", max_gaps=10)
    tested = as_run.untested == ""
    assert tested.sum() == 401
    for key, theirs in zip(POSTERIORS, original, strict=True):
        np.testing.assert_allclose(as_run.columns[key][tested], theirs[tested], atol=0.01)
    assert np.count_nonzero(PCOC.hits(pcoc(dataset), 0.05) != (original[0] > 0.99)) <= 1


def test_hundreds_of_origins_do_not_underflow(shared):
    dataset = load(shared / "data/hiv/codons.fasta", shared / "data/hiv/tree.nhx")
    result = pcoc(replace(dataset, alignment=dataset.alignment.with_sites(slice(180, 186))))
    assert result.gene["origins"] == 238
    assert all(np.isfinite(column).all() for column in result.columns.values())
    assert result.columns["lnl_alt"].min() < np.log(np.finfo(float).tiny)
    assert result.columns["pc_posterior"][3] > 0.99  # M184V, a resistance mutation


def convergent_dataset():
    dataset = random_dataset(4, 30, 40, mean_length=0.05)
    tree = dataset.tree
    painting = Painting.blank(tree).painted(tree.tips[2::6], 1)
    ends = ["D-A" if c else "LAA" for c in painting.branches[tree.tips]]
    rows = {n: dataset.alignment.sequence(i) + ends[i] + "-" for i, n in enumerate(tree.tip_names)}
    return Dataset(Alignment.from_strings(rows, "protein"), tree, painting)


@pytest.mark.parametrize("options", [{}, {"gamma": False}, {"profiles": "C60", "gamma": False}])
def test_strict_convergence_is_found(options):
    result = pcoc(convergent_dataset(), **options)
    assert np.flatnonzero(PCOC.hits(result, 0.05)).tolist() == [40]
    assert list(result.untested[40:]) == ["", "residues in one condition only", "", "no residues"]
    aspartate, leucine = result.profiles[40, :, 2], result.profiles[40, :, 9]
    assert aspartate[1] > aspartate[0] and leucine[0] > leucine[1]


def test_the_roots_condition_is_the_ancestral_one():
    dataset = convergent_dataset()
    swapped = pcoc(dataset.with_painting(Painting.of(1 - dataset.painting.branches)))
    usual = pcoc(dataset)
    np.testing.assert_array_equal(swapped.columns["score"], usual.columns["score"])
    np.testing.assert_array_equal(swapped.profiles, usual.profiles[:, ::-1])
    assert "root is Foreground" in swapped.notices[0].text


def test_units_threads_and_memory_do_not_matter(monkeypatch):
    dataset = random_dataset(6, 20, 80, gaps=0.1)
    scores = pcoc(dataset, Job(1)).columns["score"]
    scaled = replace(dataset, tree=dataset.tree.with_lengths(dataset.tree.lengths * 300))
    np.testing.assert_allclose(pcoc(scaled).columns["score"], scores, atol=1e-4)
    monkeypatch.setattr(models, "_KEPT_BYTES", 1e5)
    np.testing.assert_array_equal(pcoc(dataset, Job(3)).columns["score"], scores)


def test_the_gap_limit():
    dataset = random_dataset(7, 10, 30, gaps=0.2)
    gaps = (dataset.alignment.tokens == ord("-")).sum(axis=0)
    assert ((pcoc(dataset, max_gaps=20).untested == "too many gaps") == (gaps > 2)).all()


@pytest.mark.parametrize("lengths", ["scaled", "given"])
@pytest.mark.parametrize(("num_tips", "length"), [(3, 0.1), (6, 0.0), (6, 200.0)])
def test_odd_trees_give_finite_scores(num_tips, length, lengths):
    tree = ladder(num_tips, length)
    alignment = random_proteins(np.random.default_rng(0), ladder(num_tips, 0.5), 8)
    painting = Painting.of(np.arange(tree.num_nodes) % 2 * 2)  # The first foreground is unused.
    result = pcoc(Dataset(alignment, tree, painting), lengths=lengths)
    assert np.isfinite(result.columns["score"]).all()
    assert (result.columns["lnl_null"] < 0).all()


def test_progress_rises_and_cancelling_stops_it():
    seen = []

    def watch(stage, done):
        seen.append(done)
        if done > 0.5:
            job.cancel()

    job = Job(1, on_progress=watch)
    with pytest.raises(Cancelled):
        pcoc(random_dataset(1, 20, 200), job)
    assert seen == sorted(seen) and len(seen) > 3 and seen[-1] < 0.9


def test_refusals():
    assert "3 conditions" in PCOC.refusal(random_dataset(1, num_conditions=3))
    tree = ladder(1100)
    alignment = random_proteins(np.random.default_rng(0), tree, 1)
    with pytest.raises(SelShiftError, match="limit with C60 is 1,000"):
        pcoc(Dataset(alignment, tree, Painting.of(tree.is_tip * 1)), profiles="C60")


@pytest.mark.parametrize("model", [(1, 6, 0), (3, 3, 1), (8, 2, 1)])
def test_likelihoods_agree_with_bppml(model, tmp_path):
    dataset = random_dataset(8, 12, 10, gaps=0.1)
    theirs, _ = run_bppml(peer("bppml"), dataset, model, False, tmp_path)
    patterns, convergent = (
        Patterns.of(dataset.alignment, "amino acid"),
        dataset.painting.branches > 0,
    )
    likelihood = PairLikelihood(dataset.tree, convergent, patterns, C10, np.ones(4), Job(1))
    ours = likelihood.log_likelihoods(slice(None))[patterns.of_site, *model, 0]
    np.testing.assert_allclose(ours, theirs, atol=1e-3)
