import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QColor, QImage, QPainter, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMenu, QWidget

from selshift.analysis.detection import detect
from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.painting import Condition, Painting
from selshift.data.tree import Tree
from selshift.report.residues import residue_fill
from selshift_gui.drawing import draw_lines, fill_boxes
from selshift_gui.style.theme import DARK, LIGHT, theme
from selshift_gui.views.text_table import TextTable
from tests.support import ladder, random_dataset, random_proteins


def shown_sites(user):
    user.settle()
    return (user.bench.table.model.order + 1).tolist()


def test_the_table_sorts_filters_and_copies(user, gene):
    user.show(detect(gene, "multinomial"))
    pane, result = user.bench.table, user.document.analysis["multinomial"]
    by_evidence, header = shown_sites(user), pane.view.horizontalHeader()
    for expected in range(1, 301), range(300, 0, -1), by_evidence:
        user.click(header.viewport(), QPoint(20, header.height() - 8))
        assert shown_sites(user) == list(expected)

    pane.hits_only.setChecked(True)
    assert shown_sites(user) == user.document.analysis.hits("multinomial").tolist()
    pane.hits_only.setChecked(False)
    QTest.keyClicks(pane.filter, "7, 40-42")
    assert sorted(shown_sites(user)) == [7, 40, 41, 42]
    pane.filter.setText("INVARIANT")
    assert (
        sorted(shown_sites(user)) == (np.flatnonzero(result.untested == "invariant") + 1).tolist()
    )
    pane.filter.setText("no such text")
    user.click_branch(gene.tree.tips[0])
    assert shown_sites(user) == []

    pane.filter.clear()
    user.settle()
    user.menu("View", "Table Columns", "Multinomial lnL null")
    QTest.keyClick(pane.view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    titles, values = (line.split("\t") for line in QApplication.clipboard().text().splitlines())
    copied = dict(zip(titles, values, strict=True))
    assert float(copied["Multinomial lnL null"]) == result.columns["lnl_null"][by_evidence[0] - 1]


def test_the_alignment_shows_each_tips_own_residue_on_its_row(user):
    user.show(random_dataset(3, num_tips=60, num_sites=80))
    user.menu("Tree", "Ladderise")
    user.menu("View", "Colour Every")
    user.bench.session.rows.scroll_to(123)
    view, dataset = user.bench.alignment, user.document.dataset
    view.scroll_bar.setValue(17)
    image = view.grab().toImage()
    for row in user.bench.session.rows.visible[2:-2]:
        y = user.bench.tree.position_of(dataset.tree.tips[row]).y()
        for column in view.columns[:-1]:
            fill = residue_fill(dataset.alignment.sequence(row)[column])
            across = range(view.left_of(column), view.left_of(column + 1))  # A letter hides some.
            assert QColor(fill) in [image.pixelColor(x, y) for x in across]


def test_drawing_from_arrays_equals_drawing_one_by_one():
    rows = np.random.default_rng(1).integers(0, 50, (30, 4))
    fast, slow = (QImage(100, 100, QImage.Format.Format_RGB32) for _ in range(2))
    for image in fast, slow:
        image.fill(QColor("white"))
    with QPainter(fast) as painter:
        fill_boxes(painter, rows, "red")
        draw_lines(painter, rows)
    with QPainter(slow) as painter:
        for row in rows.tolist():
            painter.fillRect(*row, QColor("red"))
        for row in rows.tolist():
            painter.drawLine(*row)
    assert fast == slow


def awkward_datasets():
    rng = np.random.default_rng(0)
    three = Tree(np.array([-1, 0, 0, 0]), np.zeros(4), ("", "a", "b", "c"))
    gaps = Alignment.from_strings(dict.fromkeys("abc", "-"), "protein")
    deep = ladder(1500)
    return {
        "three tips, no lengths, one empty column": Dataset(
            gaps, three, Painting.of([0, 1, 0, -1])
        ),
        "many conditions": random_dataset(
            2, num_tips=60, num_conditions=12, gaps=0.3, polytomies=True
        ),
        "a deep ladder": Dataset(
            random_proteins(rng, deep, 4), deep, Painting.of(np.arange(2999) % 2)
        ),
    }


@pytest.mark.parametrize("name", awkward_datasets())
def test_awkward_data_are_drawn_in_every_way(user, name):
    user.show(awkward_datasets()[name])
    user.run("multinomial")
    assert bool(user.message()) != bool(user.document.analysis.runs)
    user.document.select_site(1)
    for item in "Ancestral", "Support", "Go to the Gene", "Go to the Input", "Go to the Sites":
        user.menu("View", item)
    for style in "Cladogram", "Circular", "Phylogram":
        for step in (
            ("View", style),
            ("View", "Readable"),
            ("Tree", "Collapse"),
            ("View", "Whole"),
        ):
            user.menu(*step)
            assert not user.window.grab().isNull()
    assert user.bench.session.findings.evidence.site == 1


def test_names_are_never_markup(user):
    markup, dataset = "<b>bold</b> &amp; <img src=x>", random_dataset(1)
    labels = tuple(label and markup + label for label in dataset.tree.labels)
    tree = replace(dataset.tree, labels=labels)
    painting = replace(
        dataset.painting, conditions=(Condition("<i>", "#888888"), Condition(markup, "#ff0000"))
    )
    alignment = replace(dataset.alignment, names=tree.tip_names)
    user.show(detect(Dataset(alignment, tree, painting, markup), "multinomial"))
    texts = [label for label in user.window.findChildren(QLabel) if "<" in label.text()]
    assert texts
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in texts)
    tips = [
        each.toolTip() for each in user.window.findChildren(QWidget) if "bold" in each.toolTip()
    ]
    assert tips
    for tip in tips:
        rendered = QTextDocument()
        rendered.setHtml(tip)
        assert markup in rendered.toPlainText()
    user.bench.painting.conditions.aboutToShow.emit()
    assert user.bench.painting.conditions.actions()[1].iconText() == markup


def test_the_theme_changes_every_view(user, gene):
    user.show(detect(gene, "multinomial"))
    for name, colours in ("Dark", DARK), ("Light", LIGHT):
        user.menu("View", "Theme", name)
        assert theme() is colours
        for view in user.bench.tree, user.bench.plot, user.bench.site:
            assert view.grab().toImage().pixelColor(1, 1) == QColor(colours.surface)


def test_no_two_commands_share_a_shortcut(user, gene):
    user.show(gene)
    user.show(gene)
    keys = [k.toString() for item in user.window.findChildren(QAction) for k in item.shortcuts()]
    assert len(keys) == len(set(keys)) > 30
    for menu in user.window.findChildren(QMenu):
        letters = re.findall("&(.)", " ".join(item.text() for item in menu.actions()).lower())
        assert len(letters) == len(set(letters)), menu.title()


def test_a_copied_table_has_numbers_but_no_formulas(user):
    table = TextTable(("Name", "lnL"), [("=1+1", "-12.50")])
    table.copy()
    table.deleteLater()
    assert QApplication.clipboard().text() == "Name\tlnL\n'=1+1\t-12.50\n"
