"""`selshift tree`."""

from pathlib import Path
from typing import Annotated, Any

from selshift.cli.arguments import Output, Seed, Threads
from selshift.cli.console import job_with_progress, say, show_notices, show_table
from selshift.cli.groups import panel
from selshift.cli.inputs import AlignmentFile, alignment_options
from selshift.phylogeny.options import SEARCHES, STARTS, SUPPORTS
from selshift.report.folders import check_folder
from selshift.runtime.errors import SelShiftError

_model, _search = panel("Model"), panel("Search")
_MODEL = "Such as GY+F3X4+M3, KOSI07+F+G4, GTR+G4 or LG+G4. Repeat it to rank several."
_START = f"A tree's file, or one of: {', '.join(STARTS)}."


@alignment_options
def tree(
    alignment: AlignmentFile,
    output: Output,
    inputs: dict[str, Any],
    model: Annotated[
        list[str] | None, _model("--model", "NAME", _MODEL, "GY+F3X4, or LG+G4")
    ] = None,
    rank: Annotated[bool, _model("--rank", None, "Rank the usual models, or those named.")] = False,
    matrix: Annotated[
        Path | None, _model("--matrix", "FILE", "Your rate matrix, for the model USER.")
    ] = None,
    frequencies: Annotated[
        Path | None, _model("--frequencies", "FILE", "Your frequencies, for +FU.")
    ] = None,
    start: Annotated[str, _search("--start", "TREE", _START)] = "bionj",
    search: Annotated[
        str | None,
        _search("--search", "|".join(SEARCHES), "How hard.", "thorough; spr to rank"),
    ] = None,
    fixed_topology: Annotated[
        bool, _search("--fixed-topology", None, "Fit the starting tree, and keep it.")
    ] = False,
    fixed_parameters: Annotated[
        bool, _search("--fixed-parameters", None, "Do not refit the model on the way.")
    ] = False,
    support: Annotated[
        str, _search("--support", "|".join(SUPPORTS), "The branches' labels.")
    ] = "sh-alrt",
    threads: Threads = None,
    seed: Seed = 1,
) -> None:
    """Infer a gene's tree under codon, nucleotide or amino-acid models.

    If a search is interrupted, the same command takes it up again.
    """
    from selshift.analysis.tree_inference import rank_models
    from selshift.report.tree_results import RANKING_HEADER, estimates, ranking_rows, write_tree

    check_folder(output, "tree")
    for name in "tree.nwk", "painted.nhx", "ranked.nwk":
        if (output / name).exists() and Path(start).exists() and (output / name).samefile(start):
            raise SelShiftError(f"The result would replace {start}. Choose another folder for it.")
    several = rank or len(model or ()) > 1
    with job_with_progress(threads, seed) as job:
        ranking = rank_models(
            alignment, model or (None if rank else [None]), start=start, matrix=matrix,
            frequencies=frequencies, search=search or ("spr" if several else "thorough"),
            fixed_topology=fixed_topology, fixed_parameters=fixed_parameters, support=support,
            checkpoints=output, job=job, **inputs,
        )  # fmt: skip
    best = ranking.trees[0]
    show_notices([*best.dataset.notices, *write_tree(ranking, output)])
    if len(ranking.trees) > 1:
        show_table("Models, best first", RANKING_HEADER, ranking_rows(ranking))
    rows = list(estimates(best).items())
    show_table(f"{best.model}: log-likelihood {best.lnl:.3f}", ("Parameter", "Estimate"), rows)
    say(f"\nResults are in {output}")
