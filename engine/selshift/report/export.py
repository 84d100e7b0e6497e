"""Every kind of file that an analysis can be turned into."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from selshift.analysis.analysis import Analysis
from selshift.analysis.storage import analysis_bytes
from selshift.analysis.strict_json import json_bytes
from selshift.data.notice import Notice, counted, listed
from selshift.formats import writers
from selshift.formats.files import checksum
from selshift.report import robustness, viewers
from selshift.report.choices import ExportOptions, consistent
from selshift.report.codeml_folder import codeml_files
from selshift.report.delimited import delimited, table_text
from selshift.report.layout import STYLES, Style
from selshift.report.methods_text import methods_text
from selshift.report.pelican_table import all_sites_text
from selshift.report.provenance import run_record
from selshift.report.table import site_table
from selshift.report.tracks import leading_method
from selshift.runtime.errors import SelShiftError
from selshift.runtime.files import PathLike, write_file, write_folder
from selshift.runtime.job import Job

Group = Literal["Table", "Figure", "Report", "Viewer", "Data", "Rivals"]


@dataclass(frozen=True)
class _Request:
    """What a writer gets. It may add to `notices`."""

    analysis: Analysis
    choices: ExportOptions
    job: Job
    notices: list[Notice]


@dataclass(frozen=True)
class Format:
    """A kind of export.

    Attributes:
        name: As typed after `--format`.
        endings: The ends of file names that choose it, the usual one first.
        write: Gives the file's content, or a folder's files by name.
        needs_results: Whether a method must have been run.
    """

    name: str
    group: Group
    title: str
    endings: tuple[str, ...]
    write: Callable[[_Request], str | bytes | dict[str, bytes]]
    needs_results: bool = False


def _table(separator: str) -> Callable[[_Request], str]:
    return lambda request: table_text(site_table(request.analysis), separator)


def _workbook(request: _Request) -> bytes:
    from selshift.report.spreadsheet import workbook_bytes

    return workbook_bytes(request.analysis)


def _figure(kind: str) -> Callable[[_Request], bytes]:
    def write(request: _Request) -> bytes:
        from selshift.report.figure.page import paper_figure
        from selshift.report.figure.style import rendered

        analysis, choices, job = request.analysis, request.choices, request.job
        return rendered(lambda: paper_figure(analysis, choices, job), kind, request.notices)

    return write


def _robustness_figure(kind: str) -> Callable[[_Request], bytes]:
    def write(request: _Request) -> bytes:
        from selshift.report.figure.robustness import robustness_figure
        from selshift.report.figure.style import rendered

        draw = partial(robustness_figure, request.analysis, request.choices.method)
        return rendered(draw, kind, request.notices)

    return write


def _rows(rows: Callable[[Analysis], robustness.Rows]) -> Callable[[_Request], str]:
    return lambda request: delimited(*rows(request.analysis))


def _page(request: _Request) -> str:
    from selshift.report.web_page import html_report

    return html_report(request.analysis, request.choices, request.notices, request.job)


def _methods(request: _Request) -> str:
    return str(methods_text(request.analysis, request.choices.analysis_file))


def _structure(script: Callable[[Analysis, str], str]) -> Callable[[_Request], str]:
    def write(request: _Request) -> str:
        analysis, reference = request.analysis, request.analysis.reference
        method = leading_method(analysis, request.choices.method)
        if reference is None:
            text = (
                "There is no reference, so residues are numbered by alignment column, which a "
                "structure rarely is. Number the sites by the structure's sequence (--reference)."
            )
            request.notices.append(Notice("method", text, warning=True))
        elif lost := [site for site in analysis.hits(method) if not reference.positions[site - 1]]:
            text = f"{reference.name} has a gap at {counted(len(lost), 'hit')}, left out here: "
            request.notices.append(Notice("method", f"{text}{listed(sorted(lost))}.", True))
        return script(analysis, method)

    return write


def _tree(text: Callable[..., str]) -> Callable[[_Request], str]:
    return lambda request: text(request.analysis.dataset.tree, request.analysis.dataset.painting)


def _alignment(text: Callable[..., str]) -> Callable[[_Request], str]:
    return lambda request: text(request.analysis.dataset.alignment)


# fmt: off
FORMATS = {found.name: found for found in (
    Format("tsv", "Table", "Sites, tab-separated", (".tsv",), _table("\t")),
    Format("csv", "Table", "Sites, comma-separated", (".csv",), _table(",")),
    Format("xlsx", "Table", "Sites, Excel workbook", (".xlsx",), _workbook),
    Format("pelican", "Table", "Sites, in Pelican's layout", ("all_sites.tsv",),
           lambda request: all_sites_text(request.analysis), True),
    Format("pdf", "Figure", "Figure, PDF", (".pdf",), _figure("pdf")),
    Format("svg", "Figure", "Figure, SVG", (".svg",), _figure("svg")),
    Format("png", "Figure", "Figure, PNG", (".png",), _figure("png")),
    Format("html", "Report", "Report, as a web page", (".html", ".htm"), _page, True),
    Format("methods", "Report", "Methods paragraph", (".txt", ".md"), _methods, True),
    Format("json", "Report", "Settings and gene-level results", (".json",),
           lambda request: json_bytes(run_record(request.analysis))),
    Format("pymol", "Viewer", "PyMOL script", (".pml",), _structure(viewers.pymol_script), True),
    Format("chimerax", "Viewer", "ChimeraX script", (".cxc",),
           _structure(viewers.chimerax_script), True),
    Format("defattr", "Viewer", "ChimeraX attributes", (".defattr",),
           _structure(viewers.chimerax_attributes), True),
    Format("jalview", "Viewer", "Jalview annotations", (".jva", ".annotations"),
           lambda request: viewers.jalview_annotations(request.analysis), True),
    Format("nhx", "Data", "Painted tree, NHX", (".nhx", ".nwk", ".newick", ".tree"),
           _tree(writers.nhx_text)),
    Format("paml", "Data", "Painted tree, for codeml", (".trees",), _tree(writers.paml_text)),
    Format("hyphy", "Data", "Painted tree, for HyPhy", (".hyphy.nwk",), _tree(writers.hyphy_text)),
    Format("fasta", "Data", "Alignment, FASTA", (".fasta", ".fa", ".fas"),
           _alignment(writers.fasta_text)),
    Format("phylip", "Data", "Alignment, PHYLIP", (".phy", ".phylip"),
           _alignment(writers.phylip_text)),
    Format("codeml", "Data", "Branch-site test, as a folder for codeml", ("codeml",),
           lambda request: codeml_files(request.analysis)),
    Format("robustness", "Rivals", "Sites under each tree", ("robustness.tsv",),
           _rows(robustness.robustness_rows)),
    Format("rivals", "Rivals", "Table of the trees", ("rivals.tsv",),
           _rows(robustness.record_rows)),
    Format("cbl", "Rivals", "Conflicting branch lengths", ("cbl.tsv",),
           _rows(robustness.conflict_rows)),
    Format("rivals-nhx", "Rivals", "Painted trees, NHX", ("rivals.nhx",),
           lambda request: robustness.rivals_text(request.analysis)),
    *(Format(f"robustness-{kind}", "Rivals", f"Figure, {kind.upper()}", (f"robustness.{kind}",),
             _robustness_figure(kind)) for kind in ("pdf", "svg", "png")),
    Format("selshift", "Data", "The whole analysis", (".selshift",),
           lambda request: analysis_bytes(request.analysis)),
)}
# fmt: on


def export(
    analysis: Analysis,
    path: PathLike,
    *,
    format: str | None = None,
    method: str | None = None,
    sites: Sequence[int] | None = None,
    layout: Style = "phylogram",
    names: bool | None = None,
    analysis_file: str = "analysis.selshift",
    job: Job | None = None,
) -> list[Notice]:
    """Write a table, figure, report, viewer's script, tree or alignment, and return any warnings.

    Results always go with the tree and painting that gave them, whatever was edited since.

    Args:
        format: As after `--format`; by default it follows the end of `path`.
        method: The run that picks the sites and gives profiles and a structure's scores.
        sites: The columns of a figure, from 1; by default the strongest hits.
        layout: "phylogram", "cladogram" or "circular".
        names: Whether a figure names the tips; by default it does if they fit.
        analysis_file: What the commands that repeat the analysis call the saved analysis.
    """
    found, job = format_of(path, format), job or Job()
    if layout not in STYLES:
        raise SelShiftError(f"There is no layout '{layout}'. The layouts are {listed(STYLES)}.")
    if found.needs_results:
        leading_method(analysis, method)
    choices = ExportOptions(method, sites, layout, names, analysis_file)
    shown, notices = analysis, list[Notice]()
    if found.group == "Rivals":
        if not robustness.comparison_of(analysis).belongs_to(analysis.dataset):
            text = "The tree or painting has changed. This export has those that were compared."
            notices.append(Notice("method", text, warning=True))
    elif found.name != "selshift" and (found.group != "Data" or method):
        shown, notices = consistent(analysis, "pelican" if found.name == "pelican" else method)
    content = found.write(_Request(shown, choices, job, notices))
    job.check()
    if isinstance(content, dict):
        write_folder(path, content)
    else:
        _check_not_an_input(analysis, Path(path))
        write_file(path, content.encode(errors="replace") if isinstance(content, str) else content)
    return notices


def _check_not_an_input(analysis: Analysis, path: Path) -> None:
    sources = analysis.dataset.sources + (
        analysis.comparison.sources if analysis.comparison else ()
    )
    if any(source.name == path.name and source.sha256 == checksum(path) for source in sources):
        raise SelShiftError(f"{path} is one of the inputs. Choose another name for the export.")


def format_of(path: PathLike, name: str | None = None) -> Format:
    """The format of this name, or else the one with the longest ending that the file has."""
    if name is not None:
        if name.lower() not in FORMATS:
            raise SelShiftError(
                f"There is no format '{name}'. The formats are {', '.join(FORMATS)}."
            )
        return FORMATS[name.lower()]
    by_ending = {ending: found for found in FORMATS.values() for ending in found.endings}
    if endings := [ending for ending in by_ending if Path(path).name.lower().endswith(ending)]:
        return by_ending[max(endings, key=len)]
    usual = ", ".join(found.endings[0] for found in FORMATS.values())
    raise SelShiftError(
        f"The name '{Path(path).name}' does not say what to export. End it with one of {usual}."
    )
