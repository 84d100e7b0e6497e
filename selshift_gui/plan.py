"""The methods to run, with their options."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from selshift.analysis.analysis import Analysis, Run
from selshift.data.dataset import Dataset
from selshift.detectors.columns import P_CALIBRATED
from selshift.detectors.interface import Options
from selshift.detectors.registry import DEFAULT_METHODS, DETECTORS
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import available_cores


@dataclass(frozen=True)
class Plan:
    """What Run does."""

    methods: tuple[str, ...] = DEFAULT_METHODS
    options: Mapping[str, Options] = field(default_factory=dict)
    calibrate: bool = False
    seed: int = 1
    threads: int = field(default_factory=available_cores)

    @classmethod
    def of(cls, analysis: Analysis, suggested: tuple[str, ...]) -> "Plan":
        """The plan that repeats an analysis, or the default if it has no results."""
        runs = {name: analysis.runs[name] for name in DETECTORS if name in analysis.runs}
        if not runs:
            return cls(suggested or DEFAULT_METHODS)
        options = {
            name: {
                o.name: run.result.options.get(o.name, o.default) for o in DETECTORS[name].options
            }
            for name, run in runs.items()
        }
        calibrated = any(map(is_calibrated, runs.values()))
        return cls(tuple(runs), options, calibrated, next(iter(runs.values())).seed)

    @property
    def title(self) -> str:
        titles = [DETECTORS[name].title for name in self.methods]
        return " + ".join(titles) if len(titles) < 3 else f"{len(titles)} methods"

    @property
    def options_in_use(self) -> dict[str, Options]:
        return {name: self.options.get(name, {}) for name in self.methods}

    @property
    def steps(self) -> tuple[str, ...]:
        """What must have been compiled. Calibration uses the default method's model."""
        return *self.methods, *DEFAULT_METHODS * self.calibrate

    def check(self, dataset: Dataset) -> None:
        """Refuse at once, rather than after waiting for the compiler."""
        if not self.methods:
            raise SelShiftError("Choose at least one method.")
        for name, options in self.options_in_use.items():
            if refusal := DETECTORS[name].refusal(dataset, options):
                raise SelShiftError(refusal)


def is_calibrated(run: Run) -> bool:
    return P_CALIBRATED.key in run.result.columns
