import subprocess

import numpy as np
import pytest
from Bio.Seq import translate
from hypothesis import given
from hypothesis import strategies as st

from selshift.analysis.inputs.codon_threading import threaded
from selshift.analysis.inputs.names import NameMismatch
from selshift.analysis.loading import load
from selshift.data.genetic_code import genetic_code
from selshift.formats.alignments import read_sequences
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from tests.formats.layouts import fasta
from tests.support import peer


def thread(protein, bases):
    rows, _ = threaded([("x", protein.encode())], {"x": bases.encode()}, 1, Job())
    return rows[0][1].decode()


def gapped(genes):
    """Each gene with a gap of its own."""
    rows = enumerate(genes.items())
    return {name: row[: 30 * i] + "-" * 9 + row[30 * i + 9 :] for i, (name, row) in rows}


@given(st.integers(0, 2**32), st.integers(0, 200), st.integers(0, 200), st.integers(0, 4))
def test_ends_and_mismatches_leave_the_codons_right(seed, before, after, mismatches):
    rng = np.random.default_rng(seed)
    gene = "".join(rng.choice(genetic_code().codons, 80))
    protein = np.array(list(translate(gene)))
    protein[rng.choice(80, mismatches)] = rng.choice(list("WXM"), mismatches)
    ends = ["".join(rng.choice(list("ACGT"), size)) for size in (before, after)]
    assert thread("-" + "".join(protein), gene.join(ends) + "A" * 30) == "---" + gene


@given(st.integers(0, 2**32), st.sampled_from([1, 2, 4, 5]), st.sampled_from(["", "X", "!"]))
def test_a_frameshift_costs_only_the_codons_beside_it(seed, size, mark):
    rng = np.random.default_rng(seed)
    codons = rng.choice(genetic_code().codons, 60).tolist()
    protein = list(translate("".join(codons)))
    protein[30] = mark or protein[30]
    bases = "".join([*codons[:30], (codons[30] * 2)[:size], *codons[31:]])
    row = thread("".join(protein), bases)
    assert (row[:84], row[99:]) == ("".join(codons[:28]), "".join(codons[33:]))


def test_partial_genes_and_introns(genes):
    gene = genes["Bos"]
    assert thread(translate(gene), gene[151:] + "TAA" + "C" * 400) == "-" * 153 + gene[153:]
    assert thread(translate(gene), gene[:300] + "GT" + "T" * 90 + "AG" + gene[300:]) == gene


def test_agrees_with_pal2nal(genes, tree, write):
    program, codons = peer("pal2nal.pl"), gapped(genes)
    proteins = {name: translate(row, gap="-") for name, row in codons.items()}
    bases = {name: row.replace("-", "") for name, row in codons.items()}
    bases["Orca"] = "GGCAC" + bases["Orca"] + "TAACC" + "A" * 20
    bases["Homo"] = bases["Homo"].lower().replace("t", "u") + "uga"
    proteins["Bos"] = proteins["Bos"][:99] + "W" + proteins["Bos"][100:]
    proteins["Mus"] = proteins["Mus"][:20] + "2" + proteins["Mus"][21:]
    bases["Mus"] = bases["Mus"][:62] + bases["Mus"][63:]
    proteins["Myotis"] = proteins["Myotis"][:10] + "*" + proteins["Myotis"][11:]
    bases["Myotis"] = bases["Myotis"][:30] + "TAG" + bases["Myotis"][33:]
    files = write("proteins.fa", fasta(proteins)), write("genes.fa", fasta(bases))

    done = subprocess.run([program, *files, "-output", "fasta"], capture_output=True, text=True)
    theirs = {n: row.decode().replace("U", "T") for n, row in read_sequences(done.stdout).rows}
    theirs["Mus"] = theirs["Mus"][:60] + "NNN" + theirs["Mus"][63:]  # Pal2Nal leaves it partial.
    dataset = load(files[0], tree, cds=files[1])
    ours = dataset.alignment
    assert {name: ours.sequence(row) for row, name in enumerate(ours.names)} == theirs
    report = " ".join(notice.text for notice in dataset.notices)
    for place in "Bos at codon 100", "Mus at codon 21", "Myotis at codon 11":
        assert place in report
    assert [source.name for source in dataset.sources] == ["proteins.fa", "tree.nwk", "genes.fa"]


def test_genes_may_be_named_as_the_tips_are(genes, tree):
    proteins = {f"{name}|protein": translate(row) for name, row in genes.items()}
    dataset = load(proteins, tree, cds={f"{name}|mRNA": row for name, row in genes.items()})
    assert dataset.alignment.sequence(2) == genes["Bos"]


def test_wrong_or_missing_genes_are_refused(genes, tree):
    proteins = {name: translate(row) for name, row in genes.items()}
    with pytest.raises(SelShiftError, match="Bos does not code for its protein"):
        load(proteins, tree, cds=genes | {"Bos": genes["Bos"][::-1]})
    with pytest.raises(SelShiftError, match="nucleotides already"):
        load(genes, tree, cds=genes)
    del genes["Bos"]
    with pytest.raises(NameMismatch, match="no coding sequence for Bos"):
        load(proteins, tree, cds=genes)
    assert load(proteins, tree, cds=genes, drop_unmatched=True).tree.num_tips == 5
