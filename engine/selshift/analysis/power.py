"""What a painted tree can detect, by simulation."""

from dataclasses import dataclass, replace

import numpy as np

from selshift.analysis.analysis import check_fdr
from selshift.analysis.design import design_warnings
from selshift.analysis.detection import detect
from selshift.data.dataset import Dataset
from selshift.data.notice import Notice, counted
from selshift.detectors.interface import DEFAULT_FDR, Detector, MethodResult, Options
from selshift.detectors.registry import default_methods, detector
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift.simulation import Scenario, simulate
from selshift.simulation.accuracy import Estimate, proportion
from selshift.simulation.matching import matched_scale, with_gaps_of
from selshift.simulation.oracle import oracle_q_values

NULL_SITES, SHIFTED_SITES = 450, 50
MAX_GENES = 100

_LOW_POWER = 0.2


@dataclass(frozen=True, eq=False)
class Power:
    """How a method did on genes simulated like the user's.

    Attributes:
        results: The method's result on each gene.
        shifted: The truth, as (gene, site).
        oracle_q: The oracle's q-values in the same shape, if the scenario has an oracle.
        notices: The weaknesses of the design, and how the genes were matched to the data.
    """

    method: Detector
    scenario: Scenario
    results: tuple[MethodResult, ...]
    shifted: np.ndarray
    oracle_q: np.ndarray | None
    notices: tuple[Notice, ...]

    def found(self, fdr: float = DEFAULT_FDR) -> Estimate:
        """The share of shifted sites that the method calls."""
        return proportion(self._hits(fdr)[self.shifted])

    def false_share(self, fdr: float = DEFAULT_FDR) -> Estimate:
        """The share of its calls that are wrong."""
        return proportion(~self.shifted[self._hits(fdr)])

    def limit(self, fdr: float = DEFAULT_FDR) -> Estimate:
        """The share found by an oracle that sees every substitution."""
        if self.oracle_q is None:
            return Estimate()
        return proportion(self.oracle_q[self.shifted] <= fdr)

    def sentences(self, fdr: float = DEFAULT_FDR) -> list[str]:
        """The result in words, the main one first."""
        found, hits = self.found(fdr), self._hits(fdr)
        rule = self.method.hit_rule.format(fdr=f"{fdr:g}")
        level = f"With its own rule ({rule})" if rule else f"At a false discovery rate of {fdr:g}"
        said = [
            f"{level}, expect {self.method.title} to find about "
            f"{found.value:.0%} of shifted sites ({found.low:.0%} to {found.high:.0%})."
        ]
        if hits.any():
            said.append(
                f"It called {counted(int(hits.sum()), 'site')} in the simulation, "
                f"{(hits & ~self.shifted).sum()} of them wrongly."
            )
        if self.false_share(fdr).low > fdr:
            said.append("That is too many: on this tree, distrust its calls.")
        if self.oracle_q is not None:
            said.append(
                f"At FDR {fdr:g}, an oracle that sees every substitution finds "
                f"{self.limit(fdr).value:.0%}."
            )
        if found.value < _LOW_POWER:
            said.append("With so little power, finding no site says little about the gene.")
        said.append(
            f"This comes from {counted(len(self.results), 'simulated gene')} of "
            f"{self.shifted.shape[1]} sites, of which {self.shifted.mean():.0%} changed "
            f"({self.scenario.title}). Smaller or rarer changes are found less often."
        )
        return said

    def _hits(self, fdr: float) -> np.ndarray:
        check_fdr(fdr)
        return np.array([self.method.hits(result, fdr) for result in self.results])


def power(
    dataset: Dataset,
    method: str | None = None,
    scenario: Scenario | str = "shift",
    *,
    genes: int = 4,
    options: Options | None = None,
    job: Job | None = None,
) -> Power:
    """Run a method on genes simulated with this painted tree, divergence, alphabet and gaps.

    Args:
        genes: How many to simulate. More give a narrower interval.
        options: The method's options that differ from its defaults.
    """
    method = method or default_methods(dataset.painting)[0]
    job, chosen = job or Job(), detector(method)
    scenario = Scenario.named(scenario) if isinstance(scenario, str) else scenario
    if not 1 <= genes <= MAX_GENES:
        raise SelShiftError(f"The number of genes must be from 1 to {MAX_GENES}, not {genes}.")
    if scenario.gradient and not dataset.gradient:
        raise SelShiftError("The gradient scenario needs a continuous trait, from a trait table.")
    known = dataset.without_unknown_tips()
    if refusal := chosen.refusal(known, options):
        raise SelShiftError(refusal)
    scale, matching = matched_scale(known, job.part(0, 0.05, "Matching the alignment"))

    results, truths, oracles = [], [], []
    for index in range(genes):
        rng = job.random(9031, index)
        part = job.part(0.05, 1).part(index / genes, (index + 1) / genes, "Simulating")
        part = replace(part, seed=int(rng.integers(2**31)))
        gene = simulate(
            known.tree,
            known.painting,
            NULL_SITES,
            SHIFTED_SITES,
            scenario,
            scale=scale,
            code=known.alignment.code.number,
            oracle=True,
            job=part.part(0, 0.1),
        )
        alike = with_gaps_of(gene.dataset, known.alignment, rng)
        analysis = detect(alike, method, options={method: options or {}}, job=part.part(0.1, 1))
        results.append(analysis[method])
        truths.append(gene.shifted)
        if gene.oracle is not None:
            oracles.append(oracle_q_values(gene.oracle, gene.shifted.mean()))
    oracle_q = np.array(oracles) if oracles else None
    notices = (*design_warnings(known), matching)
    return Power(chosen, gene.truth.scenario, tuple(results), np.array(truths), oracle_q, notices)
