"""The account of every gene, and the table that it becomes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from selshift.detectors.interface import Detector
from selshift.report.text import one_line
from selshift.scan.columns import FACTS, NAMING, STATISTICS, as_arrow
from selshift.scan.files import Gene


@dataclass(frozen=True, eq=False)
class Ledger:
    """Columns of the table of genes, filled in as they become known."""

    genes: Sequence[Gene]
    detectors: Sequence[Detector]
    _columns: dict[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for column in NAMING + FACTS:
            if column.kind == "text":
                self._columns[column.key] = np.full(len(self.genes), "", object)
        self["gene"][:] = [gene.name for gene in self.genes]
        self["file"][:] = [one_line(gene.files["alignment"]) for gene in self.genes]
        self["sha256"][:] = [gene.checksums["alignment"] for gene in self.genes]

    def __getitem__(self, header: str) -> np.ndarray:
        """A column to read or to write in. A new one is all NaN."""
        if header not in self._columns:
            self._columns[header] = np.full(len(self.genes), np.nan)
        return self._columns[header]

    def enter(self, row: int, status: str, facts: dict[str, Any]) -> None:
        for header, value in {**facts, **facts.get("estimates", {}), "status": status}.items():
            if header != "estimates" and value is not None:
                self[header][row] = value

    def table(self) -> pa.Table:
        kinds: dict[str, str] = {column.key: column.kind for column in NAMING}
        for detector in self.detectors:
            known = {f"{detector.key}_{column.key}": column.kind for column in STATISTICS}
            own = sorted(h for h in self._columns if h.startswith(f"{detector.key}_"))
            kinds |= {h: known.get(h, "number") for h in [*known, *own] if h in self._columns}
        kinds |= {column.key: column.kind for column in FACTS}
        return pa.table({header: as_arrow(self[header], kind) for header, kind in kinds.items()})
