"""The site table: the one description of its rows and columns, for screens and files."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from selshift.analysis.analysis import Analysis
from selshift.analysis.numbering import change_counts, change_names, site_positions, tip_counts
from selshift.data.painting import BACKGROUND
from selshift.detectors.columns import HISTORY_COLUMNS
from selshift.detectors.interface import Column
from selshift.detectors.registry import DETECTORS
from selshift.report.tracks import hit_rule

MISSING = "NA"


@dataclass(frozen=True, eq=False)
class SiteColumn:
    """One column, with a value for each site.

    Attributes:
        header: Its name in files, such as `pelican_q`.
        title: Its name for people, such as "q"; `full_title` adds the method.
        kind: "number", "probability", "count" or "flag" (0 or 1): floats, with NaN for none.
            Or "text", with "" for none.
        take: Gives the values of a range of rows. Residues are counted only when asked for, so
            that a view of a few rows is quick however large the alignment.
        detail: Whether screens show it only on request.
        method: The name of the detector that it comes from, or "".
    """

    header: str
    title: str
    description: str
    kind: str
    take: Callable[[slice], np.ndarray]
    detail: bool = False
    method: str = ""

    @cached_property
    def values(self) -> np.ndarray:
        return self.take(slice(None))

    @property
    def full_title(self) -> str:
        return f"{DETECTORS[self.method].title} {self.title}" if self.method else self.title

    def text(self, row: int) -> str:
        """A value as people read it."""
        return format_value(self.take(slice(row, row + 1))[0], self.kind)

    def cells(self) -> list[Any]:
        """The exact values, as int, float, str or None."""
        values = self.values.tolist()
        if self.kind == "text":
            return [value or None for value in values]
        convert = int if self.kind in ("count", "flag") else float
        return [None if value != value else convert(value) for value in values]

    def order(self, descending: bool = False) -> np.ndarray:
        """The rows sorted by this column, with missing values last either way."""
        keys = self.values
        if self.kind == "text":
            keys = np.where(keys == "", np.nan, np.unique(keys, return_inverse=True)[1])
        return np.argsort(-keys if descending else keys, kind="stable")


@dataclass(frozen=True, eq=False)
class SiteTable:
    """Row i is site i + 1. Index it by header."""

    columns: tuple[SiteColumn, ...]

    @property
    def num_rows(self) -> int:
        return len(self.columns[0].values)

    @property
    def brief(self) -> tuple[SiteColumn, ...]:
        """The columns that screens show at first."""
        return tuple(column for column in self.columns if not column.detail)

    def __contains__(self, header: str) -> bool:
        return any(column.header == header for column in self.columns)

    def __getitem__(self, header: str) -> SiteColumn:
        return {column.header: column for column in self.columns}[header]


def format_value(value: Any, kind: str = "number") -> str:
    """A value for people: 0.032, 4.1e-07, 12.35, 7, yes, or NA. Files keep every digit."""
    if kind == "text":
        return str(value)
    if np.isnan(value):
        return MISSING
    if kind == "flag":
        return "yes" if value else "no"
    if kind == "count":
        return f"{value:.0f}"
    if kind != "probability":
        return f"{value:.2g}" if 0 < abs(value) < 0.1 else f"{value:z.2f}"
    return f"{value:.1e}" if 0 < value < 0.001 else f"{value:.{4 if 0 < value < 0.01 else 3}f}"


def site_table(analysis: Analysis) -> SiteTable:
    """Every site, with its numbering, its coverage, each method's results and the user's notes."""
    columns = [*_numbering_columns(analysis), *_residue_columns(analysis)]
    for method in analysis.runs:
        columns += [*method_columns(analysis, method), *_robustness_columns(analysis, method)]
    if len(analysis.runs) > 1:
        votes = np.nansum([c.values for c in columns if c.kind == "flag"], axis=0)
        about = f"How many of the {len(analysis.runs)} methods call the site a hit."
        columns.append(SiteColumn("methods_agreeing", "Methods", about, "count", votes.__getitem__))
    notes = np.full(analysis.dataset.alignment.num_sites, "", object)
    for site, note in analysis.notes.items():
        notes[site - 1] = note
    about = "Your own note on the site."
    columns.append(SiteColumn("note", "Note", about, "text", notes.__getitem__))
    return SiteTable(tuple(columns))


def _numbering_columns(analysis: Analysis) -> Iterator[SiteColumn]:
    sites = np.arange(analysis.dataset.alignment.num_sites) + 1.0
    about = "The column of the alignment, from 1."
    yield SiteColumn("site", "Site", about, "count", sites.__getitem__)
    if (columns := analysis.untrimmed) is not None:
        about = "The column before trimming; NA where several identical columns fit."
        earlier = np.where(columns > 0, columns, np.nan)
        yield SiteColumn("untrimmed_site", "Untrimmed", about, "count", earlier.__getitem__)
    if reference := analysis.reference:
        present = reference.positions > 0
        about = f"The number of the residue in {reference.name}; NA where it has a gap."
        numbers = np.where(present, reference.positions, np.nan)
        yield SiteColumn("reference_position", "Position", about, "count", numbers.__getitem__)
        about = f"The residue in {reference.name}."
        letters = np.where(present, list(reference.residues), "")
        yield SiteColumn("reference_residue", "Reference", about, "text", letters.__getitem__, True)


def _residue_columns(analysis: Analysis) -> Iterator[SiteColumn]:
    dataset, positions = analysis.dataset, site_positions(analysis.dataset, analysis.reference)
    counted = cache(lambda start, stop: tip_counts(dataset, slice(start, stop)))

    def changes(rows: slice) -> np.ndarray:
        return np.array(change_names(change_counts(dataset, rows), positions[rows]))

    def diversity(rows: slice) -> np.ndarray:
        return counted(rows.start, rows.stop).any(axis=1).sum(axis=1, dtype=float)

    def coverage(condition: int, rows: slice) -> np.ndarray:
        return counted(rows.start, rows.stop)[:, condition].sum(axis=1, dtype=float)

    about = (
        "The background's commonest amino acid, the site's number, and the amino acid whose "
        "share rises most in the foreground. It describes the tips, and is no test. For a "
        "continuous trait, the background is the lower half of the tips."
    )
    yield SiteColumn("change", "Change", about, "text", changes)
    about = "How many different amino acids the site has."
    yield SiteColumn("amino_acids", "Amino acids", about, "count", diversity, detail=True)
    for index, condition in enumerate(dataset.painting.conditions):
        if (dataset.painting.branches == index).any():
            # Headers go by position, so that scripts do not depend on what conditions are called.
            header = "n_background" if index == BACKGROUND else "n_foreground"
            yield SiteColumn(
                header + f"_{index}" * (index > 1),
                f"n {condition.name}",
                f"The sequences of {condition.name} with a certain amino acid here, not a gap.",
                "count",
                partial(coverage, index),
            )


def method_columns(analysis: Analysis, method: str) -> Iterator[SiteColumn]:
    detector, result = DETECTORS[method], analysis.runs[method].result

    def column(declared: Column, values: np.ndarray, kind: str = "") -> SiteColumn:
        header, kind = f"{detector.key}_{declared.key}", kind or declared.kind
        title, about, take = declared.title, declared.description, values.__getitem__
        return SiteColumn(header, title, about, kind, take, declared.detail, method)

    known = {declared.key: declared for declared in (*detector.columns, *HISTORY_COLUMNS)}
    for key in [key for key in known | dict(result.columns) if key in result.columns]:
        values = result.columns[key]
        about = "Written by another release of SelShift."
        stranger = Column(key, key, about, "number" if values.dtype.kind == "f" else "text", True)
        yield column(known.get(key, stranger), values)
    hits = np.where(result.untested == "", detector.hits(result, analysis.fdr), np.nan)
    about = f"Whether the method calls the site ({hit_rule(analysis, method)})."
    yield column(Column("hit", "hit", about), hits, "flag")
    about = "Why the method did not test the site."
    yield column(Column("reason", "not tested", about, "text"), result.untested)


def _robustness_columns(analysis: Analysis, method: str) -> Iterator[SiteColumn]:
    comparison = analysis.comparison
    if comparison and method in comparison.methods and comparison.belongs_to(analysis.dataset):
        header, words = (
            f"{DETECTORS[method].key}_found_by",
            comparison.found_by(method, analysis.fdr),
        )
        about = (
            f"Whether all, some, one or none of the {len(comparison.trees):,} trees find the site."
        )
        yield SiteColumn(header, "trees", about, "text", words.__getitem__, method=method)
