"""The exported folder runs in codeml, and codeml agrees with us."""

import subprocess
from dataclasses import replace

import numpy as np
import pytest

from selshift.analysis.analysis import Analysis
from selshift.analysis.detection import detect
from selshift.analysis.examples import example
from selshift.data.alignment import Alignment
from selshift.data.alphabet import alphabet
from selshift.detectors.branch_site.design import as_codeml_reads
from selshift.likelihood.gene import GeneLikelihood
from selshift.likelihood.patterns import Patterns
from selshift.models.codon import CODON_FREQUENCIES, CodonModel
from selshift.models.mixture import Mixture
from selshift.report.codeml_folder import codeml_files
from selshift.runtime.errors import SelShiftError
from selshift.runtime.files import write_folder
from selshift.runtime.job import Job
from tests.gene_support import branch_site_gene, codeml_lnl, codeml_posteriors
from tests.support import peer, peer_reaches


def codeml(folder, model, overrides=""):
    with (folder / f"{model}.ctl").open("a") as control:
        control.write(overrides)
    command = [peer("codeml"), f"{model}.ctl"]
    subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return codeml_lnl(folder, model)


def exported(dataset, folder, **options):
    analysis = detect(dataset, "branch-site", options={"branch-site": options})
    write_folder(folder, codeml_files(analysis))
    return analysis["branch-site"]


def untidy(dataset, code=1):
    """With names that codeml would misread, and gaps, stops and ambiguous and partial codons."""
    names = ["2", "1st (new)", "x" * 120 + "a", "x" * 120 + "b"]
    labels = np.array(dataset.tree.labels, object)
    labels[dataset.tree.tips] = names
    oddities = ["---AAR", "TAAA-G", "NNNCYN", "GGGTTT"]
    rows = [dataset.alignment.sequence(row) + extra for row, extra in enumerate(oddities)]
    alignment = Alignment.from_strings(dict(zip(names, rows, strict=True)), "codon", code)
    return replace(dataset, alignment=alignment, tree=replace(dataset.tree, labels=tuple(labels)))


@pytest.mark.parametrize("case", ["lysozyme", "selected"])
def test_codeml_finds_the_same_likelihoods_and_posteriors(case, tmp_path):
    dataset = example(case) if case == "lysozyme" else untidy(branch_site_gene(3, 4, 80, 10, 0.2))
    ours = exported(dataset, tmp_path)
    quicker = "method = 0\n" * (case == "selected")
    assert peer_reaches(ours.gene["lnl_null"], lambda: codeml(tmp_path, "null", quicker))
    assert peer_reaches(ours.gene["lnl_alt"], lambda: codeml(tmp_path, "alternative", quicker))
    assert ours.gene["statistic"] > 1
    posteriors = [ours.columns["neb"], ours.columns["posterior"]]
    np.testing.assert_allclose(posteriors, codeml_posteriors(tmp_path), atol=0.01)


def test_proportional_lengths_for_each_group(tmp_path):
    gene = branch_site_gene(7, 4, 40, 15, 0.3)
    branches = gene.painting.branches.copy()
    branches[gene.tree.tips[0]] = 2
    gene = gene.with_painting(gene.painting.of(branches))
    tests = exported(gene, tmp_path, lengths="proportional").gene["tests"]
    ours = [test["lnl_null"] for test in sorted(tests, key=lambda test: test["foreground"])]
    assert peer_reaches(ours, lambda: codeml(tmp_path, "null"))


@pytest.mark.parametrize(
    ("kind", "code"), [*((kind, 1) for kind in CODON_FREQUENCIES), ("F3x4", 2)]
)
def test_codon_frequencies_are_codemls(kind, code, tmp_path):
    gene = untidy(branch_site_gene(2, 4, 40, 1), code)
    options = {"frequencies": kind, "lengths": "proportional"}
    exported(gene, tmp_path, **options)
    fixed = "model = 0\nNSsites = 0\nfix_kappa = 1\nfix_blength = 2\n"

    alignment = as_codeml_reads(gene.alignment)
    model, patterns = CodonModel.observed(alignment, kind), Patterns.of(alignment, "codon")
    matrices = model.matrices(2, [1]) / model.mean_rate(2, 1)
    mixture = Mixture.at_equilibrium(matrices, model.frequencies, np.ones(1))
    likelihood = GeneLikelihood(gene.tree, patterns, np.zeros((1, 1), int), Job())
    ours = likelihood.gradient(mixture, gene.tree.lengths).lnl
    # Under F1x4MG codeml shares out ambiguous bases in one way for rates, and another for the root.
    assert codeml(tmp_path, "null", fixed) == pytest.approx(
        [ours], abs=0.01 if kind == "F1x4MG" else 1e-3
    )


def test_what_codeml_cannot_run_is_refused():
    gene = example("lysozyme")
    with pytest.raises(SelShiftError, match="protein"):
        codeml_files(Analysis(replace(gene, alignment=gene.alignment.translated())))
    rare = replace(gene.alignment, alphabet=alphabet("codon", 25))
    with pytest.raises(SelShiftError, match="genetic code 25"):
        codeml_files(Analysis(replace(gene, alignment=rare)))
