"""What the branch-site test declares."""

from typing import Any

import numpy as np

from selshift.data.dataset import Dataset
from selshift.detectors.branch_site.design import FOREGROUND_CHOICES
from selshift.detectors.interface import Column, Detector, MethodResult, Option, Options
from selshift.models.codon import CODON_FREQUENCIES
from selshift.runtime.job import Job

CALL_LEVELS = (0.95, 0.99)


def _run(dataset: Dataset, options: Options, job: Job, near: Any = None) -> MethodResult:
    from selshift.detectors.branch_site.testing import run_tests

    return run_tests(dataset, options, job, near)


def _hits(result: MethodResult, level: float) -> np.ndarray:
    return (result.columns["test_p"] <= level) & (result.columns["posterior"] > CALL_LEVELS[0])


BRANCH_SITE = Detector(
    name="branch-site",
    title="Branch-site",
    summary=(
        "codeml's test of whether some sites were under positive selection (ω > 1) on the "
        "foreground. It looks for faster change, and not for a change of preferences."
    ),
    citation=(
        "Zhang J, Nielsen R, Yang Z (2005). Evaluation of an improved branch-site likelihood "
        "method for detecting positive selection at the molecular level. Mol Biol Evol "
        "22(12):2472–2479. Yang Z, Wong WSW, Nielsen R (2005). Bayes empirical Bayes inference of "
        "amino acid sites under positive selection. Mol Biol Evol 22(4):1107–1118."
    ),
    columns=(
        Column("score", "Score", "BEB probability: that of classes 2a and 2b.", detail=True),
        Column(
            "posterior",
            "BEB",
            "The probability of positive selection on the foreground (classes 2a and 2b), by Bayes "
            "empirical Bayes. It is evidence only if the gene's test is significant.",
            "probability",
        ),
        Column(
            "neb",
            "NEB",
            "The same by naive empirical Bayes, which takes the estimated parameters as certain.",
            "probability",
        ),
        Column(
            "call",
            "Call",
            "Whether BEB passes 0.95 or 0.99, if the gene's test is significant at 0.05.",
            "text",
        ),
        Column("foreground", "Foreground", "The test that this site's values come from.", "text"),
        Column(
            "test_p",
            "Test p",
            "That test's p-value for the whole gene (χ²₁), after Holm's correction.",
            "probability",
            detail=True,
        ),
    ),
    options=(
        Option(
            "foreground",
            "Foreground",
            "Test each painted condition in turn, all of them as one, or every branch in turn.",
            FOREGROUND_CHOICES[0],
            FOREGROUND_CHOICES,
        ),
        Option(
            "frequencies",
            "Codon frequencies",
            "How codon frequencies are counted in the alignment; codeml's CodonFreq.",
            "F3x4",
            CODON_FREQUENCIES,
        ),
        Option(
            "lengths",
            "Branch lengths",
            "Refit every length under each model, or keep the tree's proportions.",
            "refit",
            ("refit", "proportional"),
        ),
    ),
    run=_run,
    resume=_run,
    needs_codons=True,
    needs_painting=lambda options: options["foreground"] != "every-branch",
    hits=_hits,
    hit_rule="BEB > 0.95, and gene p ≤ {fdr}",
)
