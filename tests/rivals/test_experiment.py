import numpy as np
import pytest
from scipy.stats import linregress

from selshift.analysis.loading import load_tree
from selshift.analysis.rivals import experiment
from selshift.analysis.rivals.experiment import CLASS_SIZES, DEPTH, FOREGROUNDS, Design, Trial
from selshift.cli.commands import run
from selshift.phylogeny.splits import splits
from selshift.report.tree_experiment import Regression, findings, write_experiment
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from tests.support import ladder


@pytest.fixture
def design(shared):
    mammals = load_tree(shared / "data" / "echolocation" / "tree.nhx").tree
    return Design.of(mammals, "Homo sapiens", Job())


def test_the_design_is_the_papers(design):
    tree, path = design.tree, design.path
    assert (tree.num_tips, len(path), len(FOREGROUNDS), CLASS_SIZES.sum()) == (32, 6, 21, 522)
    assert tree.labels[path[-1]] == "Homo_sapiens"
    assert tree.lengths[path].sum() == pytest.approx(DEPTH)
    assert len({splits(tree), *(splits(edit.tree) for edit in design.wrong)}) == 31
    for wrong, sources in design.wrong:
        kept = np.flatnonzero(np.isin(sources, path))
        assert wrong.parents[kept].tolist() == [0, *kept[:-1]]


def test_the_command_simulates_and_scores(shared, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(experiment, "FOREGROUNDS", [(0, 6)])
    mammals = shared / "data" / "echolocation" / "tree.nhx"
    sizes = ["--replicates-w", "1", "--replicates-v", "0", "--wrong-trees", "1"]
    assert run(["tree-experiment", str(mammals), *sizes, "-o", str(tmp_path)]) == 0
    assert "1 of scheme W; 2 fits" in capsys.readouterr().out
    true, wrong = np.genfromtxt(tmp_path / "trials.tsv", names=True)
    assert (true["first"], true["last"], true["cbl"]) == (1, 6, 0)
    assert true["lnl"] > wrong["lnl"]
    assert true["sensitivity_095"] >= true["sensitivity_099"] > 1 - true["specificity_099"]


def test_a_small_tree_is_refused():
    with pytest.raises(SelShiftError, match="32 tips"):
        Design.of(ladder(20), "t38", Job())


def test_regressions_agree_with_scipy():
    x, noise = np.random.default_rng(1).normal(size=(2, 21))
    ours, theirs = Regression.of(x + noise, x), linregress(x, x + noise)
    assert (ours.r2, ours.slope) == pytest.approx((theirs.rvalue**2, theirs.slope))
    both = Regression.of(x + noise, x, x**2)
    gain = 21 * np.log((1 - ours.r2) / (1 - both.r2)) - np.log(21)
    assert ours.bic - both.bic == pytest.approx(gain)


def test_findings_recover_a_planted_loss(design, tmp_path):
    trials = [
        Trial("W", a, b, 1, tree, b - a, a, tree * a, -tree, (found,) * 2, (1, 1))
        for a, b in FOREGROUNDS
        for tree in range(3)
        for found in [0.1 * (b - a) + 0.001 * a * b - 0.02 * tree * a]
    ]
    rows = {row[0]: row[2] for row in findings(trials).rows}
    assert (rows["r², loss on CBL"], rows["Loss for each unit of CBL"]) == ("1.000", "0.020")
    assert rows["r², specificity on CBL"] == "NA"
    write_experiment(design, trials, tmp_path, 1)
    assert len((tmp_path / "trials.tsv").read_text().splitlines()) == 64
