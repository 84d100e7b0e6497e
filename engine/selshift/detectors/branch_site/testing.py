"""Test each foreground, correct for their number, and call sites."""

from dataclasses import replace

import numpy as np

from selshift.data.dataset import Dataset
from selshift.data.notice import Notice, counted, listed
from selshift.detectors.branch_site.design import (
    Foreground,
    as_codeml_reads,
    foregrounds,
    root_pair,
)
from selshift.detectors.branch_site.detector import CALL_LEVELS
from selshift.detectors.branch_site.fitting import Fits, Gene, Start
from selshift.detectors.branch_site.neighbour import Neighbour
from selshift.detectors.branch_site.outcome import Outcome, tables
from selshift.detectors.interface import DEFAULT_FDR, MethodResult, Options
from selshift.detectors.statistics import holm
from selshift.likelihood.patterns import Patterns
from selshift.models.codon import CodonModel
from selshift.runtime.job import Job

# Above this many cells, one test has blocks enough for the threads, and several would fill memory.
_LARGE_GENE = 40_000


def run_tests(
    dataset: Dataset, options: Options, job: Job, near: Neighbour | None = None
) -> MethodResult:
    tree, alignment = dataset.tree, as_codeml_reads(dataset.alignment)
    codons = CodonModel.observed(alignment, str(options["frequencies"]))
    proportional = options["lengths"] == "proportional"
    gene = Gene(tree, codons, Patterns.of(alignment, "codon"), proportional)
    tested = foregrounds(dataset, options)
    known = near.fits_on(tree) if near and not proportional else {}
    fits = _fit_all(gene, tested, known, job.part(0, 0.85))

    adjusted = holm(np.array([fit.p for fit in fits])).tolist()
    order = np.argsort([-fit.statistic for fit in fits], kind="stable").tolist()
    outcomes = [Outcome(tested[i].name, fits[i], adjusted[i]) for i in order]
    # The others are significant at no level, so their sites are never shown.
    shown = order[: max(1, sum(p < 1 for p in adjusted))]
    posteriors = np.array(
        [
            gene.selected_sites(tested[i].mask(tree), fits[i].alternative, part)
            for i, part in zip(shown, job.part(0.85, 1).parts(len(shown)), strict=True)
        ]
    )
    sets = alignment.alphabet.codon_sets
    has_data = (sets != sets[alignment.alphabet.gap])[alignment.tokens].any(axis=0)
    records = [outcome.record() for outcome in outcomes]
    for record, (_, beb) in zip(records, posteriors, strict=False):
        called = (beb > CALL_LEVELS[0]) & has_data & (record["p_adjusted"] <= DEFAULT_FDR)
        record["sites"] = (np.flatnonzero(called) + 1).tolist()

    pair = root_pair(tree)
    split = [f.name for f in tested if np.isin(pair, f.branches).sum() == 1]
    num_lengths = tree.num_nodes - 1 - (bool(pair) and outcomes[0].name not in split)
    changed = np.count_nonzero(
        (alignment.tokens != dataset.alignment.tokens) & (alignment.tokens > 0)
    )
    return MethodResult(
        columns=_columns(outcomes, posteriors, has_data),
        untested=np.where(has_data, "", "no residues"),
        gene={**records[0], "tests": [{"sites": []} | record for record in records]},
        tables=tables(outcomes, 1 if proportional else num_lengths),
        notices=_notices(outcomes, split, int(changed)),
        fit=Neighbour(tree, {found.name: fit for found, fit in zip(tested, fits, strict=True)}),
    )


def _fit_all(gene: Gene, tested: list[Foreground], known: dict[str, Fits], job: Job) -> list[Fits]:
    def fit(found: Foreground, start: Start | None, part: Job) -> Fits:
        mask, near = found.mask(gene.tree), known.get(found.name)
        return (near and gene.refit(mask, near, part)) or gene.fit(mask, start, part)

    if len(tested) == 1:
        return [fit(tested[0], None, job)]
    head = 0.5 / len(tested)
    start, rest = gene.neutral_start(job.part(0, head)), job.part(head, 1)
    inner = job.inner()
    if gene.patterns.cells.size > _LARGE_GENE:
        inner, rest = replace(inner, threads=job.threads), replace(rest, threads=1)
    return rest.map(lambda found: fit(found, start, inner), tested)


def _columns(
    outcomes: list[Outcome], posteriors: np.ndarray, has_data: np.ndarray
) -> dict[str, np.ndarray]:
    """A site shows the strongest test in which BEB picks it out, or else the strongest test."""
    test = (posteriors[:, 1] > CALL_LEVELS[0]).argmax(axis=0)
    neb, beb = np.where(has_data, posteriors[test, :, np.arange(len(test))].T, np.nan)
    gene_p = np.where(has_data, np.array([o.p_adjusted for o in outcomes])[test], np.nan)
    levels = CALL_LEVELS[::-1]
    passed = [(beb > level) & (gene_p <= DEFAULT_FDR) for level in levels]
    columns = {
        "score": beb,
        "posterior": beb,
        "neb": neb,
        "call": np.select(passed, [f"BEB > {level}" for level in levels], ""),
        "test_p": gene_p,
    }
    if len(outcomes) > 1:
        columns["foreground"] = np.where(has_data, np.array([o.name for o in outcomes])[test], "")
    return columns


def _notices(outcomes: list[Outcome], split: list[str], partial: int) -> tuple[Notice, ...]:
    notices = []
    if partial:
        codons = counted(partial, "partial codon")
        text = f"The branch-site test does use the known bases of {codons}, as codeml does."
        notices.append(Notice("method", text))
    if split:
        text = (
            f"Only one of the two branches at the root is in {listed(split)}, so each has its own "
            "length, and the result depends on the tree being rooted there. To treat them as the "
            "one branch of an unrooted tree, paint both."
        )
        notices.append(Notice("method", text, warning=True))
    if names := [o.name for o in outcomes if not o.fits.converged]:
        text = f"The branch-site fit did not converge for {listed(names)}; its test is unreliable."
        notices.append(Notice("method", text, warning=True))
    if names := [o.name for o in outcomes if o.omega2_at_limit and o.p_adjusted <= DEFAULT_FDR]:
        text = (
            f"ω₂ is at its upper bound for {listed(names)}: the test holds, but ω₂ has no "
            "estimate. A few misaligned codons can do this, so look at the sites."
        )
        notices.append(Notice("method", text, warning=True))
    if outcomes[0].p_adjusted > DEFAULT_FDR:
        text = (
            f"The branch-site test is not significant at {DEFAULT_FDR:g}, so a high BEB "
            "probability is no evidence of positive selection."
        )
        notices.append(Notice("method", text))
    return tuple(notices)
