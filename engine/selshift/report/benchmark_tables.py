"""A benchmark's measurements as tables, for files and for people."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from selshift.analysis.benchmark import LEVELS, Case, Measurement
from selshift.detectors.interface import GeneTable
from selshift.report.delimited import delimited
from selshift.simulation.trees import TreeStatistics, tree_statistics

_NONE = "–"


def benchmark_text(measurements: Sequence[Measurement]) -> str:
    """`benchmark.tsv`: a row for each case and method."""
    statistics = {c: tree_statistics(c.tree, c.painting) for c in cases_of(measurements)}
    records = [_record(measured, statistics[measured.case]) for measured in measurements]
    return delimited(list(records[0]), (list(record.values()) for record in records))


def cases_of(measurements: Sequence[Measurement]) -> list[Case]:
    return list(dict.fromkeys(measured.case for measured in measurements))


def titles_of(measurements: Sequence[Measurement]) -> list[str]:
    return list(dict.fromkeys(measured.title for measured in measurements))


def case_labels(measurements: Sequence[Measurement]) -> dict[Case, str]:
    """Each case by what sets it apart: its tree, its scenario or both."""
    cases = cases_of(measurements)
    if len({case.scenario for case in cases}) == 1:
        return {case: case.name for case in cases}
    if len({case.name for case in cases}) == 1:
        return {case: case.scenario.title for case in cases}
    return {case: f"{case.name}: {case.scenario.title}" for case in cases}


def auc_table(measurements: Sequence[Measurement]) -> GeneTable:
    return _pivot(
        "Precision-recall AUC (95% interval)",
        measurements,
        lambda m: "" if math.isnan(m.auc.value) else "{:.2f} ({:.2f}–{:.2f})".format(*m.auc),
    )


def discovery_table(measurements: Sequence[Measurement]) -> GeneTable:
    return _pivot(
        "At FDR 0.05: shifted sites found (false share of the calls)",
        measurements,
        lambda m: f"{_percent(m.found.value)} ({_percent(m.false_share.value)})" * (not m.refusal),
    )


def false_positive_table(measurements: Sequence[Measurement], variable: bool) -> GeneTable:
    def cell(measured: Measurement) -> str:
        rates = measured.variable_false_positives if variable else measured.false_positives
        return "" if math.isnan(rates[0]) else ", ".join(f"{100 * r:.2f}" for r in rates)

    levels = ", ".join(map(str, LEVELS))
    title = f"Percent of {'variable' if variable else 'all'} null sites with p ≤ {levels}"
    return _pivot(title, measurements, cell)


def time_table(measurements: Sequence[Measurement]) -> GeneTable:
    return _pivot(
        "Seconds of processor time",
        measurements,
        lambda m: "" if math.isnan(m.seconds) else f"{m.seconds:.{3 if m.seconds < 1 else 1}f}",
    )


def tree_table(measurements: Sequence[Measurement]) -> GeneTable:
    trees = {
        case.name: tree_statistics(case.tree, case.painting) for case in cases_of(measurements)
    }
    header = (
        "Tree",
        "Depth",
        "Tips",
        "Transitions",
        "Origins",
        "Mean branch",
        "Mean foreground branch",
        "Foreground per origin",
    )
    rows = (
        (name, *(f"{value:.4f}" if isinstance(value, float) else str(value) for value in values))
        for name, values in trees.items()
    )
    return GeneTable("Trees", header, tuple(rows))


def _pivot(
    title: str, measurements: Sequence[Measurement], cell: Callable[[Measurement], str]
) -> GeneTable:
    """Cases down and methods across, without the methods that have nothing to show."""
    cells = {(measured.case, measured.title): cell(measured) for measured in measurements}
    titles = titles_of([m for m in measurements if cells[m.case, m.title]])
    rows = (
        (label, *(cells.get((case, method)) or _NONE for method in titles))
        for case, label in case_labels(measurements).items()
    )
    return GeneTable(title, ("Case", *titles), tuple(rows))


def _percent(share: float) -> str:
    return _NONE if math.isnan(share) else f"{share:.0%}"


def _record(measured: Measurement, statistics: TreeStatistics) -> dict[str, Any]:
    case = measured.case
    record = {
        "part": case.part or None,
        "tree": case.name,
        "scenario": case.scenario.title,
        "method": measured.method,
        "title": measured.title,
        "null": measured.null,
        "shifted": measured.shifted,
        **dict(zip(("auc", "auc_low", "auc_high"), measured.auc, strict=True)),
        **{f"fpr_{a}": r for a, r in zip(LEVELS, measured.false_positives, strict=True)},
        **{
            f"fpr_variable_{level}": rate
            for level, rate in zip(LEVELS, measured.variable_false_positives, strict=True)
        },
        "calls": measured.calls,
        "found": measured.found.value,
        "true_share": 1 - measured.false_share.value,
        "false_share": measured.false_share.value,
        "seconds": measured.seconds,
        **statistics._asdict(),
        "refusal": measured.refusal or None,
    }
    return {key: _rounded(value) for key, value in record.items()}


def _rounded(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    return None if math.isnan(value) else float(f"{value:.6g}")
