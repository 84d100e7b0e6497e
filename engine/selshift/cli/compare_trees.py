"""`selshift compare-trees`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from selshift.analysis.analysis import Analysis
from selshift.analysis.inputs.reading import Reader
from selshift.analysis.loading import load
from selshift.analysis.numbering_alignment import number_sites
from selshift.analysis.rivals.gathering import WEAK
from selshift.cli.arguments import Output, Seed, Threads, Top, detection_options, numbering_options
from selshift.cli.console import job_with_progress, say, show_notices, show_table
from selshift.cli.groups import panel
from selshift.cli.inputs import AlignmentFile, input_options, recorded
from selshift.data.dataset import Dataset
from selshift.detectors.registry import DETECTORS
from selshift.report import robustness
from selshift.report.folders import check_folder
from selshift.report.results_folder import KIND, write_results
from selshift.report.table import format_value
from selshift.runtime.errors import SelShiftError

_MOST_PRINTED_TREES = 12
_MOST_PRINTED_NOTICES = 20


_rival = panel("Rivals")


@input_options
@detection_options
@numbering_options
def compare_trees(
    alignment: AlignmentFile,
    trees: Annotated[
        list[Path],
        typer.Argument(metavar="TREE...", help="Files of trees. The first tree has the painting."),
    ],
    output: Output,
    detection: dict[str, Any],
    inputs: dict[str, Any],
    numbering: dict[str, Any],
    burn_in: Annotated[
        float, _rival("--burn-in", "SHARE", "Skip this share of each file's trees.")
    ] = 0,
    sample: Annotated[
        int | None, _rival("--sample", "N", "Take N evenly spaced trees from each file.", "all")
    ] = None,
    infer: Annotated[bool, _rival("--infer", None, "Add the maximum-likelihood tree.")] = False,
    rearrange: Annotated[
        int, _rival("--rearrange", "N", "Add up to N trees that differ at one weak branch.")
    ] = 0,
    move: Annotated[
        list[str] | None,
        _rival("--move", "TIP,TIP=TIP,TIP", "Add the tree with one clade moved beside another."),
    ] = None,
    species_tree: Annotated[
        Path | None, _rival("--species-tree", "FILE", "Add the tree reconciled with this one.")
    ] = None,
    species: Annotated[
        Path | None, _rival("--species", "FILE", "A table of genes and their species.")
    ] = None,
    weak: Annotated[
        float, _rival("--weak", "SUPPORT", "The support, from 0 to 1, below which to rearrange.")
    ] = WEAK,
    model: Annotated[
        str | None, _rival("--model", "NAME", "For lengths and likelihoods.", "GTR+G4, or LG+G4")
    ] = None,
    top: Top = 20,
    threads: Threads = None,
    seed: Seed = 1,
) -> None:
    """Find which sites stay hits under other trees."""
    from selshift.analysis.rivals import running

    check_folder(output, KIND)
    rivals: dict[str, Any] = {
        "burn_in": burn_in, "sample": sample, "infer": infer, "rearrange": rearrange,
        "moves": [_move(text) for text in move or ()], "species_tree": species_tree,
        "species": species, "weak": weak, "model": model,
    }  # fmt: skip
    with job_with_progress(threads, seed) as job:
        dataset = load(alignment, trees[0], **{"tree_number": 1} | inputs, job=job.part(0, 0.02))
        show_notices(dataset.notices)
        numbered = number_sites(Analysis(dataset), **numbering)
        pairs = _paml_numbers(alignment, trees[0], dataset) | inputs.get("pairs", {})
        analysis = running.compare_trees(
            dataset, trees, **detection, **rivals, pairs=pairs, job=job.part(0.02, 1)
        )
    analysis = replace(analysis, reference=numbered.reference, untrimmed=numbered.untrimmed)
    options = {"threads": job.threads, **recorded(inputs | rivals)}
    written = write_results(analysis, output, options)
    _show(analysis, top)
    show_notices(written)
    say(f"\nResults are in {output}")


def _paml_numbers(alignment: Path, tree: Path, dataset: Dataset) -> dict[str, str]:
    """If the first tree numbers its tips by the sequences' order, so may the others."""
    reader = Reader()
    if not reader.tree(tree, 1).numbered or any(map(str.isdecimal, dataset.tree.tip_names)):
        return {}
    names = reader.sequences(alignment, "alignment").names
    return {str(number): name for number, name in enumerate(names, 1)}


def _move(text: str) -> tuple[str, str]:
    clade, _, beside = text.partition("=")
    if not (clade.strip() and beside.strip()):
        raise SelShiftError(f"Write a move as TIPS=TIPS, such as A,B=C, and not as {text!r}.")
    return clade.strip(), beside.strip()


def _show(analysis: Analysis, top: int) -> None:
    comparison = robustness.comparison_of(analysis)
    notices = robustness.tree_notices(comparison)
    # No refusal goes unsaid, however many trees lack a clade.
    most = len(comparison.notices) + _MOST_PRINTED_NOTICES
    show_notices([analysis.dataset.notices[-1], *notices[:most]])
    if notices[most:]:
        say(f"{len(notices) - most:,} more warnings are in rivals.tsv and run.json.")
    for method in comparison.methods:
        show_notices(analysis[method].notices)
        table, matrix = (
            robustness.tree_table(analysis, method),
            robustness.site_matrix(analysis, method),
        )
        show_table(f"{DETECTORS[method].title} under each tree", table.header, table.rows)
        shown = min(len(comparison.trees), _MOST_PRINTED_TREES)
        header = ["Site", "Found by", *(f"{matrix.quantity} #{n + 1}" for n in range(shown))]
        rows = [
            [
                str(site),
                robustness.found_by_text(hits),
                *(
                    format_value(v, matrix.kind) + "*" * hit
                    for v, hit in zip(values[:shown], hits.tolist(), strict=False)
                ),
            ]
            for site, values, hits in zip(
                matrix.sites[:top], matrix.values, matrix.hits, strict=False
            )
        ]
        show_table(f"{robustness.verdict(analysis, method)} * marks a hit.", header, rows)
