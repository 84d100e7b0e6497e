"""Likelihoods and support on fixed trees, beside other programs'."""

import re

import numpy as np
import pytest

from selshift.analysis.loading import load
from selshift.analysis.tree_inference import infer_tree
from selshift.models.named import named_model
from selshift.phylogeny.gene_model import FittedTree, GeneModel
from selshift.phylogeny.splits import branch_splits
from selshift.runtime.job import Job
from tests.support import peer, peer_reaches
from tests.tree_support import (
    M3,
    M3_OF_QUINTETS,
    codeml_lnls,
    iqtree_fit,
    phyml_lnl,
    quintets,
    simulated_gene,
)

JOB = Job(1)
GENE = simulated_gene(4, 4, 150, M3, mean_length=0.4)
SAME_NAMES = "JC K80 F81 HKY+G4 TN93+I SYM GTR+FO LG+F+G4 WAG KOSI07 SCHN05+F"
OTHER_NAMES = "MG+F1X4=MGK+F1X4 KOSI07+F+M0+K2=KOSI07_GY2K+F"


def fitted(name):
    gene = GeneModel(GENE.alignment, named_model(name, GENE.alignment))
    return gene.best_fit(GENE.tree, JOB).lnl, gene.model.level


@pytest.mark.parametrize("names", f"{SAME_NAMES} {OTHER_NAMES}".split())
def test_iqtree(names, tmp_path):
    peer("iqtree2")
    lnl, level = fitted(names.split("=")[0])
    theirs, _ = iqtree_fit(tmp_path, GENE.alignment, GENE.tree, names.split("=")[-1], level)
    assert lnl == pytest.approx(theirs, abs=0.01)


@pytest.mark.parametrize(
    ("name", "options"), [("GTR+G4", "-m GTR -f e -c 4 -a e"), ("JTT+F", "-d aa -m JTT -f e -c 1")]
)
def test_phyml(name, options, tmp_path):
    peer("phyml")
    theirs = phyml_lnl(tmp_path, GENE.alignment, GENE.tree, options)
    assert fitted(name)[0] == pytest.approx(theirs, abs=0.01)


@pytest.mark.parametrize(
    ("name", "settings"),
    [("GY+F", (0, 1, 3)), ("GY+M3+NCAT2", (3, 2)), ("GY+M5+NCAT3+MEDIAN", (5, 3))],
)
def test_codeml(name, settings, tmp_path):
    peer("codeml")
    assert peer_reaches(
        fitted(name)[0], lambda: codeml_lnls(tmp_path, GENE.alignment, [GENE.tree], *settings)
    )


@pytest.mark.parametrize(("number", "lnl"), [(5, -4066.218), (12, -4078.564)])
def test_m3_reaches_codemls_maximum_where_one_start_falls_short(number, lnl):
    alignment = simulated_gene(1, 5, 500, M3_OF_QUINTETS).alignment
    gene = GeneModel(alignment, named_model("GY+M3", alignment))
    tree = quintets(alignment.names)[number]
    assert gene.best_fit(tree, JOB).lnl == pytest.approx(lnl, abs=0.01)


@pytest.mark.parametrize(
    ("run", "name", "kappa", "shape", "rate", "lnl"),
    [
        ("GY94", "GY+FU+M5", 2.74721, 0.323811, 0.334055, -4237.19),
        ("KOSI07", "KOSI07+FU+M5+KTV", 0.32246927, 0.392293, 0.0913019, -4189.48),
    ],
)
def test_codonphymls_printed_estimates(shared, run, name, kappa, shape, rate, lnl):
    folder = shared / "data/lactamase"
    data = load(folder / "codons.fasta", folder / f"codonphyml-{run}-tree.nwk")
    alignment, report = data.alignment, (folder / f"codonphyml-{run}-stats.txt").read_text()
    shares = {b: float(v) for b, v in re.findall(r"f\(([ACGT]\d)\)=([\d.]+)", report)}
    if not shares:  # Its list of codons is cut short. It shares each gap equally among them.
        gaps, *counts = np.bincount(alignment.alphabet.codons[alignment.tokens].ravel() + 1)
        shares = dict(zip(alignment.code.codons, np.add(counts, gaps / 61), strict=True))
    gene = GeneModel(alignment, named_model(name, alignment, frequencies=shares))
    theirs = FittedTree(data.tree, np.array([kappa, shape / rate, shape]), lnl)
    assert gene.site_log_likelihoods(theirs, JOB).sum() == pytest.approx(lnl, abs=0.01)
    estimates = gene.model.describe(theirs.values)
    printed = [float(value) for value in re.findall(r"o\d=([\d.]+)", report)]
    assert estimates.get("corrected_omegas", estimates["omegas"]) == pytest.approx(printed, 1e-4)


def test_support_matches_iqtree(tmp_path):
    peer("iqtree2")
    data = simulated_gene(5, 14, 60, mean_length=0.1)
    found = infer_tree(data, "HKY", search="spr", job=JOB)
    options = "-alrt", "5000", "-alrt", "0", "-abayes"
    _, tree = iqtree_fit(tmp_path, data.alignment, found.tree, "HKY", "nucleotide", *options)
    labels = dict(zip(branch_splits(tree), tree.labels, strict=True))
    splits = branch_splits(found.tree)
    tested = {node: each for node, each in found.support.items() if each.statistic > 0.1}
    assert sum(each.sh_alrt < 0.9 for each in tested.values()) >= 3
    for node, each in tested.items():
        sh_alrt, alrt, abayes = map(float, labels[splits[node]].split("/"))
        assert each.sh_alrt == pytest.approx(sh_alrt / 100, abs=0.05)
        assert (each.alrt, each.abayes) == pytest.approx((alrt, abayes), abs=0.015)
