"""`selshift benchmark`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from selshift.cli import simulation_options as shared
from selshift.cli.arguments import (
    Calibrate,
    MethodOptions,
    Methods,
    Output,
    Seed,
    Threads,
    parse_options,
)
from selshift.cli.console import job_with_progress, say, show_notices, show_table
from selshift.cli.inputs import tree_options
from selshift.data.notice import Notice
from selshift.detectors.registry import DEFAULT_METHODS, DETECTORS
from selshift.report.folders import check_folder
from selshift.runtime.errors import SelShiftError
from selshift.simulation.scenario import SCENARIOS, Scenario


@tree_options
@shared.strength_options
def benchmark(
    trees: Annotated[list[str], typer.Argument(metavar="TREE...", help=shared.TREE_HELP)],
    output: Output,
    strengths: dict[str, float],
    inputs: dict[str, Any],
    methods: Methods = None,
    option: MethodOptions = None,
    calibrate: Calibrate = False,
    paper: Annotated[
        bool,
        typer.Option("--paper", help="Redo figures 3 to 6 and table 2 of Duchemin et al. 2023."),
    ] = False,
    slow_sites: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="The most sites given to branch-site and diffsel.",
            show_default="all, or 200 with --paper",
        ),
    ] = None,
    null: shared.Null = 1800,
    shifted: shared.Shifted = 200,
    scenario: shared.Scenarios = None,
    profiles: shared.Profiles = None,
    scale: shared.Scale = 1.0,
    code: shared.Code = 1,
    threads: Threads = None,
    seed: Seed = 1,
) -> None:
    """Measure methods on genes simulated along each tree, under each scenario."""
    from selshift.analysis.benchmark import Case
    from selshift.analysis.benchmark import benchmark as measure
    from selshift.analysis.paper import SLOW_SITES, paper_cases
    from selshift.report.benchmark_folder import summary_tables, write_benchmark
    from selshift.simulation.files import read_profiles

    check_folder(output, "benchmark")
    if paper and (scenario or strengths.keys() & SCENARIOS):
        raise SelShiftError("--paper runs the paper's own scenarios, so it takes no others.")
    scenarios = _scenarios(scenario or [""], strengths)
    options = parse_options(option)
    library = read_profiles(profiles) if profiles else None
    methods = methods or list(DETECTORS if paper else DEFAULT_METHODS)
    slow_sites = SLOW_SITES if paper and slow_sites is None else slow_sites
    with job_with_progress(threads, seed) as job:
        designs = {
            name: shared.open_design(tree, scale, inputs, job)
            for tree, name in _tree_names(trees).items()
        }
        if paper:
            cases = paper_cases(designs, null, shifted, scenarios[0])
        else:
            cases = [Case(n, *d, null, shifted, s) for n, d in designs.items() for s in scenarios]
        measured = measure(
            cases,
            methods,
            profiles=library,
            code=code,
            options=options,
            calibrate=calibrate,
            slow_sites=slow_sites,
            job=job,
        )
    settings = {
        "methods": methods,
        "method_options": options,
        "scenarios": list(dict.fromkeys(case.scenario for case in cases)),
        "profiles": profiles and profiles.name,
        "scale": scale,
        "code": code,
        "calibrate": calibrate,
        "slow_sites": slow_sites,
        "seed": seed,
    }
    show_notices(write_benchmark(measured, output, settings))
    for table in summary_tables(measured).values():
        show_table(table.title, table.header, table.rows)
    refusals = (
        f"{m.title} did not run on {m.case.name}. {m.refusal}" for m in measured if m.refusal
    )
    show_notices(Notice("method", text, warning=True) for text in dict.fromkeys(refusals))
    say(f"Wrote benchmark.tsv, run.json and the figures in {output}")


def _scenarios(names: list[str], strengths: dict[str, float]) -> list[Scenario]:
    """A strength goes to the scenarios that name it, or to all if none does."""
    named = {key for key in strengths if key in "+".join(names).lower()}
    found = (
        Scenario.named(
            n, **{k: v for k, v in strengths.items() if k in n.lower() or k not in named}
        )
        for n in names
    )
    return list(dict.fromkeys(found))


def _tree_names(trees: list[str]) -> dict[str, str]:
    """Each tree's shortest distinct name: its file's, its folder's, or else as it was typed."""
    paths = {tree: Path(tree).absolute() for tree in trees}
    for name_of in (lambda path: path.stem), (lambda path: path.parent.name):
        names = {tree: name_of(path) if path.exists() else tree for tree, path in paths.items()}
        if len(set(names.values()) - {"tree", ""}) == len(names):
            return names
    return {tree: tree for tree in trees}
