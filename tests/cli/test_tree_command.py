import csv
import json

import pytest

from selshift.analysis.loading import load
from selshift.cli.main import main
from selshift.formats.writers import fasta_text
from tests.tree_support import simulated_gene


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "a.fasta").write_text(fasta_text(simulated_gene(1, 6, 90).alignment))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def tree(options):
    return main(f"tree a.fasta --threads 1 {options}".split())


def table(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def test_the_written_tree_has_the_written_likelihood(folder, capsys):
    assert tree("-o first --support abayes --outgroup sim2") == 0
    assert {p.name for p in (folder / "first").iterdir()} == {
        "tree.nwk",
        "run.json",
        "branches.tsv",
    }
    assert tree("--start first/tree.nwk --fixed-topology -o second") == 0
    first, second = (json.loads((folder / f / "run.json").read_text()) for f in ("first", "second"))
    assert second["lnl"] == pytest.approx(first["lnl"], abs=0.01)
    assert f"GY+F3X4: log-likelihood {first['lnl']:.3f}" in capsys.readouterr().out
    written = load("a.fasta", "first/tree.nwk").tree
    rows = [row for row in table(folder / "first/branches.tsv") if row["abayes"] != "NA"]
    labels = [label for label in written.labels if label and label not in written.tip_names]
    assert len(rows) == 3 and labels == [f"{float(row['abayes']):.3f}" for row in rows]


def test_several_models_are_ranked(folder):
    (folder / "m.txt").write_text("1\n1 1\n1 1 1\n.25 .25 .25 .25")
    assert tree("--model JC --model user --matrix m.txt --model HKY+G --model WAG -o out") == 0
    models = {row["model"]: row for row in table(folder / "out/models.tsv")}
    assert float(models["USER"]["lnl"]) == pytest.approx(float(models["JC"]["lnl"]), abs=1e-3)
    scores = [float(row["aicc"]) for row in models.values()]
    assert scores == sorted(scores)
    assert [row["model"] for row in table(folder / "out/distances.tsv")] == list(models)
    assert (folder / "out/ranked.nwk").read_text().count(";") == 4
    assert tree("--model K80 -o out") == 0
    assert {p.name for p in (folder / "out").iterdir()} == {"tree.nwk", "run.json", "branches.tsv"}


def test_the_starting_tree_is_never_replaced(folder, capsys):
    (folder / "tree.nwk").write_text(text := "(sim1,sim2,(sim3,(sim4,(sim5,sim6))));")
    assert tree("--start tree.nwk -o .") == 1
    assert "would replace" in capsys.readouterr().err and (folder / "tree.nwk").read_text() == text


@pytest.mark.parametrize(
    ("options", "reason"),
    [("--model GY+F9", "F9"), ("--matrix a.fasta", "a.fasta"), ("--start absent.nwk", "absent")],
)
def test_a_refusal_writes_nothing(folder, capsys, options, reason):
    assert tree(f"{options} -o out") == 1
    assert reason in capsys.readouterr().err and not (folder / "out").exists()
