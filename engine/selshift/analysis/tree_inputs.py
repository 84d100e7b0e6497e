"""What a tree search starts from: the sequences, a first tree, and the user's own tables."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from selshift.analysis.inputs.choices import Choices
from selshift.analysis.loading import change_tree, load, load_alignment
from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.notice import counted, listed
from selshift.data.tree import Tree
from selshift.formats.files import about, read_file
from selshift.formats.model_files import read_frequencies, read_matrix
from selshift.models.empirical_codon import fits_code
from selshift.models.named import named_model
from selshift.models.tables import RateTable
from selshift.phylogeny.options import STARTS
from selshift.runtime.errors import SelShiftError
from selshift.runtime.files import PathLike
from selshift.runtime.job import Job

if TYPE_CHECKING:
    from selshift.phylogeny.gene_model import GeneModel

MAX_SEQUENCES = 10_000
MAX_BYTES = 32e9

_PARAMETRIC = "GY+F3X4 GY+F3X4+G4 GY+F3X4+M3 GY+F3X4+M5 GY+F+M5 MG+CF3X4+M5 YAP+CF3X4+M5"
_EMPIRICAL = "KOSI07+F KOSI07+F+G4 KOSI07+F+M0+KTV KOSI07+F+M5+KTV SCHN05+F+G4 PCA2+F+G4"
_OF_NUCLEOTIDES = "HKY+G4 GTR+G4"
_OF_PROTEINS = "LG+G4 LG+F+G4 WAG+G4 WAG+F+G4 JTT+G4 JTT+F+G4"


def default_models(alignment: Alignment) -> list[str]:
    """Those that are ranked unless others are named. The first is a single search's default."""
    groups = [_PARAMETRIC, _EMPIRICAL * fits_code(alignment.code), _OF_NUCLEOTIDES]
    return " ".join([*groups * alignment.is_codon, _OF_PROTEINS]).split()


@dataclass(frozen=True, eq=False)
class TreeInputs:
    """`start` is one of `STARTS`, or the data set's own tree in the order of its names."""

    dataset: Dataset
    start: str | Tree
    matrix: RateTable | None
    frequencies: Mapping[str, float] | None

    @classmethod
    def read(
        cls,
        alignment: Any,
        start: Any = "bionj",
        matrix: PathLike | None = None,
        frequencies: PathLike | None = None,
        *,
        job: Job,
        **choices: Any,
    ) -> "TreeInputs":
        """Read and check everything, so that no mistake waits for the end of a search.

        Args:
            start: One of `STARTS`; or a tree as `load` takes it; or a `Dataset`'s own `tree`.
            matrix: The file for a model with the part `USER`.
            frequencies: The file for a model with the part `FU`.
            choices: Those of `load`, such as `code`.
        """
        built = isinstance(start, str) and start.lower() in STARTS
        if isinstance(start, str) and not built and not os.path.lexists(start):
            raise SelShiftError(f"The start '{start}' is no file, nor one of {', '.join(STARTS)}.")
        if not isinstance(alignment, Dataset):
            dataset = (
                load_alignment(alignment, job=job, **choices)
                if built
                else load(alignment, start, job=job, **choices)
            )
        elif built or start is alignment.tree:
            if choices:
                raise SelShiftError(f"An open data set has no use for {listed(choices)}.")
            dataset = alignment
        else:
            dataset = change_tree(alignment, start, Choices(**choices), job).dataset
        count = dataset.alignment.num_sequences
        if not 3 <= count <= MAX_SEQUENCES:
            raise SelShiftError(
                f"A tree is inferred from 3 to {MAX_SEQUENCES:,} sequences, "
                f"and there {'is' if count == 1 else 'are'} {counted(count, 'sequence')}."
            )
        table, shares = None, None
        unused = {"matrix", "frequencies", *["tree"] * built}
        sources = tuple(source for source in dataset.sources if source.role not in unused)
        if matrix is not None:
            file = read_file(matrix)
            with about(file.name):
                table = RateTable(*read_matrix(file.text, dataset.alignment.code))
            sources += (file.source("matrix"),)
        if frequencies is not None:
            file = read_file(frequencies)
            with about(file.name):
                shares = read_frequencies(file.text)
            sources += (file.source("frequencies"),)
        notices = tuple(notice for notice in dataset.notices if notice.topic != "refitted")
        dataset = replace(dataset, notices=notices, sources=sources)
        return cls(
            dataset, start.lower() if built else dataset.tree.in_name_order.tree, table, shares
        )

    @property
    def start_title(self) -> str:
        if isinstance(self.start, Tree):
            return "the given tree"
        return "a parsimony tree" if self.start == "parsimony" else "a BioNJ tree"

    def genes(self, models: Sequence[str | None]) -> list["GeneModel"]:
        """One for each distinct model, with the sequences in the order of their names."""
        from selshift.phylogeny.gene_model import GeneModel

        alignment = self.dataset.alignment
        alignment = alignment.with_rows(np.argsort(alignment.names))
        usual = "USER" if self.matrix else default_models(alignment)[0]
        names = [usual if name is None else name for name in models]
        made = [named_model(name, alignment, self.matrix, self.frequencies) for name in names]
        parts = {part for model in made for part in model.name.split("+")}
        for part, given in ("USER", self.matrix), ("FU", self.frequencies):
            if given is not None and part not in parts:
                what = "matrix" if part == "USER" else "frequencies"
                raise SelShiftError(f"To use your {what}, put {part} in the model's name.")
        genes = [GeneModel(alignment, model) for model in {m.name: m for m in made}.values()]
        for gene in genes:
            if (needed := gene.least_bytes) > MAX_BYTES:
                raise SelShiftError(
                    f"{gene.model.name} would need {needed / 1e9:,.0f} GB for this alignment, and "
                    f"the limit is {MAX_BYTES / 1e9:g}. Use fewer classes, or GTR+G4 or LG+G4."
                )
        return genes
