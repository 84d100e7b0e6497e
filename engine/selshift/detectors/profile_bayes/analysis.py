"""Profile Bayes from end to end."""

import math
from typing import Any

import numpy as np

from selshift.data.dataset import Dataset
from selshift.data.notice import Notice
from selshift.detectors.calibration import NullSample, NullTail
from selshift.detectors.interface import GeneTable, MethodResult
from selshift.detectors.profile_bayes.changes import gainers, kinds_of_change, towards_gc
from selshift.detectors.profile_bayes.design import Design
from selshift.detectors.profile_bayes.detector import PROFILE_BAYES
from selshift.detectors.profile_bayes.fitting import Fit, fit_gene
from selshift.detectors.profile_bayes.hypotheses import NULL_KINDS, SHIFT_KINDS
from selshift.detectors.profile_bayes.mixtures import shares
from selshift.detectors.profile_bayes.model import GeneModel
from selshift.detectors.profile_bayes.null_sample import sample_size, simulate_null
from selshift.detectors.profile_bayes.profiles import estimate_profiles, profiles_if_shifted
from selshift.detectors.statistics import benjamini_hochberg
from selshift.runtime.job import Job

_DESCRIBED_P = 0.1
_NOTABLE_GBGC, _NOTABLE_GBGC_P = 1.0, 0.01


class FittedGene:
    """The model of a data set, from which everything that Profile Bayes gives is derived."""

    def __init__(self, dataset: Dataset, job: Job) -> None:
        alignment = dataset.alignment
        self.dataset = dataset
        self.tested = (alignment.alphabet.residues[alignment.tokens] >= 0).any(axis=0)
        self.tokens = alignment.tokens[:, self.tested]
        self.fit = fit_gene(Design.of(dataset), self.tokens, job)

    def null_sample(self, job: Job) -> NullSample:
        return simulate_null(self.dataset, self.fit, self.tokens, job)

    def scores_of(self, null: NullSample, job: Job) -> np.ndarray:
        return self.fit.model.score(null.dataset.alignment.tokens, job)

    def result(self, tail: NullTail | None, job: Job) -> MethodResult:
        """Without a `tail` there are no p-values, and no profiles either, which saves time."""
        dataset, fit, tested = self.dataset, self.fit, self.tested
        scores = fit.log_bayes_factors / np.log(10)
        columns = {"score": scores, "posterior": fit.posteriors}
        described, gene, profiles = scores > 0, _gene(dataset, fit.model), []
        if tail:
            p = tail.p_values(scores)
            columns |= {"p": p, "q": benjamini_hochberg(p)}
            described = (p <= _DESCRIBED_P) & described | (columns["q"] <= _DESCRIBED_P)
            gene = {"p": float(columns["q"].min()), **gene, "simulated_sites": len(tail.scores)}
            for values in estimate_profiles(fit, job):
                profiles.append(_in_every_condition(dataset, fit.model.design, values, tested))
        for key, words in _described(dataset, fit, np.flatnonzero(described), job).items():
            columns[key] = _at_every_site(words, described)
        return MethodResult(
            {key: _at_every_site(values, tested) for key, values in columns.items()},
            np.where(tested, "", "no residues"),
            profiles=profiles[0] if profiles else None,
            profile_intervals=profiles[1] if profiles else None,
            gene=gene,
            tables=(_gene_table(gene),) if tail else (),
            notices=_notices(gene),
        )


def analyse(dataset: Dataset, job: Job) -> tuple[MethodResult, NullSample]:
    num_sites = dataset.alignment.num_sites
    costs = np.array([0, 2, 0, 0, 0.3]) * num_sites
    marks = np.cumsum(costs + np.array([0, 700, 200, sample_size(num_sites), 0]))
    fitting, simulating, scoring, ending = map(
        job.part, marks[:-1] / marks[-1], marks[1:] / marks[-1]
    )
    gene = FittedGene(dataset, fitting)
    null = gene.null_sample(simulating)
    tail = NullTail.of(gene.scores_of(null, scoring), null.log_weights, PROFILE_BAYES.tail_decay)
    return gene.result(tail, ending), null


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


def _described(dataset: Dataset, fit: Fit, sites: np.ndarray, job: Job) -> dict[str, np.ndarray]:
    """The change that these sites would have made, if they shifted."""
    design = fit.model.design
    apart = design.contrasts.argmax(axis=1)[fit.evidence.contrasts[sites]]
    sides = profiles_if_shifted(fit, sites, job)
    kinds = shares(fit.evidence.shift[sites] + np.log(fit.model.shift_weights))
    neutral = kinds[:, [SHIFT_KINDS.index(f"selection_{way}") for way in ("gained", "lost")]]
    # Where the first condition stands apart, the change is from it to the rest.
    for values in sides, neutral:
        values[apart == 0] = values[apart == 0, ::-1]
    before, after = sides.swapaxes(0, 1)
    words = {
        "change": kinds_of_change(before, after, neutral),
        "gained": gainers(before, after),
        "lost": gainers(after, before),
    }
    if design.num_conditions > 2:
        names = [dataset.painting.conditions[each].name for each in design.painted]
        words["condition"] = np.array([f"all but {names[0]}", *names[1:]])[apart]
    if not design.is_codon:
        words["towards_gc"] = np.where(towards_gc(design.code, before, after), "yes", "no")
    return words


def _gene(dataset: Dataset, model: GeneModel) -> dict[str, Any]:
    design, neutral = model.design, model.neutral
    names = [dataset.painting.conditions[each].name for each in design.painted]
    strengths, errors = neutral.gbgc.tolist(), neutral.gbgc_errors.tolist()
    return {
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
    }


def _gene_table(gene: dict[str, Any]) -> GeneTable:
    rows = [
        ("Any site shifted", "", f"{gene['p']:.2g}"),
        ("Share of sites that shifted", f"{gene['shifted_share']:.1%}", ""),
    ]
    rows += [
        (
            f"gBGC in {each['condition']}, relative to {gene['gbgc_reference']}",
            f"B = {each['strength']:z.2f} ± {each['standard_error']:.2f}",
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
