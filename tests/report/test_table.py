import csv
import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from selshift.report.results_folder import write_results
from selshift.report.table import format_value, site_table
from selshift.runtime.errors import SelShiftError
from tests.report.samples import small_analysis


def test_the_table_numbers_counts_and_explains_each_site():
    table = site_table(small_analysis())
    assert table["site"].cells() == [1, 2, 3, 4, 5]
    assert table["reference_position"].cells() == [779, 780, None, 781, None]
    assert table["change"].cells() == ["M779", "A780S", None, "I781", None]
    assert table["n_background"].cells() == [6, 6, 4, 6, 0]
    assert table["n_foreground"].title == "n C4"
    assert table["multinomial_hit"].cells() == [None, 1, 0, 0, None]
    assert table["multinomial_reason"].cells() == ["invariant", None, None, None, "no residues"]
    assert table["multinomial_p"].order().tolist() == [1, 2, 3, 0, 4]
    assert table["multinomial_p"].order(descending=True).tolist() == [3, 2, 1, 0, 4]


def test_single_cells_agree_with_whole_columns():
    for column in site_table(small_analysis()).columns:
        cells = [column.text(row) for row in range(5)]
        assert cells == [format_value(value, column.kind) for value in column.values]
        assert column.description


@pytest.mark.parametrize(
    ("value", "kind", "text"),
    [
        (4.1e-7, "probability", "4.1e-07"),
        (0.00234, "probability", "0.0023"),
        (0.0321, "probability", "0.032"),
        (-187.167, "number", "-187.17"),
        (-0.0, "number", "0.00"),
        (1200.0, "count", "1200"),
        (np.nan, "flag", "NA"),
    ],
)
def test_values_for_people(value, kind, text):
    assert format_value(value, kind) == text


def test_the_folder_has_exact_numbers_and_strict_json(tmp_path):
    analysis = small_analysis(awkward=True)
    run = analysis.runs["multinomial"]
    gene = {"p": np.float64("nan"), "kappa": np.float32(2), "omegas": np.array([1, np.inf])}
    run = replace(run, result=replace(run.result, gene=gene))
    write_results(analysis.with_runs({"multinomial": run}), tmp_path / "new" / "folder")
    files = {path.name: path for path in (tmp_path / "new" / "folder").iterdir()}
    assert sorted(files) == ["analysis.selshift", "run.json", "sites.tsv"]

    lines = files["sites.tsv"].read_text("utf-8").splitlines()
    rows = list(csv.DictReader(lines, delimiter="\t"))
    assert len({line.count("\t") for line in lines}) == 1
    assert float(rows[1]["multinomial_p"]) == run.result.columns["p"][1]
    assert rows[0]["multinomial_p"] == "NA"
    assert rows[1]["note"] == "'=1+1"

    record = json.loads(files["run.json"].read_bytes(), parse_constant=pytest.fail)
    assert record["seed"] == 7
    assert record["inputs"][0] == {"role": "alignment", "name": "gene.fasta", "sha256": "0" * 64}
    expected = {"p": None, "kappa": 2, "omegas": [1, None], "hits": [2], "sites_tested": 3}
    assert record["methods"]["multinomial"].items() >= expected.items()


def test_a_full_disk_leaves_the_earlier_results(tmp_path, monkeypatch):
    write_results(small_analysis(), tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    room = [1, 2]

    def flush(descriptor):
        if not room:
            raise OSError(28, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", flush)
    with pytest.raises(SelShiftError, match=r"run\.json: No space"):
        write_results(small_analysis(awkward=True), tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_writing_results_imports_nothing_heavy():
    code = "import sys, selshift.report.results_folder, selshift.report.layout; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "numba", "scipy", "jinja2", "xlsxwriter"} & set(loaded)
