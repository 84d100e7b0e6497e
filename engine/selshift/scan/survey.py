"""What a gene holds, and whether that is enough to test it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from selshift.analysis.evidence.flags import third_position_gc
from selshift.data.dataset import Dataset
from selshift.data.notice import counted
from selshift.data.painting import BACKGROUND
from selshift.report.text import one_line
from selshift.runtime.job import Job
from selshift.scan.files import Gene
from selshift.scan.genome import Genome, Skipped
from selshift.scan.settings import Settings

# The counts of species say this, and nearly every gene would.
_ROUTINE_WARNING = "The foreground loses"


@dataclass(frozen=True, eq=False)
class Survey:
    """A gene, opened.

    Attributes:
        facts: Its cells in the table of genes, with `reason` if it is to be skipped.
        dataset: None if it is to be skipped.
        refusals: Why a method cannot run on it, for those that cannot.
    """

    facts: dict[str, Any]
    dataset: Dataset | None
    refusals: dict[str, str]


def survey(genome: Genome, gene: Gene, job: Job) -> Survey:
    try:
        dataset, copied = genome.match(gene, job)
    except Skipped as skipped:
        return Survey({"reason": str(skipped)}, None, {})
    settings, facts = genome.settings, _facts(dataset) | {"paralogous_species": len(copied)}
    if shortage := _shortage(facts, settings):
        return Survey(facts | {"reason": shortage}, None, {})
    known = dataset.without_unknown_tips()
    objections = {d.name: d.refusal(known, settings.methods[d.name]) for d in settings.detectors}
    refusals = {name: text for name, text in objections.items() if text}
    if len(refusals) < len(objections):
        return Survey(facts, dataset, refusals)
    # What follows the first sentence is advice on painting, which is right for the whole tree.
    reason = next(iter(refusals.values())).partition(". ")[0].removesuffix(".") + "."
    return Survey(facts | {"reason": reason}, None, refusals)


def warnings_of(dataset: Dataset) -> str:
    texts = (notice.text for notice in dataset.notices if notice.warning)
    return one_line(" ".join(text for text in texts if not text.startswith(_ROUTINE_WARNING)))


def _facts(dataset: Dataset) -> dict[str, Any]:
    alignment, conditions = dataset.alignment, dataset.tip_conditions
    counts = alignment.residue_counts(np.zeros(alignment.num_sequences, np.intp), 1)[:, 0]
    facts: dict[str, Any] = {
        "species": alignment.num_sequences,
        "foreground": np.count_nonzero(conditions > BACKGROUND),
        "background": np.count_nonzero(conditions == BACKGROUND),
        "unknown": np.count_nonzero(conditions < BACKGROUND),
        "origins": None if dataset.gradient else len(dataset.painting.origins(dataset.tree)),
        "sites": alignment.num_sites,
        "variable_sites": np.count_nonzero(np.count_nonzero(counts, axis=1) > 1),
        "gaps": 1 - counts.sum() / alignment.tokens.size,
        "stops": np.count_nonzero(alignment.alphabet.stops[alignment.tokens]),
        "warnings": warnings_of(dataset),
    }
    if alignment.is_codon and facts["foreground"] and facts["background"]:
        background, foreground = third_position_gc(dataset)
        facts["gc3_shift"] = foreground - background
    return facts


def _shortage(facts: dict[str, Any], settings: Settings) -> str:
    if facts["species"] - facts["unknown"] < 2:
        return "Fewer than two of its species have a known state."
    for key, least, nouns in (
        ("foreground", settings.min_foreground, ("foreground species",) * 2),
        ("background", settings.min_background, ("background species",) * 2),
        ("origins", settings.min_origins, ("origin of the trait", "origins of the trait")),
    ):
        if facts[key] is not None and facts[key] < least:
            return f"It has {counted(facts[key], *nouns)}, and the minimum is {least:,}."
    return ""
