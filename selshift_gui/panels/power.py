"""What can this tree detect?"""

import numpy as np

from selshift.analysis.design import design_warnings
from selshift.analysis.power import Power, power
from selshift.detectors.registry import DETECTORS
from selshift.runtime.job import Job
from selshift_gui.dialog import Dialog
from selshift_gui.fields import choice, method_choice, rate_field
from selshift_gui.panels.simulate import SCENARIO_TITLES
from selshift_gui.plan import Plan
from selshift_gui.session import Session
from selshift_gui.style.theme import theme
from selshift_gui.views.chart import Series
from selshift_gui.views.outcome import Outcome
from selshift_gui.warmup import SIMULATION
from selshift_gui.widgets import Callout

_RATES = np.linspace(0.01, 0.25, 25)


class PowerDialog(Dialog):
    def __init__(self, session: Session, plan: Plan) -> None:
        super().__init__(
            session.window,
            "What can this tree detect?",
            "Simulates genes on this painted tree, as divergent and as gappy as yours, and counts "
            "how many of their shifted sites a method finds.",
            "Simulate",
        )
        self._session, self._plan = session, plan
        self._power: Power | None = None
        self.method = self.add_field("Method", method_choice(DETECTORS, *plan.methods[:1]))
        self._scenario = self.add_field("Scenario", choice(SCENARIO_TITLES))
        self.fdr = rate_field(session.document.analysis.fdr)
        self.add_field("False discovery rate", self.fdr).valueChanged.connect(self._describe)
        warnings = design_warnings(session.document.dataset)
        self.warning = Callout(" ".join(notice.text for notice in warnings[:3]))
        self.outcome = Outcome("False discovery rate", "Found, %")
        self.body.addWidget(self.warning)
        self.body.addWidget(self.outcome)
        self.setMinimumWidth(720)

    def perform(self) -> None:
        dataset, warmup = self._session.document.dataset, self._session.warmup
        method, scenario = self.method.currentData(), self._scenario.currentData()
        plan = self._plan

        def work(job: Job) -> Power:
            warmup.wait(job, SIMULATION, method)
            return power(dataset, method, scenario, options=plan.options.get(method), job=job)

        self.run("Simulating", work, self._on_simulated, seed=plan.seed, threads=plan.threads)

    def _on_simulated(self, result: Power) -> None:
        self._power = result
        found = np.array([result.found(rate).value for rate in _RATES])
        series = [Series("line", _RATES, 100 * found, result.method.title)]
        if result.oracle_q is not None:
            limit = np.array([result.limit(rate).value for rate in _RATES])
            series.insert(0, Series("line", _RATES, 100 * limit, "Oracle", theme().faint))
        self.outcome.chart.plot(*series)
        self._describe()

    def _describe(self) -> None:
        if self._power:
            sentences = self._power.sentences(self.fdr.value())
            self.outcome.describe([*sentences, self._power.notices[-1].text])
            self.grow()
