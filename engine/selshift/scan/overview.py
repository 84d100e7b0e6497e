"""What plots show of millions of sites: one pass over the table, and a few thousand points."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from selshift.detectors.columns import P_CALIBRATED
from selshift.detectors.interface import Detector
from selshift.report.tracks import QQ, qq_of_ranks, score_axis
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift.scan import outputs
from selshift.scan.columns import DONE, as_floats, leading_p
from selshift.scan.results import ScanResults

HISTOGRAM_BINS = 20
_ACROSS = 1200
_ROWS_AT_ONCE = 2**17
_TINY = np.finfo(float).tiny
_QQ_STEPS = 100  # For each power of ten.


@dataclass(frozen=True, eq=False)
class Overview:
    """One method's sites, with the genes laid end to end.

    Attributes:
        starts: Where each row of the table of genes begins, and then the total.
        places: Of the sites to draw, from 0. Where sites would hide each other, the highest.
        histogram: The counts of p-values of variable sites, in equal bins.
    """

    axis: str
    starts: np.ndarray
    places: np.ndarray
    heights: np.ndarray
    hits: np.ndarray
    qq: QQ | None
    histogram: np.ndarray

    def locate(self, place: int) -> tuple[int, int]:
        """The row of the gene, and the site from 1."""
        row = int(np.searchsorted(self.starts, place, side="right")) - 1
        return row, int(place - self.starts[row]) + 1


def overview(results: ScanResults, detector: Detector, job: Job) -> Overview:
    done = pc.equal(results.genes["status"], DONE).to_numpy()
    starts = np.r_[0, np.cumsum(np.where(done, as_floats(results.genes["sites"]), 0))].astype(int)
    try:
        with pq.ParquetFile(results.folder / outputs.SITES) as file:
            return _overview(file, detector, starts, job)
    except (OSError, pa.ArrowException) as error:
        raise SelShiftError(f"{results.folder / outputs.SITES} is missing or damaged.") from error


def _overview(file: pq.ParquetFile, detector: Detector, starts: np.ndarray, job: Job) -> Overview:
    p_header = leading_p(detector, file.schema_arrow.names)
    points = [(np.zeros(0, int), np.zeros(0), np.zeros(0, bool))]
    histogram, ladder = np.zeros(HISTOGRAM_BINS, int), _Ladder()
    for places, values, hits, variable in _tested(file, detector, p_header, job):
        heights = np.abs(np.log10(np.maximum(values, _TINY))) if p_header else values
        if p_header:
            ladder.add(heights)
            histogram += np.histogram(values[variable], HISTOGRAM_BINS, (0, 1))[0]
        points.append(_thinned(places, heights, hits, starts[-1], bool(p_header)))
    places, heights, hits = map(np.concatenate, zip(*points, strict=True))
    title = detector.title + " (calibrated)" * (p_header or "").endswith(P_CALIBRATED.key)
    axis = "−log₁₀ p" if p_header else score_axis(detector)
    return Overview(axis, starts, places, heights, hits, ladder.qq(title), histogram)


def _tested(
    file: pq.ParquetFile, detector: Detector, p_header: str | None, job: Job
) -> Iterator[tuple[np.ndarray, ...]]:
    headers = [p_header or f"{detector.key}_score", f"{detector.key}_hit", "amino_acids"]
    if headers[0] not in file.schema_arrow.names:
        return
    start = 0
    for batch in file.iter_batches(_ROWS_AT_ONCE, columns=headers, use_threads=False):
        job.report(start / file.metadata.num_rows)
        values, hits, residues = (as_floats(batch[header]) for header in headers)
        rows = np.flatnonzero(np.isfinite(values))
        yield start + rows, values[rows], hits[rows] == 1, residues[rows] > 1
        start += batch.num_rows


def _thinned(
    places: np.ndarray, heights: np.ndarray, hits: np.ndarray, total: int, is_log_p: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The highest site in each cell of a grid, whose rows are wider the higher they are."""
    if not len(places):
        return places, heights, hits
    columns = places * _ACROSS // total
    levels = (np.arcsinh(np.maximum(heights, 0) / (3 if is_log_p else 0.5)) * 48).astype(int)
    cells = ((columns - columns[0]) * (levels.max() + 1) + levels) * 2 + hits
    highest, chosen = np.full(cells.max() + 1, -np.inf), np.full(cells.max() + 1, -1)
    np.maximum.at(highest, cells, heights)
    tops = np.flatnonzero(heights == highest[cells])
    chosen[cells[tops]] = tops
    kept = chosen[chosen >= 0]
    return places[kept], heights[kept], hits[kept]


class _Ladder:
    """Counts of −log₁₀ p in narrow steps. The lowest value of each step has an exact rank."""

    def __init__(self) -> None:
        size = int(-np.log10(_TINY) * _QQ_STEPS) + 1
        self._counts, self._lowest = np.zeros(size, int), np.full(size, np.inf)

    def add(self, heights: np.ndarray) -> None:
        steps = (heights * _QQ_STEPS).astype(int)
        self._counts += np.bincount(steps, minlength=len(self._counts))
        np.minimum.at(self._lowest, steps, heights)

    def qq(self, title: str) -> QQ | None:
        used = np.flatnonzero(self._counts)[::-1]
        if not len(used):
            return None
        ranks = np.cumsum(self._counts[used])
        return qq_of_ranks(title, np.zeros_like(ranks), self._lowest[used], ranks, ranks[-1])
