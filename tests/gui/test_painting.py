import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from selshift.analysis.analysis import Analysis
from selshift.analysis.detection import detect
from selshift.data.painting import UNKNOWN, Painting
from selshift.data.tree_edits import ladderise, prune, reroot
from selshift_gui import document as documents
from selshift_gui.document import Document
from tests.support import random_dataset

CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def blank(user, gene):
    """An unpainted tree in the window, and a clade with a stem long enough to click."""
    user.show(gene.with_painting(Painting.blank(gene.tree)))
    tree = gene.tree
    return int(np.argmax(tree.lengths * ((tree.clade_sizes > 2) & (tree.clade_sizes < 12))))


def painted(user, condition=1):
    return np.flatnonzero(user.document.painting.branches == condition).tolist()


def branch_menu(user, node, title):
    tree = user.bench.tree
    tree.reveal(node)
    where = tree.position_of(node)
    reason = QContextMenuEvent.Reason.Mouse
    QApplication.sendEvent(tree, QContextMenuEvent(reason, where, tree.mapToGlobal(where)))
    menu = QApplication.activePopupWidget()
    user.menu(title, within=menu)
    menu.close()


@pytest.mark.parametrize("style", ["Phylogram", "Cladogram", "Circular"])
def test_each_tool_paints_its_branches_in_each_layout(user, blank, style):
    tree = user.document.tree
    user.menu("View", style)
    for tool, expected in {
        "clade": list(range(blank, tree.clade_ends[blank])),
        "branch": [blank],
        "tips": tree.tips[tree.rows(blank)].tolist(),
    }.items():
        user.use_tool(tool)
        user.click_branch(blank)
        assert painted(user) == expected
        user.click_branch(blank)
        assert painted(user) == []


def test_erasing_and_undoing(user, blank):
    user.click_branch(blank)
    whole = painted(user)
    user.menu("Paint", "Erase")
    user.click_branch(whole[-1])
    assert painted(user) == whole[:-1]
    user.menu("Edit", "Undo Erase")
    assert painted(user) == whole
    user.menu("Edit", "Undo Paint")
    assert not user.document.is_modified


def test_a_box_paints_what_it_touches_and_a_plain_drag_only_pans(user, blank):
    view, rows = user.bench.tree, user.bench.session.rows
    user.menu("View", "Zoom In")
    rows.scroll_to(0)
    user.drag(view, QPoint(100, 300), QPoint(100, 250))
    assert (rows.top, painted(user)) == (50, [])
    rows.scroll_to(0)
    tips, x = user.document.tree.tips[2:5], int(view.scene.area.right()) + 20
    start, end = (QPoint(x + 9 * i, view.position_of(tips[i]).y() + 2 * i - 2) for i in (0, 2))
    user.drag(view, start, end, SHIFT)
    assert painted(user) == tips.tolist()


def test_zooming_keeps_the_branch_under_the_pointer(user, blank):
    view = user.bench.tree
    before = view.position_of(blank)
    for keys in CTRL, CTRL | SHIFT:
        at, still = QPointF(before), Qt.ScrollPhase.NoScrollPhase
        wheel = QWheelEvent(
            at, at, QPoint(), QPoint(0, 240), Qt.MouseButton.NoButton, keys, still, False
        )
        QApplication.sendEvent(view, wheel)
    assert user.bench.session.rows.height > 20
    assert view.scene.scale[0] > view.scene.area.width()
    assert (view.position_of(blank) - before).manhattanLength() <= 8  # The names grow a little.


def test_found_tips_paint_their_common_ancestor(user, blank):
    tree = user.document.tree
    names = tree.tip_names[tree.rows(blank)]
    QTest.keyClicks(user.bench.tip_bar.search, f"{names[0].upper()}, {names[-1].replace('_', ' ')}")
    assert user.bench.tip_bar.chosen.text() == "2 tips chosen"
    user.menu("Paint", "Paint Their Common Ancestor's Stem")
    assert painted(user) == [blank]
    user.menu("Paint", "Paint Their Common Ancestor's Clade")
    assert painted(user) == list(range(blank, tree.clade_ends[blank]))
    user.menu("Edit", "Choose the Other")
    user.menu("Paint", "Paint Their Common Ancestor's Clade")
    assert "is the root" in user.message()


def test_chosen_tips_paint_only_their_own_clades(user, blank):
    tree = user.document.tree
    stranger = tree.tips[0] if tree.rows(blank).start > 1 else tree.tips[-1]
    user.click_branch(blank, CTRL)
    user.click_branch(stranger, CTRL)
    user.menu("Paint", "Paint Clades of Only")
    assert set(painted(user)) == {stranger, *range(blank, tree.clade_ends[blank])}


def test_the_keyboard_paints(user, blank):
    view = user.bench.tree
    for key in "Down", "Down", "Left", "Space":
        QTest.keyClick(view, getattr(Qt.Key, f"Key_{key}"))
    tree = user.document.tree
    assert painted(user)[0] == tree.parents[tree.tips[1]]


def test_conditions_are_added_and_named_and_unknown_is_for_tips(user, blank):
    user.menu("Paint", "Edit Conditions")
    user.click(user.dialog.new_button)
    user.dialog.entries[2].name.setText("foreground")
    user.confirm()
    assert "name of its own" in user.dialog.problem.text()
    user.dialog.entries[2].name.setText("CAM")
    user.confirm()
    user.click_branch(blank)
    assert blank in painted(user, 2)
    assert user.window.status.design.counts.text().startswith("CAM: ")
    user.menu("Paint", "Paint With", "Unknown")
    user.click_branch(blank)
    tree = user.document.tree
    assert painted(user, UNKNOWN) == tree.tips[tree.rows(blank)].tolist()


def test_a_removed_condition_returns_to_the_background(user, gene):
    branches = np.where(gene.tree.is_tip, np.arange(gene.tree.num_nodes) % 5 - 1, 0)
    user.show(detect(gene.with_painting(Painting.of(branches, "abcd")), "multinomial"))
    user.bench.session.brush.dip(3)
    user.menu("Paint", "Edit Conditions")
    assert not user.dialog.entries[0].remove_button.isEnabled()
    user.click(user.dialog.entries[2].remove_button)
    user.confirm()
    assert [each.name for each in user.document.painting.conditions] == ["a", "b", "d"]
    for new, old in {UNKNOWN: UNKNOWN, 1: 1, 2: 3}.items():
        assert painted(user, new) == np.flatnonzero(branches == old).tolist()
    assert user.bench.session.brush.condition == 2
    assert user.bench.staleness.isVisible()
    user.menu("Edit", "Undo")
    assert np.array_equal(user.document.painting.branches, branches)


def test_paint_stays_on_its_branches_through_tree_edits(user, blank):
    def foreground():
        dataset = user.document.dataset
        return {n for n, c in zip(dataset.tree.tip_names, dataset.tip_conditions, strict=True) if c}

    user.click_branch(blank)
    original, names = user.document.dataset, foreground()
    branch_menu(user, blank, "Collapse")
    rows = user.bench.session.rows
    assert rows.layout.num_rows == original.tree.num_tips - len(names) + 1
    user.menu("Tree", "Ladderise, Large")
    outsider = user.document.tree.tips[user.document.dataset.tip_conditions == 0][3]
    branch_menu(user, outsider, "Root Here")
    (wedge,) = user.document.collapsed
    tree = user.document.tree
    assert set(tree.tip_names[tree.rows(wedge)]) == names == foreground()
    branch_menu(user, wedge, "Prune")
    assert foreground() == set()
    for _ in range(4):
        user.menu("Edit", "Undo")
    assert user.document.dataset is original
    assert not user.document.collapsed


def test_rooting_on_chosen_tips(user, blank):
    tree = user.document.tree
    names = set(tree.tip_names[tree.rows(blank)])
    user.click_branch(blank, CTRL)
    user.menu("Tree", "Root on Chosen")
    tree = user.document.tree
    assert names in [set(tree.tip_names[tree.rows(child)]) for child in tree.children(0)]
    assert {tree.labels[tip] for tip in user.document.chosen} == names


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 99)), max_size=12))
def test_any_edits_can_be_undone_and_redone(steps):
    document = Document(Analysis(random_dataset(1, num_tips=20, num_sites=3)))
    states = [(document.dataset, document.collapsed)]
    for kind, pick in steps:
        tree = document.tree
        node = pick % tree.num_nodes
        if kind == 0:
            document.repaint("Paint", document.painting.painted(tree.clade(node), 1))
        elif kind == 1:
            document.set_collapsed("Collapse", document.collapsed ^ {node})
        else:
            keep = np.arange(tree.num_tips) != pick % tree.num_tips
            edit = (reroot(tree, node), ladderise(tree), prune(tree, keep))[kind - 2]
            document.edit_tree("Edit", edit)
        states.append((document.dataset, document.collapsed))
    for state in states[-2::-1]:
        document.undo()
        assert (document.dataset, document.collapsed) == state
    assert not document.is_modified
    for state in states[1:]:
        document.redo()
        assert (document.dataset, document.collapsed) == state


def test_the_history_has_a_bound_on_its_memory(monkeypatch):
    dataset = random_dataset(1)
    monkeypatch.setattr(documents, "_HISTORY_NODES", 3 * dataset.tree.num_nodes)
    document = Document(Analysis(dataset))
    for _ in range(10):
        document.edit_tree("Reroot", reroot(document.tree, 3))
    undone = 0
    while document.undo_name:
        document.undo()
        undone += 1
    assert 3 <= undone <= 4


def test_editing_the_tree_copies_no_alignment(user, gene, tmp_path):
    user.show(detect(gene, "multinomial"))
    user.bench.editing.reroot(5)
    user.settle()
    user.window.save(tmp_path / "edited.selshift")
    assert user.bench.session.findings.evidence
    assert "tokens" not in vars(user.document.dataset.alignment)


def test_paint_is_narrowed_to_tips_or_stems(user, gene):
    user.show(gene)
    user.menu("Paint", "Keep Paint on Tips")
    assert painted(user) == gene.tree.tips[gene.tip_conditions == 1].tolist()
    user.menu("Edit", "Undo")
    user.menu("Paint", "Keep Paint on Stems")
    assert painted(user) == gene.painting.origins(gene.tree).tolist()


@pytest.mark.parametrize(
    ("typed", "count"), [("1", 11), ("*1", 2), ("1*", 0), ("T1*", 11), ("[", 0)]
)
def test_a_star_makes_a_search_match_whole_names(user, typed, count):
    user.show(random_dataset(1, num_tips=20))
    user.bench.tip_bar.search.setText(typed)
    assert len(user.document.chosen) == count
