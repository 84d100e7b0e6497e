from dataclasses import replace

import numpy as np
import pytest

from selshift import Job, SelShiftError, average_over_histories, detect, example
from selshift.analysis import histories
from selshift.analysis.analysis import Analysis
from selshift.analysis.inputs.ancestors import _fitted_lengths, sampled_histories
from selshift.data.painting import Painting
from selshift.data.tree_edits import ladderise
from tests.support import random_dataset, random_tree


def test_draws_follow_the_joint_posterior_by_enumeration():
    rng, job = np.random.default_rng(3), Job(1)
    tree, tips = random_tree(rng, 5), np.array([0, 0, 1, 2, 2])
    inner = np.flatnonzero(~tree.is_tip)
    every = np.zeros((3 ** len(inner), tree.num_nodes), int)
    every[:, inner], every[:, tree.tips] = (
        np.indices([3] * len(inner)).reshape(len(inner), -1).T,
        tips,
    )
    kept = np.exp(-1.5 * _fitted_lengths(tree, tips, 3, job))
    steps = (1 - kept) / 3 + kept * (every == every[:, tree.parents])
    exact = steps[:, 1:].prod(axis=1)
    draws = sampled_histories(tree, tips, 3, 20_000, rng, job)
    seen = (draws[:, None] == every).all(axis=2).mean(axis=0)
    assert seen == pytest.approx(exact / exact.sum(), abs=0.01)


def test_columns_summarise_plain_reruns():
    dataset, job = random_dataset(2, 24, 30), Job(1)
    analysis = detect(dataset, "pelican", fdr=0.5, job=job)
    columns = average_over_histories(analysis, histories=6, job=job)["pelican"].columns
    drawn = histories._draw(dataset.edited(dataset.tree.in_name_order), 6, job)
    reruns = [detect(each, "pelican", job=job)["pelican"].columns for each in drawn]
    scores, q = (np.array([rerun[key] for rerun in reruns]) for key in ("score", "q"))
    assert np.nanmax(np.ptp(scores, axis=0)) > 0.1
    np.testing.assert_allclose(columns["history_score"], scores.mean(axis=0))
    tested = ~np.isnan(columns["score"])
    assert (columns["history_hits"] == (q <= 0.5).mean(axis=0))[tested].all()

    redrawn = replace(analysis, dataset=dataset.edited(ladderise(dataset.tree)))
    again = average_over_histories(redrawn, "pelican", 6, job=Job(2))["pelican"].columns
    np.testing.assert_array_equal(again["history_score"], columns["history_score"])


def test_a_calibrated_run_keeps_its_calls_on_its_own_history(monkeypatch):
    whole = example()
    dataset = replace(whole, alignment=whole.alignment.with_sites(slice(60)), true_shifts=None)
    analysis = detect(dataset, job=Job(1))
    monkeypatch.setattr(histories, "_draw", lambda known, count, job: [known] * count)
    twice = average_over_histories(average_over_histories(analysis, histories=2), histories=3)
    for method in analysis.runs:
        steady = np.flatnonzero(twice[method].columns["history_hits"] == 1) + 1
        assert steady.tolist() == sorted(analysis.hits(method)) != []
        assert histories.history_summary(twice[method]).startswith("Over 3 histories")


def test_refusals():
    dataset = random_dataset(1)
    analysis = detect(dataset, ["pelican", "multinomial"])
    stem = Painting.blank(dataset.tree).painted(int(np.flatnonzero(~dataset.tree.is_tip)[1]), 1)
    moved = dataset.with_painting(dataset.painting.painted(0, 1))
    for arguments, message in (
        ((Analysis(dataset),), "Run a method first"),
        ((analysis, "multinomial"), "Only the tips matter to Multinomial"),
        ((analysis, "tdg09"), "TDG09 has not been run"),
        ((analysis, None, 1), "from 2 to 1,000"),
        ((detect(dataset.with_painting(stem), "pelican"),), "every tip is in the same one"),
        ((replace(analysis, dataset=moved),), "painting has changed"),
    ):
        with pytest.raises(SelShiftError, match=message):
            average_over_histories(*arguments)
