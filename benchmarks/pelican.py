"""Pelican and TDG09 beside a plain scalar Pelican and, given its class path, TDG09's Java."""

import argparse
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.plain_pelican import plain_pelican
from benchmarks.timing import SHARED_DATA, best_seconds, program_seconds
from selshift import Job, detect, load, simulate
from selshift.formats.writers import newick_text, phylip_text
from selshift.simulation.trees import birth_death


def genes():
    for name in "influenza", "cyperaceae", "amaranthaceae", "hiv":
        alignment = "protein.fasta" if name == "influenza" else "codons.fasta"
        yield name, load(SHARED_DATA / name / alignment, SHARED_DATA / name / "tree.nhx")
    for tips, sites in (30, 500), (120, 2000), (2000, 100):
        tree, painting = birth_death(tips, 5, np.random.default_rng(tips))
        gene = simulate(tree, painting, sites - sites // 10, sites // 10)
        yield f"simulated, {tips} × {sites}", gene.dataset


def java_seconds(dataset, class_path):
    """TDG09 reads each branch's group from the first two letters of its name."""
    tree = dataset.tree
    groups = np.array(["Av", "Hu"])[dataset.painting.branches]
    labels = [label or group for label, group in zip(tree.labels, groups, strict=True)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "gene").write_text(phylip_text(dataset.alignment))
        Path(folder, "tree").write_text(newick_text(replace(tree, labels=("", *labels[1:]))))
        options = ["-alignment", "gene", "-tree", "tree", "-groups", "Av", "Hu", "-threads", "1"]
        return program_seconds(["java", "-cp", class_path, "tdg09.Analyse", *options], cwd=folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tdg09", metavar="CLASS_PATH", help="absolute; takes two minutes")
    class_path = parser.parse_args().tdg09
    print(f"{'Gene':24} Plain, ms  Pelican, ms  Ratio  Two threads  Worse fits: plain, ours")
    for name, dataset in genes():
        with threadpool_limits(1):
            plain = best_seconds(partial(plain_pelican, dataset), 2)
            plain_fits = plain_pelican(dataset)
        one, two = (best_seconds(partial(detect, dataset, "pelican", job=Job(n))) for n in (1, 2))
        columns = detect(dataset, "pelican")["pelican"].columns
        lead = np.c_[columns["lnl_null"], columns["lnl_alt"]] - plain_fits
        print(
            f"{name:24} {plain * 1e3:9.0f}  {one * 1e3:11.1f}  {plain / one:5.1f}  "
            f"{one / two:10.2f}×  {(lead > 0.02).sum():17}, {(lead < -0.02).sum()}"
        )
        if name == "influenza" and class_path:
            java, _ = java_seconds(dataset, class_path)
            ours = best_seconds(partial(detect, dataset, "tdg09", job=Job(1)))
            print(
                f"  TDG09's Java: {java:.1f} s, which is {java / one:.0f} times Pelican, "
                f"and {java / ours:.0f} times our TDG09 ({ours * 1e3:.1f} ms)"
            )


if __name__ == "__main__":
    main()
