"""The regressions and files of `selshift tree-experiment`."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from selshift.analysis.rivals.experiment import Design, Trial
from selshift.data.notice import Notice
from selshift.detectors.branch_site.detector import CALL_LEVELS
from selshift.detectors.interface import GeneTable
from selshift.formats.writers import newick_text
from selshift.report.delimited import delimited
from selshift.report.figure.style import rendered
from selshift.report.folders import write_run
from selshift.report.provenance import versions
from selshift.report.tracks import HIT_COLOUR
from selshift.runtime.files import PathLike


class Regression(NamedTuple):
    """By least squares, with an intercept. All NaN if the response never varies."""

    r2: float
    slope: float
    bic: float

    @classmethod
    def of(cls, response: np.ndarray, *predictors: np.ndarray) -> "Regression":
        if not np.ptp(response):
            return cls(np.nan, np.nan, np.nan)
        count, design = len(response), np.column_stack([np.ones(len(response)), *predictors])
        coefficients = np.linalg.lstsq(design, response)[0]
        variance = np.mean((response - design @ coefficients) ** 2)
        bic = count * np.log(variance) + design.shape[1] * np.log(count)
        return cls(1 - variance / response.var(), coefficients[1], bic)


class Means(NamedTuple):
    """Over the replicates: four arrays by foreground, and four by foreground and wrong tree."""

    length: np.ndarray
    age: np.ndarray
    sensitivity: np.ndarray
    specificity: np.ndarray
    cbl: np.ndarray
    lnl_loss: np.ndarray
    sensitivity_loss: np.ndarray
    specificity_gain: np.ndarray

    @classmethod
    def of(cls, trials: Iterable[Trial], scheme: str, level: int) -> "Means":
        cells: dict[tuple[int, int, int], list[tuple[float, ...]]] = {}
        for t in trials:
            if t.scheme == scheme:
                values = t.length, t.age, t.sensitivity[level], t.specificity[level], t.cbl, t.lnl
                cells.setdefault((t.first, t.last, t.tree), []).append(values)
        means = {key: np.mean(values, axis=0) for key, values in cells.items()}
        true = np.array([values for key, values in means.items() if not key[2]])
        changes = np.array([v - means[key[0], key[1], 0] for key, v in means.items() if key[2]])
        length, age, sensitivity, specificity = true.T[:4]
        found, spared, cbl, lnl = changes.T[2:]
        return cls(length, age, sensitivity, specificity, cbl, -lnl, -found, spared)


def _bic_gain(m: Means) -> float:
    return (
        Regression.of(m.sensitivity, m.length).bic
        - Regression.of(m.sensitivity, m.length, m.age).bic
    )


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else np.nan


# With the paper's figure, for scheme W at BEB > 0.95, where its text gives one.
_FINDINGS: tuple[tuple[str, str, Callable[[Means], float]], ...] = (
    ("Mean sensitivity, true tree", "", lambda m: m.sensitivity.mean()),
    ("Highest sensitivity", "", lambda m: m.sensitivity.max()),
    ("Lowest specificity", "", lambda m: m.specificity.min()),
    ("r², sensitivity on length", "0.85", lambda m: Regression.of(m.sensitivity, m.length).r2),
    ("r², on length and age", "0.90", lambda m: Regression.of(m.sensitivity, m.length, m.age).r2),
    ("ΔBIC in favour of adding age", "6.1", _bic_gain),
    ("Greatest loss of sensitivity", "> 0.15", lambda m: m.sensitivity_loss.max()),
    ("Mean loss without CBL", "about 0", lambda m: _mean(m.sensitivity_loss[m.cbl == 0])),
    ("Loss for each unit of CBL", "", lambda m: Regression.of(m.sensitivity_loss, m.cbl).slope),
    ("r², loss on CBL", "0.87", lambda m: Regression.of(m.sensitivity_loss, m.cbl).r2),
    ("r², loss on ΔlnL", "0.50", lambda m: Regression.of(m.sensitivity_loss, m.lnl_loss).r2),
    (
        "Specificity gained per unit of CBL",
        "> 0",
        lambda m: Regression.of(m.specificity_gain, m.cbl).slope,
    ),
    ("r², specificity on CBL", "0.45", lambda m: Regression.of(m.specificity_gain, m.cbl).r2),
)


def findings(trials: Sequence[Trial]) -> GeneTable:
    replicates = {trial.scheme: trial.replicate for trial in trials}
    means = {
        f"{scheme}, BEB > {threshold}": Means.of(trials, scheme, level)
        for scheme in replicates
        for level, threshold in enumerate(CALL_LEVELS)
    }
    rows = tuple(
        (title, paper, *(f"{measure(each):z.3f}".replace("nan", "NA") for each in means.values()))
        for title, paper, measure in _FINDINGS
    )
    sizes = " and ".join(f"{count} of scheme {scheme}" for scheme, count in replicates.items())
    title = f"Simulated genes; replicates: {sizes}; {len(trials):,} fits"
    return GeneTable(title, ("Quantity", "Paper (W, 0.95)", *means), rows)


def write_experiment(
    design: Design, trials: Sequence[Trial], folder: PathLike, seed: int
) -> list[Notice]:
    rates = [f"{name}_{level}" for name in Trial._fields[-2:] for level in CALL_LEVELS]
    rows = ((*trial[:-2], *trial.sensitivity, *trial.specificity) for trial in trials)
    table, trees = findings(trials), [design.tree, *(edit.tree for edit in design.wrong)]
    contents = {
        "trials.tsv": delimited([*Trial._fields[:-2], *rates], rows).encode(),
        "trees.nwk": "".join(map(newick_text, trees)).encode(),
        "experiment.pdf": rendered(lambda: _figure(Means.of(trials, "W", 0)), "pdf", []),
    }
    record = {"versions": versions(), "seed": seed, "findings": table}
    return write_run(folder, "tree-experiment", contents, record)


def _figure(means: Means) -> Figure:
    figure = Figure((7, 2.3), layout="constrained")
    figure.suptitle(f"Simulated genes, scheme W, BEB > {CALL_LEVELS[0]}", weight="bold")
    panels = (
        (means.length, means.sensitivity, "Foreground length", "Sensitivity"),
        (means.cbl, means.sensitivity_loss, "Conflicting branch length", "Loss of sensitivity"),
        (means.lnl_loss, means.sensitivity_loss, "Loss of log-likelihood", "Loss of sensitivity"),
    )
    for axes, (x, y, x_title, y_title) in zip(figure.subplots(1, 3), panels, strict=True):
        axes.plot(x, y, "o", ms=2.5, color=HIT_COLOUR)
        axes.set(xlabel=x_title, ylabel=y_title, title=f"r² = {Regression.of(y, x).r2:.2f}")
    return figure
