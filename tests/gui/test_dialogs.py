from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QComboBox, QDoubleSpinBox, QLabel

from selshift.analysis.detection import detect
from selshift.data.painting import Painting
from selshift.detectors.interface import Option
from selshift.detectors.registry import DETECTORS
from selshift.runtime.job import Job
from selshift_gui import warmup
from selshift_gui.views.chart import Chart
from selshift_gui.views.text_table import TextTable


def texts(widget):
    return " ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


def choose(box, data):
    box.setCurrentIndex(box.findData(data))


def test_a_new_detector_needs_no_code_in_the_window(user, gene, monkeypatch):
    options = (
        Option("way", "Way", "", "left", ("left", "right")),
        Option("weight", "Weight", "", 0.5, limits=(0, 1)),
    )
    new = replace(DETECTORS["multinomial"], name="new", title="Newcomer", options=options)
    monkeypatch.setitem(DETECTORS, "new", new)
    user.show(gene)
    user.click(user.bench.tool_bar.methods)
    for name, box in user.dialog.editor.boxes.items():
        box.setChecked(name == "new")
    card = user.dialog.editor.boxes["new"].parent()
    card.findChild(QComboBox).setCurrentText("right")
    card.findChild(QDoubleSpinBox).setValue(0.25)
    user.dialog.editor.fdr.setValue(0.01)
    user.confirm()
    assert user.document.analysis["new"].options == {"way": "right", "weight": 0.25}
    assert user.document.analysis.fdr == 0.01
    assert "Newcomer q" in [column.full_title for column in user.bench.table.model.columns]


def test_a_method_that_cannot_run_says_why(user, gene, monkeypatch):
    monkeypatch.setitem(DETECTORS, "pelican", replace(DETECTORS["pelican"], needs_codons=True))
    user.show(replace(gene, alignment=gene.alignment.translated()))
    user.menu("Analysis", "Methods")
    assert "Pelican needs coding sequences" in texts(user.dialog)


def test_a_bug_in_a_method_is_shown_with_details_and_the_work_survives(user, gene, monkeypatch):
    broken = replace(DETECTORS["multinomial"], run=lambda *_: 1 / 0)
    monkeypatch.setitem(DETECTORS, "multinomial", broken)
    user.show(gene)
    user.run("multinomial")
    assert "ZeroDivisionError" in user.message()
    assert user.document.dataset is gene
    assert user.bench.tool_bar.run.isEnabled()


def test_fitting_branch_lengths_can_be_undone(user, gene):
    stretched = replace(gene, tree=gene.tree.with_lengths(gene.tree.lengths * 50))
    user.show(stretched)
    user.menu("Tree", "Fit Branch")
    user.confirm()
    assert user.document.tree.total_length < gene.tree.total_length
    assert "Branch lengths were fitted" in texts(user.bench.inputs)
    user.menu("Edit", "Undo Fit")
    assert user.document.dataset is stretched


def test_power_is_estimated_and_a_single_origin_is_warned_of(user, gene):
    origin = gene.painting.origins(gene.tree)[0]
    user.show(gene.with_painting(Painting.blank(gene.tree).painted(gene.tree.clade(origin), 1)))
    assert "single origin" in user.window.status.design.warning.text()
    user.menu("Analysis", "What Can")
    assert "single origin" in user.dialog.warning.text()
    choose(user.dialog.method, "pelican")
    user.confirm()
    user.dialog.fdr.setValue(0.2)
    assert "rate of 0.2, expect Pelican to find" in user.dialog.outcome.headline.text()


@pytest.mark.parametrize("tree", ["open", "random"])
def test_a_simulated_gene_opens_as_a_data_set(user, gene, tree):
    user.show(gene)
    user.menu("File", "Simulate")
    choose(user.dialog.tree, tree)
    choose(user.dialog.scenario, "gbgc")
    assert user.dialog.strengths["gbgc"].value() == 10
    user.dialog.null.setValue(40)
    user.dialog.shifted.setValue(5)
    user.confirm()
    dataset = user.document.dataset
    assert (dataset.alignment.num_sites, len(dataset.true_shifts)) == (45, 5)
    assert np.array_equal(dataset.tree.parents, gene.tree.parents) == (tree == "open")


def test_sites_are_numbered_by_a_pasted_sequence_in_every_view(user, gene):
    user.show(detect(gene, "multinomial"))
    user.menu("Analysis", "Number Sites")
    choose(user.dialog.source, "text")
    user.dialog.text.setPlainText("MKKKKKKKKK" + gene.alignment.translated().sequence(0))
    user.confirm()
    position = str(user.document.site + 10)
    assert position in user.bench.site.title.text()
    assert user.bench.table.model.index(0, 1).data() == position


def test_each_origin_is_left_out_in_turn(user, gene):
    user.show(detect(gene, ["pelican", "multinomial"]))
    user.menu("Analysis", "Leave Out")
    user.confirm()
    assert "6 origins" in user.dialog.summary.text()
    user.dialog.method.setCurrentIndex(1)
    assert not user.dialog.table.isVisible()
    user.dialog.method.setCurrentIndex(0)
    assert user.dialog.table.isVisible()


def test_numbering_reopens_as_it_was_left_and_names_the_figures_sites(user, gene):
    user.show(detect(gene, "multinomial"))
    for _ in range(2):
        user.menu("Analysis", "Number Sites")
        if not user.document.analysis.reference:
            user.dialog.row.setCurrentIndex(3)
            user.dialog.first.setValue(101)
        user.confirm()
        assert user.document.analysis.reference.positions[0] == 101
    user.menu("File", "Export", "Figure")
    user.dialog.sites.setPlainText("A7S")
    user.confirm()
    assert "No site has the position 7" in user.dialog.problem.text()
    user.dialog.sites.setPlainText("A107S, 9")
    assert user.dialog._options()["sites"] == [7, 9]


def test_the_methods_paragraph_is_copied(user, gene):
    user.show(detect(gene, "pelican"))
    user.menu("File", "Export", "Methods")
    user.confirm()
    assert "Pelican" in QApplication.clipboard().text()


def test_two_methods_are_compared_on_the_gene_page(user, gene):
    user.show(detect(gene, ["pelican", "multinomial"]))
    user.menu("View", "Go to the Gene")
    assert "Hits that the methods share" in texts(user.bench.gene)
    assert {"Pelican", "Multinomial"} <= {s.name for s in user.bench.gene.findChild(Chart).series}
    user.will_answer("Remove")
    user.menu("Analysis", "Remove Results", "Pelican")
    assert list(user.document.analysis.runs) == ["multinomial"]
    assert "Pelican" not in texts(user.bench.gene)


@pytest.mark.parametrize("item", ["Mouse", "About"])
def test_help_opens(user, item):
    user.menu("Help", item)
    assert user.dialog.windowTitle() in texts(user.dialog)
    user.dialog.reject()


def test_a_child_compiles_once_and_runs_wait_for_it(monkeypatch):
    monkeypatch.setattr(warmup, "_FIRST", ("multinomial",))
    monkeypatch.setattr(warmup, "_steps", lambda: {"multinomial": lambda job: None})
    warmup.receipt("multinomial").unlink(missing_ok=True)
    for children in 1, 0:
        warming = warmup.Warmup()
        warming.start()
        warming.wait(Job(), "multinomial")
        assert warmup.receipt("multinomial").exists()
        warming.close()
        assert len(warming._children) == children


def test_the_lysozyme_example_runs_the_branch_site_test_and_shows_the_gene_first(user):
    user.click(user.window.welcome.examples["lysozyme"])
    user.click(user.bench.tool_bar.run)
    assert list(user.document.analysis.runs) == ["branch-site"]
    assert user.bench.gene.isVisible()
    test = user.document.analysis["branch-site"].tables[0]
    assert user.bench.gene.findChild(TextTable).rows == test.rows


def test_the_default_run_shows_intervals_and_the_kind_of_change(user, gene):
    user.show(gene)
    user.click(user.bench.tool_bar.run)
    assert list(user.document.analysis.runs) == ["profile-bayes", "pelican"]
    kind = user.document.analysis["profile-bayes"].columns["change"][user.document.site - 1]
    assert f"Kind: {kind}" in user.bench.site.words.text()
    shown = [column.header for column in user.bench.table.model.columns]
    assert ("pelican_q_calibrated" in shown, "pelican_q" in shown) == (True, False)
    assert user.bench.site.profile_view.profiles.intervals is not None
    assert "Calibrated q" in user.bench.site.verdicts.text()


def test_random_paintings_give_fewer_hits_than_the_true_one(user, gene):
    user.show(detect(gene, "pelican"))
    user.menu("Analysis", "Repaint at Random")
    user.dialog.repaintings.setValue(5)
    user.confirm()
    assert "0 of 5 random paintings gave as many" in user.dialog.outcome.headline.text()
    assert user.dialog.outcome.chart.series[0].y.sum() == 5
    assert len(user.document.analysis["pelican"].gene["repainting"]["random_hits"]) == 5
