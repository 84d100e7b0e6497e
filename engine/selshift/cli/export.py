"""`selshift export`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from selshift.analysis.numbering_alignment import number_sites
from selshift.analysis.storage import open_analysis
from selshift.cli.arguments import ShownMethod, numbering_options
from selshift.cli.console import say, show_notices
from selshift.report.folders import earlier_record
from selshift.report.results_folder import ANALYSIS_FILE
from selshift.runtime.errors import SelShiftError


@numbering_options
def export(
    saved: Annotated[
        Path, typer.Argument(metavar="ANALYSIS", help="A .selshift file, or a results folder.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")
    ],
    numbering: dict[str, Any],
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="The format, whatever FILE's extension.")
    ] = None,
    method: ShownMethod = None,
    fdr: Annotated[
        float | None, typer.Option(metavar="RATE", help="Call hits at this false discovery rate.")
    ] = None,
    sites: Annotated[
        str | None,
        typer.Option(
            metavar="N,N", help="A figure's alignment columns.", show_default="the strongest hits"
        ),
    ] = None,
    layout: Annotated[
        Literal["phylogram", "cladogram", "circular"], typer.Option(help="A figure's tree.")
    ] = "phylogram",
    names: Annotated[
        bool | None, typer.Option(help="Name a figure's tips.", show_default="if they fit")
    ] = None,
) -> None:
    """Turn an analysis into a table, figure or report. FILE's extension says which.

    Tables: .tsv .csv .xlsx, and all_sites.tsv in Pelican's layout
    Figure: .pdf .svg .png
    Report: .html; methods paragraph: .txt; settings: .json
    PyMOL: .pml; ChimeraX: .cxc .defattr; Jalview: .jva
    Painted tree: .nhx; for codeml .trees; for HyPhy .hyphy.nwk
    Alignment: .fasta .phy
    Rival trees: robustness.tsv, rivals.tsv, cbl.tsv, rivals.nhx, robustness.pdf
    A folder in which codeml repeats the branch-site test: a name that ends in codeml
    From a scan's folder, its Manhattan and QQ plots: .pdf .svg .png
    """
    from selshift.report import export as exports

    if earlier_record(saved).get("kind") == "scan":
        from selshift.scan import open_scan

        others = format, fdr, sites, names, *numbering.values()
        if layout != "phylogram" or any(value is not None for value in others):
            raise SelShiftError("The figure of a scan takes no option but --method.")
        open_scan(saved).save_figure(output, method)
        say(f"Wrote {output}")
        return
    saved = saved / ANALYSIS_FILE if saved.is_dir() else saved
    found = exports.format_of(output, format)
    analysis = number_sites(open_analysis(saved), **numbering)
    if found.name != "selshift" and output.exists() and output.samefile(saved):
        raise SelShiftError(f"{output} is the analysis itself. Choose another name for the export.")
    notices = exports.export(
        replace(analysis, fdr=analysis.fdr if fdr is None else fdr),
        output,
        format=found.name,
        method=method,
        sites=None if sites is None else _numbers(sites),
        layout=layout,
        names=names,
        analysis_file=saved.name,
    )
    show_notices(notices)
    say(f"Wrote {output}")


def _numbers(text: str) -> list[int]:
    try:
        return [int(word) for word in text.replace(",", " ").split()]
    except ValueError:
        raise SelShiftError(
            f"Give --sites as alignment columns, such as 89,329, and not as '{text}'."
        ) from None
