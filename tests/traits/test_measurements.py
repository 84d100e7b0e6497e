import json

import numpy as np
import pytest

from selshift import SelShiftError, export, load, load_tree, open_analysis, save
from selshift.analysis.analysis import Analysis
from selshift.analysis.detection import run_methods
from selshift.analysis.evidence import site_evidence
from selshift.analysis.evidence.leave_out import leave_origins_out
from selshift.analysis.evidence.trend import site_trend
from selshift.analysis.loading import change_tree, paint_from_traits
from selshift.analysis.repainting import repainting_control
from selshift.cli.commands import run
from selshift.data.tree_edits import prune, reroot
from selshift.report.methods_text import methods_text
from tests.traits.samples import graded_gene

TIPS = "abcdef"


@pytest.fixture
def read(tmp_path):
    def read(cells, **choices):
        (tmp_path / "t.nwk").write_text("(((a:1,b:1):1,c:2):1,((d:1,e:1):1,f:2):1);")
        rows = [f"{tip}\t{cell}" for tip, cell in zip(TIPS, cells.split(), strict=True)]
        (tmp_path / "t.tsv").write_text("\n".join(["species\tmass", *rows]), "utf-8")
        return load_tree(tmp_path / "t.nwk", tmp_path / "t.tsv", **choices)

    return read


@pytest.fixture(scope="module")
def analysis():
    dataset = graded_gene().dataset
    return Analysis(dataset, dict(run_methods(dataset, "pelican", simulate=False)))


@pytest.mark.parametrize(
    ("cells", "values", "log"),
    [
        ("1.5 2 −3 4e1 .5 NA", [1.5, 2, -3, 40, 0.5], False),
        ("1,5 2,125 3 4 5 6", [1.5, 2.125, 3, 4, 5, 6], False),
        ("1,200 2.5 30 400 5,000,000 6", [1200, 2.5, 30, 400, 5e6, 6], True),
        ("10 20 30 40 50 65", [10, 20, 30, 40, 50, 65], False),
        ("0.1 50 60 70 80 90", [0.1, 50, 60, 70, 80, 90], False),
    ],
)
def test_numbers_as_people_write_them(read, cells, values, log):
    trait = read(cells).painting.trait
    assert (trait.name, list(trait.values.values()), trait.log) == ("mass", values, log)


@pytest.mark.parametrize(
    ("cells", "choices", "message"),
    [
        ("1,200 850 30 400 5 6", {}, "a has '1,200', whose comma may mark thousands"),
        ("1.5 2.5 3 4 5kg 6", {}, "e has '5kg', which is not a number"),
        ("1.5 2.5 3 4 inf 6", {}, "e has 'inf', which is not a number"),
        ("1.5 2.5 3 4 -999 6", {}, "e has '-999', which looks like a code"),
        ("1.5 0 3 4 5 6", {"trait_scale": "log"}, "b has '0', which has no logarithm"),
        ("2 2 2 2 2 2", {"trait_scale": "linear"}, "two different values"),
        ("1.5 2 3 4 5 6", {"background": "2"}, "no background state"),
        ("1.5 2 3 4 5 6", {"clades": ["a,b"]}, "Painting by hand needs conditions"),
    ],
)
def test_refusals(read, cells, choices, message):
    with pytest.raises(SelShiftError, match=message):
        read(cells, **choices)


def test_a_few_numbers_are_states_unless_told_otherwise(read):
    assert read("0 0 1 1 2 2").painting.trait is None
    assert read("0 0 1 1 2 2", trait_scale="linear").painting.trait.values["f"] == 2
    assert "takes only 3 values" in read("0 0 0.5 1 1 1").notices[-1].text
    halves = read("1.5 2 3 40 50 60", trait_scale="halves")
    assert halves.painting.trait is None
    assert halves.painting.branches[halves.tree.tips].tolist() == [0, 0, 0, 1, 1, 1]


def test_body_mass_is_announced_on_a_log_scale(shared):
    folder = shared / "data" / "echolocation"
    painted = load_tree(folder / "tree.nhx", folder / "body-mass.tsv")
    assert painted.painting.trait.log
    assert any("on a log scale, since it spans" in notice.text for notice in painted.notices)


def test_ancestors_follow_edits_and_other_trees(analysis, tmp_path):
    dataset, values = analysis.dataset, analysis.dataset.painting.trait.values
    (tmp_path / "other.nwk").write_text(f"({','.join(f'T{i}:0.2' for i in range(40))});")
    for other in (
        dataset.edited(reroot(dataset.tree, 9)),
        dataset.edited(prune(dataset.tree, np.arange(40) % 2 == 0)),
        change_tree(dataset, tmp_path / "other.nwk").dataset,
    ):
        expected = [values[name.lower()] for name in other.tree.tip_names]
        assert other.gradient.at_nodes[other.tree.tips].tolist() == expected
        assert other.tip_conditions.tolist() == (expected > np.median(expected)).tolist()


def test_other_values_with_the_same_halves_make_a_run_stale(analysis):
    values = {tip: 2 * value for tip, value in analysis.dataset.painting.trait.values.items()}
    doubled = Analysis(paint_from_traits(analysis.dataset, values).dataset, analysis.runs)
    assert doubled.staleness("pelican") == "painting"
    assert not site_trend(doubled, analysis.hits("pelican")[0]).curves


def test_the_saved_file_and_the_exported_tree_keep_the_trait(analysis, tmp_path):
    save(analysis, tmp_path / "a.selshift")
    opened = open_analysis(tmp_path / "a.selshift")
    assert opened.dataset.painting.same_as(analysis.dataset.painting)
    assert opened.staleness("pelican") is None
    for name in "a.nhx", "a.fasta":
        export(opened, tmp_path / name)
    assert load(tmp_path / "a.fasta", tmp_path / "a.nhx").painting.same_as(opened.dataset.painting)


def test_the_trend_joins_the_fitted_profiles(analysis):
    site = analysis.hits("pelican")[0]
    trend, profiles = site_trend(analysis, site), analysis["pelican"].profiles[site - 1]
    for letter, curve in trend.curves.items():
        assert curve[[0, -1]] == pytest.approx(profiles[:, "ACDEFGHIKLMNPQRSTVWY".index(letter)])
    evidence = site_evidence(analysis, site)
    assert evidence.sentences[0].startswith("In Pelican's fit, as simulated trait grows")
    assert not evidence.origins


def test_reports_speak_of_no_origin_or_foreground(analysis, tmp_path):
    for name in "a.html", "a.json", "all_sites.tsv":
        export(analysis, tmp_path / name)
    assert "Preference" in (tmp_path / "a.html").read_text("utf-8")
    assert json.loads((tmp_path / "a.json").read_text())["data"]["trait"]["scale"] == "linear"
    text = methods_text(analysis).paragraph
    assert "Brownian motion" in text
    assert "independent origin" not in text


def test_what_needs_conditions_is_refused(analysis, tmp_path):
    for attempt in (
        lambda: export(analysis, tmp_path / "a.trees"),
        lambda: export(analysis, tmp_path / "a.hyphy.nwk"),
        lambda: export(analysis, tmp_path / "codeml"),
        lambda: leave_origins_out(analysis, "pelican", 1),
        lambda: repainting_control(analysis.dataset, "pelican"),
    ):
        with pytest.raises(SelShiftError, match="is a continuous trait"):
            attempt()


def test_from_the_simulator_to_histories_by_commands(tmp_path):
    (tmp_path / "t.nwk").write_text("(((a:.2,b:.2):.2,c:.4):.2,((d:.2,e:.2):.2,f:.4):.2);")
    gene, output = tmp_path / "gene", tmp_path / "out"
    simulate = ["simulate", tmp_path / "t.nwk", "--scenario", "gradient", "--null", 10, "-o", gene]
    detect = ["detect", gene / "alignment.fasta", gene / "tree.nhx", "--histories", 3, "-o", output]
    assert [run(list(map(str, command))) for command in (simulate, detect)] == [0, 0]
    header = (output / "sites.tsv").read_text().splitlines()[0].split("\t")
    assert {"pelican_q_calibrated", "pelican_midpoint", "pelican_history_score"} <= set(header)
    assert "--histories 3" in methods_text(open_analysis(output / "analysis.selshift")).commands[-1]


def test_a_scan_runs_pelican_alone_and_calibrates_it(analysis, tmp_path):
    (tmp_path / "genes").mkdir()
    export(analysis, tmp_path / "genes" / "a.fasta")
    export(analysis, tmp_path / "t.nhx")
    command = [
        "scan",
        tmp_path / "genes",
        tmp_path / "t.nhx",
        "--threads",
        1,
        "-o",
        tmp_path / "out",
    ]
    assert run(list(map(str, command))) == 0
    header = (tmp_path / "out" / "sites.tsv").read_text().splitlines()[0]
    assert "pelican_q_calibrated" in header
    assert "profile_bayes" not in header
    assert "Brownian motion" in (tmp_path / "out" / "methods.txt").read_text()


def test_numbers_are_found_among_notes_and_may_have_spaced_thousands(tmp_path):
    masses = {"a": "1\xa0234,5", "b": "0,5", "c": "12 000", "d": "7,25", "e": "3"}
    rows = (f"{row};{name};{mass};seen {name}\n" for row, (name, mass) in enumerate(masses.items()))
    (tmp_path / "table").write_text("row;name;mass;remarks\n" + "".join(rows), "utf-8")
    (tmp_path / "tree").write_text("((a:1,b:1):1,(c:1,(d:1,e:1):1):1);")
    trait = load_tree(tmp_path / "tree", tmp_path / "table").painting.trait
    assert (trait.name, [*trait.values.values()]) == ("mass", [1234.5, 0.5, 12000, 7.25, 3])
