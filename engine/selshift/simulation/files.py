"""The files that a simulation reads and writes."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from selshift.formats.files import about, read_file
from selshift.formats.profiles import profile_weights
from selshift.formats.writers import fasta_text, nhx_text
from selshift.models.preferences import as_profiles
from selshift.runtime.errors import SelShiftError
from selshift.runtime.files import PathLike, write_folder
from selshift.simulation.simulator import Simulation
from selshift.version import __version__


def read_profiles(path: PathLike) -> np.ndarray:
    """Amino-acid preferences from a table or spreadsheet, for `simulate`."""
    file = read_file(path)
    with about(file.name):
        return as_profiles(profile_weights(file))


def write_simulation(simulation: Simulation, folder: PathLike) -> None:
    """Write `alignment.fasta`, `tree.nhx`, `truth.tsv` and `simulation.json`.

    They replace only those of an earlier simulation: a real gene may have the same file names.
    """
    dataset, truth = simulation.dataset, simulation.truth
    record = {
        "selshift": __version__,
        "simulated": True,
        "seed": simulation.seed,
        "null": int((~truth.shifted).sum()),
        "shifted": int(truth.shifted.sum()),
        "scenario": asdict(truth.scenario),
        "code": truth.code.number,
        "profiles": len(truth.profiles),
        "base_frequencies": truth.mutation.frequencies.tolist(),
        "mutation_rates": truth.mutation.rates.tolist(),
    }
    texts = {
        "alignment.fasta": fasta_text(dataset.alignment),
        "tree.nhx": nhx_text(dataset.tree, dataset.painting),
        "truth.tsv": _truth_text(simulation),
        "simulation.json": json.dumps(record, indent=2) + "\n",
    }
    if not (Path(folder) / "simulation.json").exists():
        for name in (name for name in texts if (Path(folder) / name).exists()):
            raise SelShiftError(
                f"{Path(folder) / name} is not from a simulation, and would be overwritten. "
                "Choose another folder."
            )
    write_folder(folder, {name: text.encode() for name, text in texts.items()})


def _truth_text(simulation: Simulation) -> str:
    truth = simulation.truth
    profiles = (f"profile_{condition}" for condition in range(truth.picks.shape[1]))
    lines = ["\t".join(["site", "shifted", "rate", *profiles])]
    rows = zip(
        truth.shifted.tolist(), truth.site_rates.tolist(), (truth.picks + 1).tolist(), strict=True
    )
    for site, (shifted, rate, picks) in enumerate(rows, 1):
        lines.append("\t".join([f"{site}", f"{shifted:d}", f"{rate:.6g}", *map(str, picks)]))
    return "\n".join(lines) + "\n"
