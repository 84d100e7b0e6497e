"""What Profile Bayes declares. The rest of the package loads its kernels."""

import math
from dataclasses import replace

from selshift.data.dataset import Dataset
from selshift.detectors.columns import P_CALIBRATED, P, Q
from selshift.detectors.interface import Column, Detector, MethodResult, Options
from selshift.runtime.job import Job


def _run(dataset: Dataset, options: Options, job: Job) -> MethodResult:
    from selshift.detectors.profile_bayes.analysis import analyse

    return analyse(dataset, job)[0]


def _objection(dataset: Dataset) -> str | None:
    alignment = dataset.alignment
    if not any((alignment.alphabet.residues[row] >= 0).any() for row in alignment.tokens):
        return "The alignment has no amino acid to analyse: it is all gaps and unknowns."
    return None


PROFILE_BAYES = Detector(
    name="profile-bayes",
    title="Profile Bayes",
    summary=(
        "Weighs a shift against no shift under a model of mutation and selection, allows for "
        "biased gene conversion, and calibrates its p-values by simulation on your tree. Use it "
        "first, with codons if you have them. It is SelShift's own method, not peer-reviewed."
    ),
    citation="SelShift's own method, described in its manual; not peer-reviewed.",
    columns=(
        Column(
            "score",
            "log₁₀ BF",
            "log₁₀ Bayes factor: at 2, the site is 100 times as probable with a shift as without.",
        ),
        Column(
            "posterior",
            "Posterior",
            "The probability of a shift, given the share of this gene's sites that shifted.",
            "probability",
        ),
        replace(P, description=P_CALIBRATED.description),
        Q,
        Column(
            "change",
            "Kind",
            "For sites that lean to a shift: whether other residues are favoured (direction), more "
            "are allowed (relaxation) or fewer are (intensification).",
            "text",
        ),
        Column("gained", "Gained", "The residues whose preference rose most.", "text"),
        Column("lost", "Lost", "The residues whose preference fell most.", "text"),
        Column("condition", "In", "The condition that differs most from the others.", "text"),
        Column(
            "towards_gc",
            "Towards GC",
            "Whether the residues that gained have GC-richer codons, as biased gene conversion "
            "would cause. Given for proteins, which measure it only roughly.",
            "text",
        ),
    ),
    run=_run,
    # Without a shift a Bayes factor has mean 1, so its tail falls at least as its reciprocal.
    tail_decay=math.log(10),
    objection=_objection,
    reimplemented=False,
)
