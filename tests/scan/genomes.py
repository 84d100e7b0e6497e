"""Small simulated genomes, and workers that need no processes."""

import csv
import hashlib
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from selshift import Job, scan_genes, simulate
from selshift.formats.writers import fasta_text, nhx_text
from selshift.simulation.trees import birth_death


@dataclass
class Genome:
    folder: Path
    tree: Path
    output: Path

    @classmethod
    def simulated(cls, root, genes=4, tips=16, sites=40):
        genome = cls(root / "genes", root / "species.nhx", root / "results")
        genome.folder.mkdir()
        tree, painting = birth_death(tips, 3, np.random.default_rng(1))
        genome.tree.write_text(nhx_text(tree, painting))
        for number in range(genes):
            gene = simulate(tree, painting, sites - 4, 4, scale=3, job=Job(1, number)).dataset
            rows = np.delete(np.arange(tips), np.arange(number % 3) * 5 + number % 5)
            (genome.folder / f"g{number:02}.fasta").write_text(
                fasta_text(gene.alignment.with_rows(rows))
            )
        return genome

    def scan(self, methods="multinomial", **settings):
        settings = {"output": self.output, "job": Job(1)} | settings
        return scan_genes(self.folder, self.tree, methods=methods, **settings)

    def command(self, *more, output=None):
        words = ["scan", self.folder, self.tree, "-o", output or self.output, *more]
        return list(map(str, words))

    def sequences(self, gene="g00"):
        records = (self.folder / f"{gene}.fasta").read_text().split(">")[1:]
        return {lines[0]: "".join(lines[1:]) for lines in map(str.splitlines, records)}

    def write(self, file, rows):
        (self.folder / file).write_text("".join(f">{name}\n{text}\n" for name, text in rows))

    def table(self, name="genes.tsv"):
        with (self.output / name).open(encoding="utf-8") as file:
            return list(csv.DictReader(file, delimiter="\t"))

    def genes(self):
        return {row["gene"]: row for row in self.table()}


def digests(folder, pattern="**/*"):
    files = (path for path in folder.glob(pattern) if path.is_file() and path.name != "lock")
    return {str(p.relative_to(folder)): hashlib.sha256(p.read_bytes()).hexdigest() for p in files}


class InProcess:
    """Stands in for the local pool, whose processes take a second to start."""

    def __init__(self, size):
        self.size = size

    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future

    def result(self, future):
        return future.result()

    def close(self):
        pass
