"""The data sets that ship with SelShift."""

import csv
from dataclasses import dataclass, replace
from importlib.resources import as_file, files

from selshift.analysis.loading import load
from selshift.data.dataset import Dataset
from selshift.data.notice import Notice, listed
from selshift.runtime.errors import SelShiftError


@dataclass(frozen=True)
class Example:
    """A folder of `alignment.fasta` and `tree.nhx`, with `truth.tsv` if they are simulated.

    `methods` suit it better than the default ones, if it has any.
    """

    name: str
    title: str
    description: str
    methods: tuple[str, ...] = ()


EXAMPLES = {
    entry.name: entry
    for entry in (
        Example(
            "simulated",
            "Simulated gene",
            "These data are simulated: 40 made-up species, a trait that arose six times, and 300 "
            "codons, of which 20 changed their amino-acid preferences with the trait.",
        ),
        Example(
            "lysozyme",
            "Primate lysozyme",
            "Lysozyme c of seven primates, sequenced by Messier and Stewart (1997, Nature 385:151) "
            "and distributed with PAML as the small data set of Yang (1998, Mol Biol Evol 15:568). "
            "The foreground is the ancestor of the leaf-eating colobine monkeys. It is PAML's "
            "example for tests of positive selection: run the branch-site test on it.",
            ("branch-site",),
        ),
    )
}


def example(name: str = "simulated") -> Dataset:
    """Open one of `EXAMPLES`."""
    if name not in EXAMPLES:
        raise SelShiftError(f"There is no example '{name}'. Choose from {listed(EXAMPLES)}.")
    folder = files("selshift_resources") / "examples" / name
    with as_file(folder / "alignment.fasta") as alignment, as_file(folder / "tree.nhx") as tree:
        dataset = load(alignment, tree)
    true_shifts = None
    if (truth := folder / "truth.tsv").is_file():
        rows = csv.DictReader(truth.read_text("ascii").splitlines(), delimiter="\t")
        true_shifts = tuple(int(row["site"]) for row in rows if row["shifted"] == "1")
    return replace(
        dataset,
        title=EXAMPLES[name].title,
        notices=(Notice("read", EXAMPLES[name].description), *dataset.notices),
        true_shifts=true_shifts,
    )
