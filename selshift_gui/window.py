"""The main window: its menus, and the life of a document from opening to closing."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QStackedWidget

from selshift.analysis.examples import EXAMPLES
from selshift.analysis.storage import SUFFIX, save
from selshift.runtime.errors import SelShiftError
from selshift_gui.actions import action, fill
from selshift_gui.brush import Brush
from selshift_gui.dialog import Dialog, may_stop
from selshift_gui.document import Document
from selshift_gui.file_dialogs import ask_where_to_save, dropped_files
from selshift_gui.findings import Findings
from selshift_gui.jobs import Runner
from selshift_gui.menus import Menus
from selshift_gui.messages import ask, show_error
from selshift_gui.opener import Opener
from selshift_gui.panels.help import help_actions
from selshift_gui.panels.open_files import Inputs
from selshift_gui.recovery import Autosaver, Draft
from selshift_gui.session import Session
from selshift_gui.settings import forget_files, recent_files, remember_files, settings
from selshift_gui.style.theme import THEME_NAMES, apply_theme
from selshift_gui.views.recovery_offer import RecoveryOffer
from selshift_gui.views.rows import Rows
from selshift_gui.views.status import StatusBar
from selshift_gui.views.welcome import Welcome
from selshift_gui.views.workbench import Workbench
from selshift_gui.warmup import Warmup
from selshift_gui.widgets import column, frame, literal


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.workbench: Workbench | None = None
        self.autosaver: Autosaver | None = None
        self.runner, self.warmup = Runner(self), Warmup()
        self.opener = Opener(self, self.runner, self.warmup)
        self.welcome, self.status = Welcome(self.opener), StatusBar(self.runner)
        self.recovery = RecoveryOffer(self, self.runner)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(frame(column(self.recovery, self._pages, spacing=0)))
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.menus = Menus(self.menuBar())
        self._fill_menus()
        self._install(None)
        self.runner.failed.connect(self._show_error)
        self.opener.opened.connect(self.open_document)
        self.recovery.recovered.connect(self.open_document)
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        geometry = settings().value("layout/window")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            self.resize(QSize(1500, 900).boundedTo(self.screen().availableSize()))

    @property
    def document(self) -> Document | None:
        return self.workbench.session.document if self.workbench else None

    def open_document(self, document: Document | None, draft: Draft | None = None) -> None:
        """Replace what is open, unless the user would rather keep it."""
        if self._may_discard():
            self._install(document, draft)
            if draft:
                self.recovery.hand_over()

    def save(self, path: Path | None = None) -> bool:
        """Whether the work is now safe. With no path, the user is asked for one."""
        document = self.document
        assert document
        kinds: dict[tuple[str, ...], str] = {(SUFFIX,): "SelShift analysis"}
        path = path or ask_where_to_save(self, "Save the analysis", document.title, kinds)
        if not path:
            return False
        analysis = document.analysis
        QApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
        try:
            save(analysis, path)
        except SelShiftError as error:
            self._show_error(error)
            return False
        finally:
            QApplication.restoreOverrideCursor()
        document.mark_saved(analysis, path)
        remember_files(path)
        self.status.say(f"Saved {path.name}.")
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_discard():
            event.ignore()
            return
        settings().setValue("layout/window", self.saveGeometry())
        self.hide()
        self.opener.scans.close()
        for runner in self.findChildren(Runner):
            runner.close()
        self._install(None)
        self.recovery.postpone()
        self.warmup.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_files(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.open_files(dropped_files(event))

    def _fill_menus(self) -> None:
        opener, keys = self.opener, QKeySequence.StandardKey
        self.open_action = action(self, "&Open…", opener.ask, keys.Open, symbol="open")
        self.save_action = action(
            self,
            "&Save",
            lambda: self.document and self.save(self.document.path),
            keys.Save,
            symbol="save",
        )
        self._save_as = action(self, "Save &As…", self.save, "Ctrl+Shift+S")
        self._close = action(self, "&Close", partial(self.open_document, None), "Ctrl+W")
        self.reopen_action = action(self, "&Pair Names or Change Genetic Code…", opener.reopen)
        self._recent = QMenu("Open &Recent", self)
        self._recent.aboutToShow.connect(self._list_recent)
        examples = [
            action(
                self,
                literal(entry.title),
                partial(opener.open_example, name),
                about=entry.description,
            )
            for name, entry in EXAMPLES.items()
        ]
        leave = action(self, "&Quit", self.close, "Ctrl+Q")
        leave.setMenuRole(leave.MenuRole.QuitRole)
        fill(
            self.menus.file,
            self.open_action,
            action(self, "Open &with Options…", lambda: opener.complete(Inputs()), "Ctrl+Shift+O"),
            self._recent,
            fill(QMenu("Open E&xample", self), *examples),
            action(self, "Si&mulate a Gene…", opener.simulate),
            self.reopen_action,
            None,
            action(self, "Scan a &Genome…", opener.scans.set_up),
            action(self, "Open a Sca&n…", opener.scans.ask),
            None,
            self.save_action,
            self._save_as,
            self.menus.export,
            None,
            self._close,
            leave,
        )
        self._themes, group = QMenu("&Theme", self), QActionGroup(self)
        for name in THEME_NAMES:
            item = action(self, f"&{name.capitalize()}", partial(self._choose_theme, name))
            item.setCheckable(True)
            item.setChecked(name == settings().value("theme", "system"))
            self._themes.addAction(group.addAction(item))
        fill(self.menus.help, *help_actions(self))

    def _list_recent(self) -> None:
        menu = self._recent
        menu.clear()
        for group in recent_files():
            fill(
                menu,
                action(menu, literal(group.title), partial(self.opener.open_files, *group)),
            )
        fill(menu, None, action(menu, "Clear This List", forget_files))

    def _choose_theme(self, name: str) -> None:
        settings().setValue("theme", name)
        self._apply_theme()

    def _apply_theme(self) -> None:
        apply_theme(str(settings().value("theme", "system")))

    def _may_discard(self) -> bool:
        if not all(may_stop(self, runner) for runner in self.findChildren(Runner)):
            return False
        document = self.document
        if not (document and document.is_modified):
            return True
        answer = ask(self, f"Save the changes to “{document.title}”?", ["Save", "Don't Save"])
        return self.save(document.path) if answer == "Save" else answer is not None

    def _install(self, document: Document | None, draft: Draft | None = None) -> None:
        if self.workbench and self.autosaver:
            self.runner.cancel()
            self.autosaver.close()
            self.workbench.session.findings.runner.close()
            self.workbench.remember_layout()
            for dialog in self.findChildren(Dialog):
                dialog.done(Dialog.DialogCode.Rejected)
            self._pages.removeWidget(self.workbench)
            self.workbench.deleteLater()
        self.workbench = self.autosaver = self.opener.session = None
        self.menus.reset(enabled=document is not None)
        if document:
            findings = Findings(document, self.warmup)
            session = Session(
                document,
                findings,
                Rows(document),
                Brush(document),
                self,
                self.runner,
                self.warmup,
                self.status.say,
            )
            self.workbench = Workbench(session, self.menus, [self.open_action, self.save_action])
            self.opener.session, self.autosaver = session, Autosaver(document, draft)
            self._pages.setCurrentIndex(self._pages.addWidget(self.workbench))
            self.workbench.tree.setFocus()
            findings.runner.failed.connect(self._show_error)
            self.autosaver.failed.connect(self.status.say)
            document.changed.connect(self._refresh_title)
            document.saved.connect(self._refresh_title)
        fill(self.menus.view, None, self._themes).menuAction().setEnabled(True)
        for item in self.save_action, self._save_as, self._close:
            item.setEnabled(document is not None)
        self.reopen_action.setEnabled(self.opener.can_reopen)
        self.status.watch(document)
        self._refresh_title()

    def _refresh_title(self) -> None:
        document = self.document
        title = document.title.replace("[*]", "[*][*]") + "[*] – " if document else "[*]"
        self.setWindowTitle(f"{title}SelShift")
        self.setWindowModified(bool(document and document.is_modified))

    def _show_error(self, error: Exception) -> None:
        show_error(self, error)
