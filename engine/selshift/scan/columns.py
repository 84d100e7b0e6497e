"""The columns of a scan's tables."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from selshift.detectors.columns import P_CALIBRATED, Q_CALIBRATED, P, Q
from selshift.detectors.interface import Column, Detector
from selshift.detectors.registry import DETECTORS

DONE, SKIPPED, FAILED = "done", "skipped", "failed"

NAMING = (
    Column("gene", "Gene", "The file's name, without its extension.", "text"),
    Column("status", "Status", "Whether the gene was done, was skipped or failed.", "text"),
    Column("reason", "Reason", "Why it was skipped or failed.", "text"),
)
STATISTICS = (
    Column(
        "p",
        "p",
        "Whether any site of the gene shifted, allowing for how many were tested.",
        "probability",
    ),
    Column("q", "q", "The false discovery rate among genes (Benjamini–Hochberg).", "probability"),
    Column("score", "Score", "−log₁₀ p; without p, the mean score of the sites.", detail=True),
    Column("tested", "Tested", "The sites that count in the correction.", "count", detail=True),
    Column("hits", "Hits", "The sites that are hits in the whole scan.", "count"),
    Column("flagged_hits", "Flagged", "Hits in gappy columns, or in one species' run.", "count"),
    Column("top_site", "Top site", "The site with the highest score.", "count"),
)
FACTS = (
    Column("species", "Species", "The sequences that were matched to the tree.", "count"),
    Column("foreground", "Foreground", "Those in a foreground condition or higher half.", "count"),
    Column("background", "Background", "Those in the background.", "count", detail=True),
    Column("unknown", "Unknown", "Those whose state is unknown.", "count", detail=True),
    Column("origins", "Origins", "Origins of the trait on the pruned tree.", "count"),
    Column("paralogous_species", "Paralogous", "Species with several copies.", "count", True),
    Column("sites", "Sites", "Codons or amino acids.", "count"),
    Column("variable_sites", "Variable", "Sites with several amino acids.", "count", detail=True),
    Column("gaps", "Gaps", "The share of cells with no certain amino acid."),
    Column("stops", "Stops", "Stop codons, which were treated as missing.", "count"),
    Column("gc3_shift", "GC3 shift", "Foreground minus background GC at third positions."),
    Column("lengths_fitted", "Refitted", "1 if the branch lengths were fitted.", "count", True),
    Column("warnings", "Warnings", "What may change a conclusion about the gene.", "text"),
    Column("file", "File", "The alignment's file.", "text", detail=True),
    Column("sha256", "SHA-256", "That file's checksum.", "text", detail=True),
)


def calibrated_keys(method: str) -> tuple[str, str]:
    """The columns for a method's p and q by simulation."""
    beside = P_CALIBRATED in DETECTORS[method].columns
    return (P_CALIBRATED.key, Q_CALIBRATED.key) if beside else (P.key, Q.key)


def leading_p(detector: Detector, headers: Iterable[str]) -> str | None:
    """The header of a method's best p-values for sites, if it has any."""
    present = set(headers)
    wanted = (f"{detector.key}_{column.key}" for column in (P_CALIBRATED, P))
    return next((header for header in wanted if header in present), None)


def as_arrow(values: np.ndarray, kind: str) -> pa.Array:
    """With null for NaN and for empty text."""
    if kind == "text":
        return pa.array([text or None for text in values.tolist()], pa.string())
    numbers = pa.array(np.asarray(values, float), from_pandas=True)
    return numbers.cast(pa.int32()) if kind in ("count", "flag") else numbers


def as_floats(column: pa.ChunkedArray | pa.Array) -> np.ndarray:
    """With NaN for null."""
    return np.asarray(column.cast(pa.float64()).to_numpy(zero_copy_only=False))
