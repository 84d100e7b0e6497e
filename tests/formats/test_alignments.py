import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selshift.data.alignment import Alignment
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.formats.alignments import read_sequences
from selshift.formats.residues import standardise
from selshift.formats.writers import fasta_text, phylip_text
from selshift.runtime.errors import SelShiftError
from tests.formats import layouts


def read(text):
    sequences = read_sequences(text)
    standardise(sequences)
    return {name: row.decode() for name, row in sequences.rows}


@st.composite
def alignments(draw):
    names = st.from_regex(r"[A-Z][a-z][a-z0-9_]{1,6}[a-z0-9]{0,2}", fullmatch=True)
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    letters = list(draw(st.sampled_from(["ACGT-", AMINO_ACIDS + "-"])))
    length = draw(st.integers(12, 70))
    chosen = draw(st.lists(names, min_size=2, max_size=5, unique=True))
    return {name: "".join(rng.choice(letters, length)) for name in chosen}


@pytest.mark.parametrize("layout", layouts.LAYOUTS)
@settings(max_examples=20)
@given(rows=alignments(), width=st.sampled_from([10, 20, 30, 60]))
def test_every_layout_gives_back_its_rows(layout, rows, width):
    assert read(layout(rows, width)) == rows


@pytest.mark.parametrize(
    "kind",
    ["fasta", "clustal", "stockholm", "nexus", "phylip", "phylip-sequential", "phylip-relaxed"],
)
def test_reads_what_biopython_writes(kind):
    from Bio import AlignIO

    rng = np.random.default_rng(1)
    rows = {f"Species_{i}": "".join(rng.choice(list("ACGT-"), 1203)) for i in range(10, 14)}
    theirs = AlignIO.read(io.StringIO(layouts.fasta(rows)), "fasta")
    for record in theirs:
        record.annotations["molecule_type"] = "DNA"
    assert read(format(theirs, kind)) == rows


@given(alignments())
def test_written_alignments_are_read_back(rows):
    alignment = Alignment.from_strings(rows, "protein")
    assert read(fasta_text(alignment)) == read(phylip_text(alignment)) == rows


@pytest.mark.parametrize(
    "text",
    [
        ">a\naug gcn\n>b\nAUG~-C\n",
        "; from a colleague\n  >a\nATG\n\nGC?\n;note\n>b\nATG--C\x1a",
        "Prestin\n(draft)\n>a\nATGGCN\n>b\nATG--C",
        ">a\nATGGCX>b\nATG--C",
        ">'a'\nATG\u00a0GCN\n>b \nATG..C\n",
        ">a\nATGGCN\n>b\n...--C\n",
        ">a\nATGGCN\n>b\nATG--C\n>a\nATGGCN\n",
        ">a\nATGGCN\n>b\nATG--C\n\n (a:1,\nb:1);",
        "2 6\na ATGGCN\nb ATG--C\n1\n(a,b);\n",
        "2 6 G\nG 2 3 3\na  ATGGCN  6\nb  ATG--C  6\n",
        "2 6 GC\na  ATGGCN\nb  ATG--C\n\n// end of data\nNotes on the genes\n",
        "#NEXUS\nbegin taxa; dimensions ntax=2; end; begin characters; dimensions nchar=1;\n"
        "format datatype=standard; matrix a 0\nb 1; end; begin characters; dimensions nchar=6;\n"
        "format datatype=dna; matrix a ATGGC{AG}\nb ATG--C; end;",
        "MUSCLE (3.8) multiple sequence alignment\n\na ATGGCN 6\nb ATG--C 4\n  ***\n",
    ],
)
def test_habits_of_programs_and_people(text):
    assert read(text) == {"a": "ATGGCN", "b": "ATG--C"}


@pytest.mark.parametrize("gap", ["  ", " ", "\t", "\n"])
def test_phylip_names_may_hold_blanks(gap):
    rows = {"Homo sapiens": "ATGGCAATGGCA", "Mus musculus 2": "ATGGCCATGGCA"}
    assert read("2 12\n" + "".join(f"{n}{gap}{row}\n" for n, row in rows.items())) == rows


def test_dots_may_repeat_whole_codons():
    assert read(">a\nATGGCATTT\n>b\n...GCC...")["b"] == "ATGGCCTTT"
    assert read(">a\nATGGCATTT\n>b\n...GCA...")["b"] == "---GCA---"


def test_phylip_that_reads_two_ways_is_refused_until_it_says_which():
    body = "AAAAAAAAAACCCCC\nGGGGGGGGGGTTTTT\nCCCCCCCCCCAAAAA\nTTTTTTTTTTGGGGG\n"
    with pytest.raises(SelShiftError, match="sequential or as interleaved"):
        read("2 20\n" + body)
    assert read("2 20 S\n" + body)["AAAAAAAAAA"] == "CCCCCGGGGGGGGGGTTTTT"
    assert read("2 20 I\n" + body)["AAAAAAAAAA"] == "CCCCCCCCCCCCCCCAAAAA"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (">a\nATGGCA\n>b\nATG\n>c\nATGGCA", "b has 3 characters, against 6"),
        (">a\n" + "ATG" * 9 + "\n>b\nAT–" + "ATG" * 8, "b has '–' at position 3"),
        (">a\nMKLV\n>b\nMK7V", "b has '7' at position 3"),
        (">a\nATG\n>a\nATC", "different sequences are named a"),
        (">\nATG", "has no name"),
        (">a\n>b\n", "empty"),
        ("3 6\na ATGGCA\nb ATGGC\nc ATGGCA\n", "'b' has 5"),
        ("3 6\na ATGGCA\nb ATGGCA\n", "only 2"),
        ("3 9\na ATGGCA\nb ATGGCA\nc ATGGCA\n", "'a' has 6"),
        ("2 6\na ATG\nb ATG\n\nGCA\nGC\n", "'b' has 5"),
        ("2 3\na ATG\nb ATG\n2 3\na ATG\nb ATG\n", "several alignments"),
        ("2 12\na\nATGGCA\nATGGCAA\nb\nATGGCA\nATGGCA\n", "'a' has 13"),
        ("2 3 P\na ATG\nb ATG\n1 1 1", "site patterns"),
        ("99999999999 3\na ATG", "limit"),
        ("CLUSTAL\n\na ATG\nb ATG\nc ATG\na ATC\n", "Two sequences are named a"),
        ("# STOCKHOLM 1.0\na ATG\nb ATG\n", "cut short"),
        ("#NEXUS\nbegin data; dimensions ntax=2 nchar=3; matrix a ATG\nb ATG", "cut short"),
        ("#NEXUS\nbegin data; dimensions ntax=3 nchar=3; matrix a ATG\nb ATG;", "3 sequences"),
        ("((a,b),c);", "This is a tree"),
        ("LOCUS  AB123 300 bp", "not an alignment.*LOCUS"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(SelShiftError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("row", "nucleotide"),
    [("ACGTRYACGTNNNNNNNNNNNN", True), ("GAGAGSGAGAGSGAGAGYE", False), ("MKVHSDWRA", False)],
)
def test_tells_nucleotides_from_protein(row, nucleotide):
    assert standardise(read_sequences(f">a\n{row}\n>b\n{row}")) == nucleotide
