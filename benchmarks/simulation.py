"""The simulator beside pyvolve, on one core: python -m benchmarks.simulation"""

import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import numpy as np
import pyvolve

from benchmarks.timing import SHARED_DATA, best_seconds, program_seconds
from selshift.analysis.loading import load_tree
from selshift.data.genetic_code import NUCLEOTIDES
from selshift.formats.writers import newick_text
from selshift.runtime.job import Job, single_blas_thread
from selshift.simulation import simulate

TREE = SHARED_DATA / "influenza" / "tree.nhx"
SELSHIFT = Path(sys.executable).with_name("selshift")


def pyvolve_seconds(gene, sites_per_profile):
    """pyvolve on the same tree and mutation rates, with one partition for each profile."""
    tree, truth = gene.dataset.tree, gene.truth
    labels = tuple(f"t{node}" * bool(tip) for node, tip in enumerate(tree.is_tip))
    newick = newick_text(type(tree)(tree.parents, tree.lengths, labels)).strip()
    mutation = {
        a + b: truth.mutation.rates[i, j]
        for i, a in enumerate(NUCLEOTIDES)
        for j, b in enumerate(NUCLEOTIDES)
        if i != j
    }
    start = time.perf_counter()
    partitions = []
    for row in truth.picks[::sites_per_profile, 0]:
        fitness = truth.scenario.ne * np.log(truth.profiles[row])
        model = pyvolve.Model("MutSel", {"fitness": fitness - fitness.max(), "mu": dict(mutation)})
        partitions.append(pyvolve.Partition(models=model, size=sites_per_profile))
    evolver = pyvolve.Evolver(tree=pyvolve.read_tree(tree=newick), partitions=partitions)
    evolver(seqfile=None, ratefile=None, infofile=None)
    return time.perf_counter() - start


def main():
    loaded = load_tree(TREE)
    tree, painting = loaded.tree, loaded.painting
    job = Job(threads=1)
    print(f"Influenza tree, {tree.num_tips} tips, one core")
    for scenario in "shift", "relax", "gbgc", "pps", "cpg":
        seconds = best_seconds(
            lambda s=scenario: simulate(tree, painting, 9000, 1000, s, job=job), 3
        )
        print(f"  10,000 sites, {scenario:<28}{seconds:8.3f} s")
    with tempfile.TemporaryDirectory() as folder, chdir(folder), single_blas_thread():
        options = ["--null", "9000", "--shifted", "1000", "--threads", "1", "-o", "."]
        for scenario in "shift", "cpg":
            command = [SELSHIFT, "simulate", TREE, "--scenario", scenario, *options]
            seconds = min(program_seconds(command)[0] for _ in range(2))
            print(f"  10,000 sites, {scenario + ', as a command':<28}{seconds:8.3f} s")

        print(f"{'':<34}{'SelShift':>10}{'pyvolve':>10}{'ratio':>8}")
        one_profile = simulate(tree, painting, 1, 0).truth.profiles[:1]
        for title, sites, profiles in (
            ("40 sites, a profile each", 40, None),
            ("1,000 sites, one profile", 1000, one_profile),
        ):

            def ours(sites=sites, profiles=profiles):
                return simulate(tree, painting, sites, 0, profiles=profiles, job=job)

            seconds = best_seconds(ours)
            theirs = pyvolve_seconds(ours(), 1 if profiles is None else sites)
            print(f"  {title:<32}{seconds:8.3f} s{theirs:8.1f} s{theirs / seconds:7.0f}×")


if __name__ == "__main__":
    main()
