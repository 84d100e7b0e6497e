"""The files that `selshift benchmark` leaves."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from selshift.analysis.benchmark import Measurement
from selshift.data.notice import Notice
from selshift.detectors.interface import GeneTable
from selshift.report import benchmark_tables as tables
from selshift.report.folders import write_run
from selshift.report.provenance import versions
from selshift.runtime.files import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PAPER_FIGURES = {
    "4": "A shift in direction",
    "5": "Relaxation of selection",
    "6": "Confounding factors on {tree}",
}


def write_benchmark(
    measurements: Sequence[Measurement], folder: PathLike, options: Mapping[str, Any] | None = None
) -> list[Notice]:
    """Write `benchmark.tsv`, `run.json`, and each figure as PNG and SVG."""
    from selshift.report.figure.style import rendered

    contents = {"benchmark.tsv": tables.benchmark_text(measurements).encode()}
    for name, draw in _figures(_by_part(measurements)):
        for kind in "png", "svg":
            contents[f"{name}.{kind}"] = rendered(draw, kind, [], most_dpi=130)
    record = {"versions": versions(), "simulated": True, "options": options or {}}
    return write_run(folder, "benchmark", contents, record)


def summary_tables(measurements: Sequence[Measurement]) -> dict[str, GeneTable]:
    """The tables for a person to read, by a short name."""
    parts = _by_part(measurements)
    main = parts[""] or parts["4"]
    found = {
        "trees": tables.tree_table(main),
        "auc": tables.auc_table(main),
        "discoveries": tables.discovery_table(main),
        "false-positives": tables.false_positive_table(main, variable=False),
        "false-positives-variable": tables.false_positive_table(main, variable=True),
        "time": tables.time_table(parts[""] or parts["table 2"]),
    }
    if biased := parts["gbgc"]:
        for name, make in ("auc", tables.auc_table), ("discoveries", tables.discovery_table):
            found[f"{name}-gbgc"] = replace(make(biased), title=f"{found[name].title}, under gBGC")
    return found


def _by_part(measurements: Sequence[Measurement]) -> dict[str, list[Measurement]]:
    parts = defaultdict(list)
    for measured in measurements:
        parts[measured.case.part].append(measured)
    return parts


def _figures(
    parts: Mapping[str, Sequence[Measurement]],
) -> Iterator[tuple[str, Callable[[], "Figure"]]]:
    from selshift.report.figure import benchmark as figures

    if main := parts[""]:
        yield "auc", partial(figures.auc, main, "How well shifted sites are ranked")
    else:
        main = parts["4"]
        yield "figure-3", partial(figures.synthetic, parts, "Synthetic trees")
        for part, title in _PAPER_FIGURES.items():
            heading = title.format(tree=parts[part][0].case.name)
            yield f"figure-{part}", partial(figures.auc, parts[part], heading)
        yield "discoveries-gbgc", partial(figures.discoveries, parts["gbgc"], "Calls under gBGC")
    yield "discoveries", partial(figures.discoveries, main, "Calls at FDR 0.05")
    yield "false-positives", partial(figures.false_positives, main, "Variable null sites")
