"""Calibration and power of the tests of a continuous trait, on simulated genes."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from time import process_time

import numpy as np

from selshift import Job, detect, load_tree, simulate
from selshift.simulation.trees import birth_death

MAMMALS = Path(__file__).resolve().parents[2] / "shared" / "data" / "echolocation"
GENES, NULL, SHIFTED = 5, 450, 50


def measure(title, design, scenario):
    outcomes, seconds = defaultdict(list), 0.0
    for seed in range(1, GENES + 1):
        job = Job(1, seed)
        gene = simulate(*design(job), NULL, SHIFTED, scenario, job=job)
        dataset, start = gene.dataset, process_time()
        whole = detect(dataset, ["pelican", "gemma"], job=job)
        seconds += (process_time() - start) / GENES
        halves = dataset.with_painting(replace(dataset.painting, trait=None))
        split = detect(halves, job=job)
        for name, result, suffix in (
            ("Pelican, sigmoid", whole["pelican"], "_calibrated"),
            ("Pelican, sigmoid, χ²", whole["pelican"], ""),
            ("Gemma", whole["gemma"], "_calibrated"),
            ("Pelican, halves", split["pelican"], "_calibrated"),
            ("Profile Bayes, halves", split["profile-bayes"], ""),
        ):
            p, q = (result.columns[key + suffix] for key in "pq")
            outcomes[name].append((gene.shifted, p, q))
    print(f"\n{title}: {seconds:.1f} s a gene")
    print(f"{'':24}{'null sites':>11}{'p ≤ 0.05':>10}{'p ≤ 0.01':>10}{'found':>8}{'false':>12}")
    for name, genes in outcomes.items():
        shifted, p, q = np.hstack(genes)
        shifted, hits = shifted > 0, q <= 0.05
        null = p[~shifted & ~np.isnan(p)]
        wrong = f"{(hits & ~shifted).sum()} of {hits.sum()}"
        print(
            f"{name:24}{len(null):11}{np.mean(null <= 0.05):10.1%}{np.mean(null <= 0.01):10.1%}"
            f"{hits[shifted].mean():8.0%}{wrong:>12}"
        )


def main():
    mammals = load_tree(MAMMALS / "tree.nhx", MAMMALS / "body-mass.tsv")
    detect(simulate(mammals.tree, mammals.painting, 20, 5).dataset, ["pelican", "gemma"])
    measure("116 mammals, body mass", lambda job: (mammals.tree, mammals.painting), "gradient")
    measure("100 random tips", lambda job: birth_death(100, 5, job.random(0)), "gradient")
    measure("116 mammals, gBGC", lambda job: (mammals.tree, mammals.painting), "gradient+gbgc")


if __name__ == "__main__":
    main()
