import csv
import io

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from selshift.detectors.statistics import benjamini_hochberg
from selshift.report.delimited import delimited
from selshift.scan.false_discoveries import Family, simes
from selshift.scan.tsv import tsv_bytes

P_VALUES = st.one_of(st.floats(0, 1), st.sampled_from([0, 1e-300, 0.01, 0.0100001, 1]))


@given(st.lists(P_VALUES, min_size=1, max_size=30), st.sampled_from([7, 1000]))
def test_q_values_from_a_file_are_those_from_memory(values, most_in_memory):
    p, family = np.array(values, float), Family(io.BytesIO(), most_in_memory)
    for part in np.array_split(p, 3):
        family.add(part)
    with_gap = np.r_[p, np.nan]
    np.testing.assert_array_equal(family.q_values()(with_gap), benjamini_hochberg(with_gap))


def test_the_gene_statistic_is_uniform_at_any_length():
    rng = np.random.default_rng(1)
    for length in 3, 1000:
        p = np.array([simes(rng.random(length)) for _ in range(2000)])
        np.testing.assert_allclose([(p < 0.05).mean(), (p < 0.5).mean()], [0.05, 0.5], atol=0.025)


@given(st.lists(st.tuples(st.none() | st.text(min_size=1), st.none() | st.floats(-1e300, 1e300))))
def test_tsv_holds_what_the_plain_writer_would(rows):
    texts, numbers = ([row[i] for row in rows] for i in range(2))
    table = pa.table({"a": pa.array(texts, pa.string()), "b": pa.array(numbers, pa.float64())})

    def cells(text):
        _, *lines = csv.reader(io.StringIO(text), delimiter="\t")
        return [(a, b if b == "NA" else float(b)) for a, b in lines]

    assert cells(tsv_bytes(table).decode()) == cells(delimited(["a", "b"], rows))
