import pytest
from Bio.Seq import reverse_complement, translate

from selshift.analysis.inputs.coding import WrongGeneticCode
from selshift.analysis.loading import load
from selshift.runtime.errors import SelShiftError


def put(row, codon, text):
    return row[: 3 * codon - 3] + text + row[3 * codon - 3 + len(text) :]


def everywhere(genes, text, *codons):
    for codon in codons:
        genes = {name: put(row, codon, text) for name, row in genes.items()}
    return genes


def masked(dataset):
    return " ".join(notice.text for notice in dataset.notices if notice.topic == "masked")


@pytest.mark.parametrize(
    ("text", "kind"),
    [("TAA", "inner stop"), ("TRA", "inner stop"), ("A!!", "frameshift"), ("TG-", "partial codon")],
)
def test_a_fault_is_located_and_masked(genes, tree, text, kind):
    dataset = load(genes | {"Bos": put(genes["Bos"], 27, text)}, tree)
    assert masked(dataset) == f"Treated 1 {kind} as missing data: Bos at codon 27."
    alignment = dataset.alignment
    assert alignment.alphabet.codon_sets[alignment.tokens[2, 26]] == 2**61 - 1


def test_final_stops_are_no_fault(genes, tree):
    ragged = {name: row + "TAA" for name, row in genes.items()}
    ragged["Bos"] = put(ragged["Bos"], 199, "TGA------")
    dataset = load(ragged, tree)
    assert dataset.alignment.num_sites == 200
    assert not any(notice.warning for notice in dataset.notices)
    assert load(ragged | {"Homo": genes["Homo"] + "GCA"}, tree).alignment.num_sites == 201


@pytest.mark.parametrize(("stop", "code"), [("TGA", 5), ("TAA", 6)])
def test_many_stops_suggest_the_code(genes, tree, stop, code):
    genes = everywhere(everywhere(genes, stop, 10, 50, 90), "AGA", 20)
    with pytest.raises(WrongGeneticCode, match=f"genetic code {code}") as refusal:
        load(genes, tree)
    assert refusal.value.codes[0] == code
    assert masked(load(genes, tree, code=code)) == ""


def test_the_standard_code_is_suggested_too(genes, tree):
    with pytest.raises(WrongGeneticCode, match="genetic code 1 "):
        load(everywhere(genes, "AGA", 10, 50), tree, code=2)


def test_selenocysteine_is_masked(genes, tree):
    assert "6 inner stops" in masked(load(everywhere(everywhere(genes, "TGG", 5), "TGA", 40), tree))


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        (lambda row: "A" + row + "AA", "frame that starts at base 2"),
        (lambda row: "AA" + row, "602 columns.*frame that starts at base 3"),
        (reverse_complement, "reverse strand"),
        (lambda row: row[:300] + row[301:] + "A", "[Cc]heck the frame"),
    ],
)
def test_a_wrong_frame_is_refused(genes, tree, change, advice):
    with pytest.raises(SelShiftError, match=advice):
        load({name: change(row) for name, row in genes.items()}, tree)


def test_one_sequence_out_of_frame_is_refused_unless_left_out(genes, tree):
    shifted = genes["Bos"][1:] + "A"
    assert translate(shifted).count("*") > 4
    with pytest.raises(SelShiftError, match=r"Bos has .* out of frame"):
        load(genes | {"Bos": shifted}, tree)
    assert masked(load(genes | {"Felis": shifted}, tree)) == ""
