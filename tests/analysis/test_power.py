from dataclasses import replace

import numpy as np
import pytest

from selshift.analysis.design import design_warnings
from selshift.analysis.examples import example
from selshift.analysis.power import power
from selshift.data.alignment import Alignment
from selshift.data.painting import UNKNOWN, Painting
from selshift.runtime.errors import Cancelled, SelShiftError
from selshift.runtime.job import Job
from selshift.simulation import Scenario, simulate
from selshift.simulation.matching import matched_scale, with_gaps_of
from selshift.simulation.trees import equal_foreground, scaled_lengths, terminal_transitions


def gene_on(design, **options):
    return simulate(*design, 600, 0, **options).dataset


def in_years(dataset):
    return replace(dataset, tree=dataset.tree.with_lengths(dataset.tree.lengths * 2**20))


def as_protein(dataset):
    return replace(dataset, alignment=dataset.alignment.translated())


def test_the_example_says_that_it_is_simulated_and_knows_its_truth():
    dataset = example()
    assert (dataset.alignment.num_sequences, dataset.alignment.num_sites) == (40, 300)
    assert len(dataset.painting.origins(dataset.tree)) == 6
    assert len(dataset.true_shifts) == 20
    assert "Simulated" in dataset.title
    assert not design_warnings(dataset)


@pytest.mark.parametrize("form", [in_years, lambda dataset: as_protein(in_years(dataset))])
@pytest.mark.parametrize("true_scale", [0.3, 5])
def test_the_scale_of_the_branch_lengths_is_recovered(form, true_scale):
    scale, notice = matched_scale(form(gene_on(scaled_lengths(true_scale))), Job(1))
    assert scale * 2**20 == pytest.approx(1, rel=0.35)
    assert not notice.warning


def test_sequences_too_divergent_to_match_are_warned_of():
    dataset = gene_on(scaled_lengths(1))
    noise = np.random.default_rng(1).integers(61, size=(128, 100))
    alignment = Alignment.from_codons(dataset.tree.tip_names, noise).translated()
    assert matched_scale(replace(dataset, alignment=alignment), Job(1))[1].warning


def test_simulated_genes_take_the_alphabet_and_gaps_of_the_real_one():
    design = scaled_lengths(1)
    real = gene_on(design, scenario=Scenario(gaps=0.3)).alignment.translated()
    alike = with_gaps_of(gene_on(design), real, np.random.default_rng(1)).alignment
    assert not alike.is_codon
    gaps = [(alignment.tokens == ord("-")).mean(axis=1) for alignment in (real, alike)]
    np.testing.assert_allclose(*gaps, atol=0.08)


def test_power_grows_with_the_foreground_and_ignores_units_and_threads():
    weak, strong = (gene_on(terminal_transitions(n), scale=5) for n in (2, 64))
    low, high, again = (
        power(dataset, "multinomial", genes=2, job=Job(threads))
        for dataset, threads in ((weak, 1), (strong, 1), (in_years(strong), 2))
    )
    assert low.found().high < high.found().low < high.limit().high
    assert high.found(0.001).value < high.found(0.2).value
    assert high.sentences() == again.sentences()
    assert f"{high.found().value:.0%}" in high.sentences()[0]


def test_a_method_that_breaks_its_promise_on_this_tree_is_exposed():
    result = power(gene_on(equal_foreground(1)), "multinomial", genes=1, job=Job(1))
    assert result.false_share().low > 0.05
    assert any("distrust" in sentence for sentence in result.sentences())
    assert "single origin" in result.notices[0].text


@pytest.mark.parametrize(
    ("design", "causes"),
    [
        (terminal_transitions(1), ["single origin", "1 tip,"]),
        (equal_foreground(2), ["only twice"]),
        (terminal_transitions(4), ["1.6% of the tree's length"]),
        (equal_foreground(8), []),
    ],
)
def test_weak_designs_are_named(design, causes):
    dataset = gene_on(design)
    for cause, notice in zip(causes, design_warnings(dataset), strict=True):
        assert cause in notice.text
    assert not design_warnings(dataset.with_painting(Painting.blank(design.tree)))


def test_unknown_tips_are_left_out():
    dataset = example()
    dataset = dataset.with_painting(dataset.painting.painted(dataset.tree.tips[:3], UNKNOWN))
    assert power(dataset, "multinomial", genes=1).found().value > 0


def test_refusals_and_cancellation():
    dataset = example()
    clones = Alignment.from_codons(dataset.tree.tip_names, np.zeros((40, 9), int))
    for changed, cause in (
        (dataset.with_painting(Painting.blank(dataset.tree)), "No branch is in the foreground"),
        (replace(dataset, alignment=clones), "do not differ"),
    ):
        with pytest.raises(SelShiftError, match=cause):
            power(changed, "multinomial")
    job = Job(1, on_progress=lambda *_: job.cancel())
    with pytest.raises(Cancelled):
        power(dataset, "multinomial", job=job)
