import numpy as np
import pytest
from Bio.Seq import Seq

from selshift.data.alignment import Alignment
from selshift.data.genetic_code import AMINO_ACIDS, genetic_code, genetic_codes
from selshift.runtime.errors import SelShiftError


def residue_sets(alignment):
    masks = alignment.alphabet.amino_acid_sets[alignment.tokens[0]]
    return ["".join(a for i, a in enumerate(AMINO_ACIDS) if mask >> i & 1) for mask in masks]


@pytest.mark.filterwarnings("ignore:This table contains")
@pytest.mark.parametrize("number", genetic_codes())
def test_every_code_translates_as_biopython_does(number):
    codons = genetic_code(number).codons
    alignment = Alignment.from_codons(["a"], np.arange(len(codons))[None], number)
    assert alignment.sequence(0) == "".join(codons)
    assert alignment.translated().sequence(0) == Seq("".join(codons)).translate(number)
    assert alignment.alphabet.codons[alignment.tokens[0]].tolist() == list(range(len(codons)))


def test_ambiguous_codons_stand_for_their_amino_acids():
    alignment = Alignment.from_strings({"a": "GCNRATTGRTG-TAANNN---"}, "codon")
    assert residue_sets(alignment) == ["A", "DN", "W", *[AMINO_ACIDS] * 4]
    assert alignment.translated().sequence(0) == "AXWX*X-"


def test_ambiguous_residues_stand_for_their_members():
    alignment = Alignment.from_strings({"a": "KBZJX-*"}, "protein")
    assert residue_sets(alignment) == ["K", "DN", "EQ", "IL", *[AMINO_ACIDS] * 3]


def test_only_certain_residues_are_counted():
    alignment = Alignment.from_strings({"a": "AC", "b": "AX", "c": "YB"}, "protein")
    counts = alignment.residue_counts(np.array([0, 0, 1]), 2)
    assert (counts[0, 0, 0], counts[0, 1, 19], counts[1, 0, 1], counts.sum()) == (2, 1, 1, 4)


def test_an_unknown_code_is_refused():
    with pytest.raises(SelShiftError, match="no NCBI genetic code 7"):
        genetic_code(7)


def test_reordered_rows_share_their_cells_and_read_as_a_copy_would():
    rng = np.random.default_rng(1)
    whole = Alignment.from_codons(list("abcdefg"), rng.integers(61, size=(7, 9)))
    part, copy = whole.with_rows([6, 1, 4, 3]).with_rows([2, 0, 1]), whole.tokens[[4, 6, 1]]
    assert part.names == ("e", "g", "b")
    assert np.shares_memory(part.stored, whole.stored)
    assert part.sequence(1) == whole.sequence(6)
    for rows in 1, slice(1, None), np.array([2, 0]):
        for sites in 3, slice(2, 8, 2):
            assert np.array_equal(part.cells(rows, sites), copy[rows, sites])
    assert np.array_equal(part.with_sites([8, 0]).tokens, copy[:, [8, 0]])
    assert np.array_equal(part.tokens, copy)
