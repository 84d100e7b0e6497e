"""The files that a simulation reads and writes."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from selshift.formats.files import about, checksum, read_file
from selshift.formats.profiles import profile_weights
from selshift.formats.writers import fasta_text, nhx_text
from selshift.models.preferences import as_profiles
from selshift.runtime.errors import SelShiftError
from selshift.runtime.files import PathLike, write_folder
from selshift.simulation.simulator import Simulation
from selshift.version import __version__

_RECORD = "simulation.json"


def read_profiles(path: PathLike) -> np.ndarray:
    """Amino-acid preferences from a table or spreadsheet, for `simulate`."""
    file = read_file(path)
    with about(file.name):
        return as_profiles(profile_weights(file))


def write_simulation(simulation: Simulation, folder: PathLike) -> None:
    """Write `alignment.fasta`, `tree.nhx`, `truth.tsv` and `simulation.json`.

    They replace only an earlier simulation's unchanged files: a real gene may have the same names.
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
    contents = {
        "alignment.fasta": fasta_text(dataset.alignment).encode(),
        "tree.nhx": nhx_text(dataset.tree, dataset.painting).encode(),
        "truth.tsv": _truth_text(simulation).encode(),
    }
    earlier = Path(folder, _RECORD).read_bytes() if Path(folder, _RECORD).is_file() else b""
    for path in (Path(folder, name) for name in contents):
        if path.is_file() and checksum(path).encode() not in earlier:
            raise SelShiftError(
                f"{path} is your own file, or has your changes, and would be overwritten. "
                "Choose another folder."
            )
    record["files"] = {name: hashlib.sha256(data).hexdigest() for name, data in contents.items()}
    write_folder(folder, contents | {_RECORD: f"{json.dumps(record, indent=2)}\n".encode()})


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
