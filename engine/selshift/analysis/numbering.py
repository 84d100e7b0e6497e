"""Number sites by a reference sequence, and name their changes, as in A780S."""

from dataclasses import dataclass

import numpy as np

from selshift.data.alignment import Alignment
from selshift.data.arrays import frozen
from selshift.data.dataset import Dataset
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.data.painting import BACKGROUND, UNKNOWN
from selshift.runtime.errors import SelShiftError

MAX_FIRST_POSITION = 1_000_000
_CLEAR_GAIN = 0.25


@dataclass(frozen=True, eq=False)
class Reference:
    """A sequence's numbering, laid on the sites. It holds when the sequence is pruned away.

    Attributes:
        positions: For each site, the number of the reference's residue, or 0 if it has none.
        residues: For each site, that residue's letter, or `-`.
    """

    name: str
    positions: np.ndarray
    residues: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "positions", frozen(self.positions, np.int64))
        if self.positions.shape != (len(self.residues),):
            raise ValueError("A reference needs a position and a residue for each site.")


def reference_from_row(alignment: Alignment, name: str, first: int = 1) -> Reference:
    """Number by one of the alignment's sequences, whose first residue is number `first`."""
    if name not in alignment.names:
        raise SelShiftError(f"The alignment has no sequence named '{name}'.")
    letters = alignment.alphabet.letters[alignment.cells(alignment.names.index(name))]
    present = letters != ord("-")
    positions = np.where(present, np.cumsum(present) + position_offset(first), 0)
    return Reference(name, positions, letters.tobytes().decode())


def position_offset(first: int) -> int:
    if not 1 <= first <= MAX_FIRST_POSITION:
        raise SelShiftError(
            f"The first residue's number must be from 1 to {MAX_FIRST_POSITION:,}, not {first}."
        )
    return first - 1


def tip_counts(dataset: Dataset, sites: slice = slice(None)) -> np.ndarray:
    """Certain residues at tips of known condition, as (site, condition, amino acid)."""
    return _counts(dataset, dataset.tip_conditions, sites)


def change_counts(dataset: Dataset, sites: slice = slice(None)) -> np.ndarray:
    """The same, by `telling_conditions`."""
    return _counts(dataset, telling_conditions(dataset), sites)


def telling_conditions(dataset: Dataset) -> np.ndarray:
    """The tips' conditions. Where only inner branches are painted, their heirs stand for them."""
    conditions = dataset.tip_conditions.copy()
    if not (conditions > BACKGROUND).any():
        for node in dataset.painting.origins(dataset.tree).tolist():
            heirs = conditions[dataset.tree.rows(node)]
            heirs[heirs != UNKNOWN] = dataset.painting.branches[node]
    return conditions


def _counts(dataset: Dataset, conditions: np.ndarray, sites: slice) -> np.ndarray:
    groups = dataset.painting.num_conditions + 1  # Unknown tips, at −1, fall in the last.
    return dataset.alignment.with_sites(sites).residue_counts(conditions % groups, groups)[:, :-1]


def leading_changes(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each site, the background's commonest residue, and the one a foreground gains most.

    Both are indices in `AMINO_ACIDS`, or −1 where there is none. Where the foreground clearly
    gains the background's commonest residue itself, the first is the next commonest.
    """
    totals = counts.sum(axis=2, keepdims=True)
    shares = counts / np.maximum(totals, 1)
    compared = totals[:, BACKGROUND, 0] > 0
    usual = np.where(compared[:, None], counts[:, BACKGROUND], counts.sum(axis=1))
    before = usual.argmax(axis=1)
    gains = shares.max(axis=1) - shares[:, BACKGROUND]
    fixed = compared & (gains.argmax(axis=1) == before) & (gains.max(axis=1) >= _CLEAR_GAIN)
    usual[fixed, before[fixed]] = 0
    before = usual.argmax(axis=1)
    gains[np.arange(len(gains)), before] = 0
    after = np.where(compared & gains.any(axis=1), gains.argmax(axis=1), -1)
    return np.where(usual.any(axis=1), before, -1), after


def change_names(counts: np.ndarray, positions: np.ndarray) -> list[str]:
    """For each site, a name such as A780S; A780 if nothing is gained; "" if it has no number."""
    letters = [*AMINO_ACIDS, ""]
    before, after = (residues.tolist() for residues in leading_changes(counts))
    return [
        f"{letters[old]}{position}{letters[new]}" if position else ""
        for old, position, new in zip(before, positions.tolist(), after, strict=True)
    ]


def site_positions(dataset: Dataset, reference: Reference | None) -> np.ndarray:
    """Each site's number in the reference, or without one in the alignment."""
    return reference.positions if reference else np.arange(dataset.alignment.num_sites) + 1


def site_name(dataset: Dataset, reference: Reference | None, site: int) -> str:
    """What to call a site, numbered from 1: A780S, or "site 12" where the reference has a gap."""
    one = slice(site - 1, site)
    (name,) = change_names(change_counts(dataset, one), site_positions(dataset, reference)[one])
    return name or f"site {site}"
