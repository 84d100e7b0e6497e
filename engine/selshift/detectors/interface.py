"""What a detector declares and returns. The window, commands and exports all work from this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from selshift.data.dataset import Dataset
from selshift.data.notice import Notice, listed
from selshift.data.painting import BACKGROUND, UNKNOWN
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job

OptionValue = bool | int | float | str
Options = Mapping[str, OptionValue]

DEFAULT_FDR = 0.05


@dataclass(frozen=True)
class Column:
    """One value for each site. In files it is headed `<method>_<key>`.

    A `detail` column is always exported, but screens show it only on request.
    """

    key: str
    title: str
    description: str
    kind: Literal["number", "probability", "count", "text"] = "number"
    detail: bool = False


@dataclass(frozen=True)
class Option:
    """A setting, of the same type as its default."""

    name: str
    title: str
    description: str
    default: OptionValue
    choices: tuple[str, ...] = ()
    limits: tuple[float, float] = (-np.inf, np.inf)

    def parse(self, value: OptionValue) -> OptionValue:
        """Check a value, which may be text as typed on a command line."""
        text = str(value).strip().lower()
        words: Mapping[str, OptionValue] = {choice.lower(): choice for choice in self.choices}
        if isinstance(self.default, bool):
            words = {"true": True, "yes": True, "false": False, "no": False}
        if words:
            if text in words:
                return words[text]
            expected = "one of " + ", ".join(self.choices or words)
        else:
            number_type = int if isinstance(self.default, int) else float
            low, high = self.limits
            try:
                if low <= number_type(text) <= high:
                    return number_type(text)
            except ValueError:
                pass
            expected = f"a {'whole ' * (number_type is int)}number from {low:g} to {high:g}"
        raise SelShiftError(f"The option {self.name} must be {expected}, not '{value}'.")


@dataclass(frozen=True)
class GeneTable:
    """Gene-level results as a person reads them, such as a table of site classes."""

    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True, eq=False)
class MethodResult:
    """One detector's findings.

    Attributes:
        columns: An array over sites for each declared column that applies, and always `score`.
            Numbers are floats, with NaN where there is none; text is a string array.
        untested: For each site, why it was not tested, or "".
        profiles: Amino-acid preferences as (site, condition, amino acid), summing to 1; NaN
            where there is no estimate. Conditions are those of the painting, used or not.
        profile_intervals: The profiles' 95% limits, with a last axis of (lower, upper).
        gene: Gene-level results that JSON can hold, such as `lnl_null`, `lnl_alt` and `p`.
        tables: The same for a person to read.
        options: The value of every option; filled in by whoever runs the detector.
        fit: What the detector's `resume` starts from. It is never saved.
    """

    columns: Mapping[str, np.ndarray]
    untested: np.ndarray
    profiles: np.ndarray | None = None
    profile_intervals: np.ndarray | None = None
    gene: Mapping[str, Any] = field(default_factory=dict)
    tables: tuple[GeneTable, ...] = ()
    notices: tuple[Notice, ...] = ()
    options: Options = field(default_factory=dict)
    fit: Any = None


def hits_by_q(result: MethodResult, fdr: float) -> np.ndarray:
    """Sites that pass a false discovery rate, by the calibrated q-value where there is one."""
    return result.columns.get("q_calibrated", result.columns["q"]) <= fdr


def _always(options: Options) -> bool:
    return True


def _no_objection(dataset: Dataset) -> str | None:
    return None


@dataclass(frozen=True)
class Detector:
    """A method of finding shifted sites. Declaring one must not import its kernels.

    Attributes:
        name: As typed after `--method`.
        summary: What it asks of the data and when to use it, for a biologist.
        citation: The full reference of the method.
        run: Gets a data set that it did not refuse, with no unknown tips, and every option.
        resume: A quicker `run`, given the `fit` of a result on another tree of the same data.
        hits: The sites that it calls at a false discovery rate.
        hit_rule: With its own `hits`, a phrase that says what they are; {fdr} stands for the rate.
        tail_decay: How fast ln p is known to fall, at least, per unit of a very high score.
        objection: Its own reason for refusing a data set, if it has one.
        needs_painting: Whether it compares painted conditions, given its options.
        takes_continuous: Whether it can test a continuous trait.
        uses_ancestors: Whether the trait's inner branches matter to it, or only the tips.
        reimplemented: Whether it is our implementation of another group's method.
    """

    name: str
    title: str
    summary: str
    citation: str
    columns: tuple[Column, ...]
    run: Callable[[Dataset, Options, Job], MethodResult]
    resume: Callable[[Dataset, Options, Job, Any], MethodResult] | None = None
    options: tuple[Option, ...] = ()
    needs_codons: bool = False
    hits: Callable[[MethodResult, float], np.ndarray] = hits_by_q
    hit_rule: str = ""
    tail_decay: float = 0.0
    objection: Callable[[Dataset], str | None] = _no_objection
    needs_painting: Callable[[Options], bool] = _always
    takes_continuous: bool = False
    uses_ancestors: bool = True
    reimplemented: bool = True

    @property
    def key(self) -> str:
        """The name in column headers and JSON."""
        return self.name.replace("-", "_")

    def refusal(self, dataset: Dataset, options: Options | None = None) -> str | None:
        """Why the method cannot run on this data set, or None. Quick enough for every repaint."""
        if self.needs_codons and not dataset.alignment.is_codon:
            return f"{self.title} needs coding sequences, and this alignment is protein."
        if not self.needs_painting(self.settle(options or {})):
            return self.objection(dataset)
        if gradient := dataset.gradient:
            if not self.takes_continuous:
                return dataset.painting.continuous_refusal(self.title)
            if len(gradient.known) < 3 or not gradient.varies:
                return (
                    f"{gradient.trait.name!r} must be known for three tips, and differ among them."
                )
            return self.objection(dataset)
        branches = dataset.painting.branches[1:]
        used = np.unique(branches[branches != UNKNOWN])
        if not (used > BACKGROUND).any():
            return (
                "No branch is in the foreground, so there is nothing to compare. "
                "Paint the branches that have the trait, or give a trait table."
            )
        if len(used) < 2:
            return (
                "Every branch is in the same foreground condition, so there is nothing to compare. "
                "Leave the branches that lack the trait in the background."
            )
        return self.objection(dataset)

    def settle(self, chosen: Options) -> dict[str, OptionValue]:
        """Every option's value: the chosen ones, checked, and defaults for the rest."""
        known = {option.name: option for option in self.options}
        if strangers := sorted(chosen.keys() - known.keys()):
            offer = f"Its options are {listed(known)}." if known else "It has no options."
            raise SelShiftError(f"{self.title} has no option '{strangers[0]}'. {offer}")
        return {name: o.parse(chosen.get(name, o.default)) for name, o in known.items()}
