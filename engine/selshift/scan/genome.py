"""A scan's inputs, and how each gene is opened on the species tree."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from selshift.analysis.inputs.choices import Choices
from selshift.analysis.inputs.lengths import with_usable_lengths
from selshift.analysis.inputs.names import NameMismatch
from selshift.analysis.inputs.opening import root_notices
from selshift.analysis.loading import load_tree, match_inputs
from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset, Source
from selshift.data.notice import Notice, counted, listed
from selshift.detectors.registry import default_methods
from selshift.formats.alignments import read_rows
from selshift.formats.files import about, checksum, read_file
from selshift.formats.trees import PaintedTree
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift.scan.files import Gene
from selshift.scan.paralogues import one_for_each_species
from selshift.scan.settings import Settings

_FEWEST_SPECIES = 3


class Skipped(SelShiftError):
    """A sound gene that has too little to test."""


@dataclass(frozen=True, eq=False)
class Genome:
    """What all genes share. Each worker gets a copy.

    Attributes:
        paths: By role: `alignment` and `cds` are folders, `traits` is a file, and `tree` either.
        species: The painted species tree, unless each gene has its own.
        sources: The files that all genes share.
    """

    paths: Mapping[str, Path]
    settings: Settings
    species: PaintedTree | None
    sources: tuple[Source, ...]
    notices: tuple[Notice, ...]

    @classmethod
    def open(
        cls, paths: Mapping[str, Path], settings: Settings, job: Job, by_default: bool = False
    ) -> "Genome":
        """Read, root and paint the species tree, and refuse what no gene could survive."""
        shared = {role: paths[role] for role in ("tree", "traits") if role in paths}
        if shared["tree"].is_dir():
            del shared["tree"]
        sources = tuple(Source(role, path.name, checksum(path)) for role, path in shared.items())
        if "tree" not in shared:
            for path in shared.values():
                read_file(path)
            return cls(paths, settings, None, sources, ())

        choices = vars(settings.choices)
        painted = load_tree(paths["tree"], paths.get("traits"), job=job, **choices)
        if painted.numbered:
            raise SelShiftError(f"{paths['tree'].name}: A species tree needs names, not numbers.")
        if settings.min_origins:
            painted.painting.require_conditions("A minimum of origins")
        if painted.painting.trait:
            names = default_methods(painted.painting) if by_default else settings.methods
            methods = {name: settings.methods[name] for name in names}
            settings = replace(settings, methods=methods, calibrate=True)
        tree = painted.tree
        sequences = Alignment.from_codons(tree.tip_names, np.zeros((tree.num_tips, 1), int))
        complete = Dataset(sequences, tree, painted.painting)
        for detector in settings.detectors:
            options = settings.methods[detector.name]
            if refusal := detector.refusal(complete.without_unknown_tips(), options):
                raise SelShiftError(refusal)
        notices = (*painted.notices, *root_notices(complete))
        return cls(paths, settings, PaintedTree(tree, painted.painting), sources, notices)

    @property
    def folders(self) -> dict[str, Path]:
        shared = {source.role for source in self.sources}
        return {role: path for role, path in self.paths.items() if role not in shared}

    def match(self, gene: Gene, job: Job) -> tuple[Dataset, list[str]]:
        """A gene with its lengths as they are, and the species that have paralogues in it."""
        if gene.problem:
            raise SelShiftError(gene.problem)
        files = {role: self.paths[role] / name for role, name in gene.files.items()}
        choices = replace(self.settings.choices, cds=files.get("cds"))
        copied: list[str] = []
        if self.species:
            dataset, copied = self._on_species_tree(files["alignment"], self.species, choices, job)
        else:
            traits = self.paths.get("traits")
            dataset = match_inputs(files["alignment"], files["tree"], traits, choices, job).dataset
        expected = {source.role: source.sha256 for source in self.sources} | {**gene.checksums}
        for source in dataset.sources:
            if source.sha256 != expected[source.role]:
                raise SelShiftError(f"{source.name} has changed since the scan began.")
        return replace(dataset, title=gene.name), copied

    def with_usable_lengths(self, dataset: Dataset, job: Job) -> Dataset:
        refit = self.settings.choices.refit_lengths
        # Every gene has to repair a dated species tree, and HKY takes half of GTR's time.
        quick = self.species and dataset.alignment.is_codon and not refit
        return with_usable_lengths(dataset, refit, job, "HKY+G4" if quick else None)

    def _on_species_tree(
        self, path: Path, species: PaintedTree, choices: Choices, job: Job
    ) -> tuple[Dataset, list[str]]:
        file, policy = read_file(path), self.settings.paralogues
        with about(file.name):
            rows, tips = read_rows(file.text), species.tree.tip_names
            sequences, copied = one_for_each_species(rows, tips, choices, policy)
        if copied and policy == "skip":
            raise Skipped(f"It has several sequences of {listed(copied)}.")
        per_gene = Choices(
            choices.code, choices.cds, pairs=choices.pairs, drop_unmatched=choices.drop_unmatched
        )
        too_few = f"It has {counted(len(sequences.rows), 'species', 'species')} with one sequence."
        if not sequences.rows:
            raise Skipped(too_few)
        try:
            dataset = match_inputs(sequences, species, None, per_gene, job).dataset
        except NameMismatch as error:
            if len(sequences.rows) < _FEWEST_SPECIES and error.match:
                raise Skipped(too_few) from None
            raise
        sources = (file.source("alignment"), *self.sources, *dataset.sources)
        return replace(dataset, sources=sources), copied
