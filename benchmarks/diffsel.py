"""Diffsel beside the original: agreement of posteriors, and processor time per effective sample.

The case is a quarter of the Cyperaceae tips at 40 codons of PEPC. The original needs minutes for
a useful chain, so by default it runs a few iterations, which time it but judge mixing roughly.
"""

import argparse
import re
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.timing import SHARED_DATA, program_seconds
from selshift.analysis.loading import load
from selshift.data.tree_edits import prune
from selshift.detectors.diffsel.convergence import convergence
from selshift.detectors.diffsel.sampling import NUM_CHAINS, WARM_UP, sample
from selshift.detectors.diffsel.summary import centred_effects
from selshift.formats.writers import newick_text, phylip_text, plain_names
from selshift.runtime.job import Job, single_blas_thread


def small_case():
    folder = SHARED_DATA / "cyperaceae"
    whole = load(folder / "codons.fasta", folder / "tree.nhx")
    case = whole.edited(prune(whole.tree, np.arange(whole.tree.num_tips) % 4 == 1))
    return replace(case, alignment=case.alignment.with_sites(slice(295, 335)))


def run_original(program, dataset, iterations, folder):
    """Write its chains in `folder`, and return the processor time of one iteration."""
    labels = np.full(dataset.tree.num_nodes, "", object)
    labels[dataset.tree.tips] = plain_names(dataset.tree.tip_names)
    tree = replace(dataset.tree, lengths=dataset.painting.branches, labels=tuple(labels))
    (folder / "tree").write_text(re.sub(r"\.0\b", "", newick_text(tree)))
    (folder / "codons").write_text(phylip_text(dataset.alignment))
    seconds = 0
    for seed in range(1, NUM_CHAINS + 1):
        command = [program, "-t", "tree", "-d", "codons", "-seed", str(seed)]
        command += ["-x", "1", str(iterations - 1), f"chain{seed}"]
        seconds += program_seconds(command, cwd=folder)[1]
    return seconds / (NUM_CHAINS * iterations)


def read_original(paths, dataset):
    """Points and gene quantities in our layout, without the start of each chain."""
    nodes, sites = dataset.tree.num_nodes, dataset.alignment.num_sites
    sizes = np.cumsum([1, nodes - 1, 6, 4, 20 * sites, 1])
    chains = [np.array(path.read_text().split(), float) for path in paths]
    chains = [values.reshape(-1, sizes[-1] + 20 * sites) for values in chains]
    length = min(map(len, chains))
    kept = slice(max(length // 10, min(10, length // 2)), length)
    draws = np.array([chain[kept] for chain in chains])
    _, lengths, exchange, bases, baselines, _, effects = np.split(draws, sizes, axis=2)
    baselines, effects = (v.reshape(*v.shape[:2], sites, 20) for v in (baselines, effects))
    traces = [np.loadtxt(path.with_suffix(".trace"))[kept, 1] for path in paths]
    scalars = (
        np.array(traces),
        lengths.sum(axis=2),
        -(baselines * np.log(baselines)).sum(axis=3).mean(axis=2),
        (effects**2).mean(axis=(2, 3)),
    )
    gene = np.concatenate([np.stack(scalars, axis=2), bases, exchange], axis=2)
    return np.stack([np.log(baselines), effects], axis=3), gene


def run_ours(dataset, iterations):
    """Points and gene quantities, and the processor time of one iteration."""
    arguments = dataset.alignment, dataset.tree, dataset.painting.branches
    with single_blas_thread():
        next(sample(*arguments, 1, Job(1)))
        start = time.process_time()
        draws = next(sample(*arguments, iterations, Job(1)))
    seconds = (time.process_time() - start) / (NUM_CHAINS * (WARM_UP + iterations))
    return draws.points, draws.gene, seconds


def efficiencies(points, gene):
    """Effective samples per iteration: of the slowest gene quantity, and of the sites' effects."""
    effects = centred_effects(points)
    leading = np.abs(effects.mean(axis=(0, 1))).argmax(axis=1)
    of_sites = convergence(effects[:, :, np.arange(len(leading)), leading]).ess
    return np.array([convergence(gene).ess.min(), np.median(of_sites)]) / gene[:, :, 0].size


def report(ours, theirs):
    """Each argument is (points, gene quantities, seconds of an iteration)."""
    print("processor time          iteration  effective sample: slowest of the gene, median site")
    costs = [run[2] / efficiencies(*run[:2]) for run in (ours, theirs)]
    for name, run, cost in zip(("SelShift", "diffsel"), (ours, theirs), costs, strict=True):
        print(f"{name:20} {run[2] * 1e3:9.2f} ms {cost[0] * 1e3:33.1f} ms {cost[1] * 1e3:9.1f} ms")
    ratios = costs[1] / costs[0]
    print(f"{'ratio':20} {theirs[2] / ours[2]:9.0f} {ratios[0]:36.0f} {ratios[1]:12.0f}")

    print(f"\nroot mean square difference, over {theirs[1].shape[1]} draws a chain      P  effect")
    size = theirs[1].shape[1]
    ours_a, _, theirs_a, theirs_b = (
        np.array([(effects > 0).mean(axis=0), effects.mean(axis=0)])
        for run in (ours, theirs)
        for effects in centred_effects(run[0][:, :size])
    )
    for name, first, second in (
        ("the original's two chains", theirs_a, theirs_b),
        ("ours and its first", ours_a, theirs_a),
        ("ours and its second", ours_a, theirs_b),
    ):
        errors = np.sqrt(((first - second) ** 2).mean(axis=(1, 2)))
        print(f"{name:50} {errors[0]:7.3f} {errors[1]:7.3f}")
    means = [gene.mean(axis=(0, 1)) for _, gene, _ in (ours, theirs)]
    noise = sum(gene.var(axis=(0, 1)) / convergence(gene).ess for _, gene, _ in (ours, theirs))
    worst = np.abs((means[0] - means[1]) / np.sqrt(noise)).max()
    print(f"largest difference in {len(noise)} gene quantities: {worst:.1f} standard errors")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--diffsel", default=shutil.which("diffsel"), help="the original program")
    parser.add_argument("--iterations", type=int, default=40, help="of each of its two chains")
    options, dataset = parser.parse_args(), small_case()
    ours = run_ours(dataset, max(options.iterations, 1000))
    if not options.diffsel:
        costs = ours[2] / efficiencies(*ours[:2]) * 1e3
        print(f"SelShift: {costs[0]:.1f} ms for an effective sample of the slowest gene quantity.")
        print("To compare with the original, put diffsel on PATH or give --diffsel.")
        return
    with tempfile.TemporaryDirectory() as name:
        folder, program = Path(name), Path(options.diffsel).resolve()
        seconds = run_original(program, dataset, options.iterations, folder)
        report(ours, (*read_original(sorted(folder.glob("*.chain")), dataset), seconds))


if __name__ == "__main__":
    main()
