"""PCOC beside `bppml`, which the original runs once for each of its 200 models.

The case is the paper's: 200 sites simulated on the Cyperaceae tree. By default a few of the models
are run, and their time is multiplied up. The original's own Python is not counted.
"""

import argparse
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.timing import SHARED_DATA, best_seconds, program_seconds
from selshift.analysis.detection import detect
from selshift.analysis.loading import load_tree
from selshift.formats.writers import fasta_text, newick_text
from selshift.runtime.job import Job
from selshift.simulation import simulate

MODELS = list(np.ndindex(10, 10, 2))


def run_bppml(program, dataset, model, gamma, folder):
    """The sites' log-likelihoods under (ancestral, convergent, forced), and the wall time."""
    tree, convergent = dataset.tree, dataset.painting.branches > 0
    (folder / "protein.fasta").write_text(fasta_text(dataset.alignment.translated()))
    (folder / "tree.nwk").write_text(newick_text(tree))
    # Bio++ numbers a tree's nodes with children before parents.
    numbers = tree.clade_ends - tree.sum_above(np.ones(tree.num_nodes, int))
    before, after = (f"LGL08_CAT_C{index + 1}(nbCat=10)" for index in model[:2])
    forced = convergent & ~convergent[tree.parents] & bool(model[2])
    branches = [(before, ~convergent), (after, convergent & ~forced)]
    branches += [(f"OneChange(model={after})", forced)]
    branches = [(name, numbers[1:][on[1:]]) for name, on in branches if on[1:].any()]
    settings = {
        "alphabet": "Protein",
        "input.sequence.file": "protein.fasta",
        "input.sequence.sites_to_use": "all",
        "input.sequence.max_gap_allowed": "100%",
        "input.tree.file": "tree.nwk",
        "nonhomogeneous": "general",
        "nonhomogeneous.number_of_models": len(branches),
        "nonhomogeneous.root_freq": f"FromModel(model={before})",
        "rate_distribution": "Gamma(n=4)" if gamma else "Constant()",
        "optimization.ignore_parameters": "BrLen,Ancient",
        "output.infos": "sites.tsv",
    }
    for number, (name, nodes) in enumerate(branches, 1):
        settings[f"model{number}"] = name
        settings[f"model{number}.nodes_id"] = ",".join(map(str, nodes))
    command = [program, *(f"{key}={value}" for key, value in settings.items())]
    seconds, _ = program_seconds(command, cwd=folder)
    return np.loadtxt(folder / "sites.tsv", skiprows=1, usecols=3), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bppml", default=shutil.which("bppml"), help="from Bio++ Suite 2.4")
    parser.add_argument("--models", type=int, default=10, help="how many of the 200 to run")
    options = parser.parse_args()
    if not options.bppml:
        parser.error("needs bppml, on PATH or after --bppml")
    painted = load_tree(SHARED_DATA / "cyperaceae" / "tree.nhx")
    dataset = simulate(painted.tree, painted.painting, 180, 20).dataset
    dataset = replace(dataset, alignment=dataset.alignment.translated())
    chosen = np.random.default_rng(1).permutation(MODELS)[: options.models]
    print("rates      SelShift    bppml  ratio")
    for gamma in True, False:
        settings = {"pcoc": {"gamma": gamma}}
        ours = best_seconds(lambda s=settings: detect(dataset, "pcoc", options=s, job=Job(1)))
        with tempfile.TemporaryDirectory() as name:
            program = Path(options.bppml).resolve()
            times = [run_bppml(program, dataset, model, gamma, Path(name))[1] for model in chosen]
        theirs, name = np.mean(times) * len(MODELS), "gamma" if gamma else "constant"
        print(f"{name:10} {ours:6.3f} s {theirs:6.0f} s {theirs / ours:6.0f}")


if __name__ == "__main__":
    main()
