"""Everything that decides a gene's results, apart from the files."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from selshift.analysis.inputs.choices import Choices
from selshift.data.notice import listed
from selshift.detectors.columns import P_CALIBRATED
from selshift.detectors.interface import Detector, Options
from selshift.detectors.multinomial import MULTINOMIAL
from selshift.detectors.profile_bayes.detector import PROFILE_BAYES
from selshift.detectors.registry import DETECTORS
from selshift.runtime.errors import SelShiftError

Paralogues = Literal["drop", "longest", "skip"]


@dataclass(frozen=True)
class Settings:
    """`Scan` explains the fields. `methods` has every option of each method."""

    methods: Mapping[str, Options]
    choices: Choices
    calibrate: bool
    prefilter: float | None
    paralogues: Paralogues
    min_foreground: int
    min_background: int
    min_origins: int
    seed: int

    def __post_init__(self) -> None:
        if self.paralogues not in get_args(Paralogues):
            rules = ", ".join(get_args(Paralogues))
            raise SelShiftError(
                f"The rule for paralogues is one of {rules}: not {self.paralogues}."
            )
        if self.prefilter is None:
            return
        if not 0 < self.prefilter < 1:
            raise SelShiftError(f"The prefilter must be between 0 and 1, not {self.prefilter}.")
        if not self.filtered:
            titles = listed(found.title for found in DETECTORS.values() if _is_filtered(found))
            raise SelShiftError(
                f"The prefilter serves only {titles}, which fit each site by itself."
            )

    @property
    def detectors(self) -> list[Detector]:
        return [DETECTORS[name] for name in self.methods]

    @property
    def filtered(self) -> list[str]:
        """The methods that see only the sites which pass the prefilter."""
        return [d.name for d in self.detectors if self.prefilter is not None and _is_filtered(d)]

    @property
    def calibrated(self) -> list[str]:
        """The methods whose p-values come from simulated sites."""
        if not (self.calibrate or PROFILE_BAYES.name in self.methods):
            return []
        return [d.name for d in self.detectors if d is PROFILE_BAYES or P_CALIBRATED in d.columns]


def _is_filtered(detector: Detector) -> bool:
    return P_CALIBRATED in detector.columns and detector is not MULTINOMIAL
