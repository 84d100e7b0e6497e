"""The engine's site table as a Qt model: which rows and columns show, and in what order."""

import re
from typing import Any

import numpy as np
from PySide6.QtCore import Qt

from selshift.detectors.registry import DETECTORS
from selshift.report.table import MISSING, SiteColumn
from selshift_gui.findings import Findings
from selshift_gui.jobs import Latest
from selshift_gui.style.theme import Theme
from selshift_gui.views.row_table import ColumnModel, Index
from selshift_gui.widgets import tooltip

_NUMBERS = ("site", "untrimmed_site", "reference_position")
_DISPLAY, _TOOLTIP = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.ToolTipRole.value


class SiteModel(ColumnModel):
    """Row i shows site `order[i] + 1`."""

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self._findings = findings
        self.sorted_by: tuple[str, bool] | None = None
        self._chosen: dict[str, bool] = {}
        self._query, self._hits_only = "", False
        self._arranged_for: tuple = ()
        self._texts: dict[tuple[int, int], str] = {}
        self._filler = Latest(findings.runner, lambda _: self._refresh())
        findings.table_ready.connect(self._refresh)
        self._refresh()

    def is_shown(self, column: SiteColumn) -> bool:
        """Several methods fit side by side only with just the q-values that decide their hits."""
        findings, header = self._findings, column.header
        spare = header.endswith(("_p", "_p_calibrated")) or f"{header}_calibrated" in findings.table
        crowded = spare and len(findings.tracks) > 1
        return self._chosen.get(header, not (column.detail or crowded))

    def toggle(self, header: str) -> None:
        self._chosen[header] = not self.is_shown(self._findings.table[header])
        self._refresh()

    def set_filter(self, query: str, hits_only: bool) -> None:
        self._query, self._hits_only = query, hits_only
        self._rearrange()

    def sort_by(self, header: str | None, descending: bool = False) -> None:
        """With no header, the strongest sites come first."""
        self.sorted_by = (header, descending) if header else None
        self._rearrange()

    def text(self, row: int, column: int) -> str:
        if (row, column) not in self._texts:
            self._texts[row, column] = self.columns[column].text(int(self.order[row]))
        return self._texts[row, column]

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self.text(index.row(), index.column())
        if role == _TOOLTIP and self.columns[index.column()].kind == "text":
            return tooltip(self.text(index.row(), index.column()))
        return None

    def colour(self, row: int, column: int, colours: Theme) -> str:
        findings, shown = self._findings, self.columns[column]
        if shown.method in findings.stale or (
            shown.kind != "text" and self.text(row, column) == MISSING
        ):
            return colours.faint
        if shown.kind == "flag":
            return colours.accent
        return (
            colours.muted
            if findings.tracks and not findings.hits[self.order[row]]
            else colours.text
        )

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == _TOOLTIP:
            return tooltip(f"{column.full_title}\n{column.description}")
        return column.full_title if role == _DISPLAY else None

    def _rearrange(self) -> None:
        """Some columns count the whole alignment's residues, so fill them in the background."""
        needed = [
            column
            for column in self.columns
            if (self._query and column.kind == "text") or column.header in (self.sorted_by or ())
        ]
        self._filler.request(lambda job: [column.values for column in needed])

    def _refresh(self) -> None:
        findings = self._findings
        columns = sorted(filter(self.is_shown, findings.table.columns), key=_place)
        if self.sorted_by and self.sorted_by[0] not in findings.table:
            self.sorted_by = None
        # Rows stay put while the user paints or types a note.
        wanted = (findings.tracks, findings.method, self.sorted_by, self._query, self._hits_only)
        same = [(c.header, c.title) for c in columns] == [(c.header, c.title) for c in self.columns]
        self._texts = {}
        if same and wanted == self._arranged_for:
            self.columns = columns
            self.dataChanged.emit(
                self.index(0, 0), self.index(len(self.order) - 1, len(columns) - 1)
            )
            return
        self.beginResetModel()
        self.columns, self._arranged_for = columns, wanted
        order = findings.ranking - 1
        if self.sorted_by:
            order = findings.table[self.sorted_by[0]].order(self.sorted_by[1])
        self.order = order[self._matches()[order]]
        self.endResetModel()

    def _matches(self) -> np.ndarray:
        """Numbers and ranges find sites and positions, and words find any text in a row."""
        table, query = self._findings.table, self._query.strip().casefold()
        matches = np.full(table.num_rows, not query)
        if re.fullmatch(r"[\d\s,–-]+", query):
            for low, high in re.findall(r"(\d+)(?:\s*[–-]\s*(\d+))?", query):
                for values in (table[header].values for header in _NUMBERS if header in table):
                    matches |= (values >= float(low)) & (values <= float(high or low))
        elif query:
            for column in self.columns:
                if column.kind == "text":
                    matches |= [query in text.casefold() for text in column.values.tolist()]
        return matches & self._findings.hits if self._hits_only else matches


def _place(column: SiteColumn) -> tuple[int, int, bool]:
    """On a narrow screen, what names a site comes first, then the verdicts, and then the rest."""
    if column.header.endswith("_reason") or column.header == "note":
        return 4, 0, False
    if column.method:
        return (
            1 + (column.kind == "text"),
            list(DETECTORS).index(column.method),
            column.kind != "flag",
        )
    return 0 if column.header in (*_NUMBERS, "change") else 3, 0, False
