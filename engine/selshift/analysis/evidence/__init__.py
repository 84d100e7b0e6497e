"""Everything that bears on believing one site, as values and as sentences."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from selshift.analysis.analysis import Analysis
from selshift.analysis.evidence.flags import Flag, site_flags, tips_per_condition
from selshift.analysis.evidence.history import History, reconstruct
from selshift.analysis.evidence.origins import Origin, origins_at
from selshift.analysis.evidence.profiles import Profiles, site_profiles
from selshift.analysis.evidence.trend import site_trend
from selshift.analysis.numbering import change_counts, leading_changes, site_name, tip_counts
from selshift.data.dataset import Dataset
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.data.notice import counted, listed
from selshift.data.painting import BACKGROUND, Condition
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job

_NOTABLE_ENTROPY = 0.5


@dataclass(frozen=True)
class Coverage:
    """What one condition's tips have at a site, commonest first.

    Attributes:
        residues: Each amino acid with its count.
        codons: Each codon, such as "GCT", with its amino acid and count; none for proteins.
    """

    condition: Condition
    tips: int
    residues: tuple[tuple[str, int], ...]
    codons: tuple[tuple[str, str, int], ...]

    @property
    def covered(self) -> int:
        return sum(count for _, count in self.residues)


@dataclass(frozen=True, eq=False)
class SiteEvidence:
    """The evidence at a site, on the tree and painting as they are now.

    Attributes:
        name: Such as A780S.
        gained: The amino acid whose share rises most in the foreground, or "".
        sentences: The findings in words, apart from the flags.
    """

    site: int
    name: str
    gained: str
    coverage: tuple[Coverage, ...]
    profiles: Profiles
    history: History
    origins: tuple[Origin, ...]
    flags: tuple[Flag, ...]
    sentences: tuple[str, ...]


def site_evidence(
    analysis: Analysis, site: int, method: str | None = None, *, job: Job | None = None
) -> SiteEvidence:
    """Examine a site, numbered from 1, with the profiles of `method` if it has them.

    The first call on a tree fits the model of its ancestors, which can take a second.
    """
    dataset = analysis.dataset
    check_site(dataset, site)
    one = slice(site - 1, site)
    counts = tip_counts(dataset, one)
    before, after = (int(residues[0]) for residues in leading_changes(change_counts(dataset, one)))
    coverage = tuple(_coverage(dataset, site, counts[0]))
    profiles, history = site_profiles(analysis, site, method), reconstruct(dataset, site, job)
    origins = () if dataset.gradient else origins_at(dataset, history, before, after)
    trend = site_trend(analysis, site)
    return SiteEvidence(
        site=site,
        name=site_name(dataset, analysis.reference, site),
        gained=AMINO_ACIDS[after] if after >= 0 else "",
        coverage=coverage,
        profiles=profiles,
        history=history,
        origins=origins,
        flags=site_flags(analysis, site, counts[0], (before, after), origins),
        sentences=(
            *(trend.sentences() if trend else ()),
            *_history_in_words(dataset, history, origins, after),
            *(() if trend else _profiles_in_words(profiles)),
        ),
    )


def check_site(dataset: Dataset, site: int) -> None:
    if not 1 <= site <= dataset.alignment.num_sites:
        raise SelShiftError(
            f"There is no site {site}: the alignment has sites 1 to {dataset.alignment.num_sites}."
        )


def _coverage(dataset: Dataset, site: int, counts: np.ndarray) -> Iterator[Coverage]:
    alignment, code, tips = dataset.alignment, dataset.alignment.code, tips_per_condition(dataset)
    states = alignment.alphabet.codons[alignment.cells(sites=site - 1)]
    for index in np.flatnonzero(tips):
        certain = (dataset.tip_conditions == index) & (states >= 0) & alignment.is_codon
        yield Coverage(
            dataset.painting.conditions[index],
            int(tips[index]),
            tuple((AMINO_ACIDS[i], count) for i, count in _commonest(counts[index])),
            tuple(
                (code.codons[i], AMINO_ACIDS[code.amino_acids[i]], count)
                for i, count in _commonest(np.bincount(states[certain]))
            ),
        )


def _commonest(counts: np.ndarray) -> list[tuple[int, int]]:
    return [(i, int(counts[i])) for i in np.argsort(-counts, kind="stable").tolist() if counts[i]]


def _history_in_words(
    dataset: Dataset, history: History, origins: tuple[Origin, ...], gained: int
) -> Iterator[str]:
    changes = history.substitutions
    if not len(changes):
        letter = history.letter(0)
        yield f"Every sequence with a residue has {letter}." if letter else "The column is empty."
        return
    conditions = dataset.painting.branches[changes]
    if gained >= 0 and not dataset.gradient:
        letter, carriers = AMINO_ACIDS[gained], sum(origin.carries for origin in origins)
        absent = sum(origin.tips > 0 and origin.covered == 0 for origin in origins)
        blind = f" ({absent:,} with no data here)" * (absent > 0)
        inside = sum(origin.gains for origin in origins)
        outside = int((conditions[history.residues[changes] == gained] == BACKGROUND).sum())
        yield f"{letter} is found in {carriers:,} of {counted(len(origins), 'origin')}{blind}."
        if others := sum(origin.changed_otherwise for origin in origins):
            yield f"Another {counted(others, 'origin')} changed to other amino acids."
        yield (
            f"Gains of {letter}: {inside:,} on foreground branches, {outside:,} on background ones."
            if inside or outside
            else "It seems to be ancestral, and to have been lost in the background."
        )
    inner = f", {int((conditions > BACKGROUND).sum()):,} in the foreground" * (not dataset.gradient)
    yield (
        f"The likeliest history starts from {history.letter(0)} (probability "
        f"{history.confidence[0]:.2f}) and has {counted(len(changes), 'substitution')}{inner}."
    )


def _profiles_in_words(profiles: Profiles) -> Iterator[str]:
    """Tell a new favourite residue from the same one held more loosely or tightly."""
    if len(profiles.conditions) < 2 or not profiles.differences.any():
        return
    entropies, favourites = profiles.entropies, profiles.values.argmax(axis=1)
    bits = listed(
        f"{entropy:.2f} bits in {condition.name}"
        for entropy, condition in zip(entropies, profiles.conditions, strict=True)
    )
    if np.ptp(favourites):
        reading = "The favoured amino acid differs between the conditions."
    elif np.ptp(entropies) >= _NOTABLE_ENTROPY:
        reading = (
            f"{AMINO_ACIDS[favourites[0]]} is favoured throughout, but less strictly in "
            f"{profiles.conditions[entropies.argmax()].name}."
        )
    else:
        reading = f"{AMINO_ACIDS[favourites[0]]} is favoured throughout."
    yield f"{reading} The profiles have an entropy of {bits}."
