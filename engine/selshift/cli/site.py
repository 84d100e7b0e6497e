"""`selshift site`."""

from typing import Annotated, Any

import typer

from selshift.analysis.storage import open_analysis
from selshift.cli.arguments import AnalysisFile, ShownMethod, Threads
from selshift.cli.console import job_with_progress, show_notices, show_table, show_text
from selshift.report.choices import consistent
from selshift.report.table import format_value
from selshift.report.tracks import leading_method


def site(
    saved: AnalysisFile,
    number: Annotated[int, typer.Argument(metavar="SITE", help="A column of the alignment.")],
    method: ShownMethod = None,
    leave_out: Annotated[
        bool, typer.Option("--leave-out", help="Run the method again without each origin.")
    ] = False,
    threads: Threads = None,
) -> None:
    """Print the evidence for one site, and the reasons to doubt it."""
    from selshift.analysis.evidence import site_evidence
    from selshift.analysis.evidence.leave_out import leave_origins_out

    analysis, notices = consistent(open_analysis(saved), method)
    method = leading_method(analysis, method)
    show_notices(notices)
    with job_with_progress(threads, 1) as job:
        evidence = site_evidence(analysis, number, method, job=job.inner())
        check = leave_origins_out(analysis, method, number, job=job) if leave_out else None
    rows = (
        (each.condition.name, f"{each.tips:,}", ", ".join(f"{a} {n:,}" for a, n in each.residues))
        for each in evidence.coverage
    )
    show_table(f"Site {number}: {evidence.name}", ("Condition", "Tips", "Amino acids"), rows)
    show_text(["", *evidence.sentences, *(f"{flag.title}: {flag.text}" for flag in evidence.flags)])
    if check:
        outcomes: list[tuple[str, Any]] = [
            ("Nothing", check),
            *((each.origin.name, each) for each in check.omissions),
        ]
        cells = (
            (name, format_value(found.score), format_value(found.hit, "flag"))
            for name, found in outcomes
        )
        show_table(check.summary, ("Left out", "Score", "Hit"), cells)
