"""Gemma beside the original `gemma`: processor time, and agreement in log p."""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import SHARED_DATA, best_seconds, program_seconds
from selshift.analysis.detection import detect
from selshift.analysis.loading import load
from selshift.detectors.gemma import associate
from selshift.runtime.job import Job

GENES = ("cyperaceae/codons", "amaranthaceae/codons", "hiv/codons", "influenza/protein")


def correlations(tree):
    """Of Brownian motion, from the path that two tips share."""
    shared = np.zeros((tree.num_tips, tree.num_tips))
    for node in range(1, tree.num_nodes):
        shared[tree.rows(node), tree.rows(node)] += tree.lengths[node]
    deviations = np.sqrt(np.diag(shared))
    return shared / np.outer(deviations, deviations)


def distinct_markers(dataset):
    """The residues as (site, tip), and the (site, amino acid) that the detector tests."""
    alignment = dataset.alignment
    counts = alignment.residue_counts(dataset.tip_conditions, 2)
    markers = []
    for site in np.flatnonzero(counts.any(axis=2).all(axis=1)):
        seen = np.flatnonzero(counts[site].any(axis=0))
        markers += [(site, residue) for residue in (seen[1:] if len(seen) <= 2 else seen)]
    return alignment.alphabet.residues[alignment.tokens.T], np.array(markers)


def run_original(program, dataset, folder):
    """Its p-values for `distinct_markers`, and its wall time on one thread."""
    residues, markers = distinct_markers(dataset)
    cells = residues[markers[:, 0]]
    rows = np.where(cells < 0, "NA", np.where(cells == markers[:, 1:], "1", "0"))
    lines = (f"{number}, A, T, {', '.join(row)}\n" for number, row in enumerate(rows))
    (folder / "markers").write_text("".join(lines))
    np.savetxt(folder / "trait", dataset.tip_conditions, "%d")
    np.savetxt(folder / "tree", correlations(dataset.tree), "%.12g")
    command = [program, "-g", "markers", "-p", "trait", "-k", "tree", "-lmm", "1"]
    command += ["-maf", "0", "-miss", "1", "-no-check"]
    seconds, _ = program_seconds(command, cwd=folder, env={"OPENBLAS_NUM_THREADS": "1"})
    table = np.genfromtxt(folder / "output/result.assoc.txt", names=True, usecols=(1, -1))
    p = np.full(len(markers), np.nan)
    p[table["rs"].astype(int)] = table["p_wald"]
    return p, seconds


def log_p_errors(dataset, p):
    """For each marker, the difference in log₁₀ p, relative to it where it is past 1."""
    ours = associate(dataset.tree, dataset.tip_conditions, *distinct_markers(dataset), Job(1))
    usable = p > 0
    theirs = np.log10(p[usable])
    return np.abs(ours.log_p[usable] / np.log(10) - theirs) / np.maximum(-theirs, 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gemma", default=shutil.which("gemma"), help="the original program")
    program = parser.parse_args().gemma or parser.error("needs gemma, on PATH or after --gemma")
    print("gene           tips  markers  SelShift   gemma  ratio  largest error in log p")
    for gene in GENES:
        name = gene.split("/")[0]
        dataset = load(SHARED_DATA / f"{gene}.fasta", SHARED_DATA / name / "tree.nhx")
        ours = best_seconds(lambda dataset=dataset: detect(dataset, "gemma", job=Job(1)))
        with tempfile.TemporaryDirectory() as folder:
            p, theirs = run_original(Path(program).resolve(), dataset, Path(folder))
        print(
            f"{name:14} {dataset.tree.num_tips:4} {len(p):8} {ours * 1e3:6.1f} ms {theirs:5.2f} s "
            f"{theirs / ours:6.0f}  {log_p_errors(dataset, p).max():.1e}"
        )


if __name__ == "__main__":
    main()
