import csv
import time
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from selshift.data.genetic_code import AMINO_ACIDS
from selshift.detectors.registry import DETECTORS
from selshift_gui.plan import Plan


def test_painting_the_c4_sedges_by_mouse_finds_codon_329(user, pick, shared, tmp_path):
    folder = shared / "data" / "cyperaceae"
    pick(folder / "tree.nhx", folder / "codons.fasta")
    user.click(user.window.welcome.open_button)
    document, bench = user.document, user.bench
    published = document.painting
    groups = published.origins(document.tree)
    assert len(groups) == 5

    user.menu("Paint", "Clear All")
    assert not document.painting.branches.any()
    user.run("pelican")
    assert "No branch is in the foreground" in user.message()

    for node in groups:
        user.click_branch(node)
    assert document.painting.same_as(published)
    assert "23 tips, 5 independent origins" in user.window.status.design.counts.text()

    user.run("pelican")
    table = bench.table.view
    assert table.model().index(0, 0).data() == "329"
    for row in 1, 0:
        user.click(table.viewport(), table.visualRect(table.model().index(row, 0)).center())
        assert (document.site == 329) == (row == 0)
    profiles = bench.site.profile_view.profiles
    assert profiles.source == "Estimated by Pelican"
    assert [AMINO_ACIDS[i] for i in profiles.values.argmax(axis=1)] == ["A", "S"]
    assert bench.site.title.text() == "A329S"
    assert 328 in bench.alignment.columns

    pick(tmp_path / "sites.tsv")
    user.menu("File", "Export", "Site Table")
    with (tmp_path / "sites.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["pelican_p"] != "NA"]
    assert min(rows, key=lambda row: float(row["pelican_p"]))["site"] == "329"


def test_the_example_is_labelled_and_its_shifts_are_found(user):
    user.click(user.window.welcome.examples["simulated"])
    assert "Simulated" in user.window.windowTitle()
    assert "Simulated data" in user.window.status.news.text()
    user.run("pelican")
    hits = user.document.analysis.hits("pelican")
    assert np.isin(hits, user.document.dataset.true_shifts).mean() > 0.7
    assert user.document.site == hits[0]


def test_a_result_says_when_it_is_out_of_date(user, gene):
    user.show(gene)
    user.run("multinomial")
    banner = user.bench.staleness
    user.menu("Tree", "Ladderise")
    assert not banner.isVisible()
    user.click_branch(user.document.tree.tips[0])
    assert banner.text() == "The painting has changed since Multinomial ran."
    user.menu("Edit", "Undo Paint" if user.document.undo_name == "Paint" else "Undo Erase")
    assert not banner.isVisible()
    user.menu("Edit", "Redo")
    user.click(banner.findChild(type(user.bench.tool_bar.run)))
    assert not banner.isVisible()
    assert user.document.analysis.runs["multinomial"].dataset is user.document.dataset


def test_choosing_a_site_anywhere_selects_it_everywhere(user, gene):
    user.show(gene)
    user.run("multinomial")
    bench, hits = user.bench, user.document.analysis.hits("multinomial")

    def assert_selected(site):
        assert user.document.site == site
        assert bench.table.view.selectionModel().selectedRows()[0].data() == str(site)
        assert site - 1 in bench.alignment.columns
        assert user.bench.session.findings.evidence.site == site

    user.click(bench.plot, bench.plot.position_of("multinomial", hits[1]))
    assert_selected(hits[1])
    column = bench.alignment.columns[2]
    user.click(bench.alignment, QPoint(bench.alignment.left_of(column) + 5, 80))
    assert_selected(column + 1)
    QTest.keyClick(bench.alignment, Qt.Key.Key_End)
    user.settle()
    assert_selected(gene.alignment.num_sites)
    user.menu("Edit", "Next Hit")
    assert user.document.site in hits


def test_cancel_keeps_finished_methods_and_the_window_answers_meanwhile(
    user, gene, monkeypatch, qtbot
):
    def endless(dataset, options, job):
        while True:
            job.report(0.5)
            time.sleep(0.001)

    monkeypatch.setitem(DETECTORS, "pelican", replace(DETECTORS["pelican"], run=endless))
    user.show(gene)
    user.bench.running.use(Plan(("multinomial", "pelican")))
    user.bench.tool_bar.run.click()
    qtbot.waitUntil(lambda: bool(user.document.analysis.runs))
    assert not user.bench.tool_bar.run.isEnabled()
    tree = user.bench.tree
    QTest.mouseClick(tree, Qt.MouseButton.LeftButton, pos=tree.position_of(gene.tree.tips[0]))
    assert not user.document.painting.same_as(gene.painting)
    user.click(user.window.status.progress.cancel_button)
    assert list(user.document.analysis.runs) == ["multinomial"]
    assert user.bench.tool_bar.run.isEnabled()
