import numpy as np
import pytest

from selshift.analysis import benchmark as module
from selshift.analysis.benchmark import Case, benchmark
from selshift.analysis.detection import detect
from selshift.analysis.loading import load_tree
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift.simulation import simulate
from selshift.simulation.accuracy import precision_recall_auc
from selshift.simulation.files import read_profiles
from selshift.simulation.trees import scaled_lengths

DESIGN = scaled_lengths(1)


def test_a_measurement_is_what_a_user_would_count():
    measured, *_, limit = benchmark([Case("a", *DESIGN, 400, 100)], ["multinomial"], job=Job(1, 4))
    gene = simulate(*DESIGN, 400, 100, job=Job(1, 4))
    columns = detect(gene.dataset, "multinomial", job=Job(1, 4))["multinomial"].columns
    hits, p = columns["q"] <= 0.05, columns["p"][~gene.shifted]
    assert measured.auc == precision_recall_auc(columns["score"], gene.shifted)
    assert measured.calls == hits.sum()
    assert measured.found.value == (hits & gene.shifted).sum() / 100
    assert measured.false_share.value == (hits & ~gene.shifted).sum() / hits.sum()
    assert measured.false_positives[1] == (p <= 0.01).sum() / 400
    assert measured.variable_false_positives[1] == (p <= 0.01).sum() / np.isfinite(p).sum()
    assert limit.auc.value > measured.auc.value


def test_a_slow_method_gets_a_sample_in_the_same_proportions(monkeypatch):
    monkeypatch.setattr(module, "SLOW_METHODS", ("multinomial",))
    cases = [Case("a", *DESIGN, 900, 100), Case("b", *DESIGN, 90, 10, left_out=("multinomial",))]
    measured = benchmark(cases, ["multinomial"], slow_sites=50)
    assert [(m.title, m.null, m.shifted) for m in measured] == [
        ("Multinomial (50 sites)", 45, 5),
        ("Limit", 900, 100),
        ("Limit (50 sites)", 45, 5),
        ("Limit", 90, 10),
    ]


def test_a_method_that_refuses_one_tree_does_not_stop_the_rest():
    stem = DESIGN.painting.painted(slice(None), 0).painted(2, 1)
    cases = [Case("stem", DESIGN.tree, stem, 20, 5), Case("clades", *DESIGN, 20, 5)]
    first, *_, second, _ = benchmark(cases, ["multinomial"])
    assert "every tip is in the same condition" in first.refusal
    assert (second.refusal, second.shifted) == ("", 5)


def test_a_bad_case_is_named_before_any_work():
    cases = [Case("good", *DESIGN, 10**6, 0), Case("bad", *DESIGN, -1, 5)]
    with pytest.raises(SelShiftError, match="bad: The numbers"):
        benchmark(cases, job=Job(on_progress=lambda *_: pytest.fail("work began")))


@pytest.mark.parametrize(
    ("name", "pelican", "limit"),
    [
        ("cyperaceae", 0.67, 0.74),
        ("amaranthaceae", 0.58, 0.66),
        ("echolocation", 0.39, 0.44),
        ("hiv", 0.74, 0.79),
        ("influenza", 0.48, 0.94),
    ],
)
def test_pelican_and_the_limit_agree_with_an_independent_trial(shared, name, pelican, limit):
    """Both figures have a standard error of 0.03, so 0.12 is three of their difference."""
    loaded = load_tree(shared / "data" / name / "tree.nhx")
    gene = simulate(
        loaded.tree,
        loaded.painting,
        2700,
        300,
        profiles=read_profiles(shared / "data" / "profiles-rey2019.tsv"),
        oracle=True,
    )
    scores = detect(gene.dataset, "pelican")["pelican"].columns["score"]
    assert precision_recall_auc(scores, gene.shifted).value == pytest.approx(pelican, abs=0.12)
    assert precision_recall_auc(gene.oracle, gene.shifted).value == pytest.approx(limit, abs=0.12)
