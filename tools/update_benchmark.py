"""Redo the tables and figures of docs/benchmark.md: python -m tools.update_benchmark [METHOD…]

It needs the trees and profiles in ../shared/data. Each table replaces what lies between
`<!-- NAME -->` and `<!-- end -->`.
"""

import platform
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

from selshift.analysis.benchmark import benchmark
from selshift.analysis.loading import load_tree
from selshift.analysis.paper import DIFFSEL_TIPS, SLOW_SITES, paper_cases
from selshift.cli.console import job_with_progress
from selshift.detectors.registry import DETECTORS
from selshift.report.benchmark_folder import summary_tables, write_benchmark
from selshift.simulation import Scenario
from selshift.simulation.files import read_profiles
from selshift.simulation.trees import Design
from tools.paper_claims import claims_table

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"
PAGE, FIGURES = ROOT / "docs" / "benchmark.md", ROOT / "docs" / "benchmark"
TREES = ("cyperaceae", "amaranthaceae", "echolocation", "hiv", "influenza")
NULL, SHIFTED = 1800, 200


def markdown(table):
    rows = [table.header, ["---"] * len(table.header), *table.rows]
    return "\n".join([f"{table.title}:", "", *(f"| {' | '.join(row)} |" for row in rows)])


def affordable(case):
    """Diffsel alone would take longer than all the rest, so it keeps to the main experiments."""
    kept = case.part in ("4", "5", "6", "table 2") and case.tree.num_tips <= DIFFSEL_TIPS
    return case if kept else case._replace(left_out=("diffsel",))


def main():
    loaded = {name: load_tree(DATA / name / "tree.nhx") for name in TREES}
    designs = {name: Design(found.tree, found.painting) for name, found in loaded.items()}
    with job_with_progress(threads=None, seed=1) as job:
        measured = benchmark(
            list(map(affordable, paper_cases(designs, NULL, SHIFTED, Scenario()))),
            sys.argv[1:] or list(DETECTORS),
            profiles=read_profiles(DATA / "profiles-rey2019.tsv"),
            slow_sites=SLOW_SITES,
            job=job,
        )
    FIGURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        write_benchmark(measured, folder)
        for path in *Path(folder).glob("figure-*.png"), Path(folder, "benchmark.tsv"):
            shutil.copy(path, FIGURES)

    blocks = {name: markdown(table) for name, table in summary_tables(measured).items()}
    blocks["claims"] = markdown(claims_table(measured))
    blocks["cost"] = (
        f"This run took {time.process_time() / 60:.1f} minutes of processor time, "
        f"on {job.threads} {platform.machine()} cores."
    )
    page = re.sub(
        r"<!-- ([\w-]+) -->\n.*?<!-- end -->",
        lambda block: f"<!-- {block[1]} -->\n{blocks[block[1]]}\n<!-- end -->",
        PAGE.read_text("utf-8"),
        flags=re.DOTALL,
    )
    PAGE.write_text(page, "utf-8")
    print(blocks["cost"])


if __name__ == "__main__":
    main()
