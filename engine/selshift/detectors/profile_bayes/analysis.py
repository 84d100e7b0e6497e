"""Profile Bayes from end to end."""

import math
from typing import Any

import numpy as np

from selshift.data.dataset import Dataset
from selshift.data.notice import Notice
from selshift.detectors.calibration import NullSample
from selshift.detectors.interface import GeneTable, MethodResult
from selshift.detectors.profile_bayes.changes import gainers, kinds_of_change, towards_gc
from selshift.detectors.profile_bayes.design import Design
from selshift.detectors.profile_bayes.fitting import Fit, fit_gene
from selshift.detectors.profile_bayes.hypotheses import NULL_KINDS, SHIFT_KINDS
from selshift.detectors.profile_bayes.model import GeneModel
from selshift.detectors.profile_bayes.null_sample import SIMULATED_SITES, simulate_null
from selshift.detectors.profile_bayes.profiles import Profiles, estimate_profiles
from selshift.detectors.statistics import benjamini_hochberg
from selshift.runtime.job import Job

_NOTABLE_GBGC, _NOTABLE_GBGC_P = 1.0, 0.01


def null_sample(dataset: Dataset, job: Job) -> NullSample:
    """The sample that `analyse` gives, for calibrating other detectors without its results."""
    tokens = dataset.alignment.tokens[:, _untested(dataset) == ""]
    fit = fit_gene(Design.of(dataset), tokens, job.part(0, 0.9))
    return simulate_null(dataset, fit, tokens, job.part(0.9, 1))


def analyse(dataset: Dataset, job: Job) -> tuple[MethodResult, NullSample]:
    untested = _untested(dataset)
    tested = untested == ""
    tokens = dataset.alignment.tokens[:, tested]
    costs = np.array([0, 2, 0.3, 0, 0]) * tokens.shape[1] + [0, 700, 0, 200, SIMULATED_SITES]
    marks = costs.cumsum() / costs.sum()
    fitting, estimating, simulating, scoring = map(job.part, marks[:-1], marks[1:])

    fit = fit_gene(Design.of(dataset), tokens, fitting)
    model = fit.model
    scores = model.log_bayes_factors(fit.evidence)
    chances = model.posteriors(scores)
    profiles = estimate_profiles(model, fit.histories, fit.evidence, chances, estimating)
    null = simulate_null(dataset, fit, tokens, simulating)
    # Without a shift a Bayes factor has mean 1, so its tail falls at least as its reciprocal.
    tail = null.tail(model.score(null.dataset.alignment.tokens, scoring), decay=1.0)
    p = tail.p_values(scores)
    q = benjamini_hochberg(p)

    columns = {"score": scores / np.log(10), "posterior": chances, "p": p, "q": q}
    for key, words in _described(dataset, fit, profiles).items():
        columns[key] = np.where((scores > 0) & (p <= 0.1), words, "")
    gene = _gene(dataset, model, float(q.min()))
    result = MethodResult(
        columns={key: _at_every_site(values, tested) for key, values in columns.items()},
        untested=untested,
        profiles=_in_every_condition(dataset, model.design, profiles.centres, tested),
        profile_intervals=_in_every_condition(dataset, model.design, profiles.intervals, tested),
        gene=gene,
        tables=(_gene_table(gene),),
        notices=_notices(gene),
    )
    return result, null


def _untested(dataset: Dataset) -> np.ndarray:
    alignment = dataset.alignment
    is_known = alignment.alphabet.residues[alignment.tokens] >= 0
    return np.where(is_known.any(axis=0), "", "no residues")


def _at_every_site(values: np.ndarray, tested: np.ndarray) -> np.ndarray:
    blank = "" if values.dtype.kind == "U" else np.nan
    whole = np.full((len(tested), *values.shape[1:]), blank, values.dtype)
    whole[tested] = values
    return whole


def _in_every_condition(
    dataset: Dataset, design: Design, values: np.ndarray, tested: np.ndarray
) -> np.ndarray:
    whole = np.full((len(tested), dataset.painting.num_conditions, *values.shape[2:]), np.nan)
    whole[np.ix_(tested, design.painted)] = values
    return whole


def _described(dataset: Dataset, fit: Fit, profiles: Profiles) -> dict[str, np.ndarray]:
    """The change that each site would have made, if it shifted."""
    design = fit.model.design
    apart = design.contrasts.argmax(axis=1)[fit.evidence.contrasts]
    # Where the first condition stands apart, the change is from it to the rest.
    sides = np.where((apart == 0)[:, None, None], profiles.if_shifted[:, ::-1], profiles.if_shifted)
    before, after = sides.swapaxes(0, 1)
    words = {
        "change": kinds_of_change(before, after),
        "gained": gainers(before, after),
        "lost": gainers(after, before),
    }
    if design.num_conditions > 2:
        names = [dataset.painting.conditions[each].name for each in design.painted]
        words["condition"] = np.array([f"all but {names[0]}", *names[1:]])[apart]
    if not design.is_codon:
        words["towards_gc"] = np.where(towards_gc(design.code, before, after), "yes", "no")
    return words


def _gene(dataset: Dataset, model: GeneModel, p: float) -> dict[str, Any]:
    design, neutral = model.design, model.neutral
    names = [dataset.painting.conditions[each].name for each in design.painted]
    strengths, errors = neutral.gbgc.tolist(), neutral.gbgc_errors.tolist()
    return {
        "p": p,
        "shifted_share": model.shifted_share,
        "site_kinds": dict(zip(NULL_KINDS + SHIFT_KINDS, model.kind_weights.tolist(), strict=True)),
        "gbgc_reference": names[0],
        "gbgc_from": "synonymous changes" if design.is_codon else "amino-acid changes",
        "gbgc": [
            {
                "condition": name,
                "strength": strength,
                "standard_error": error,
                "p": math.erfc(abs(strength) / error / math.sqrt(2)),
            }
            for name, strength, error in zip(names[1:], strengths[1:], errors[1:], strict=True)
        ],
        "simulated_sites": SIMULATED_SITES,
    }


def _gene_table(gene: dict[str, Any]) -> GeneTable:
    rows = [
        ("Any site shifted", "", f"{gene['p']:.2g}"),
        ("Share of sites that shifted", f"{gene['shifted_share']:.1%}", ""),
    ]
    rows += [
        (
            f"gBGC in {each['condition']}, relative to {gene['gbgc_reference']}",
            f"B = {each['strength']:.2f} ± {each['standard_error']:.2f}",
            f"{max(each['p'], 1e-300):.2g}",
        )
        for each in gene["gbgc"]
    ]
    return GeneTable("The gene as a whole", ("Quantity", "Estimate", "p"), tuple(rows))


def _notices(gene: dict[str, Any]) -> tuple[Notice, ...]:
    is_rough = gene["gbgc_from"] != "synonymous changes"
    advice = (
        "Profile Bayes allows for it, but proteins measure it roughly: check the hits marked as "
        "moving towards GC, and give codons if you have them."
        if is_rough
        else "Profile Bayes allows for it; other methods may mistake it for selection."
    )
    return tuple(
        Notice(
            "method",
            f"The {gene['gbgc_from']} lean {'towards' if each['strength'] > 0 else 'away from'} "
            f"G and C in {each['condition']}, as under a change in biased gene conversion "
            f"(B = {each['strength']:.1f}). {advice}",
            warning=is_rough,
        )
        for each in gene["gbgc"]
        if abs(each["strength"]) > _NOTABLE_GBGC and each["p"] < _NOTABLE_GBGC_P
    )
