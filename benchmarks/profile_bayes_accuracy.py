"""How accurate and how well calibrated Profile Bayes is.

With no arguments, a small sample of the first part. Name parts to run them in full:

    python -m benchmarks.profile_bayes_accuracy shared other proteins genes evolver real profiles
"""

import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.timing import SHARED_DATA
from selshift.analysis.detection import detect
from selshift.analysis.loading import load, load_tree
from selshift.analysis.repainting import repainting_control
from selshift.data.genetic_code import TRIPLETS
from selshift.formats.writers import newick_text, nhx_text
from selshift.runtime.job import Job
from selshift.simulation import Scenario, simulate
from selshift.simulation.accuracy import precision_recall_auc
from selshift.simulation.files import read_profiles
from selshift.simulation.oracle import oracle_q_values
from selshift.simulation.trees import birth_death, equal_foreground, rodents_stand_in

NAME = "profile-bayes"
SHARED_TREES = ("cyperaceae", "amaranthaceae", "echolocation", "hiv", "influenza")
SCENARIOS = ("shift", "relax", "gbgc", "pps", "cpg")
KNOWN_SITES = {
    "cyperaceae": (329,),
    "amaranthaceae": (260, 288),
    "hiv": (65, 67, 70, 100, 103, 151, 181, 184, 188, 190),
}
# The method was tuned on other seeds.
SEED = 2027


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def shared_tree(name):
    painted = load_tree(SHARED_DATA / name / "tree.nhx")
    return painted.tree, painted.painting


def other_trees():
    return {
        "rodents stand-in": rodents_stand_in(),
        "birth-death, 60 tips": birth_death(60, 4, np.random.default_rng(SEED)),
        "balanced, 8 clades": equal_foreground(8),
    }


def rey_profiles():
    return read_profiles(SHARED_DATA / "profiles-rey2019.tsv")


def as_proteins(dataset):
    return replace(dataset, alignment=dataset.alignment.translated())


def compare(designs, scenarios, profiles, sites=10_000, proteins=False):
    """Profile Bayes, Pelican as published and the oracle, with a tenth of the sites shifted."""
    row(
        "Tree",
        "Scenario",
        "AUC",
        "Pelican",
        "Limit",
        "Of limit",
        "Found",
        "Pelican",
        "Limit",
        "False",
        "Pelican",
        "B",
    )
    for name, design in designs.items():
        for scenario in scenarios:
            job = Job(threads=1, seed=SEED + sum(f"{name}{scenario}".encode()))
            gene = simulate(
                *design,
                sites * 9 // 10,
                sites // 10,
                scenario,
                profiles=profiles,
                oracle=True,
                job=job,
            )
            dataset = as_proteins(gene.dataset) if proteins else gene.dataset
            ours, pelican = (detect(dataset, m, job=job)[m] for m in (NAME, "pelican"))
            scores = ours.columns["score"], pelican.columns["score"], gene.oracle
            q = ours.columns["q"], pelican.columns["q"], oracle_q_values(gene.oracle, 0.1)
            areas = [precision_recall_auc(each, gene.shifted).value for each in scores]
            hits = [each <= 0.05 for each in q]
            row(
                name,
                scenario,
                *(f"{area:.3f}" for area in areas),
                f"{areas[0] / areas[2]:.1%}",
                *(f"{each[gene.shifted].mean():.1%}" for each in hits),
                *(f"{each[~gene.shifted].sum() / max(each.sum(), 1):.1%}" for each in hits[:2]),
                f"{ours.gene['gbgc'][0]['strength']:.1f}",
            )


def shared():
    compare({name: shared_tree(name) for name in SHARED_TREES}, SCENARIOS, rey_profiles())


def other():
    """Trees and profiles (the 1,889 that ship with SelShift) that the method was not tuned on."""
    compare(other_trees(), SCENARIOS, None)


def proteins():
    designs = {name: shared_tree(name) for name in SHARED_TREES}
    compare(designs, ("shift", "gbgc"), rey_profiles(), sites=1500, proteins=True)


def calibration_row(title, datasets, truths, oracles=None):
    """Each gene is analysed alone, and the sites of all are pooled."""
    analyses = [detect(each, job=Job(threads=1, seed=n)) for n, each in enumerate(datasets)]
    shifted = np.concatenate(truths)

    def pooled(method, key):
        return np.concatenate([analysis[method].columns[key] for analysis in analyses])

    def under(p, level):
        return f"{np.mean(p[~shifted & ~np.isnan(p)] < level):.2%}"

    def false(q):
        return f"{(q[~shifted] <= 0.05).sum()} of {(q <= 0.05).sum()}"

    def area(scores):
        return precision_recall_auc(scores, shifted).value

    row(
        title,
        *(under(pooled(NAME, "p"), level) for level in (0.05, 0.01, 0.001)),
        false(pooled(NAME, "q")),
        f"{area(pooled(NAME, 'score')) / area(np.concatenate(oracles)):.0%}" if oracles else "",
        *(under(pooled("pelican", key), 0.05) for key in ("p", "p_calibrated")),
        false(pooled("pelican", "q_calibrated")),
    )


def calibration_header():
    ours = "p < 0.05", "p < 0.01", "p < 0.001", "False hits", "AUC of limit"
    row("Genes", *ours, "Pelican p < 0.05", "Calibrated", "False hits")


def genes(count=12):
    """Ordinary genes, with a tenth of their sites shifted, each with its own mutation matrix."""
    calibration_header()
    tree = birth_death(80, 6, np.random.default_rng(SEED))
    flu = shared_tree("influenza")
    painted = load_tree(SHARED_DATA.parent / "input-cases" / "clean" / "tree.nhx")
    small = painted.tree, painted.painting
    for title, design, scenario, number in (
        ("plain", tree, Scenario(), count),
        ("gamma rates, shape 1", tree, Scenario(rate_spread=1), count),
        ("30% gaps", tree, Scenario(gaps=0.3), count),
        ("Ne 1", tree, Scenario(ne=1), count),
        ("Ne 10", tree, Scenario(ne=10), count),
        ("gBGC", tree, Scenario(gbgc=10), count),
        ("influenza tree", flu, Scenario(), count // 2),
        ("influenza tree, gBGC", flu, Scenario(gbgc=10), count),
        ("12 tips, 60 sites", small, Scenario(), 6 * count),
    ):
        sites = (54, 6) if design is small else (270, 30)
        jobs = (Job(threads=1, seed=SEED + 100 * sum(title.encode()) + n) for n in range(number))
        made = [simulate(*design, *sites, scenario, oracle=True, job=job) for job in jobs]
        calibration_row(title, *zip(*((g.dataset, g.shifted, g.oracle) for g in made), strict=True))


def evolver(count=12, sites=400):
    """Null genes from PAML's evolver: GY94 with κ = 2.5, and one ω for each gene."""
    calibration_header()
    tree, painting = shared_tree("cyperaceae")
    order = [a + b + c for a in "TCAG" for b in "TCAG" for c in "TCAG"]
    sense = np.array([codon not in ("TAA", "TAG", "TGA") for codon in order])
    unlabelled = replace(tree, labels=tuple(np.where(tree.is_tip, tree.labels, "")))
    program, datasets = shutil.which("paml-evolver") or "evolver", []
    for number in range(count):
        frequencies = np.random.default_rng(SEED + number).dirichlet([8] * len(TRIPLETS)) * sense
        omega = (0.05, 0.2, 0.5, 1.5)[number % 4]
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "tree.nhx").write_text(nhx_text(tree, painting))
            settings = (
                f"0\n{2 * (SEED + number) + 1}\n{tree.num_tips} {sites} 1",
                f"{3 * tree.total_length}\n{newick_text(unlabelled)}\n{omega}\n2.5",
                " ".join(map(str, frequencies / frequencies.sum())),
                "0\n",
            )
            (folder / "codon.dat").write_text("\n".join(settings))
            subprocess.run([program, "6", "codon.dat"], cwd=folder, check=True, capture_output=True)
            datasets.append(load(next(folder.glob("mc.*")), folder / "tree.nhx"))
    truths = [np.zeros(sites, bool)] * count
    calibration_row("evolver, codons", datasets, truths)
    calibration_row("evolver, proteins", list(map(as_proteins, datasets)), truths)


def real(repaintings=20):
    row("Gene", "Ranks of known sites", "Hits", "Random paintings: p < 0.05", "Mean hits")
    for name, known in KNOWN_SITES.items():
        dataset = load(SHARED_DATA / name / "codons.fasta", SHARED_DATA / name / "tree.nhx")
        job = Job(threads=1, seed=SEED)
        order = np.argsort(-detect(dataset, NAME, job=job)[NAME].columns["score"]) + 1
        control = repainting_control(dataset, NAME, repaintings, job=job)
        ranks = ", ".join(map(str, np.flatnonzero(np.isin(order, known)) + 1))
        row(
            name,
            ranks,
            control.hits,
            f"{control.small_p_shares.mean():.1%}",
            control.random_hits.mean(),
        )


def profiles():
    """Whether intervals hold the true preferences, posteriors come true, and changes are named."""
    row(
        "Scenario",
        "Covered, to 0.01",
        "Favourite shown",
        "True favourite",
        "If a tip has it",
        "Posterior over 0.5: mean",
        "True",
        "Hits' kinds",
    )
    design = birth_death(80, 6, np.random.default_rng(SEED))
    for scenario in "shift", "relax":
        gene = simulate(*design, 1200, 300, scenario, job=Job(threads=1, seed=SEED))
        result = detect(gene.dataset, NAME, job=Job(threads=1))[NAME]
        truth = gene.truth.profiles[gene.truth.picks[:, 0]] ** gene.truth.scenario.ne
        truth /= truth.sum(axis=1, keepdims=True)
        lower, upper = np.moveaxis(result.profile_intervals[:, 0], -1, 0)
        covered = (lower - 0.01 <= truth) & (truth <= upper + 0.01)
        sites, favourites = np.arange(len(truth)), truth.argmax(axis=1)
        alignment = gene.dataset.alignment
        seen = (alignment.alphabet.residues[alignment.tokens] == favourites).any(axis=0)
        likely = result.columns["posterior"] > 0.5
        kinds = result.columns["change"][(result.columns["q"] <= 0.05) & gene.shifted]
        row(
            scenario,
            f"{covered.mean():.0%}",
            f"{covered[sites, result.profiles[:, 0].argmax(axis=1)].mean():.0%}",
            f"{covered[sites, favourites].mean():.0%}",
            f"{covered[sites, favourites][seen].mean():.0%}",
            f"{result.columns['posterior'][likely].mean():.2f}",
            f"{gene.shifted[likely].mean():.2f}",
            ", ".join(
                f"{k} {n}" for k, n in zip(*np.unique(kinds, return_counts=True), strict=True)
            ),
        )


PARTS = {part.__name__: part for part in (shared, other, proteins, genes, evolver, real, profiles)}

if __name__ == "__main__":
    for part in sys.argv[1:]:
        PARTS[part]()
    if not sys.argv[1:]:
        compare({"cyperaceae": shared_tree("cyperaceae")}, SCENARIOS, rey_profiles())
