import csv
import json
import os
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from selshift.analysis.examples import example
from selshift.analysis.storage import open_analysis
from selshift.cli.main import main
from selshift.detectors.registry import DETECTORS
from selshift.formats.writers import fasta_text, newick_text, nhx_text


@pytest.fixture
def files(tmp_path):
    data = example()
    (tmp_path / "gene.fasta").write_text(fasta_text(data.alignment))
    (tmp_path / "tree.nhx").write_text(nhx_text(data.tree, data.painting))
    (tmp_path / "bare.nwk").write_text(newick_text(data.tree))
    return tmp_path


def detect(folder, alignment, tree, *options):
    arguments = [folder / alignment, folder / tree, "-o", folder / "out", *options]
    return main(["detect", *map(str, arguments)])


def test_detect_writes_every_site_and_prints_the_top_ones(files, capsys):
    methods = "--method", "pelican", "--method", "multinomial"
    assert detect(files, "gene.fasta", "tree.nhx", *methods, "--seed", 7) == 0
    rows = list(csv.DictReader((files / "out/sites.tsv").read_text().splitlines(), delimiter="\t"))
    assert [int(row["site"]) for row in rows] == list(range(1, 301))
    tested = [row for row in rows if row["pelican_reason"] == "NA"]
    best = max(tested, key=lambda row: float(row["pelican_score"]))
    assert int(best["site"]) in example().true_shifts
    assert {row["pelican_p"] for row in rows if row not in tested} == {"NA"}
    assert json.loads((files / "out/run.json").read_text())["seed"] == 7
    assert best["change"] in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.fasta", "tree.nhx"], "absent.fasta"),
        (["gene.fasta", "bare.nwk"], "foreground"),
        (["gene.fasta", "tree.nhx", "--method", "pelikan"], "pelikan"),
        (["gene.fasta", "tree.nhx", "--option", "pelican"], "METHOD.NAME=VALUE"),
        (["gene.fasta", "tree.nhx", "--option", "pelican.speed=2"], "speed"),
        (["gene.fasta", "tree.nhx", "--threads", "0"], "threads"),
        (["gene.fasta", "tree.nhx", "--fdr", "5"], "false discovery rate"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(files, capsys, arguments, cause):
    assert detect(files, *arguments) == 1
    assert cause in capsys.readouterr().err
    assert not (files / "out").exists()


def test_the_example_says_that_it_is_simulated(capsys):
    assert main(["example", "--method", "pelican"]) == 0
    printed = capsys.readouterr()
    assert "simulated" in printed.err
    assert "Truly shifted" in printed.out


def test_every_method_is_described(capsys):
    assert main(["methods"]) == 0
    assert set(DETECTORS) <= set(capsys.readouterr().out.splitlines())


def test_starting_loads_no_heavy_library():
    program = "import sys, selshift, selshift.cli.commands; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numba", "scipy", "matplotlib", "PySide6", "ete3", "pyarrow"} & set(loaded)


def quick(files, *options):
    return detect(files, "gene.fasta", "tree.nhx", "--method", "multinomial", *options)


def test_a_rerun_replaces_only_what_it_wrote(files, capsys):
    out = files / "out"
    out.mkdir()
    (out / "run.json").write_text("[]")
    assert quick(files) == quick(files) == 0
    (out / "analysis.selshift").write_text("with notes")
    assert quick(files) == 0
    kept = {path.name: path.read_text() for path in out.glob("*kept*")}
    assert kept == {"run-kept.json": "[]", "analysis-kept.selshift": "with notes"}
    assert "It is now analysis-kept.selshift" in capsys.readouterr().err


def test_a_bad_folder_is_refused_before_anything_is_read(files, capsys):
    (files / "out").write_text("a file")
    assert detect(files, "absent", "absent") == 1
    assert "it is a file" in capsys.readouterr().err
    (files / "out").unlink()
    assert quick(files) == 0
    for command in ["tree", "absent"], ["scan", "absent", "absent"], ["benchmark", "absent"]:
        assert main([*command, "-o", str(files / "out")]) == 1
        assert "results of another command" in capsys.readouterr().err


def test_ctrl_c_cancels_the_job_and_keeps_finished_methods(files, monkeypatch):
    jobs = []

    def interrupted(dataset, options, job):
        jobs.append(job)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setitem(DETECTORS, "gemma", replace(DETECTORS["gemma"], run=interrupted))
    assert quick(files, "--method", "gemma") == 130
    assert jobs[0].stop_flag[0]
    (kept,) = (files / "out").iterdir()
    assert list(open_analysis(kept).runs) == ["multinomial"]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_output_redirected_on_windows_keeps_its_symbols():
    program = "from selshift.cli.main import main; main()"
    command = [sys.executable, "-c", program, "example", "--method", "multinomial"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "─" in printed.decode()


def test_an_export_never_replaces_an_input(files, capsys):
    assert quick(files) == 0
    saved = str(files / "out/analysis.selshift")
    assert main(["export", saved, "-o", str(files / "gene.fasta")]) == 1
    assert "one of the inputs" in capsys.readouterr().err
