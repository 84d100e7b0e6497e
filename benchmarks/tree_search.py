"""`selshift tree` beside IQ-TREE, on one core, with IQ-TREE scoring both trees.

With no arguments it compares the quick searches. `--default` compares the default searches on two
small genes, and `--large` runs the largest case of Gil et al. 2013 on two cores.
"""

import json
import resource
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.timing import SHARED_DATA, program_seconds
from selshift.analysis.loading import load, load_alignment
from selshift.data.painting import Painting
from selshift.formats.newick import parse_newick
from selshift.formats.writers import plain_names
from selshift.phylogeny.splits import robinson_foulds
from selshift.simulation import simulate_omega
from tests.support import random_tree
from tests.tree_support import M3, iqtree_arguments, iqtree_fit, simulated_gene, write_for_peers

MODEL = "GY+F3X4"
LEVELS = {MODEL: "codon", "GTR+G4": "nucleotide", "LG+G4": "amino acid"}


def selshift_tree(folder, *options):
    program = Path(sys.executable).with_name("selshift")
    seconds = program_seconds([program, "tree", "a", "-o", "out", *options], cwd=folder)
    return seconds, parse_newick((folder / "out/tree.nwk").read_text())[0]


def compare(folder, title, alignment, quick, model=MODEL):
    level = LEVELS[model]
    alignment = replace(alignment, names=tuple(plain_names(alignment.names)))
    write_for_peers(folder, alignment.translated() if level == "amino acid" else alignment)
    command = ["iqtree2", *iqtree_arguments(alignment, model, level), *["-fast"] * quick]
    _, their_seconds = program_seconds(command, cwd=folder)
    theirs = parse_newick((folder / "a.treefile").read_text())[0]
    options = "--threads", "1", "--model", model, *["--search", "spr"] * quick
    (_, seconds), ours = selshift_tree(folder, *options)
    lnl, their_lnl = (iqtree_fit(folder, alignment, t, model, level)[0] for t in (ours, theirs))
    print(
        f"{title:24} {model:8} {lnl:10.2f} {seconds:6.1f} {their_lnl:10.2f} {their_seconds:6.1f} "
        f"{their_seconds / seconds:6.1f}",
        flush=True,
    )


def largest_case(folder):
    data = simulated_gene(1, 480, 500, M3)
    write_for_peers(folder, data.alignment)
    (wall, processor), tree = selshift_tree(folder, "--threads", "2", "--model", f"{MODEL}+M3")
    gigabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
    lnl = json.loads((folder / "out/run.json").read_text())["lnl"]
    print(
        f"480 × 500 under M3: {wall:.0f} s, {processor:.0f} s of processor, {gigabytes:.2f} GB, "
        f"log-likelihood {lnl:.1f}, RF {robinson_foulds(tree, data.tree, normalised=True):.3f}"
    )


def main(folder):
    write_for_peers(folder, simulated_gene(1, 6, 50).alignment)
    selshift_tree(folder, "--search", "spr")  # This compiles.
    if "--large" in sys.argv:
        return largest_case(folder)
    print(
        f"{'Processor seconds':33} {'SelShift':>10} {'s':>6} {'IQ-TREE':>10} {'s':>6} {'Ratio':>6}"
    )
    if "--default" in sys.argv:
        pepc = load(SHARED_DATA / "cyperaceae/codons.fasta", SHARED_DATA / "cyperaceae/tree.nhx")
        part = pepc.alignment.with_rows(range(0, 79, 4)).with_sites(slice(100, 400))
        tree = random_tree(np.random.default_rng(1), 25)
        simulated = simulate_omega(tree, Painting.blank(tree), [200], [0.3]).alignment
        compare(folder, "Simulated, 25 × 200", simulated, quick=False)
        for model in LEVELS:
            compare(folder, "PEPC, 20 × 300", part, False, model)
        return None
    lactamase = load_alignment(SHARED_DATA / "lactamase/codons.fasta").alignment
    for model in LEVELS:
        compare(folder, "Lactamase, 85 × 286", lactamase, True, model)
    return None


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
