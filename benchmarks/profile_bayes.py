"""The speed of Profile Bayes on one core, calibration included. `--large` adds its memory."""

import resource
import sys
import time

import numpy as np

from benchmarks.profile_bayes_accuracy import NAME, as_proteins, rey_profiles, row, shared_tree
from benchmarks.timing import SHARED_DATA
from selshift.analysis.detection import detect
from selshift.analysis.loading import load
from selshift.runtime.job import Job
from selshift.simulation import simulate
from selshift.simulation.trees import birth_death


def measure(title, dataset, repeats=2):
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        detect(dataset, NAME, job=Job(threads=1))
        seconds.append(time.process_time() - start)
    alignment = dataset.alignment
    per_site = 1000 * min(seconds) / alignment.num_sites
    size = alignment.num_sequences, alignment.num_sites
    row(title, *size, f"{min(seconds):.2f}", f"{per_site:.2f}")


def main():
    row("Data", "Tips", "Sites", "Processor seconds", "ms a site")
    rng = np.random.default_rng(1)
    if "--large" in sys.argv:
        measure("simulated", simulate(*birth_death(1000, 20, rng), 4500, 500).dataset, 1)
        print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
        return
    measure("simulated", simulate(*birth_death(12, 2, rng), 54, 6).dataset)
    pepc = load(*(SHARED_DATA / "cyperaceae" / name for name in ("codons.fasta", "tree.nhx")))
    measure("PEPC codons", pepc)
    measure("PEPC protein", as_proteins(pepc))
    gene = simulate(*shared_tree("echolocation"), 9000, 1000, profiles=rey_profiles())
    measure("simulated, echolocation tree", gene.dataset)


if __name__ == "__main__":
    main()
