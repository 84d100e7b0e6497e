"""Average each site's evidence over histories of the trait, drawn from the trait's own model."""

from dataclasses import replace

import numpy as np

from selshift.analysis.analysis import Analysis
from selshift.analysis.detection import run_methods
from selshift.analysis.inputs.ancestors import sampled_histories
from selshift.data.dataset import Dataset
from selshift.data.notice import Notice, counted, listed
from selshift.detectors.columns import HISTORY_COLUMNS, P_CALIBRATED, Q_CALIBRATED, P, Q
from selshift.detectors.interface import Detector, MethodResult
from selshift.detectors.profile_bayes.detector import PROFILE_BAYES
from selshift.detectors.registry import DETECTORS, detector
from selshift.detectors.statistics import benjamini_hochberg
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job

DEFAULT_HISTORIES, MOST_HISTORIES = 20, 1000
STEADY = 0.9  # A site is steady if it is a hit in this share of the histories.

_STREAM = 8000
_OPENING = "Over "


def average_over_histories(
    analysis: Analysis,
    method: str | None = None,
    histories: int = DEFAULT_HISTORIES,
    *,
    job: Job | None = None,
) -> Analysis:
    """Repeat runs with other ancestors that fit the tips, and add `history_` columns to them.

    Args:
        method: By default, every method that has run and uses the ancestors.
        histories: How many to draw, with the run's own seed. Each takes up to one run's time.
    """
    job = job or Job()
    wanted = [detector(method)] if method else [DETECTORS[name] for name in analysis.runs]
    if refusal := history_refusal(analysis.dataset, wanted, histories):
        raise SelShiftError(refusal)
    wanted = [found for found in wanted if found.uses_ancestors]
    for found in wanted:
        analysis[found.name]  # It refuses a method that has not run.
        if changed := analysis.staleness(found.name):
            raise SelShiftError(f"The {changed} has changed since {found.title} ran. Run it again.")
    runs = {}
    for found, part in zip(wanted, job.parts(len(wanted)), strict=True):
        run = analysis.runs[found.name]
        part = replace(part.part(0, 1, f"{found.title}, on other histories"), seed=run.seed)
        runs[found.name] = replace(run, result=_averaged(analysis, found, histories, part))
    return analysis.with_runs(runs)


def history_refusal(dataset: Dataset, methods: list[Detector], count: int) -> str | None:
    """Why these methods cannot be averaged over histories of this trait, or None."""
    if not 2 <= count <= MOST_HISTORIES:
        return f"The number of histories must be from 2 to {MOST_HISTORIES:,}, not {count}."
    if not methods:
        return "Run a method first."
    if not any(found.uses_ancestors for found in methods):
        titles = listed(found.title for found in methods)
        return f"Only the tips matter to {titles}, so other ancestors would change nothing."
    tips = dataset.tip_conditions
    if len(np.unique(tips[tips >= 0])) < 2:
        return "Histories are drawn from the tips' conditions, and every tip is in the same one."
    return None


def history_summary(result: MethodResult) -> str:
    """What `average_over_histories` said of a run, or ""."""
    return next((n.text for n in result.notices if n.text.startswith(_OPENING)), "")


def _averaged(analysis: Analysis, found: Detector, count: int, job: Job) -> MethodResult:
    result, known = analysis[found.name], analysis.runs[found.name].dataset.without_unknown_tips()
    drawn = _draw(known.edited(known.tree.in_name_order), count, job)
    outcomes: dict[Dataset, tuple[np.ndarray, np.ndarray]] = {}
    distinct = dict.fromkeys(drawn)
    for dataset, part in zip(distinct, job.parts(len(distinct)), strict=True):
        options = {found.name: result.options}
        ((_, rerun),) = run_methods(dataset, found.name, options=options, simulate=False, job=part)
        calls = found.hits(_calibrated_like(found, result, rerun.result), analysis.fdr)
        outcomes[dataset] = rerun.result.columns["score"], calls
    scores, hits = (np.array([outcomes[dataset][part] for dataset in drawn]) for part in (0, 1))

    # A site that some history leaves untested has no evidence there.
    scores = np.where(np.isnan(scores), np.fmin.reduce(scores, axis=None, initial=0), scores)
    values = scores.mean(axis=0), *np.quantile(scores, [0.05, 0.95], axis=0), hits.mean(axis=0)
    columns = {
        column.key: np.where(result.untested == "", each, np.nan)
        for column, each in zip(HISTORY_COLUMNS, values, strict=True)
    }
    model = "Brownian motion" if known.gradient else "equal rates of change"
    record = {"count": count, "distinct": len(distinct), "model": model, "fdr": analysis.fdr}
    notice = _notice(found, analysis.hits(found.name), columns["history_hits"], count, model)
    return replace(
        result,
        columns={**result.columns, **columns},
        gene={**result.gene, "histories": record},
        notices=(*(n for n in result.notices if not n.text.startswith(_OPENING)), notice),
    )


def _draw(dataset: Dataset, count: int, job: Job) -> list[Dataset]:
    """Equal histories are one object, so that each is analysed once."""
    painting, rng = dataset.painting, job.random(_STREAM)
    if trait := painting.trait:
        traits = (replace(trait, history=seed) for seed in rng.integers(2**62, size=count).tolist())
        return [dataset.with_painting(replace(painting, trait=each)) for each in traits]
    used, at_tips = np.unique(dataset.tip_conditions, return_inverse=True)
    states = used[sampled_histories(dataset.tree, at_tips, len(used), count, rng, job.inner())]
    distinct, which = np.unique(states, axis=0, return_inverse=True)
    datasets = [dataset.with_painting(replace(painting, branches=each)) for each in distinct]
    return [datasets[index] for index in which.ravel()]


def _calibrated_like(found: Detector, run: MethodResult, rerun: MethodResult) -> MethodResult:
    """Give a score the p-value that it had in the run, which saves simulating for each history."""
    p_key, q_key = (
        (P.key, Q.key) if found is PROFILE_BAYES else (P_CALIBRATED.key, Q_CALIBRATED.key)
    )
    if p_key not in run.columns:
        return rerun
    known, p = run.columns["score"], run.columns[p_key]
    order = np.argsort(known)[: np.count_nonzero(~np.isnan(known))]
    # A last point gives p = 1 below every score, and serves a run that tested nothing.
    known = np.r_[known[order].min(initial=0) - 1, known[order]]
    scores = rerun.columns["score"]
    p = np.exp(np.interp(scores, known, np.r_[0, np.log(p[order])]))
    p *= 0.1 ** np.maximum(scores - known[-1], 0)  # These scores are all decimal logarithms.
    return replace(rerun, columns={**rerun.columns, p_key: p, q_key: benjamini_hochberg(p)})


def _notice(
    found: Detector, hits: np.ndarray, shares: np.ndarray, count: int, model: str
) -> Notice:
    text = f"{_OPENING}{count} histories of the trait, drawn under {model}, "
    shaky = sorted(hits[shares[hits - 1] < STEADY].tolist())
    if len(hits):
        text += (
            f"{len(hits) - len(shaky):,} of {found.title}'s {counted(len(hits), 'hit')} held in "
            f"at least {STEADY:.0%}."
        )
    else:
        text += f"{found.title} had no hit to lose."
    if shaky:
        text += f" The ancestors decide {_sites(shaky)}."
    if gained := np.setdiff1d(np.flatnonzero(shares > 0.5) + 1, hits).tolist():
        text += f" Most histories also call {_sites(gained)}."
    return Notice("method", text, warning=bool(shaky))


def _sites(sites: list[int]) -> str:
    return f"site{'s' * (len(sites) > 1)} {listed(sites, 12)}"
