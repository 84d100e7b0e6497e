import csv
import json

import pytest

from selshift.analysis.loading import load
from selshift.cli.main import main
from selshift.runtime.job import Job
from selshift.simulation import Scenario, simulate

TREE = "((a:0.1,b #1:0.2):0.1,(c:0.1,d #1:0.1):0.05,e:0.3);"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.nwk").write_text(TREE)
    return tmp_path


def table(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def test_simulate_writes_what_the_api_gives_and_it_loads(folder):
    command = "simulate mine.nwk --null 40 --shifted 9 --scenario gbgc --scenario cpg --cpg 5"
    assert main([*command.split(), "--seed", "3", "-o", "out"]) == 0
    dataset = load("out/alignment.fasta", "out/tree.nhx")
    gene = simulate(dataset.tree, dataset.painting, 40, 9, Scenario(gbgc=10, cpg=5), job=Job(1, 3))
    assert (dataset.alignment.tokens == gene.dataset.alignment.tokens).all()
    truth = table(folder / "out/truth.tsv")
    assert [row["site"] for row in truth] == [str(site) for site in range(1, 50)]
    assert [row["shifted"] == "1" for row in truth] == gene.shifted.tolist()
    assert json.loads((folder / "out/simulation.json").read_text())["seed"] == 3
    assert main(["simulate", "birth-death:20:3", "-o", "out"]) == 0


def test_simulate_never_overwrites_a_real_gene(folder, capsys):
    (folder / "alignment.fasta").write_text(">mine\nATG\n")
    assert main(["simulate", "mine.nwk", "-o", "."]) == 1
    assert "would be overwritten" in capsys.readouterr().err
    assert (folder / "alignment.fasta").read_text() == ">mine\nATG\n"


def test_simulate_replaces_its_own_files_unless_they_were_edited(folder):
    for seed in "12":
        assert main(["simulate", "mine.nwk", "--seed", seed, "-o", "out"]) == 0
    (folder / "out/tree.nhx").write_text("(edited);")
    assert main(["simulate", "mine.nwk", "-o", "out"]) == 1
    assert (folder / "out/tree.nhx").read_text() == "(edited);"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("simulate mine.nwk --null -1", "zero or more"),
        ("simulate mine.nwk --scenario drift", "drift"),
        ("simulate mine.nwk --relax 2", "relax must be"),
        ("simulate mine.nwk --profiles mine.nwk", "header"),
        ("simulate absent.nwk", "no such file"),
        ("simulate terminal:4 --tips sim001", "comes painted"),
        ("benchmark mine.nwk --method guess", "guess"),
        ("benchmark mine.nwk --paper --scenario gbgc", "own scenarios"),
    ],
)
def test_mistakes_are_explained_and_leave_no_files(folder, capsys, command, cause):
    assert main([*command.split(), "-o", "out"]) == 1
    assert cause in capsys.readouterr().err
    assert not list(folder.glob("out/*"))


def test_benchmark_has_a_row_for_each_tree_scenario_and_method(folder, capsys):
    (folder / "$a_$.nwk").write_text(TREE)
    command = "benchmark $a_$.nwk clades:4 --scenario shift --scenario gbgc --gbgc 5 --null 90"
    assert main([*command.split(), "--shifted", "30", "--method", "multinomial", "-o", "out"]) == 0
    rows = table(folder / "out/benchmark.tsv")
    assert {(row["tree"], row["scenario"], row["method"]) for row in rows} == {
        (tree, scenario, method)
        for tree in ("$a_$", "clades:4")
        for scenario in ("shift", "shift + gBGC 5")
        for method in ("multinomial", "oracle")
    }
    assert all(float(row["auc_low"]) < float(row["auc"]) < float(row["auc_high"]) for row in rows)
    assert (rows[0]["tips"], rows[0]["transitions"], rows[-1]["fpr_0.05"]) == ("5", "2", "NA")
    assert ">$a_$: shift<" in (folder / "out/auc.svg").read_text()
    assert "Precision-recall AUC" in capsys.readouterr().out


def test_benchmark_redoes_the_paper(folder):
    profiles = "A C D E F G H I K L M N P Q R S T V W Y\n" + "9 1 " * 10 + "\n" + "1 9 " * 10
    (folder / "two.txt").write_text(profiles)
    command = "benchmark mine.nwk --paper --method multinomial --null 20 --shifted 10 -o out"
    assert main([*command.split(), "--profiles", "two.txt"]) == 0
    parts = {row["part"] for row in table(folder / "out/benchmark.tsv")}
    assert parts == {"3a", "3b", "3c", "4", "5", "6", "gbgc", "table 2"}
    assert len(list(folder.glob("out/figure-[3456].png"))) == 4
    assert "simulated stand-in" in (folder / "out/figure-4.svg").read_text()


def test_power_reports_and_warns(capsys):
    main(["simulate", "clades:1", "-o", "."])
    assert main(["power", "alignment.fasta", "tree.nhx", "--method", "multinomial"]) == 0
    printed = capsys.readouterr()
    assert "of shifted sites" in printed.out
    assert "single origin" in printed.err
