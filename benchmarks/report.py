"""How long saving, opening, examining a site and exporting take, on small and large genes."""

import io
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from Bio import Phylo
from matplotlib import pyplot

from benchmarks.timing import SHARED_DATA, best_seconds
from selshift.analysis.analysis import Analysis
from selshift.analysis.detection import detect
from selshift.analysis.evidence import site_evidence
from selshift.analysis.loading import load
from selshift.analysis.storage import open_analysis, save
from selshift.formats.writers import newick_text
from selshift.report.export import export
from selshift.report.layout import lay_out
from selshift.report.table import site_table
from selshift.simulation import simulate
from selshift.simulation.trees import birth_death


def genes():
    for name in "cyperaceae", "hiv":
        yield name, load(SHARED_DATA / name / "codons.fasta", SHARED_DATA / name / "tree.nhx")
    tree, painting = birth_death(5000, 50, np.random.default_rng(1))
    yield "simulated", simulate(tree, painting, 490, 10).dataset


def draw_with_biopython(newick, path):
    """The peer for figures. It draws the tree alone, with no columns, logos or scores."""
    figure, axes = pyplot.subplots()
    Phylo.draw(Phylo.read(io.StringIO(newick), "newick"), axes=axes, do_show=False)
    figure.savefig(path)
    pyplot.close(figure)


def tasks(analysis, folder):
    dataset, saved = analysis.dataset, folder / "a.selshift"
    site = int(np.nanargmax(analysis["multinomial"].columns["score"])) + 1

    named = dataset.tree.num_tips < 1000

    def first_rows():
        return [column.text(row) for column in site_table(analysis).brief for row in range(40)]

    def evidence_on_a_new_tree():
        site_evidence(replace(analysis, dataset=replace(dataset, tree=replace(dataset.tree))), site)

    return {
        "save": lambda: save(analysis, saved),
        "open": lambda: open_analysis(saved),
        "lay out the tree": lambda: lay_out(dataset.tree).strokes,
        "40 rows of the table": first_rows,
        "evidence, first site": evidence_on_a_new_tree,
        "evidence, later sites": lambda: site_evidence(analysis, site),
        "Excel": lambda: export(analysis, folder / "a.xlsx"),
        "HTML report": lambda: export(analysis, folder / "a.html"),
        "SVG figure": lambda: export(analysis, folder / "a.svg"),
        "SVG tree": lambda: export(Analysis(dataset), folder / "b.svg", names=named),
        "SVG tree, Bio.Phylo": lambda: draw_with_biopython(
            newick_text(dataset.tree), folder / "b.svg"
        ),
    }


def main():
    pyplot.switch_backend("svg")
    columns = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, dataset in genes():
            small = dataset.tree.num_tips < 1000
            columns[f"{name}, {dataset.tree.num_tips} tips"] = {
                task: f"{1000 * best_seconds(work, 3 if small else 1):,.0f}"
                for task, work in tasks(detect(dataset, "multinomial"), Path(folder)).items()
                if small or "Bio.Phylo" not in task
            }
    print(f"{'milliseconds':24}", *(f"{name:>22}" for name in columns))
    for task in next(iter(columns.values())):
        print(f"{task:24}", *(f"{times.get(task, 'not run'):>22}" for times in columns.values()))


if __name__ == "__main__":
    main()
