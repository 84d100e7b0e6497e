import csv
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import expm
from scipy.optimize import minimize, minimize_scalar
from scipy.special import softmax
from scipy.stats import chi2

from selshift.analysis.detection import detect
from selshift.analysis.loading import load
from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.painting import Painting
from selshift.data.tree import Tree
from selshift.data.tree_edits import ladderise
from selshift.models.amino_acid import amino_acid_model
from selshift.runtime.errors import Cancelled
from selshift.runtime.job import Job
from tests.support import ladder, random_dataset, random_painting, random_proteins

seeds = st.integers(0, 10**6)


def pelican(dataset, threads=1):
    return detect(dataset, "pelican", job=Job(threads))["pelican"]


def with_columns(dataset, *columns):
    rows = ("".join(letters) for letters in zip(*columns, strict=True))
    sequences = dict(zip(dataset.tree.tip_names, rows, strict=True))
    return replace(dataset, alignment=Alignment.from_strings(sequences, "protein"))


def seen_residues(dataset, site):
    residues = dataset.alignment.alphabet.residues[dataset.alignment.tokens[:, site]]
    return np.unique(residues[residues >= 0])


def slow_log_likelihood(dataset, site, log_rate, profiles):
    """Felsenstein's pruning with scipy's exponential, over the residues that the site shows."""
    tree, conditions, seen = dataset.tree, dataset.painting.branches, seen_residues(dataset, site)
    exchange = amino_acid_model("WAG").exchangeabilities[np.ix_(seen, seen)]
    matrices = np.exp(log_rate) * exchange * profiles[:, None, :]
    matrices -= np.eye(len(seen)) * matrices.sum(axis=2, keepdims=True)
    steps = expm(matrices[conditions] * tree.lengths[:, None, None])
    sets = dataset.alignment.alphabet.amino_acid_sets[dataset.alignment.tokens[:, site]]
    partials = np.ones((tree.num_nodes, len(seen)))
    allowed = sets[:, None] >> seen & 1
    partials[tree.tips] = allowed | ~allowed.any(axis=1, keepdims=True)
    log_scale = 0
    for node in range(tree.num_nodes - 1, 0, -1):
        parent = partials[tree.parents[node]]
        parent *= steps[node] @ partials[node]
        log_scale += np.log(parent.max())
        parent /= parent.max()
    return log_scale + np.log(profiles[conditions[0]] @ partials[0])


def best_rate(dataset, site, profiles):
    def loss(log_rate):
        return -slow_log_likelihood(dataset, site, log_rate, profiles)

    start = min(np.arange(-6, 15.0), key=loss)
    return minimize_scalar(loss, bounds=(start - 1, start + 1), options={"xatol": 1e-4})


@settings(max_examples=6)
@given(seeds, st.integers(2, 3), st.booleans())
def test_fits_are_summits_of_the_plain_likelihood(seed, num_conditions, polytomies):
    data = random_dataset(seed, 12, 5, num_conditions, polytomies=polytomies)
    result = pelican(data)
    for site in np.flatnonzero(result.untested == "")[:2]:
        k = len(seen := seen_residues(data, site))
        profiles = np.maximum(result.profiles[site][:, seen], 1e-10)
        rate = best_rate(data, site, profiles)
        assert -rate.fun == pytest.approx(result.columns["lnl_alt"][site], abs=2e-3)

        def loss(x, site=site, k=k):
            profiles = np.broadcast_to(softmax(x[1:].reshape(-1, k), axis=1), (num_conditions, k))
            return -slow_log_likelihood(data, site, x[0], profiles)

        for key, start in (
            ("lnl_null", np.zeros(1 + k)),
            ("lnl_alt", np.r_[rate.x, np.log(profiles + 0.01).ravel()]),
        ):
            bounds = [(-20, 14)] * len(start)
            slow = minimize(loss, start, bounds=bounds, options={"maxiter": 25})
            assert -slow.fun <= result.columns[key][site] + 2e-3


def test_twenty_residues_and_a_deep_tree_do_not_underflow():
    rng = np.random.default_rng(3)
    tree = ladder(400, 0.5)
    data = Dataset(random_proteins(rng, tree, 1), tree, random_painting(rng, tree))
    data = with_columns(data, rng.choice(list("ACDEFGHIKLMNPQRSTVWY"), 400))
    result = pelican(data)
    slow = best_rate(data, 0, np.maximum(result.profiles[0], 1e-10))
    assert result.columns["lnl_alt"][0] == pytest.approx(-slow.fun, abs=0.01)
    assert result.columns["lnl_alt"][0] < -1000


def test_a_star_tree_is_the_multinomial_however_its_tips_are_sorted():
    tips = 3000
    names = ("", *(f"t{i:04}" for i in range(tips)))
    tree = Tree(np.r_[-1, np.zeros(tips)], np.ones(tips + 1), names)
    column = "A" * 900 + "C" * 2100
    alignment = Alignment.from_strings(dict(zip(names[1:], column, strict=True)), "protein")
    data = Dataset(alignment, tree, Painting.of(np.arange(tips + 1) % 2))
    plain = detect(data, "multinomial")["multinomial"].columns["lnl_null"][0]
    assert pelican(data).columns["lnl_null"][0] == pytest.approx(plain, abs=0.5)


def test_ambiguous_residues_are_sets():
    data = random_dataset(5, num_tips=8)
    data = with_columns(data, "DDNEEBDE", "DDNEEXDE", "DDNEE-DE", "DDNEEJDE")
    result = pelican(data)
    profiles = np.maximum(result.profiles[0][:, seen_residues(data, 0)], 1e-10)
    either, unknown, gap, unseen = result.columns["lnl_alt"]
    assert either == pytest.approx(-best_rate(data, 0, profiles).fun, abs=2e-3)
    assert either < unknown
    assert unknown == pytest.approx(gap) == unseen


@given(seeds, st.integers(3, 30), st.integers(2, 3))
def test_the_test_is_well_formed(seed, num_tips, num_conditions):
    data = random_dataset(seed, num_tips, 12, num_conditions, gaps=0.3)
    lengths = data.tree.lengths * (np.random.default_rng(seed).random(data.tree.num_nodes) > 0.2)
    result = pelican(replace(data, tree=data.tree.with_lengths(lengths)))
    tested = result.untested == ""
    null, alt, df, p = (result.columns[k][tested] for k in ("lnl_null", "lnl_alt", "df", "p"))
    assert (np.isfinite(null) & (null <= alt) & (alt <= 1e-6)).all()
    assert p == pytest.approx(chi2.sf(2 * (alt - null), df))
    assert np.isnan(result.columns["p"][~tested]).all()


@settings(max_examples=5)
@given(seeds)
def test_threads_neighbours_and_drawing_order_change_nothing(seed):
    data = random_dataset(seed, 30, 70, mean_length=0.3)
    varied = random_proteins(np.random.default_rng(seed), data.tree, 70, most_residues=12)
    data = replace(data, alignment=varied)
    expected = pelican(data).columns["lnl_alt"]
    np.testing.assert_array_equal(pelican(data, threads=3).columns["lnl_alt"], expected)
    redrawn = data.edited(ladderise(data.tree))
    np.testing.assert_array_equal(pelican(redrawn).columns["lnl_alt"], expected)
    few = replace(data, alignment=data.alignment.with_sites(slice(5)))
    np.testing.assert_allclose(pelican(few).columns["lnl_alt"], expected[:5], atol=1e-3)


def test_the_unit_of_length_does_not_matter():
    data = random_dataset(2, 25, 40)
    in_years = replace(data, tree=data.tree.with_lengths(data.tree.lengths * 3e7))
    np.testing.assert_allclose(pelican(in_years).columns["p"], pelican(data).columns["p"], 1e-3)


def test_untested_sites_say_why():
    data = Dataset(
        random_proteins(np.random.default_rng(), ladder(4), 1),
        ladder(4),
        Painting.of([0, 0, 0, 0, 1, 1, 1]),
    )
    result = pelican(with_columns(data, "AAAA", "--X-", "AC--", "AACC"))
    reasons = ["invariant", "no residues", "residues in one condition only", ""]
    assert result.untested.tolist() == reasons


def test_a_stem_with_no_tips_of_its_own_is_tested_through_those_below():
    data = Dataset(
        random_proteins(np.random.default_rng(), ladder(4), 1),
        ladder(4),
        Painting.of([0, 0, 0, 0, 1, 0, 0]),
    )
    result = pelican(with_columns(data, "AACC", "AC--"))
    assert result.untested.tolist() == ["", "residues in one condition only"]
    assert result.columns["df"][0] == 1


def test_a_cancelled_job_returns_nothing():
    job = Job(1, on_progress=lambda stage, done: job.cancel())
    with pytest.raises(Cancelled):
        detect(random_dataset(1), "pelican", job=job)


@pytest.fixture(scope="module")
def influenza(shared):
    return load(shared / "data/influenza/protein.fasta", shared / "data/influenza/tree.nhx")


def test_influenza_matches_an_independent_implementation(influenza):
    columns = pelican(influenza).columns
    expected = {
        204: (-187.167, -164.982, 5),
        169: (-24.392, -12.914, 1),
        173: (-54.122, -38.826, 4),
    }
    for site, values in expected.items():
        found = [columns[key][site - 1] for key in ("lnl_null", "lnl_alt", "df")]
        assert found == pytest.approx(values, abs=1e-3)


def test_tdg09_matches_its_published_output(influenza, shared):
    analysis = detect(influenza, "tdg09")
    result = analysis["tdg09"]
    assert (result.untested == "").sum() == 196
    # At site 293 the original stops at a lower peak, and so misses it.
    assert len(set(analysis.hits("tdg09")) - {293}) == 55
    rows = []
    for name in "first", "top":
        text = (shared / f"data/influenza/tdg09-{name}-sites.tsv").read_text()
        rows += csv.DictReader(text.splitlines(), delimiter="\t")
    for row in rows:
        found = {key: values[int(row["site"]) - 1] for key, values in result.columns.items()}
        if row["df"] == "NA":
            assert np.isnan(found["p"])
            continue
        assert found["df"] == int(row["df"])
        assert found["lnl_alt"] - found["lnl_null"] >= float(row["delta_lnL"]) - 0.02
        if "null_lnL" in row:
            assert found["lnl_null"] == pytest.approx(float(row["null_lnL"]), abs=0.02)
            assert found["lnl_alt"] == pytest.approx(float(row["alt_lnL"]), abs=0.02)


def test_tdg09_ignores_residues_seen_once():
    data = with_columns(random_dataset(5, num_tips=8), "AAAAAAAC", "AAACCCAW", "AAACCCA-")
    result = detect(data, "tdg09")["tdg09"]
    assert result.untested[0] == "invariant but for residues seen once"
    assert result.columns["lnl_alt"][1] == result.columns["lnl_alt"][2]
