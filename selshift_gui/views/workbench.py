"""The views of an open document, arranged, and the commands that act on it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QByteArray, QPoint, QSize, Qt
from PySide6.QtGui import QAction, QIcon, QKeySequence
from PySide6.QtWidgets import QMenu, QSplitter, QTabWidget, QWidget

from selshift.data.notice import listed
from selshift.data.painting import BACKGROUND
from selshift.detectors.registry import DETECTORS
from selshift_gui.actions import action, fill
from selshift_gui.commands.analysis import AnalysisCommands
from selshift_gui.commands.exports import ExportCommands
from selshift_gui.commands.painting import PaintCommands
from selshift_gui.commands.rivals import RivalCommands
from selshift_gui.commands.tree import TreeCommands
from selshift_gui.commands.view import ViewCommands
from selshift_gui.menus import Menus
from selshift_gui.session import Session
from selshift_gui.settings import settings
from selshift_gui.style.icons import icon
from selshift_gui.views.alignment_view import AlignmentView
from selshift_gui.views.gene_pane import GenePane, is_gene_test
from selshift_gui.views.input_pane import InputPane
from selshift_gui.views.rivals_pane import RivalsPane
from selshift_gui.views.rows import RowScrollBar
from selshift_gui.views.score_plot import ScorePlot
from selshift_gui.views.site_pane import SitePane
from selshift_gui.views.site_table import SiteTablePane
from selshift_gui.views.tip_bar import TipBar
from selshift_gui.views.tool_bar import ToolBar
from selshift_gui.views.tree_view import TreeView
from selshift_gui.widgets import Callout, button, column, frame, row

_SITES, _GENE, _TREES, _INPUTS = range(4)
_SCROLL_BAR = 12
_PAINT = "Click the branches that have the trait, or paint them from a table with Traits."
_ROOT = "The tree looks unrooted: right-click the outgroup and choose Root Here."
_RUN_GRADED = "The colours show a continuous trait. Press Run to find the sites that follow it."
_RUN = "Check that the painted branches are those with the trait, then press Run."


class Workbench(QWidget):
    def __init__(self, session: Session, menus: Menus, files: Sequence[QAction]) -> None:
        super().__init__()
        self.session = session
        document, findings, rows = session.document, session.findings, session.rows
        self.tree = TreeView(document, findings, rows, session.brush)
        self.alignment = AlignmentView(document, findings, rows)
        self.plot = ScorePlot(document, findings)
        self.table = SiteTablePane(document, findings)
        self.site = SitePane(document, findings)
        self.gene, self.inputs = GenePane(document), InputPane(document)
        self.rivals = RivalsPane(document, findings)

        self.painting = PaintCommands(session, self)
        self.editing = TreeCommands(session)
        self.viewing = ViewCommands(session, self.tree, self.alignment)
        self.running = AnalysisCommands(session, self)
        self.comparing = RivalCommands(session, self.running)
        self.exporting = ExportCommands(session, self)
        self.tool_bar = ToolBar(session, files, menus.export, self.painting, self.running)
        self.tip_bar = TipBar(document, rows, self.tree, self.painting, self.editing, self.viewing)
        self.staleness = Callout("", button("Run again", self.running.update.trigger, "link"))
        self.next_step = Callout(warning=False)
        self._arrange()
        self._fill(menus)
        document.setParent(self)

        self.tree.menu_requested.connect(self._pop_branch_menu)
        self.site.origins_requested.connect(self.running.origins.trigger)
        self.rivals.comparison_requested.connect(self.comparing.compare.trigger)
        self.rivals.tanglegram_requested.connect(self.comparing.show_tanglegram)
        self.comparing.compared.connect(self._show_rivals)
        self.alignment.moved.connect(self._on_rows_changed)
        self.running.runs.led.connect(self._show_result)
        rows.changed.connect(self._on_rows_changed)
        findings.table_ready.connect(self._on_changed)
        document.site_changed.connect(self._show_sites)
        self._on_changed()
        if findings.method:
            self._show_result(findings.method)
        else:
            self.tabs.setCurrentIndex(_INPUTS)

    def remember_layout(self) -> None:
        for name, splitter in self._splitters.items():
            settings().setValue(f"layout/{name}", splitter.saveState())

    def _arrange(self) -> None:
        self.tabs = QTabWidget(iconSize=QSize(14, 14))
        sites = _splitter(Qt.Orientation.Vertical, {self.table: 270, self.site: 345})
        self.tabs.addTab(sites, "Sites")
        self.tabs.addTab(self.gene, "Gene")
        self.tabs.addTab(self.rivals, "Trees")
        self.tabs.addTab(self.inputs, "Input report")
        self._row_scroll = RowScrollBar(self.session.document, self.session.rows)
        across = self.alignment.scroll_bar
        across.setFixedHeight(_SCROLL_BAR)
        self._columns = frame(
            column(row(self.alignment, self._row_scroll, spacing=0), across, spacing=0)
        )
        tree = frame(row(self.tree, margins=(0, 0, 0, _SCROLL_BAR)))  # Their rows end level.
        beside = _splitter(Qt.Orientation.Horizontal, {tree: 520, self._columns: 360})
        data = column(self.plot, beside, self.tip_bar, spacing=0)
        data.setStretch(1, 1)
        self._remarks = frame(column(self.next_step, self.staleness, margins=(8, 8, 8, 0)))
        results = frame(column(self._remarks, self.tabs, spacing=0), "surface")
        whole = _splitter(Qt.Orientation.Horizontal, {frame(data, "surface"): 866, results: 500})
        self._splitters = {"data": beside, "sites": sites, "whole": whole}
        for name, splitter in self._splitters.items():
            if isinstance(state := settings().value(f"layout/{name}"), QByteArray):
                splitter.restoreState(state)
        layout = column(self.tool_bar, whole, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _fill(self, menus: Menus) -> None:
        painting, find = self.painting, QKeySequence.StandardKey.Find
        fill(menus.edit, painting.undo, painting.redo, None)
        fill(
            menus.edit,
            action(self, "&Copy Selected Sites", self.table.view.copy),
            None,
            action(self, "&Find Tips", lambda: self._focus(self.tip_bar.search), find),
            painting.invert,
            painting.choose_none,
            None,
            action(self, "Fi&lter Sites", lambda: self._focus(self.table.filter, _SITES), "Ctrl+G"),
            self.site.next,
            self.site.previous,
            action(
                self, "No&te on This Site", lambda: self._focus(self.site.note, _SITES), "Ctrl+K"
            ),
        )
        self.viewing.fill_menu(menus.view)
        fill(menus.view, None, self.table.columns_menu, None)
        for text, key, widget, tab in (
            ("Go to the Tree", "F5", self.tree, None),
            ("Go to the Sites", "F6", self.table.view, _SITES),
            ("Go to the Gene's Results", "F7", self.gene, _GENE),
            ("Go to the Rival Trees", "F8", self.rivals, _TREES),
            ("Go to the Input Report", "F9", self.inputs, _INPUTS),
        ):
            fill(menus.view, action(self, text, partial(self._focus, widget, tab), key))
        painting.fill_menu(menus.paint)
        self.editing.fill_menu(menus.tree)
        self.comparing.fill_menu(menus.tree)
        self.running.fill_menu(menus.analysis)
        self.exporting.fill_menu(menus.export)

    def _focus(self, widget: QWidget, tab: int | None = None) -> None:
        if tab is not None:
            self.tabs.setCurrentIndex(tab)
        widget.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _show_sites(self) -> None:
        if self.tabs.currentIndex() != _TREES:  # Its matrix follows the site too.
            self.tabs.setCurrentIndex(_SITES)

    def _show_rivals(self) -> None:
        self.tabs.setCurrentIndex(_TREES)

    def _pop_branch_menu(self, node: int, where: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.painting.add_branch_items(menu, node)
        self.editing.add_branch_items(menu, node)
        self.comparing.add_branch_items(menu, node)
        menu.popup(where)

    def _on_rows_changed(self) -> None:
        has_rows = self.session.rows.style != "circular"
        self._columns.setVisible(has_rows)
        self.plot.mark_columns(self.alignment.columns if has_rows else range(0))

    def _show_result(self, method: str) -> None:
        document, findings = self.session.document, self.session.findings
        findings.prefer(method)
        document.select_site(document.site or findings.ranking[0])
        self.tabs.setCurrentIndex(_GENE if is_gene_test(document.analysis[method]) else _SITES)

    def _on_changed(self) -> None:
        stale = self.session.findings.stale
        changed = "tree" if "tree" in stale.values() else "painting"
        titles = listed(DETECTORS[method].title for method in stale)
        self.staleness.say(f"The {changed} has changed since {titles} ran." if stale else "")
        document = self.session.document
        step = _RUN if (document.painting.branches > BACKGROUND).any() else _PAINT
        step = _RUN_GRADED if document.painting.trait else step
        if step == _PAINT and document.tree.num_children[0] > 2:
            step = f"{_ROOT} {step}"
        self.next_step.say("" if document.analysis.runs else step)
        self._remarks.setVisible(bool(stale) or not document.analysis.runs)
        warned = any(notice.warning for notice in self.session.document.dataset.notices)
        if warned == self.tabs.tabIcon(_INPUTS).isNull():  # Setting it redraws the whole page.
            self.tabs.setTabIcon(_INPUTS, icon("warning", "warning") if warned else QIcon())


def _splitter(orientation: Qt.Orientation, sizes: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for widget in sizes:
        splitter.addWidget(widget)
    # Sizes beyond any screen are scaled down in proportion.
    splitter.setSizes([10 * size for size in sizes.values()])
    return splitter
