"""Every case in ../shared/input-cases through the command, and the real data through `load`."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from selshift.analysis.loading import load, load_tree
from selshift.cli.main import main

CASES = Path(__file__).resolve().parents[3] / "shared" / "input-cases"
REAL = [
    "amaranthaceae/codons.fasta",
    "cyperaceae/codons.fasta",
    "cyperaceae/protein-maize-numbering.fasta",
    "hiv/codons.fasta",
    "influenza/protein.fasta",
]


def detect(case, output):
    expected = json.loads((CASES / case / "expect.json").read_text())
    files = [str(CASES / case / expected[role]) for role in ("alignment", "tree")]
    if expected["traits"]:
        files += ["--traits", str(CASES / case / expected["traits"])]
    return main(["detect", *files, "--method", "pelican", "-o", str(output)]), expected


def p_values(output):
    with (output / "sites.tsv").open(encoding="utf-8-sig") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [float(row["pelican_p"].replace("NA", "nan")) for row in rows]


@pytest.fixture(scope="module")
def clean(shared, tmp_path_factory):
    output = tmp_path_factory.mktemp("clean") / "results"
    detect("clean", output)
    return p_values(output)


@pytest.mark.parametrize("case", sorted(p.parent.name for p in CASES.glob("*/expect.json")))
def test_case_has_its_outcome(case, clean, tmp_path, capsys):
    output = tmp_path / "results"
    status, expected = detect(case, output)
    printed = "".join(capsys.readouterr()).replace(str(output), "")
    for role in "alignment", "tree", "traits":
        printed = printed.replace(expected[role] or "\0", "")
    assert [word for word in expected["mentions"] if word.lower() not in printed.lower()] == []
    assert (status != 0) == (expected["expect"] == "refuse") == (not output.exists())
    if expected["expect"] == "same":
        np.testing.assert_allclose(p_values(output), clean, rtol=1e-4)


@pytest.mark.parametrize("name", REAL)
def test_real_trees_are_kept_in_any_unit(shared, name):
    alignment = shared / "data" / name
    painted = load_tree(alignment.with_name("tree.nhx"))
    dataset = load(alignment, alignment.with_name("tree.nhx"))
    assert dataset.tree.same_as(painted.tree)
    assert dataset.painting.same_as(painted.painting)
    for factor in 1 / 3, 3:
        scaled = painted.tree.with_lengths(painted.tree.lengths * factor)
        assert load(alignment, scaled).tree.same_as(scaled)


@pytest.mark.parametrize("ancestors", ["parsimony", "ml"])
def test_the_trait_table_gives_the_published_sedge_painting(shared, ancestors):
    folder = shared / "data" / "cyperaceae"
    painted = load_tree(folder / "tree.nhx", folder / "traits.tsv", ancestors=ancestors)
    assert painted.painting.same_as(load_tree(folder / "tree.nhx").painting)
