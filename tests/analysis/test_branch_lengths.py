import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selshift.analysis.branch_lengths import fit_branch_lengths
from selshift.analysis.evidence.ancestral_residues import AncestralResidues
from selshift.analysis.loading import load
from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.data.painting import Painting
from selshift.data.tree import Tree
from selshift.data.tree_edits import ladderise
from selshift.formats.writers import fasta_text, newick_text
from selshift.runtime.errors import Cancelled, SelShiftError
from selshift.runtime.job import Job
from tests.gene_support import branch_site_gene
from tests.support import peer, random_dataset


def with_lengths(dataset, lengths):
    return replace(dataset, tree=dataset.tree.with_lengths(lengths))


def quartet(*rows, kind="protein"):
    tree = Tree(np.array([-1, 0, 1, 1, 0, 4, 4]), np.full(7, 0.1), ("", "", "a", "b", "", "c", "d"))
    alignment = Alignment.from_strings(dict(zip("abcd", rows, strict=True)), kind)
    return Dataset(alignment, tree, Painting.blank(tree))


@pytest.mark.parametrize("model", ["GTR+G4", "LG+G4", "WAG+G4", "JTT+G4", "GY+F3X4"])
def test_agrees_with_iqtree(model, tmp_path):
    gene = branch_site_gene(3, 6, 150, 1, 0.3)
    fitted = fit_branch_lengths(gene, model)
    kind = {"GT": "DNA", "GY": "CODON"}.get(model[:2], "AA")
    alignment = gene.alignment.translated() if kind == "AA" else gene.alignment
    (tmp_path / "a").write_text(fasta_text(alignment))
    (tmp_path / "t").write_text(newick_text(gene.tree))
    options = f"-s a -te t -st {kind} -m {model} -nt 1 -me 0.0001 -quiet".split()
    subprocess.run([peer("iqtree2"), *options], cwd=tmp_path, check=True, capture_output=True)
    report = (tmp_path / "a.iqtree").read_text()
    lnl = float(re.search(r"Log-likelihood of the tree: (\S+)", report)[1])
    length = float(re.search(r"Total tree length.*: (\S+)", report)[1])
    ours = float(re.search(r"log-likelihood (\S+)\)", fitted.notices[-1].text)[1])
    assert ours == pytest.approx(lnl, abs=0.02)
    assert fitted.tree.total_length == pytest.approx(length, rel=0.01)


def test_old_lengths_only_place_the_root():
    gene = branch_site_gene(1, 8, 60, 1)
    usual = fit_branch_lengths(gene).tree.lengths
    in_years = fit_branch_lengths(with_lengths(gene, gene.tree.lengths * 1e8)).tree.lengths
    missing = fit_branch_lengths(with_lengths(gene, gene.tree.lengths * np.nan)).tree.lengths
    pair = gene.tree.children(0)
    np.testing.assert_allclose(in_years, usual)
    np.testing.assert_allclose(np.delete(missing, pair), np.delete(usual, pair))
    np.testing.assert_allclose(missing[pair], usual[pair].mean())
    assert np.divide(*usual[pair]) == pytest.approx(np.divide(*gene.tree.lengths[pair]))


def test_the_order_of_drawing_changes_nothing():
    gene = branch_site_gene(1, 8, 60, 1)
    edit = ladderise(gene.tree)
    redrawn = fit_branch_lengths(gene.edited(edit)).tree.lengths
    assert np.array_equal(redrawn, fit_branch_lengths(gene).tree.lengths[edit.sources])


@settings(max_examples=20)
@given(st.integers(0, 999), st.integers(2, 9), st.integers(1, 30), st.sampled_from([0, 0.5, 1]))
def test_any_small_gene_converges(seed, num_tips, num_sites, gaps):
    gene = random_dataset(seed, num_tips, num_sites, gaps=gaps, polytomies=True)
    fitted = fit_branch_lengths(gene)
    assert (fitted.tree.lengths[1:] > 0).all()
    assert not fitted.notices[-1].warning


@pytest.mark.parametrize("model", ["gtr", "lg+g", "GY", "MG+F3x4"])
def test_identical_sequences_get_the_shortest_branches(model):
    fitted = fit_branch_lengths(quartet(*["ATGAAACCC" * 9] * 4, kind="codon"), model)
    assert fitted.tree.lengths.max() < 1e-4


@pytest.mark.parametrize(("model", "reason"), [("GTR", "coding"), ("Dayhoff", "no model")])
def test_an_unsuitable_model_is_refused(model, reason):
    with pytest.raises(SelShiftError, match=reason):
        fit_branch_lengths(random_dataset(1), model)


def test_can_be_cancelled():
    job = Job(on_progress=lambda stage, done: done > 0 and job.cancel())
    with pytest.raises(Cancelled):
        fit_branch_lengths(random_dataset(1), job=job)


def test_ancestors_follow_their_clades_in_any_unit():
    gene = quartet("KAW-" + "G" * 20, "KAW-" + "G" * 20, "EAW-" + "G" * 20, "E-F-" + "G" * 20)
    found = AncestralResidues.fit(gene).posteriors([2, 0, 1])
    best = ["".join(AMINO_ACIDS[i] for i in site) for site in found[:, [1, 4]].argmax(axis=2)]
    assert best == ["WW", "KE", "AA"]
    np.testing.assert_allclose(found.sum(axis=2), 1, atol=1e-5)
    in_years = AncestralResidues.fit(with_lengths(gene, gene.tree.lengths * 1e7)).posteriors(
        [2, 0, 1]
    )
    np.testing.assert_allclose(in_years, found, atol=1e-5)


@pytest.mark.parametrize("length", ["inf", "nan", "-1"])
def test_any_length_at_the_root_is_repaired(tmp_path, length):
    (tmp_path / "tree").write_text(f"((a:1,b:1):{length},c:1);")
    tree = load({"a": "MKWLLE", "b": "MRWLLE", "c": "MKWILD"}, tmp_path / "tree").tree
    assert (tree.lengths[1:] > 0).all() and tree.total_length < 5
