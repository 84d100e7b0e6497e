"""What `run.json` records: enough to repeat an analysis, and nothing about the computer."""

import platform
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import numpy as np

from selshift.analysis.analysis import Analysis
from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.detectors.registry import DETECTORS
from selshift.report.robustness import tree_notices, tree_records
from selshift.version import __version__

_LIBRARIES = ("numpy", "scipy", "numba", "biopython")


def versions() -> dict[str, str]:
    ours = {"selshift": __version__, "python": platform.python_version()}
    return ours | {name: version(name) for name in _LIBRARIES}


def run_record(analysis: Analysis, options: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The contents of `run.json`. `options` are the command's own, beyond the methods'."""
    dataset, runs = analysis.dataset, analysis.runs
    seeds = {run.seed for run in runs.values()}
    notices = [*dataset.notices, *(n for run in runs.values() for n in run.result.notices)]
    return {
        "versions": versions(),
        "options": {
            "methods": list(runs),
            "fdr": analysis.fdr,
            "reference": analysis.reference.name if analysis.reference else None,
            **(options or {}),
        },
        "seed": seeds.pop() if len(seeds) == 1 else None,
        "inputs": dataset.sources,
        "data": _data_record(dataset),
        "notices": notices,
        "methods": {DETECTORS[name].key: _method_record(analysis, name) for name in runs},
    } | _comparison_record(analysis)


def _comparison_record(analysis: Analysis) -> dict[str, Any]:
    if not ((comparison := analysis.comparison) and comparison.methods):
        return {}
    record = {
        "model": comparison.model,
        "seed": comparison.seed,
        "inputs": comparison.sources,
        "notices": tree_notices(comparison),
        "trees": tree_records(analysis),
    }
    return {"comparison": record}


def alignment_record(alignment: Alignment) -> dict[str, Any]:
    return {
        "alphabet": alignment.alphabet.kind,
        "genetic_code": alignment.code.number,
        "sequences": alignment.num_sequences,
        "sites": alignment.num_sites,
    }


def _data_record(dataset: Dataset) -> dict[str, Any]:
    painting = dataset.painting
    record = {"title": dataset.title, **alignment_record(dataset.alignment)}
    if gradient := dataset.gradient:
        trait, ends = gradient.trait, gradient.trait.measured(gradient.ends)
        about = {"name": trait.name, "scale": trait.scale, "tips": len(gradient.known)}
        return record | {
            "trait": about | {"range": ends, "halves_at": trait.measured(gradient.split).item()}
        }
    return record | {
        "origins": len(painting.origins(dataset.tree)),
        "conditions": [
            {
                "name": condition.name,
                "tips": np.count_nonzero(dataset.tip_conditions == index),
                "branches": np.count_nonzero(painting.branches[1:] == index),
            }
            for index, condition in enumerate(painting.conditions)
        ],
    }


def _method_record(analysis: Analysis, method: str) -> dict[str, Any]:
    run = analysis.runs[method]
    return {
        "options": run.result.options,
        "seed": run.seed,
        "selshift": run.version,
        "sites_tested": np.count_nonzero(run.result.untested == ""),
        "hits": analysis.hits(method),
        **run.result.gene,
    }
