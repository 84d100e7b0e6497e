"""Diffsel: a Bayesian mutation-selection model of codons, with an effect of each condition."""

import numpy as np

from selshift.data.dataset import Dataset
from selshift.detectors.interface import Column, Detector, MethodResult, Option, Options
from selshift.runtime.job import Job

THRESHOLD = 0.8  # The original lists an effect when its sign has a probability above 0.9.

_COLUMNS = (
    Column(
        "score",
        "Score",
        "Largest |2P − 1|: over amino acids, where P is the posterior probability that the "
        "foreground raises one's fitness more than it does the average one's.",
        "probability",
    ),
    Column("residue", "Residue", "The amino acid that gives the score.", "text"),
    Column("effect", "Effect", "The posterior mean change in its scaled fitness, centred."),
    Column("effect_low", "Effect from", "The 95% credible interval's lower end.", detail=True),
    Column("effect_high", "Effect to", "The 95% credible interval's upper end.", detail=True),
    Column("positive", "P", "The probability that this effect is positive.", "probability", True),
    Column(
        "effects",
        "All effects",
        "Every effect whose sign has a probability above 0.9, with its 95% credible interval.",
        "text",
        detail=True,
    ),
    Column(
        "rhat", "R-hat", "How far the chains differ on the effect; 1 is not at all.", detail=True
    ),
    Column("ess", "ESS", "The effect's effective sample size.", "count", detail=True),
)


def _run(dataset: Dataset, options: Options, job: Job) -> MethodResult:
    from selshift.detectors.diffsel.findings import find_effects

    return find_effects(dataset, int(options["draws"]), int(options["max_iterations"]), job)


def _hits(result: MethodResult, fdr: float) -> np.ndarray:
    return result.columns["score"] > THRESHOLD


DIFFSEL = Detector(
    name="diffsel",
    title="Diffsel",
    summary=(
        "Estimates how each amino acid's fitness changes with the trait, with credible intervals, "
        "by MCMC on codons. It needs no branch lengths, but takes minutes: use it to describe the "
        "shifts in a gene that a quicker method has picked."
    ),
    citation=(
        "Parto S, Lartillot N (2018). Molecular adaptation in Rubisco: discriminating between "
        "convergent evolution and positive selection using mechanistic and classical codon "
        "models. PLoS ONE 13(2):e0192697."
    ),
    columns=_COLUMNS,
    run=_run,
    options=(
        Option(
            "draws",
            "Draws",
            "How many draws of each chain are kept. More give steadier scores, and take longer.",
            500,
            limits=(200, 20_000),
        ),
        Option(
            "max_iterations",
            "Most iterations",
            "Chains double in length until they converge, but not beyond this.",
            16_000,
            limits=(200, 10_000_000),
        ),
    ),
    needs_codons=True,
    hits=_hits,
    hit_rule=f"score > {THRESHOLD}",
)
