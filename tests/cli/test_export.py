import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from selshift.analysis.detection import detect
from selshift.analysis.examples import example
from selshift.analysis.storage import open_analysis, save
from selshift.cli.main import main
from selshift.data.painting import UNKNOWN
from selshift.data.tree_edits import reroot
from selshift.report.methods_text import methods_text
from selshift.report.results_folder import write_results
from selshift.runtime.job import Job
from tests.report.samples import small_analysis


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_printed_commands_repeat_an_edited_analysis():
    dataset = example()
    dataset = dataset.edited(reroot(dataset.tree, 7))
    dataset = dataset.with_painting(dataset.painting.painted(dataset.tree.tips[-1], UNKNOWN))
    analysis = replace(detect(dataset, ["pelican", "multinomial"], job=Job(seed=5)), fdr=0.1)
    later = dataset.with_painting(dataset.painting.painted(dataset.tree.tips[:9], 1))
    save(replace(analysis, dataset=later), "it's $mine.selshift")

    assert main(["export", "it's $mine.selshift", "-o", "methods.txt"]) == 0
    for line in Path("methods.txt").read_text("utf-8").splitlines():
        if line.startswith("    selshift"):
            assert main(shlex.split(line)[1:]) == 0
    repeated = open_analysis("repeated/analysis.selshift")
    assert (repeated.fdr, repeated.runs["pelican"].seed) == (0.1, 5)
    for method in analysis.runs:
        for key, values in analysis[method].columns.items():
            np.testing.assert_array_equal(repeated[method].columns[key], values)


def test_each_run_is_repeated_with_the_calibration_that_it_had():
    analysis = small_analysis()
    plain = analysis.runs["multinomial"]
    columns = {**plain.result.columns, "p_calibrated": plain.result.columns["p"]}
    calibrated = replace(plain, result=replace(plain.result, columns=columns))
    commands = methods_text(analysis.with_runs({"pelican": calibrated})).commands
    assert commands[2].endswith("--method multinomial --seed 7 -o repeated")
    assert commands[3].endswith("--method pelican --calibrate --seed 7 -o repeated-2")


def test_sites_are_numbered_by_a_row_or_by_a_file():
    analysis = detect(example(), "multinomial")
    save(analysis, "a.selshift")
    alignment = analysis.dataset.alignment
    Path("protein.fasta").write_text(f">mine\nMKKKK\n{alignment.translated().sequence(0)}\n")
    row = ["--reference", alignment.names[0].upper().replace("_", " "), "--first-residue", "6"]
    for options in row, ["--reference", "protein.fasta"]:
        assert main(["export", "a.selshift", "-o", "b.selshift", *options]) == 0
        assert open_analysis("b.selshift").reference.positions[9] == 15


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-o out.doc", "does not say what to export"),
        ("-o out.svg --sites A780S", "alignment columns"),
        ("-o out.svg --sites 0", "no site 0"),
        ("-o out.svg --method pelican", "has not been run"),
        ("-o out.tsv --reference Genus_aab", "closest is 'Genus_aaa'"),
        ("-o out.tsv --first-residue 4", "(--reference)"),
        ("-o out.tsv --fdr 5", "between 0 and 1"),
        ("-o a.selshift --format tsv", "is the analysis itself"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(options, cause, capsys):
    save(small_analysis(), "a.selshift")
    assert main(["export", "a.selshift", *options.split()]) == 1
    assert cause in capsys.readouterr().err
    assert [path.name for path in Path().iterdir()] == ["a.selshift"]


def test_a_results_folder_stands_for_its_analysis(tmp_path):
    write_results(small_analysis(), tmp_path)
    assert main(["export", str(tmp_path), "-o", str(tmp_path / "methods.txt")]) == 0
    assert "where its 3 basal lineages meet" in (tmp_path / "methods.txt").read_text("utf-8")


def test_a_site_is_explained_and_tried_without_each_origin(tmp_path, capsys):
    save(small_analysis(), path := tmp_path / "a.selshift")
    assert main(["site", str(path), "2", "--leave-out"]) == 0
    printed = capsys.readouterr().out
    assert "Site 2: A780S" in printed and "S is found in 3 of 3 origins" in printed
    assert printed.count("and 1 relative") == 3
