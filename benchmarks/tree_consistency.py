"""The consistency experiment of Gil et al. 2013: 100 simulated taxa, under M3, by NNI.

Each argument is CODONS:REPLICATES. The manual's table is `100:5 1000:2 10000:1`.
"""

import sys
import time

import numpy as np

from selshift.analysis.tree_inference import infer_tree
from selshift.phylogeny.splits import robinson_foulds
from selshift.runtime.job import Job
from tests.tree_support import M3, simulated_gene


def errors(seed, num_sites):
    data, start = simulated_gene(seed, 100, num_sites, M3), time.process_time()
    found = infer_tree(data, "GY+F3X4+M3", search="nni", support="none", job=Job(1))
    return [
        robinson_foulds(found.tree, data.tree, normalised=True),
        abs(found.parameters["kappa"] - 2),
        abs(found.parameters["omega"] - np.dot(*M3)),
        abs(found.tree.total_length - data.tree.total_length),
        time.process_time() - start,
    ]


def main():
    print("Means, and mean absolute errors\nCodons Replicates     RF      κ      ω Length Seconds")
    for argument in sys.argv[1:] or ["100:3", "1000:1"]:
        num_sites, replicates = map(int, argument.split(":"))
        *means, seconds = np.mean([errors(seed, num_sites) for seed in range(replicates)], axis=0)
        figures = " ".join(f"{mean:6.3f}" for mean in means)
        print(f"{num_sites:6} {replicates:10} {figures} {seconds:7.1f}", flush=True)


if __name__ == "__main__":
    main()
