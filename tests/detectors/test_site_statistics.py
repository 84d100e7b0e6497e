import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from selshift.analysis.detection import detect
from selshift.detectors.interface import Option
from selshift.detectors.statistics import benjamini_hochberg, log_chi_square_tail
from selshift.runtime.errors import SelShiftError
from tests.support import random_dataset


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_q_values_match_scipy_and_skip_untested_sites(p):
    q = benjamini_hochberg(np.array([np.nan, *p]))
    assert np.isnan(q[0])
    assert q[1:] == pytest.approx(stats.false_discovery_control(p))


@given(st.floats(0, 900), st.integers(1, 400))
def test_the_chi_square_tail_matches_scipy(statistic, df):
    found = log_chi_square_tail(np.array([statistic]), np.array([df]))
    assert found[0] == pytest.approx(stats.chi2.logsf(statistic, df), rel=1e-9, abs=1e-11)


def test_the_chi_square_tail_goes_on_where_probabilities_underflow():
    found = log_chi_square_tail(np.array([4000.0, 4000.0]), np.array([2, 1]))
    assert found == pytest.approx([-2000, np.log(2) + stats.norm.logsf(np.sqrt(4000))])


@given(st.integers(0, 10**6), st.integers(2, 4))
def test_multinomial_is_the_g_test_of_the_tips(seed, num_conditions):
    data = random_dataset(seed, 20, 6, num_conditions, gaps=0.2)
    result = detect(data, "multinomial")["multinomial"]
    for site in np.flatnonzero(result.untested == ""):
        column = data.alignment.tokens[:, site]
        present = column != ord("-")
        table = stats.contingency.crosstab(data.tip_conditions[present], column[present]).count
        plain = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood")
        assert result.columns["p"][site] == pytest.approx(plain.pvalue, abs=1e-6)


@pytest.mark.parametrize(
    ("option", "typed", "value", "wrong"),
    [
        (Option("a", "", "", True), "No", False, "maybe"),
        (Option("a", "", "", 3, limits=(1, 5)), "5", 5, "2.5"),
        (Option("a", "", "", 0.5, limits=(0, 1)), "1e-1", 0.1, "nan"),
        (Option("a", "", "", "F3x4", ("F3x4", "F61")), "f61", "F61", "F1"),
    ],
)
def test_options_are_read_as_typed(option, typed, value, wrong):
    assert option.parse(typed) == value
    with pytest.raises(SelShiftError, match=wrong):
        option.parse(wrong)
