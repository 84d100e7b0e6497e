import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

from selshift.detectors.calibration import NullTail


def test_weights_carry_the_tail_far_beyond_the_size_of_the_sample():
    rng = np.random.default_rng(1)
    scores = np.r_[rng.normal(size=1024), rng.normal(0, 4, 1024)]
    log_ratios = scores**2 * (1 - 1 / 16) / 2 - np.log(4)
    tail = NullTail.of(scores, -np.logaddexp(0, log_ratios), 0)
    asked = np.array([0, 1.64, 3, 4.5, 5.6])
    np.testing.assert_allclose(np.log(tail.p_values(asked)), np.log(ndtr(-asked)), atol=0.7)


@given(st.lists(st.sampled_from([-1.0, 0.0, 2.5, 7.0, np.nan]), max_size=30), st.booleans())
def test_p_values_fall_with_the_score_and_stay_probabilities(scores, decays):
    weights = -np.random.default_rng(len(scores)).exponential(3, len(scores))
    tail = NullTail.of(np.array(scores), weights, float(decays))
    p = tail.p_values(np.array([-2, -1, 0, 1, 2.5, 7, 8, 1e6, np.nan]))
    assert p[0] == 1
    assert (np.diff(p[:-1]) <= 0).all()
    assert p[-2] > 0
    assert np.isnan(p[-1])


def test_equal_weights_give_the_usual_monte_carlo_p_value_and_ties_count():
    tail = NullTail.of(np.array([3.0, 2, 2, 1]), np.log(np.full(4, 0.5)), 0)
    np.testing.assert_allclose(tail.p_values(np.array([9, 2 + 1e-7, 1])), [1 / 5, 4 / 5, 1])
