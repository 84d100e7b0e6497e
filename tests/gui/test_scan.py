import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from selshift import open_scan
from selshift.runtime.errors import SelShiftError
from selshift.scan.results import Note
from tests.scan.genomes import Genome, InProcess


@pytest.fixture
def genome(tmp_path, monkeypatch):
    monkeypatch.setattr("selshift.scan.scanning.LocalPool", InProcess)
    genome = Genome.simulated(tmp_path)
    (genome.folder / "&lt;bad.fasta").write_text("nothing")
    return genome


def cells(pane, header):
    place = [column.header for column in pane.model.columns].index(header)
    return [pane.model.index(row, place).data() for row in range(pane.model.rowCount())]


def test_from_a_dropped_folder_to_one_gene(user, genome):
    user.open(genome.folder)
    dialog = user.dialog
    user.confirm()
    assert "and a tree" in dialog.problem.text()
    dialog.tree.line.setText(str(genome.tree))
    dialog.editor.boxes["profile-bayes"].setChecked(False)
    user.click(dialog.dry_run_button)
    assert cells(dialog.trial.genes, "status") == ["failed"] + ["ready"] * 4
    user.click(dialog.trial.main_button)

    window = user.window.opener.scans.shown
    assert window.results.folder == genome.folder.with_name("genes-scan")
    *p, missing = cells(window.genes, "pelican_p")
    assert (p, missing) == (sorted(p, key=float), "NA")
    plot = window.manhattan
    point = plot.overview.heights.argmax()
    gene, site = plot.overview.locate(plot.overview.places[point])
    window.genes.filter.setText("failed")
    assert cells(window.genes, "gene") == ["&lt;bad"]
    user.click(plot, QPoint(*(round(each[point]) for each in plot.positions())))
    assert window.genes.current == gene
    user.click(window.open_button)
    assert user.document.title == window.results.genes["gene"][gene].as_py()
    assert (user.document.site, list(user.document.analysis.runs)) == (site, ["pelican"])
    assert not user.document.is_modified


def test_verdicts_sorting_and_handing_on(user, genome, pick, tmp_path):
    genome.scan(["pelican", "pcoc"])
    user.open(genome.output)
    window = user.window.opener.scans.shown
    window.genes.view.horizontalHeader().sectionClicked.emit(0)
    window.genes.view.selectRow(2)
    QTest.keyClick(window.verdict, Qt.Key.Key_Down)
    QTest.keyClicks(window.note, "see exon 2")
    window.genes.view.selectRow(3)
    assert open_scan(genome.output).notes() == {"g01": Note("accepted", "see exon 2")}
    assert cells(window.genes, "verdict") == ["", "", "accepted", "", ""]
    QTest.keyClick(window.genes.view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text().splitlines()[1].startswith("g02\t")
    user.click(window.copy_button)
    assert "Of 5 alignments, 4 were analysed" in QApplication.clipboard().text()
    pick(tmp_path / "qq.svg")
    user.click(window.figure_button)
    assert "Expected" in (tmp_path / "qq.svg").read_text("utf-8")

    window.method.setCurrentIndex(1)
    user.settle()
    assert window.genes.current == 3
    assert len(window.manhattan.overview.places) and not window.qq.isVisible()


def test_moved_alignments_are_asked_for(user, genome, tmp_path, monkeypatch):
    genome.scan()
    moved = genome.folder.rename(tmp_path / "moved")
    monkeypatch.setattr("selshift_gui.scan.window.ask", lambda *_: "Find it…")
    answers = iter([genome.output, moved])
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(next(answers)))
    user.menu("File", "Open a Scan")
    user.click(user.window.opener.scans.shown.open_button)
    assert list(user.document.analysis.runs) == ["multinomial"]


def test_untouched_methods_suit_a_continuous_trait(user, genome, tmp_path):
    masses = (f"{name},{1.5 + row}" for row, name in enumerate(genome.sequences()))
    (tmp_path / "mass.csv").write_text("\n".join(["species,mass", *masses]))
    user.open(genome.folder)
    user.dialog.tree.line.setText(str(genome.tree))
    user.dialog.traits.line.setText(str(tmp_path / "mass.csv"))
    user.confirm()
    assert [each.name for each in user.window.opener.scans.shown.results.detectors] == ["pelican"]


def test_the_scheduler_and_the_seed_reach_the_scan(user, genome, monkeypatch):
    def refuse(scheduler, job):
        raise SelShiftError(f"{scheduler}, seed {job.seed}")

    monkeypatch.setattr("selshift.scan.scanning._workers", refuse)
    user.open(genome.folder)
    user.dialog.tree.line.setText(str(genome.tree))
    user.dialog.scheduler.setText(" tcp://127.0.0.1:1 ")
    user.dialog.editor.seed.setValue(7)
    user.confirm()
    assert user.dialog.problem.text() == "tcp://127.0.0.1:1, seed 7"
