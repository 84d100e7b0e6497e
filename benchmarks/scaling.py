"""Processor seconds of each computation on a usual gene, and at ten times its tips or sites.

Name some computations to run only those.
"""

import sys
import time
from functools import partial

import numpy as np

import selshift
from selshift.detectors.registry import DETECTORS
from selshift.simulation.trees import birth_death

SIZES = (40, 300), (400, 300), (40, 3000)
COMPUTATIONS = {
    **{name: partial(selshift.detect, methods=name) for name in DETECTORS},
    # A fixed length of chain, since convergence would take minutes.
    "diffsel": partial(
        selshift.detect,
        methods="diffsel",
        options={"diffsel": {"draws": 200, "max_iterations": 200}},
    ),
    "default": selshift.detect,
    "fit-lengths": selshift.fit_branch_lengths,
    "tree-quick": partial(selshift.infer_tree, search="spr"),
    "tree": selshift.infer_tree,
    "compare-trees": partial(selshift.compare_trees, rearrange=4, weak=1.0),
    "power": selshift.power,
}


def gene(tips, sites):
    tree, painting = birth_death(tips, 4, np.random.default_rng(tips))
    return selshift.simulate(tree, painting, sites - sites // 10, sites // 10).dataset


def seconds(compute, dataset):
    start = time.process_time()
    compute(dataset, job=selshift.Job(threads=1))
    return time.process_time() - start


def main():
    warm_up, genes = gene(12, 30), [gene(*size) for size in SIZES]
    print(f"{'Tips × codons':14}" + "".join(f"{f'{tips} × {sites}':>11}" for tips, sites in SIZES))
    for name in sys.argv[1:] or COMPUTATIONS:
        seconds(COMPUTATIONS[name], warm_up)
        times = [seconds(COMPUTATIONS[name], dataset) for dataset in genes]
        print(f"{name:14}" + "".join(f"{each:11.3f}" for each in times), flush=True)


if __name__ == "__main__":
    main()
