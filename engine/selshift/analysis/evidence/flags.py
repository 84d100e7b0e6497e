"""The usual traps: patterns that give a hit without a shift in preferences.

The thresholds are rules of thumb, which docs/outputs.md states.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from selshift.analysis.analysis import Analysis
from selshift.analysis.evidence.origins import Origin
from selshift.analysis.evidence.profiles import site_profiles
from selshift.analysis.numbering import telling_conditions
from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.data.notice import counted, listed
from selshift.data.painting import BACKGROUND

_HIGH_ENTROPY = 2.0
_NEIGHBOURHOOD = 10
_RUN_OF_HITS = 3
_RUN_OF_SITES = 8
_GC3_SAMPLE_CELLS = 2**19


@dataclass(frozen=True)
class Flag:
    """A reason to doubt a site: a fixed `kind`, a few words, and an explanation."""

    kind: str
    title: str
    text: str


def site_flags(
    analysis: Analysis,
    site: int,
    counts: np.ndarray,
    change: tuple[int, int],
    origins: tuple[Origin, ...],
) -> tuple[Flag, ...]:
    """`counts` is the site's (condition, amino acid), and `change` its leading change."""
    dataset = analysis.dataset
    return (
        *_empty(dataset, counts),
        *_independence(origins, change[1]),
        *_base_changes(dataset, site, *change),
        *_serine_switch(dataset, site),
        *_diverse(analysis, site),
        *_run_in_one_sequence(analysis, site),
    )


def tips_per_condition(dataset: Dataset) -> np.ndarray:
    groups = dataset.painting.num_conditions + 1
    return np.bincount(dataset.tip_conditions + 1, minlength=groups)[1:]


def _empty(dataset: Dataset, counts: np.ndarray) -> Iterator[Flag]:
    covered, tips = counts.sum(axis=1), tips_per_condition(dataset)
    sparse = [
        f"{covered[index]:,} of {tips[index]:,} {dataset.painting.conditions[index].name}"
        for index in np.flatnonzero(_is_sparse(covered, tips))
    ]
    if sparse:
        yield Flag(
            "empty",
            "Mostly empty",
            f"Only {listed(sparse)} sequences have a residue here. Such columns are often "
            "misaligned.",
        )


def _independence(origins: tuple[Origin, ...], gained: int) -> Iterator[Flag]:
    carriers = [origin for origin in origins if origin.carries]
    if len(carriers) == 1 and not any(origin.changed_otherwise for origin in origins):
        which = "The trait has one origin"
        if len(origins) > 1:
            which = f"Only one of {len(origins):,} origins has {AMINO_ACIDS[gained]}"
        yield Flag(
            "one_origin",
            "Rests on one origin",
            f"{which} ({carriers[0].name}), so the change may belong to that lineage rather than "
            "to the trait.",
        )
    elif carriers and not any(origin.gains for origin in origins):
        yield Flag(
            "inherited",
            "Older than the trait",
            f"{AMINO_ACIDS[gained]} arose on no foreground branch. The origins that have it seem "
            "to have inherited it, so they are not independent evidence.",
        )


def _base_changes(dataset: Dataset, site: int, before: int, after: int) -> Iterator[Flag]:
    if after < 0:
        return
    pairs = list(product(_codons_of(dataset, site, before), _codons_of(dataset, site, after)))
    distances = [sum(a != b for a, b in zip(*pair, strict=True)) for pair in pairs]
    nearest = [pair for pair, d in zip(pairs, distances, strict=True) if d == min(distances)]
    change = f"{AMINO_ACIDS[before]} to {AMINO_ACIDS[after]}"
    if dataset.alignment.is_codon:
        change += " ({} to {})".format(*nearest[0])
    if all(_gc(new) > _gc(old) for old, new in nearest):
        yield Flag(
            "gc",
            "Towards GC",
            f"The change from {change} replaces A or T by G or C, which biased gene conversion "
            f"favours without selection. {_third_positions(dataset)}",
        )
    if min(distances) > 1 and dataset.alignment.is_codon:
        yield Flag(
            "several_bases",
            "Several bases change",
            f"The change from {change} takes {min(distances)} bases. Codon models count each as a "
            "step, and overstate the evidence if one mutation changed them together.",
        )


def _codons_of(dataset: Dataset, site: int, residue: int) -> list[str]:
    """A residue's codons at the site, commonest first; all its codons if none is certain."""
    code, seen = dataset.alignment.code, _codon_counts(dataset, site)
    codons = np.flatnonzero(code.amino_acids == residue)
    codons = codons[np.argsort(-seen[codons], kind="stable")]
    return [code.codons[i] for i in codons if seen[i] or not seen[codons].any()]


def _codon_counts(dataset: Dataset, site: int) -> np.ndarray:
    alignment = dataset.alignment
    codons = alignment.alphabet.codons[alignment.cells(sites=site - 1)]
    return np.bincount(codons[codons >= 0], minlength=len(alignment.code.codons))


def _gc(codon: str) -> int:
    return codon.count("G") + codon.count("C")


def _third_positions(dataset: Dataset) -> str:
    """Whether the rest of the gene shows the same drift."""
    if not dataset.alignment.is_codon:
        return "Coding sequences would show whether the whole gene moved that way."
    background, foreground = third_position_gc(dataset)
    sides = ("higher half", "lower half") if dataset.gradient else ("foreground", "background")
    return (
        f"Over the gene, third positions are {foreground:.1%} GC in the {sides[0]} and "
        f"{background:.1%} in the {sides[1]}."
    )


def third_position_gc(dataset: Dataset) -> tuple[float, float]:
    """The share of G and C in the background's codons, and in the foreground's."""
    alignment, conditions = dataset.alignment, telling_conditions(dataset)
    step = 1 + alignment.num_sequences * alignment.num_sites // _GC3_SAMPLE_CELLS
    codons = alignment.alphabet.codons[alignment.cells(sites=slice(None, None, step))]
    strong = np.array([codon[2] in "GC" for codon in alignment.code.codons] + [False])[codons]
    background, foreground = (
        strong[rows].sum() / max(1, (codons[rows] >= 0).sum())
        for rows in (conditions == BACKGROUND, conditions > BACKGROUND)
    )
    return background, foreground


def _serine_switch(dataset: Dataset, site: int) -> Iterator[Flag]:
    code, seen = dataset.alignment.code, _codon_counts(dataset, site)
    serines = np.flatnonzero(code.amino_acids == AMINO_ACIDS.index("S"))
    tc, ag = (sum(seen[i] for i in serines if code.codons[i][:2] == s) for s in ("TC", "AG"))
    if tc and ag:
        yield Flag(
            "serine",
            "Serine codon switch",
            f"Serine is TCN in {counted(tc, 'sequence')} and AGN in {ag:,}. No single mutation "
            "links the two, so codon models infer amino-acid changes that may not have happened.",
        )


def _diverse(analysis: Analysis, site: int) -> Iterator[Flag]:
    entropies = site_profiles(analysis, site).entropies
    if len(entropies) and entropies.min() >= _HIGH_ENTROPY:
        yield Flag(
            "diverse",
            "Diverse everywhere",
            f"The site has at least {entropies.min():.1f} bits of entropy in every condition. "
            "Sites that change constantly can differ between conditions by chance.",
        )


def quick_flags(dataset: Dataset) -> np.ndarray:
    """For every site, the kinds of flag that need no results: "empty", "run", both or ""."""
    alignment, conditions = dataset.alignment, dataset.painting.num_conditions
    covered = alignment.residue_counts(dataset.tip_conditions + 1, conditions + 1)[:, 1:].sum(2)
    empty = _is_sparse(covered, tips_per_condition(dataset)).any(axis=1)
    rows, sites = np.nonzero(_own_residues(alignment))
    places = rows * (alignment.num_sites + _NEIGHBOURHOOD) + sites
    after = np.searchsorted(places, places + _NEIGHBOURHOOD, "right")
    nearby = after - np.searchsorted(places, places - _NEIGHBOURHOOD)
    run = np.isin(np.arange(alignment.num_sites), sites[nearby >= _RUN_OF_SITES])
    return np.array(["", "empty", "run", "empty,run"])[empty + 2 * run]


def _is_sparse(covered: np.ndarray, tips: np.ndarray) -> np.ndarray:
    return 2 * covered < tips


def _own_residues(alignment: Alignment) -> np.ndarray:
    """Whether a sequence alone has its residue where others agree, as (row, site)."""
    residues = alignment.alphabet.residues[alignment.tokens]
    counts = alignment.residue_counts(np.zeros(alignment.num_sequences, np.intp), 1)[:, 0]
    own = (residues >= 0) & (counts[np.arange(alignment.num_sites), residues] == 1)
    return own & (counts.max(axis=1) > 1)


def _run_in_one_sequence(analysis: Analysis, site: int) -> Iterator[Flag]:
    alignment = analysis.dataset.alignment
    start, stop = max(0, site - 1 - _NEIGHBOURHOOD), min(alignment.num_sites, site + _NEIGHBOURHOOD)
    nearby, here = alignment.with_sites(slice(start, stop)), site - 1 - start
    own = _own_residues(nearby)
    hits = np.zeros(alignment.num_sites, bool)
    for method in analysis.runs:
        hits[analysis.hits(method) - 1] = True
    at_hits, at_sites = own[:, hits[start:stop]].sum(axis=1), own.sum(axis=1)
    suspects = own[:, here] & ((at_hits >= _RUN_OF_HITS) | (at_sites >= _RUN_OF_SITES))
    if suspects.any():
        row = int((suspects * at_sites).argmax())
        yield Flag(
            "run",
            "A run in one sequence",
            f"{alignment.names[row]} has a residue that no other sequence has at {at_sites[row]} "
            f"of sites {start + 1} to {stop}, including {counted(at_hits[row], 'hit')}. Check it "
            "for a wrong exon, a frameshift or misalignment.",
        )
