import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selshift.analysis.tree_inputs import default_models
from selshift.data.alignment import Alignment
from selshift.data.genetic_code import genetic_code
from selshift.formats.model_files import read_frequencies, read_matrix
from selshift.models.codon import CodonModel
from selshift.models.named import named_model
from selshift.models.nucleotide import base_counts
from selshift.models.recipe import Recipe
from selshift.models.reversible import mean_rate, normalised
from selshift.models.tables import RateTable, rate_table
from selshift.runtime.errors import SelShiftError
from tests.tree_support import simulated_gene

GENE = simulated_gene(1, 5, 200).alignment
CODE = genetic_code()
UNUSUAL = ["YAP+FO", "MG+F1X4+FO", "MG+KOSI07+M3+K9", "YAP+SCHN05+F+M5+K2", "PCA3+M0", "TN93+I+G4"]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (" gy94 + f3x4 + m0", "GY+F3X4"),
        ("M3", "GY+F3X4+M3"),
        ("G+F+lg", "LG+F+G4"),
        ("GY+ECMK07+W+KAP3+F61", "KOSI07+F+M0+KTV"),
        ("HKY85+Γ", "HKY+G4"),
        ("mgk", "MG+F3X4"),
    ],
)
def test_spellings(typed, name):
    assert Recipe.parse(typed).name == name


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("", "part is missing"),
        ("GY++F", "part is missing"),
        ("GY+F3X5", "F3X5 is not a part"),
        ("F3X4", "needs a first part"),
        ("GY+MG", "more than one"),
        ("LG+M3", "M3 is for codon models"),
        ("GTR+F3X4", "F3X4 is for codon models"),
        ("GY+M5+G4", "cannot be combined"),
        ("GY+KTS", "empirical"),
        ("MG+F", "frequencies of bases"),
        ("GTR+G1", "from 2 to 16"),
        ("GTR+G9999", "from 2 to 16"),
        ("PCA21", "from 1 to 20"),
        ("USER", "--matrix"),
        ("GY+FU", "--frequencies"),
    ],
)
def test_a_bad_name_says_why(typed, reason):
    with pytest.raises(SelShiftError, match=reason):
        named_model(typed, GENE)


PARTS = "GY MG YAP KOSI07 PCA1 HKY JC LG F FQ FO F1X4 CF3X4 M0 M3 M5 K2 K9 G3 I NCAT2 MEDIAN"


@given(st.sampled_from(PARTS.split()[:8]), st.lists(st.sampled_from(PARTS.split()), max_size=3))
def test_any_accepted_name_is_reversible_at_unit_rate_and_names_itself(first, rest):
    try:
        model = named_model("+".join([first, *rest]), GENE)
    except SelShiftError:
        return
    mixture = model.build(model.start)
    flows = mixture.frequencies[:, :, None] * mixture.matrices
    np.testing.assert_allclose(flows, flows.mT, atol=1e-12)
    np.testing.assert_allclose(mixture.matrices.sum(axis=2), 0, atol=1e-10)
    assert mixture.weights @ mean_rate(mixture.matrices, mixture.frequencies) == pytest.approx(1)
    assert Recipe.parse(model.name).name == model.name


@pytest.mark.parametrize("name", [*UNUSUAL, "GY+M5+MEDIAN", *default_models(GENE)[:4]])
def test_derivatives_pass_through_every_part(name):
    model = named_model(name, GENE)
    direction = np.random.default_rng(1).uniform(0.5, 1, len(model.start))
    above, below, exact = (model.build(model.start + h * direction) for h in (1e-7, -1e-7, 1e-20j))
    for high, low, nudged in zip(above, below, exact, strict=True):
        np.testing.assert_allclose(nudged.imag / 1e-20, (high - low) / 2e-7, 1e-4, 1e-5)


@pytest.mark.parametrize(("name", "kind"), [("GY+F3X4", "F3x4"), ("MG+F1X4", "F1x4MG")])
def test_parametric_models_are_those_of_the_branch_site_test(name, kind):
    codons = CodonModel.observed(GENE, kind)
    expected = normalised(codons.matrices(3, [0.2]), codons.frequencies)
    np.testing.assert_allclose(named_model(name, GENE).build(np.array([3, 0.2])).matrices, expected)


def test_yap_conditions_on_the_bases_that_stay():
    mixture = named_model("YAP+F", GENE).build(np.array([1.0, 1.0]))
    share = dict(zip(CODE.codons, mixture.roots[0], strict=True))
    row = dict(zip(CODE.codons, mixture.matrices[0, CODE.codons.index("TAC")], strict=True))
    third = share["TAT"] / (share["TAT"] + share["TAC"])  # TAA and TAG are stops.
    first = share["GAC"] / sum(share[base + "AC"] for base in "ACGT")
    assert row["TAT"] / row["GAC"] == pytest.approx(third / first)


def test_cf3x4_gives_back_the_observed_bases():
    model = named_model("GY+CF3X4", GENE)
    codons, counts = model.build(model.start).roots[0], base_counts(GENE)[:, [1, 2, 4, 8]]
    implied = [np.bincount(CODE.bases[:, position], codons) for position in range(3)]
    np.testing.assert_allclose(implied, counts / counts.sum(axis=1, keepdims=True), 1e-8)


def test_parameters_are_counted():
    counts = {"JC": 0, "GTR+G4": 9, "LG+F": 19, "GY": 11, "GY+FO+M3": 66, "KOSI07+M5+K9": 10}
    assert {name: named_model(name, GENE).num_free for name in counts} == counts


def test_the_pca_table_is_in_our_order_of_codons():
    model = named_model("PCA2+FQ", GENE)
    rates, changes = model.build(model.start).matrices[0], CODE.changes
    single = rates[changes.source, changes.target]
    assert single[changes.synonymous].mean() > 10 * single[~changes.synonymous].mean()
    assert single.sum() > 0.8 * -np.trace(rates)


def test_published_tables_refuse_another_code():
    mitochondrial = Alignment.from_strings({"a": "TGAAAA"}, "codon", 2)
    with pytest.raises(SelShiftError, match="standard genetic code"):
        named_model("KOSI07", mitochondrial)
    for name in default_models(mitochondrial):
        assert named_model(name, mitochondrial).name == name


def matrix_text(order, listed=False):
    table, rows = rate_table("SCHN05"), [CODE.codons.index(codon) for codon in order]
    lines = [table.exchangeabilities[row, rows[:i]] for i, row in enumerate(rows)]
    text = "\n".join(" ".join(map(str, line)) for line in [*lines, [], table.frequencies[rows]])
    return text + "\n\n" + " ".join(order) * listed + "\nA note, with 2 numbers: 5"


TCAG = sorted(CODE.codons, key=lambda codon: ["TCAG".index(base) for base in codon])


@pytest.mark.parametrize("text", [matrix_text(TCAG), matrix_text(CODE.codons[::-1], listed=True)])
def test_a_users_matrix_is_used_like_a_published_one(text):
    ours = named_model("USER+M0+KTS", GENE, RateTable(*read_matrix(text, CODE)))
    published = named_model("SCHN05+M0+KTS", GENE)
    values = np.array([2, 0.5])
    np.testing.assert_allclose(ours.build(values).matrices, published.build(values).matrices)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("1 1 1 1 1 .25 .25 .25 .25", "9 numbers"),
        ("1 1 x 1 1 1 .25 .25 .25 .25", "2 numbers before 'X'"),
        ("1 1 -1 1 1 1 .25 .25 .25 .25", "zero or more"),
        ("1 1 1 1 1 1e999 .25 .25 .25 .25", "zero or more"),
        (".25 .25 .25 .25 1 1 1 1 1 1", "add up to 4"),
        ("1 1 1 0 0 0 .25 .25 .25 .25", "No rates lead from A to G"),
        (matrix_text(TCAG, listed=True).replace("GGG", "GGA"), "each of 61 codons once"),
    ],
    ids=range(7),
)
def test_a_bad_matrix_says_why(text, reason):
    with pytest.raises(SelShiftError, match=reason):
        read_matrix(text, CODE)


def test_a_users_frequencies():
    model = named_model("HKY+FU", GENE, None, read_frequencies("u=4, g=3 # counts\nc: 2\na\t1"))
    np.testing.assert_allclose(model.build(model.start).roots, [[0.1, 0.2, 0.3, 0.4]])
    for text, reason in ("A 1 C 1", "needs the frequency of G and T"), ("0.5 0.5", "Expected"):
        with pytest.raises(SelShiftError, match=reason):
            named_model("MG+FU", GENE, None, read_frequencies(text))
