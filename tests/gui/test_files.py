import gc
import re
import subprocess
import sys
import weakref
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest

from selshift.analysis.detection import detect
from selshift.analysis.storage import open_analysis
from selshift.formats.writers import fasta_text, newick_text, nhx_text
from selshift.report.export import FORMATS
from selshift_gui import recovery
from selshift_gui.panels.names import LEAVE_OUT
from selshift_gui.settings import recent_files
from tests.gui.driver import Driver
from tests.support import random_dataset


@pytest.fixture
def files(gene, tmp_path):
    """Writes the example's files, with an edit to each text if one is given."""

    def write(alignment=str, tree=str):
        (tmp_path / "gene.fasta").write_text(alignment(fasta_text(gene.alignment)))
        (tmp_path / "gene.nhx").write_text(tree(nhx_text(gene.tree, gene.painting)))
        return tmp_path / "gene.fasta", tmp_path / "gene.nhx"

    return write


def test_dropped_files_open_in_any_order_and_are_remembered(user, files, gene):
    paths, mime = files(), QMimeData()
    mime.setUrls([QUrl.fromLocalFile(path) for path in reversed(paths)])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, mime, *keys))
    user.settle()
    assert user.document.painting.same_as(gene.painting)
    assert [group.paths for group in recent_files()] == [list(paths)]
    user.menu("File", "Close")
    assert user.document is None
    user.menu("File", "Open Recent", paths[0].parent.name)
    assert user.document.title == "gene"


def test_an_alignment_alone_asks_for_its_tree(user, files):
    alignment, tree = files()
    user.open(alignment)
    assert user.dialog.alignment.path == alignment
    user.dialog.tree.line.setText(f'"{tree}"')
    user.confirm()
    assert user.document.tree.num_tips == 40


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        ({"alignment": lambda text: text[:-40]}, "gene.fasta"),
        ({"alignment": lambda text: "\0\1\2"}, "gene.fasta"),
        ({"tree": lambda text: text[:200] + ";"}, "gene.nhx"),
        ({"tree": lambda text: "((a:1,b:1):1,c:1);"}, "gene.nhx"),
    ],
)
def test_bad_input_names_the_file_and_leaves_what_was_open(user, files, gene, spoil, cause):
    user.show(gene)
    before = user.document
    user.open(*files(**spoil))
    message = user.message() or user.dialog.problem.text()
    assert cause in message
    assert "Traceback" not in message and "--" not in message
    assert user.document is before


def test_a_missing_file_is_named(user, tmp_path):
    user.open(tmp_path / "absent.fasta")
    assert "absent.fasta" in user.message()


@pytest.mark.parametrize("pair", [True, False])
def test_a_misspelt_name_is_paired_or_left_out(user, files, gene, pair):
    name = gene.tree.tip_names[5]
    wrong = name[:2] + name[3] + name[2] + name[4:]
    user.open(*files(alignment=lambda text: text.replace(f">{name}\n", f">{wrong}\n")))
    names = user.dialog.names
    assert names.pairs == {wrong: name}
    if not pair:
        names.item(0, 1).setText(LEAVE_OUT)
    user.confirm()
    assert (name in user.document.tree.tip_names) == pair
    user.menu("File", "Pair Names")
    user.confirm()
    assert user.document.tree.num_tips == 39 + pair


def test_the_genetic_code_can_be_chosen_after_a_refusal(user, files):
    def mitochondrial(text):
        return "\n".join(x if x[0] == ">" else "TGA" * 8 + x for x in text.split())

    user.open(*files(alignment=mitochondrial))
    assert "code" in user.dialog.problem.text()
    user.dialog.code.setCurrentIndex(user.dialog.code.findData(4))
    user.confirm()
    assert user.document.dataset.alignment.code.number == 4
    user.menu("File", "Close")
    user.menu("File", "Open Recent", "")
    assert user.document.dataset.alignment.code.number == 4


def test_codons_are_threaded_onto_a_protein_alignment(user, gene, tmp_path):
    (tmp_path / "p.faa").write_text(fasta_text(gene.alignment.translated()))
    (tmp_path / "cds.fna").write_text(fasta_text(gene.alignment))
    (tmp_path / "t.nwk").write_text(newick_text(gene.tree))
    user.open(*(tmp_path / name for name in ("cds.fna", "t.nwk", "p.faa")))
    assert np.array_equal(user.document.dataset.alignment.tokens, gene.alignment.tokens)
    assert "cds" in [source.role for source in user.document.dataset.sources]


def test_a_trait_table_paints_the_open_tree_and_its_ties_can_be_settled(user, tmp_path):
    (tmp_path / "a.fasta").write_text(
        "".join(f">{n}\nMKL{r}E\n" for n, r in zip("abcde", "VVIFW", strict=True))
    )
    (tmp_path / "t.nwk").write_text("((((a:.1,b:.1):.1,c:.1):.1,d:.1):.1,e:.1);")
    (tmp_path / "t.csv").write_text("name,wet,hot\na,1,0\nb,0,1\nc,1,1\nd,0,0\ne,0,0\n")
    user.open(tmp_path / "a.fasta", tmp_path / "t.nwk")
    user.open(tmp_path / "t.csv")
    user.confirm()
    assert [user.dialog.column.itemText(i) for i in range(2)] == ["wet", "hot"]
    user.confirm()
    assert user.document.dataset.tip_conditions.tolist() == [1, 0, 1, 0, 0]
    assert user.document.ties == {2, 3}
    assert "2 ties" in user.window.status.design.warning.text()
    user.click_branch(3)
    assert user.document.dataset.tip_conditions.tolist() == [1, 0, 1, 0, 0]
    assert (user.document.ties, user.document.painting.branches[3]) == ({2}, 1)


def test_a_recent_gene_reopens_with_the_same_choices(user, files, gene, tmp_path):
    rows = (f"{name},{row}" for row, name in enumerate(gene.tree.tip_names))
    (tmp_path / "mass.csv").write_text("\n".join(["species,mass", *rows]))
    user.window.opener.open_files([*files(), tmp_path / "mass.csv"], {"trait_scale": "halves"})
    user.settle()
    user.menu("File", "Open Recent", tmp_path.name)
    assert user.document.painting.trait is None
    assert user.document.dataset.tip_conditions.sum() == gene.tree.num_tips // 2


def test_progress_only_rises_when_opening_refits_the_lengths(user, files):
    runner, shown = user.window.runner, []
    runner.changed.connect(lambda: runner.current and shown.append(runner.current.progress or 0))
    user.open(*files(tree=lambda text: re.sub(r":[\d.e-]+", "", text)))
    assert user.document.dataset.notices[-1].topic == "refitted"
    assert shown == sorted(shown) and shown[-1] > 0.3


def test_another_tree_keeps_the_paint(user, gene, tmp_path):
    (tmp_path / "other.nwk").write_text(newick_text(gene.tree.with_lengths(gene.tree.lengths * 2)))
    user.show(gene)
    user.menu("Tree", "Use Another")
    user.dialog.tree.line.setText(str(tmp_path / "other.nwk"))
    user.confirm()
    assert user.document.tree.total_length == pytest.approx(2 * gene.tree.total_length)
    assert user.document.painting.same_as(gene.painting)


def test_saved_work_reopens_with_its_results_and_notes(user, gene, pick, tmp_path):
    user.show(gene)
    user.run("multinomial")
    site = user.document.site
    QTest.keyClicks(user.bench.site.note, "near the active site")
    assert user.window.isWindowModified()
    pick(tmp_path / "work")
    user.menu("File", "Save")
    assert not user.window.isWindowModified()
    user.menu("File", "Close")
    user.open(tmp_path / "work.selshift")
    assert user.document.site == site
    assert user.bench.site.note.text() == "near the active site"
    assert user.bench.running.plan.methods == ("multinomial",)


def test_collapsed_clades_and_untrimmed_columns_are_saved(user, files, gene, tmp_path):
    trimmed = replace(gene, alignment=gene.alignment.with_sites(slice(5, None)), true_shifts=None)
    user.show(trimmed)
    user.menu("Tree", "Collapse")
    user.menu("Tree", "Ladderise")
    user.menu("Analysis", "Number Sites as Before")
    user.dialog.file.line.setText(str(files()[0]))
    user.confirm()
    collapsed = user.document.collapsed
    assert user.window.save(tmp_path / "work.selshift")
    user.open(tmp_path / "work.selshift")
    assert user.document.collapsed == collapsed != frozenset()
    user.document.select_site(2)
    assert user.bench.table.model.index(1, 1).data() == "7"
    assert not user.document.is_modified


def test_closing_asks_first_and_a_failed_save_keeps_the_work(user, gene, pick, tmp_path):
    user.show(gene)
    user.document.set_note(1, "mine")
    user.will_answer("Cancel")
    assert not user.window.close()
    (tmp_path / "file").touch()
    pick(tmp_path / "file" / "work.selshift")
    user.will_answer("Save")
    assert not user.window.close()
    assert "Cannot write" in user.message()
    pick(tmp_path / "work.selshift")
    user.will_answer("Save")
    user.menu("File", "Close")
    assert open_analysis(tmp_path / "work.selshift").notes == {1: "mine"}


def test_a_damaged_analysis_gets_a_message(user, tmp_path):
    (tmp_path / "work.selshift").write_bytes(b"PK\3\4 cut short")
    user.open(tmp_path / "work.selshift")
    assert "work.selshift" in user.message()


CRASH = """
import os, sys
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication
from selshift.analysis.analysis import Analysis
from selshift.analysis.examples import example
from selshift_gui.document import Document
from selshift_gui.recovery import Autosaver

QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
application = QApplication([])
document = Document(Analysis(example()))
saver = Autosaver(document)
document.set_note(7, "not saved")
timer = QTimer(interval=20)
timer.timeout.connect(lambda: saver.draft.path.exists() and os._exit(9))
timer.start()
application.exec()
"""


def test_work_is_offered_after_a_crash_until_it_is_saved_or_given_up(styled, tmp_path):
    assert (
        subprocess.run([sys.executable, "-c", CRASH, tmp_path / "user"], timeout=60).returncode == 9
    )
    Driver().close()
    user = Driver()
    user.click(user.window.recovery.recover_button)
    assert user.document.analysis.notes == {7: "not saved"}
    assert user.document.is_modified
    assert not user.window.recovery.isVisible()
    assert recovery.abandoned_draft() is None
    user.close()
    assert not list((tmp_path / "user").rglob("*.selshift"))


def test_every_format_of_the_engine_can_be_exported(user, gene, pick, tmp_path):
    user.show(gene)
    user.run("pelican")
    exporting = user.bench.exporting
    items = {"xlsx": exporting.table, "csv": exporting.table, "html": exporting.report}
    items |= {
        name: item for name, item in exporting.others.items() if FORMATS[name].group != "Rivals"
    }
    for name, item in items.items():
        path = tmp_path / f"out{FORMATS[name].endings[0]}"
        pick(path)
        item.trigger()
        user.settle()
        assert all(each.stat().st_size > 100 for each in [*path.glob("*.ctl")] or [path])
        message = user.message()
        assert message is None or "no reference" in message
    user.menu("File", "Export", "Figure")
    assert not user.dialog.preview.image.isNull()
    pick(tmp_path / "figure.svg")
    user.confirm()
    assert gene.tree.tip_names[0].split("_")[0] in (tmp_path / "figure.svg").read_text("utf-8")


def test_the_layout_is_remembered(styled, gene):
    first = Driver()
    first.show(gene)
    splitter = first.bench.tree.parent().parent()
    splitter.setSizes([300, 500])
    first.menu("View", "Codons")
    first.close()
    second = Driver()
    second.show(gene)
    assert second.bench.tree.width() < second.bench.alignment.width()
    assert second.bench.alignment.shown["codons"]
    second.close()


def test_the_window_starts_without_the_heavy_libraries():
    heavy = {"numba", "scipy", "matplotlib", "Bio"}
    code = f"import sys, selshift_gui.window; print(*{heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_an_export_is_finished_even_if_the_document_closes(user, gene, pick, tmp_path):
    user.show(gene)
    pick(tmp_path / "sites.xlsx")
    user.bench.exporting.table.trigger()
    user.menu("File", "Close")
    assert (tmp_path / "sites.xlsx").exists()


def test_a_closed_document_is_freed(user):
    user.show(detect(random_dataset(1), "multinomial"))
    alignment = weakref.ref(user.document.dataset.alignment)
    user.menu("Paint", "Edit Conditions")
    user.menu("File", "Close")
    gc.collect()
    assert alignment() is None


def test_a_tree_is_inferred_for_an_alignment_that_has_none(user, tmp_path):
    dataset = random_dataset(1, num_tips=6, num_sites=60)
    (tmp_path / "alone.fasta").write_text(fasta_text(dataset.alignment))
    user.open(tmp_path / "alone.fasta")
    user.click(user.dialog.infer_button)
    user.confirm()
    user.click(user.dialog.use_button)
    assert sorted(user.document.tree.tip_names) == sorted(dataset.tree.tip_names)
    assert user.document.is_modified
    user.menu("Tree", "Infer")
    user.confirm()
    user.click(user.dialog.use_button)
    assert user.document.undo_name == "Infer Tree"
