import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selshift import Analysis, Dataset, number_sites, site_table
from selshift.analysis.evidence.flags import third_position_gc
from selshift.analysis.loading import load
from selshift.analysis.numbering import reference_from_row, site_name
from selshift.analysis.numbering_alignment import reference_from_sequence
from selshift.data.alignment import Alignment
from selshift.data.genetic_code import AMINO_ACIDS, genetic_code
from selshift.data.painting import Painting
from selshift.runtime.errors import SelShiftError
from tests.report.samples import small_dataset
from tests.support import ladder


def random_protein(seed, length=120):
    return "".join(np.random.default_rng(seed).choice(list(AMINO_ACIDS), length))


def test_a_row_numbers_its_residues_but_not_its_gaps():
    alignment = Alignment.from_strings({"a": "ATG---NNNGCT", "b": "ATGAAAAAAGCT"}, "codon")
    reference = reference_from_row(alignment, "a", first=22)
    assert (reference.positions.tolist(), reference.residues) == ([22, 0, 23, 24], "M-XA")
    with pytest.raises(SelShiftError, match="no sequence named 'c'"):
        reference_from_row(alignment, "c")


@pytest.mark.parametrize(
    ("column", "name"),
    [
        ("AASSAASSAASS", "A1S"),
        ("MMMMMMMVMMMV", "M1V"),
        ("SSSSSSSSAASS", "A1S"),
        ("AAAAAAAATAAA", "A1"),
        ("--SS--SS--ST", "S1"),
        ("------------", "1"),
    ],
)
def test_a_change_is_named_by_what_the_foreground_gains(column, name):
    assert site_name(small_dataset([column]), None, 1) == name


@given(st.integers(0, 1000))
def test_a_fragment_with_a_rare_insertion_finds_its_place(seed):
    protein = random_protein(seed)
    rows = dict.fromkeys("abc", protein[21:60] + "-" * 30 + protein[60:100])
    rows["d"] = protein[21:60] + random_protein(seed + 1, 30) + protein[60:100]
    reference = reference_from_sequence(Alignment.from_strings(rows, "protein"), "ref", protein)
    assert reference.positions.tolist() == [*range(22, 61), *[0] * 30, *range(61, 101)]
    assert reference.residues == rows["a"]


def test_a_reference_may_be_dna_and_have_a_rare_insertion():
    protein, code = random_protein(3), genetic_code()
    codons = {AMINO_ACIDS[a]: c for a, c in zip(code.amino_acids, code.codons, strict=True)}
    rows = dict.fromkeys("abc", protein[:50] + "-" * 9 + protein[59:]) | {"d": protein}
    dna = " ".join(codons[letter].lower() for letter in protein) + "\ntaa"
    reference = reference_from_sequence(Alignment.from_strings(rows, "protein"), "ref", dna)
    assert reference.positions.tolist() == list(range(1, 121))


def test_another_protein_is_refused():
    alignment = Alignment.from_strings({"a": random_protein(1, 400)}, "protein")
    for seed in range(2, 30):
        with pytest.raises(SelShiftError, match="does not resemble"):
            reference_from_sequence(alignment, "ref", random_protein(seed, 400))


def test_codon_329_of_pepc_is_a780s_of_maize(shared):
    folder = shared / "data" / "cyperaceae"
    dataset = load(folder / "codons.fasta", folder / "tree.nhx")
    padded = load(folder / "protein-maize-numbering.fasta", folder / "tree.nhx").alignment
    fullest = max(map(padded.sequence, range(79)), key=lambda row: -row.count("-"))
    reference = reference_from_sequence(dataset.alignment, "maize", fullest.replace("-", "X"))
    assert site_name(dataset, reference, 329) == "A780S"


def trimmed_and_whole(tmp_path, trimmed, whole):
    kind = "codon" if set("".join(trimmed)) <= set("ACGT-") else "protein"
    tree = ladder(3, 0.1)
    alignment = Alignment.from_strings(dict(zip(tree.tip_names, trimmed, strict=True)), kind)
    rows = zip(tree.tip_names, whole, strict=True)
    (tmp_path / "whole").write_text("".join(f">{n} gene\n{s}\n" for n, s in reversed([*rows])))
    analysis = Analysis(Dataset(alignment, tree, Painting.blank(tree)))
    return site_table(number_sites(analysis, untrimmed=tmp_path / "whole"))[
        "untrimmed_site"
    ].cells()


@pytest.mark.parametrize(
    ("trimmed", "whole", "columns"),
    [
        (["MKW", "MRW", "M-W"], ["MP-KLW", "M-ERIW", "M--QLW"], [1, 4, 6]),
        (["ME", "ME", "MF"], ["MMEK", "MMEK", "MMFK"], [None, 3]),
        (["AAGTGG"] * 3, ["AAAAAG---TGGTAA"] * 3, [2, 4]),
        (["AAGTGG"] * 3, ["MKPW"] * 3, [2, 4]),
    ],
)
def test_columns_before_trimming(tmp_path, trimmed, whole, columns):
    assert trimmed_and_whole(tmp_path, trimmed, whole) == columns


def test_another_alignment_is_not_taken_for_the_untrimmed_one(tmp_path):
    with pytest.raises(SelShiftError, match=r"whole: .*site 2"):
        trimmed_and_whole(tmp_path, ["ME", "ME", "MF"], ["MEK", "MEK", "MEK"])


def test_a_painted_stem_names_the_change_of_its_descendants():
    dataset = small_dataset(["GGT GGT CAG CAG" + " GGT" * 8])
    stem = dataset.with_painting(Painting.blank(dataset.tree).painted(5, 1))
    table = site_table(Analysis(stem))
    assert (table["change"].text(0), table["n_foreground"].text(0)) == ("G1Q", "0")
    assert third_position_gc(stem) == (0, 1)
