"""The branch-site test beside codeml, and branch-length fitting beside IQ-TREE, on one core."""

import argparse
import re
import resource
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.timing import SHARED_DATA, program_seconds
from selshift import Job, detect, example, load
from selshift.analysis.branch_lengths import fit_branch_lengths
from selshift.formats.writers import newick_text, phylip_text, plain_names
from selshift.report.codeml_folder import codeml_files
from selshift.runtime.files import write_folder
from tests.gene_support import branch_site_gene, codeml_lnl, codeml_posteriors


def shared_gene(name):
    alignment = "protein.fasta" if name == "influenza" else "codons.fasta"
    return load(SHARED_DATA / name / alignment, SHARED_DATA / name / "tree.nhx")


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments, job=Job(threads=1))
    return result, time.process_time() - start


def branch_site_row(name, dataset, with_codeml):
    analysis, ours = timed(detect, dataset, "branch-site")
    row, result = f"{name:22} {ours:8.2f}", analysis["branch-site"]
    if not with_codeml:
        return row
    with tempfile.TemporaryDirectory() as temporary:
        folder, models = Path(temporary), ("null", "alternative")
        write_folder(folder, codeml_files(analysis))
        theirs = sum(
            program_seconds(["codeml", f"{model}.ctl"], cwd=folder, input=b"")[1]
            for model in models
        )
        null, alternative = (codeml_lnl(folder, model)[0] for model in models)
        beb = np.abs(codeml_posteriors(folder)[1] - result.columns["posterior"]).max()
    return (
        f"{row} {theirs:10.1f} {theirs / ours:6.0f} {result.gene['lnl_null'] - null:+10.4f}"
        f" {result.gene['lnl_alt'] - alternative:+8.4f} {beb:8.4f}"
    )


def lengths_row(name, dataset, model, kind):
    fitted, ours = timed(fit_branch_lengths, dataset, model)
    lnl = float(re.search(r"log-likelihood (\S+)\)", fitted.notices[-1].text)[1])
    tree = dataset.tree
    labels = np.full(tree.num_nodes, "", object)
    labels[tree.tips] = plain_names(tree.tip_names)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "gene").write_text(phylip_text(dataset.alignment))
        Path(folder, "tree").write_text(newick_text(replace(tree, labels=tuple(labels))))
        options = f"-s gene -te tree -st {kind} -m {model} -nt 1 -keep-ident -quiet".split()
        _, theirs = program_seconds(["iqtree2", *options], cwd=folder)
        report = Path(folder, "gene.iqtree").read_text()
    lead = lnl - float(re.search(r"Log-likelihood of the tree: (\S+)", report)[1])
    return f"{f'{name}, {model}':22} {ours:8.2f} {theirs:10.1f} {theirs / ours:6.1f} {lead:+10.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="codeml on 32 × 500: ten minutes")
    parser.add_argument("--large", action="store_true", help="also 500 × 1,000, for its memory")
    chosen = parser.parse_args()
    detect(branch_site_gene(1, 4, 10, 1), "branch-site")

    print("Processor seconds. ΔlnL is ours minus the peer's, and ΔBEB the largest difference.\n")
    print(f"{'Branch-site':22} SelShift     codeml  Ratio  ΔlnL null  ΔlnL A      ΔBEB")
    for name, dataset, with_codeml in (
        ("lysozyme, 7 × 130", example("lysozyme"), True),
        ("neutral, 6 × 100", branch_site_gene(1, 6, 100, 1), True),
        ("selected, 32 × 500", branch_site_gene(1, 32, 500, 6), chosen.full),
        ("PEPC, 79 × 458", shared_gene("cyperaceae"), False),
        ("selected, 200 × 500", branch_site_gene(1, 200, 500, 6, 0.05), False),
    ):
        print(branch_site_row(name, dataset, with_codeml), flush=True)
    if chosen.large:
        print(branch_site_row("selected, 500 × 1,000", branch_site_gene(1, 500, 1000, 6), False))
        print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")

    print(f"\n{'Branch lengths':22} SelShift    IQ-TREE  Ratio       ΔlnL")
    for name, dataset, model, kind in (
        ("rbcL", shared_gene("amaranthaceae"), "GTR+G4", "DNA"),
        ("HIV", shared_gene("hiv"), "GTR+G4", "DNA"),
        ("influenza", shared_gene("influenza"), "LG+G4", "AA"),
        ("32 × 500", branch_site_gene(1, 32, 500, 6), "GY+F3X4", "CODON"),
    ):
        print(lengths_row(name, dataset, model, kind), flush=True)


if __name__ == "__main__":
    main()
