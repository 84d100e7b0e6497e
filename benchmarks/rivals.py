"""Ten trees against one, and against ten separate runs, on PEPC. `--hundred` adds 100 trees."""

import resource
import sys
import tempfile
from pathlib import Path

import numpy as np

import selshift
from benchmarks.timing import SHARED_DATA, program_seconds
from selshift.formats.writers import newick_text
from selshift.phylogeny.clades import CladeMatch
from selshift.phylogeny.rearrangements import nni

FILES = [SHARED_DATA / "cyperaceae" / name for name in ("codons.fasta", "tree.nhx")]
SEPARATE_RUNS = 2


def rivals(tree, count):
    """Like bootstrap trees: each differs at five of the forty shortest inner branches."""
    rng = np.random.default_rng(1)
    for _ in range(count):
        rival = tree
        for _ in range(5):
            inner = np.flatnonzero(~rival.is_tip)[1:]
            short = inner[np.argsort(rival.lengths[inner])[:40]]
            edits = nni(rival, int(rng.choice(short)))
            rival = edits[rng.integers(len(edits))].tree if edits else rival
        yield rival


def command(dataset, method, count, folder):
    """Wall and processor seconds for that many trees, the analysis, and the peak memory so far."""
    (folder / "rivals.nwk").write_text("".join(map(newick_text, rivals(dataset.tree, count - 1))))
    files = [*FILES, *[folder / "rivals.nwk"] * (count > 1)]
    program = Path(sys.executable).with_name("selshift")
    seconds = program_seconds([program, "compare-trees", *files, "--method", method, "-o", folder])
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    return *seconds, selshift.open_analysis(folder / "analysis.selshift"), peak


def greatest_difference(analysis, method):
    """Between the scores under the last trees and those of `detect` on each of them alone."""
    own, differences = analysis.dataset, []
    for each in analysis.comparison.trees[-SEPARATE_RUNS:]:
        rows = CladeMatch(own.tree, each.tree).rows
        dataset = selshift.Dataset(own.alignment.with_rows(rows), each.tree, each.painting)
        alone = selshift.detect(dataset, method)[method].columns["score"]
        differences.append(np.nanmax(np.abs(alone - each.results[method].columns["score"])))
    return max(differences)


def main():
    dataset = selshift.load(*FILES)
    print(
        f"{'Whole command':15} {'Trees':>5} {'Wall s':>7} {'CPU s':>7} {'Wall ×':>7} {'CPU ×':>6}"
    )
    with tempfile.TemporaryDirectory() as folder:
        for method in "profile-bayes", "pelican", "branch-site":
            selshift.detect(selshift.fit_branch_lengths(selshift.example()), method)  # Compiles.
            counts = 1, 10, *[100] * ("--hundred" in sys.argv and method == "profile-bayes")
            first = None
            for count in counts:
                wall, cpu, analysis, peak = command(dataset, method, count, Path(folder))
                first = first or (wall, cpu)
                line = f"{method:15} {len(analysis.comparison.trees):5} {wall:7.1f} {cpu:7.1f}"
                line += f" {wall / first[0]:7.1f} {cpu / first[1]:6.1f}"
                if count == 10:
                    line += (
                        f"  scores within {greatest_difference(analysis, method):.0e} of detect's"
                    )
                print(line + f"  peak {peak:.0f} MB" * (method == "profile-bayes"), flush=True)


if __name__ == "__main__":
    main()
