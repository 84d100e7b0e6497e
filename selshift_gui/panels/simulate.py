"""Simulate a gene, and open it as a data set."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from selshift.data.dataset import Dataset
from selshift.runtime.job import Job
from selshift.simulation import simulate
from selshift.simulation.files import read_profiles
from selshift.simulation.matching import matched_scale
from selshift.simulation.scenario import STRENGTHS, Scenario
from selshift.simulation.trees import birth_death
from selshift_gui.dialog import Dialog
from selshift_gui.fields import FileField, add_row, choice, form, number, whole_number
from selshift_gui.warmup import SIMULATION, Warmup
from selshift_gui.widgets import row, tooltip

SCENARIO_TITLES = {
    "shift": "A shift to other amino acids",
    "relax": "Relaxed selection",
    "gbgc": "A shift, with biased gene conversion",
    "cpg": "A shift, with faster CpG mutation",
    "pps": "A shift, with persistent positive selection",
    "gradient": "A shift that follows a continuous trait",
}


class SimulateDialog(Dialog):
    simulated = Signal(object)

    def __init__(self, parent: QWidget, warmup: Warmup, dataset: Dataset | None) -> None:
        super().__init__(
            parent,
            "Simulate a gene",
            "Evolves codons under mutation and selection, with known shifted sites. A scenario "
            "fills in the strengths of Duchemin et al. (2023); change them to combine scenarios.",
            "Simulate and open",
        )
        self._warmup, self._dataset = warmup, dataset
        trees = {"open": "The open tree, as painted"} if dataset else {}
        self.tree = self.add_field("Tree", choice(trees | {"random": "A random tree"}))
        self.scenario = self.add_field("Scenario", choice(SCENARIO_TITLES))
        self._tips = self.add_field("Tips", whole_number(40, 4, 100_000))
        self._origins = self.add_field("Origins of the trait", whole_number(5, 1, 10_000))
        self.null = self.add_field("Sites with no shift", whole_number(270))
        self.shifted = self.add_field("Sites with a shift", whole_number(30))
        self._seed = self.add_field("Seed", whole_number(1))
        self._profiles = self.add_field(
            "Profiles",
            FileField("Optional: your own preferences"),
            "Your own table of amino-acid preferences.",
        )

        strengths = form()
        self.strengths = {name: number(s.usual, s.low, s.high) for name, s in STRENGTHS.items()}
        for name, box in self.strengths.items():
            box.setToolTip(tooltip(STRENGTHS[name].description))
            add_row(strengths, STRENGTHS[name].title, box)
        self.body.removeItem(self.form)
        both = row(self.form, strengths, spacing=28)
        both.setStretch(0, 1)
        self.body.addLayout(both)
        self.setMinimumWidth(760)
        self.tree.currentIndexChanged.connect(self._on_tree_chosen)
        self.scenario.currentIndexChanged.connect(self._on_scenario_chosen)
        self._on_tree_chosen()
        self._on_scenario_chosen()

    def perform(self) -> None:
        scenario = Scenario(**{name: box.value() for name, box in self.strengths.items()})
        like = self._dataset if self.tree.currentData() == "open" else None
        tips, origins, path = self._tips.value(), self._origins.value(), self._profiles.path
        null, shifted = self.null.value(), self.shifted.value()

        def work(job: Job) -> Dataset:
            profiles = read_profiles(path) if path else None
            self._warmup.wait(job, SIMULATION)
            if like is None:
                tree, painting = birth_death(tips, origins, job.random(0))
                return simulate(
                    tree, painting, null, shifted, scenario, profiles=profiles, job=job
                ).dataset
            known = like.without_unknown_tips()
            scale, notice = matched_scale(known, job.part(0, 0.3, "Matching the alignment"))
            return simulate(
                known.tree,
                known.painting,
                null,
                shifted,
                scenario,
                profiles=profiles,
                scale=scale,
                code=known.alignment.code.number,
                job=job.part(0.3, 1),
            ).dataset.with_notices(notice)

        self.run("Simulating", work, self._on_simulated, seed=self._seed.value())

    def _on_simulated(self, dataset: Dataset) -> None:
        self.accept()
        self.simulated.emit(dataset)

    def _on_tree_chosen(self) -> None:
        for box in self._tips, self._origins:
            self.form.setRowVisible(box, self.tree.currentData() == "random")

    def _on_scenario_chosen(self) -> None:
        scenario = Scenario.named(self.scenario.currentData())
        for name, box in self.strengths.items():
            box.setValue(getattr(scenario, name))
