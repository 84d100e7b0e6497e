"""The files that hold a simulated gene and its truth."""

import json
from dataclasses import asdict

from selshift.formats.writers import fasta_text, nhx_text
from selshift.runtime.files import PathLike, write_folder
from selshift.simulation.simulator import Simulation
from selshift.version import __version__


def write_simulation(simulation: Simulation, folder: PathLike) -> None:
    """Write `alignment.fasta`, `tree.nhx`, `truth.tsv` and `simulation.json`."""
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
        "sources": [asdict(source) for source in dataset.sources],
    }
    texts = {
        "alignment.fasta": fasta_text(dataset.alignment),
        "tree.nhx": nhx_text(dataset.tree, dataset.painting),
        "truth.tsv": _truth_text(simulation),
        "simulation.json": json.dumps(record, indent=2) + "\n",
    }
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
