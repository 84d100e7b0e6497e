import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import binomtest, norm

from selshift.simulation.accuracy import precision_recall_auc, proportion


@given(st.lists(st.tuples(st.sampled_from([math.nan, -1, 0, 2, 3.5, math.inf]), st.booleans())))
def test_the_area_is_the_mean_precision_at_the_shifted_sites(sites):
    assume(len({shifted for _, shifted in sites}) == 2)
    scores, shifted = map(np.array, zip(*sites, strict=True))
    ranked = np.where(np.isnan(scores), -9, scores)
    expected = np.mean([shifted[ranked >= score].mean() for score in ranked[shifted]])
    area = precision_recall_auc(scores, shifted)
    assert area.value == pytest.approx(expected)
    assert 0 <= area.low < area.value <= area.high <= 1


def test_the_interval_covers_the_true_area():
    rng, shifted = np.random.default_rng(1), np.arange(1000) < 100
    recall = np.linspace(0, 1, 10_001)[1:]
    true_area = np.mean(recall / (recall + 9 * norm.sf(1.5 + norm.isf(recall))))
    areas = [precision_recall_auc(rng.normal(1.5 * shifted), shifted) for _ in range(400)]
    assert 0.92 < np.mean([area.low < true_area < area.high for area in areas]) < 0.99


def test_one_kind_of_site_has_no_area():
    for kind in False, True:
        assert math.isnan(precision_recall_auc(np.arange(3.0), np.full(3, kind)).value)


@pytest.mark.parametrize("successes", [0, 3, 20])
def test_proportions_have_wilsons_interval(successes):
    expected = binomtest(successes, 20).proportion_ci(method="wilson")
    assert proportion(np.arange(20) < successes) == pytest.approx(
        (successes / 20, *expected), abs=1e-7
    )
