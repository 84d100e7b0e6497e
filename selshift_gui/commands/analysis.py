"""Running methods, and testing what they found."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from selshift.detectors.registry import DETECTORS, default_methods
from selshift_gui.actions import action, fill
from selshift_gui.messages import ask
from selshift_gui.panels.histories import HistoriesDialog
from selshift_gui.panels.methods import MethodsDialog
from selshift_gui.panels.numbering import NumberingDialog
from selshift_gui.panels.origins import OriginsDialog
from selshift_gui.panels.power import PowerDialog
from selshift_gui.panels.repainting import RepaintingDialog
from selshift_gui.panels.trimming import TrimmingDialog
from selshift_gui.plan import Plan
from selshift_gui.runs import Runs
from selshift_gui.session import Session


class AnalysisCommands(QObject):
    plan_changed = Signal()

    def __init__(self, session: Session, owner: QWidget) -> None:
        super().__init__(owner)
        self._session = session
        self.runs = Runs(session)
        self.plan = Plan.of(session.document.analysis, session.document.suggested)
        self._plan_for_conditions: Plan | None = None
        self.run = action(self, "&Run", self.start, "Ctrl+R", about="Test every site.")
        self.update = action(
            self, "Run again", lambda: self.start(self._fitting(session.findings.stale))
        )
        self.stop = action(self, "&Stop", self.runs.stop, "Ctrl+.")
        self.methods = action(
            self,
            "&Methods…",
            self._choose_methods,
            "Ctrl+Shift+R",
            symbol="settings",
            about="Choose the methods, their options and the false discovery rate.",
        )
        self.power = action(
            self,
            "&What Can This Tree Detect?…",
            lambda: PowerDialog(session, self.plan).open(),
            symbol="power",
            about="What can this tree detect? Simulate genes on it to find out.",
        )
        self.origins = action(
            self, "&Leave Out Each Origin…", lambda: OriginsDialog(session).open()
        )
        self.control = action(self, "Re&paint at Random…", lambda: RepaintingDialog(session).open())
        self.histories = action(
            self,
            "Uncertain &Ancestors…",
            lambda: HistoriesDialog(session).open(),
            about="Average the evidence over other histories of the trait.",
        )
        self.numbering = action(
            self, "N&umber Sites by a Reference…", lambda: NumberingDialog(session).open()
        )
        self.trimming = action(
            self, "Number Sites as &Before Trimming…", lambda: TrimmingDialog(session).open()
        )
        self._remove = QMenu("Remo&ve Results", owner)
        self._remove.aboutToShow.connect(self._list_results)
        for signal in (
            self.plan_changed,
            self.runs.changed,
            session.document.changed,
            session.document.site_changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def fill_menu(self, menu: QMenu) -> None:
        fill(menu, self.run, self.stop, self.methods, None)
        fill(menu, self.power, self.origins, self.control, self.histories, None)
        fill(menu, self.numbering, self.trimming, None, self._remove)

    def use(self, plan: Plan) -> None:
        self.plan = plan
        self.plan_changed.emit()

    def start(self, methods: tuple[str, ...] = ()) -> None:
        self.runs.start(replace(self.plan, methods=methods or self.plan.methods))

    def _fitting(self, methods: Iterable[str]) -> tuple[str, ...]:
        """Those that can test the kind of trait that is open."""
        trait = self._session.document.painting.trait
        return tuple(name for name in methods if DETECTORS[name].takes_continuous or not trait)

    def _follow_trait(self) -> None:
        """Set aside the methods that need conditions, for as long as the trait is continuous."""
        painting, aside = self._session.document.painting, self._plan_for_conditions
        if painting.trait and not aside:
            self._plan_for_conditions = self.plan
            methods = self._fitting(self.plan.methods) or default_methods(painting)
            self.use(replace(self.plan, methods=methods))
        elif aside and not painting.trait:
            self._plan_for_conditions = None
            self.use(aside)

    def _choose_methods(self) -> None:
        dialog = MethodsDialog(self._session, self.plan)
        dialog.planned.connect(self.use)
        dialog.run_requested.connect(self.start)
        dialog.open()

    def _list_results(self) -> None:
        self._remove.clear()
        for method, track in self._session.findings.tracks.items():
            fill(self._remove, action(self._remove, track.title, partial(self._forget, method)))

    def _forget(self, method: str) -> None:
        document = self._session.document
        question = f"Remove the results of {DETECTORS[method].title}? Undo cannot bring them back."
        if ask(self._session.window, question, ["Remove"]):
            document.amend(
                runs={k: run for k, run in document.analysis.runs.items() if k != method}
            )

    def _refresh(self) -> None:
        document = self._session.document
        self._follow_trait()
        self.run.setEnabled(not self.runs.is_running(self.plan))
        self.stop.setEnabled(bool(self.runs.tasks))
        has_origins = bool(document.analysis.runs) and not document.painting.trait
        self.control.setEnabled(has_origins)
        self.histories.setEnabled(bool(document.analysis.runs))
        self._remove.menuAction().setEnabled(bool(document.analysis.runs))
        self.origins.setEnabled(has_origins and bool(document.site))
