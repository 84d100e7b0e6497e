"""Damaged files are read or refused, and never crash a parser."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selshift.formats.alignments import read_sequences
from selshift.formats.residues import standardise
from selshift.formats.trees import TreeFile
from selshift.runtime.errors import SelShiftError
from tests.formats.layouts import LAYOUTS

ROWS = {"Homo": "ATGGCA---TTTGCAGGA", "Mus": "ATGGCCAAATTTGCAGGA", "Bos": "ATGGCAAAGTTCGCAGGA"}
TREES = [
    "3 1\n((a #1:0.1,'b''s':2e-3) $1,c{x})[&&NHX:Condition=0];(a,b);",
    "#NEXUS\nbegin trees; translate 1 a, 2 'b c'; tree t = [&R] (1[&p={1,2}]:1,2[&Trait=x]:0);",
]
edits = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 6), st.text("()[]{},:;'#$>!=.01A \n²", max_size=3)),
    min_size=1,
    max_size=4,
)


def damaged(text, changes):
    for place, removed, added in changes:
        at = int(place * len(text))
        text = text[:at] + added + text[at + removed :]
    return text


@settings(max_examples=300)
@given(st.sampled_from(LAYOUTS), edits)
def test_damaged_alignments(layout, changes):
    with suppress(SelShiftError):
        sequences = read_sequences(damaged(layout(ROWS, 10), changes))
        standardise(sequences)
        assert len({len(row) for _, row in sequences.rows}) == 1
        assert len(set(sequences.names)) == len(sequences.rows)


@settings(max_examples=300)
@given(st.sampled_from(TREES), edits)
def test_damaged_trees(text, changes):
    with suppress(SelShiftError):
        found = TreeFile(damaged(text, changes)).read()
        assert len(set(found.tree.tip_names)) == found.tree.num_tips > 1
        assert len(found.painting.branches) == found.tree.num_nodes


@pytest.mark.timeout(30)
@pytest.mark.parametrize(
    "start", ["", "(", "#NEXUS\ntranslate ", "#NEXUS\nmatrix ", "#MEGA\n", ">a\n"]
)
def test_long_runs_of_one_character_take_linear_time(start):
    for run in "[", "'", " '", "‘", " ", "\n", "\n ", "#", "{", "1", "a", "(", "!", "[]", "a=":
        text = start + run * 40_000
        with pytest.raises(SelShiftError):
            TreeFile(text).read()
        with suppress(SelShiftError):
            standardise(read_sequences(text + ";"))
