"""The files that `selshift benchmark` leaves."""

import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from selshift.analysis.benchmark import Measurement
from selshift.analysis.strict_json import json_bytes
from selshift.detectors.interface import GeneTable
from selshift.report import benchmark_tables as tables
from selshift.report.provenance import versions
from selshift.runtime.files import PathLike, write_folder

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PAPER_FIGURES = {
    "4": "A shift in direction",
    "5": "Relaxation of selection",
    "6": "Confounding factors on {tree}",
}


def write_benchmark(
    measurements: Sequence[Measurement], folder: PathLike, options: Mapping[str, Any] | None = None
) -> None:
    """Write `benchmark.tsv`, `benchmark.json`, and each figure as PNG and SVG."""
    from matplotlib import rc_context

    record = {"versions": versions(), "simulated": True, "options": options or {}}
    contents = {
        "benchmark.tsv": tables.benchmark_text(measurements).encode(),
        "benchmark.json": json_bytes(record),
    }
    with rc_context({"svg.fonttype": "none"}):
        for name, figure in _figures(_by_part(measurements)):
            for kind in "png", "svg":
                figure.savefig(picture := io.BytesIO(), format=kind, dpi=130)
                contents[f"{name}.{kind}"] = picture.getvalue()
    write_folder(folder, contents)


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


def _figures(parts: Mapping[str, Sequence[Measurement]]) -> Iterator[tuple[str, "Figure"]]:
    from selshift.report import benchmark_figures as figures

    if main := parts[""]:
        yield "auc", figures.auc_figure(main, "How well shifted sites are ranked")
    else:
        main = parts["4"]
        yield "figure-3", figures.synthetic_figure(parts, "Synthetic trees")
        for part, title in _PAPER_FIGURES.items():
            shown = parts[part]
            yield f"figure-{part}", figures.auc_figure(shown, title.format(tree=shown[0].case.name))
        yield "discoveries-gbgc", figures.discovery_figure(parts["gbgc"], "Calls under gBGC")
    yield "discoveries", figures.discovery_figure(main, "Calls at FDR 0.05")
    yield "false-positives", figures.false_positive_figure(main, "Variable null sites")
