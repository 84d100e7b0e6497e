"""A model's equilibrium frequencies: counted, published, the user's, or fitted."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from selshift.data.alignment import Alignment
from selshift.data.genetic_code import AMINO_ACIDS, NUCLEOTIDES, TRIPLETS, GeneticCode
from selshift.data.notice import listed
from selshift.models.codon import CodonModel
from selshift.models.mixture import Parameter
from selshift.models.nucleotide import base_counts, base_frequencies
from selshift.models.recipe import Level, Recipe
from selshift.models.reversible import positive_frequencies, resolved_frequencies, set_members
from selshift.runtime.errors import SelShiftError

_BASES_BY_POSITION = tuple(f"{base}{position}" for position in "123" for base in NUCLEOTIDES)


@dataclass(frozen=True, eq=False)
class Frequencies:
    """One row of shares over the states, or one or three rows over a codon's bases.

    Attributes:
        code: Set if the rows are over bases, whose products give the codons' frequencies.
        counted: Whether they come from the alignment, and so count as parameters.
    """

    rows: np.ndarray
    labels: tuple[str, ...]
    code: GeneticCode | None = None
    counted: bool = False
    fitted: bool = False

    @classmethod
    def of(
        cls,
        recipe: Recipe,
        alignment: Alignment,
        published: np.ndarray | None,
        users: Mapping[str, float] | None,
    ) -> "Frequencies":
        """`published` are those that come with the model's table."""
        code, fitted = alignment.code, bool(recipe.fitted)
        kind = recipe.frequencies or ("F" if fitted or published is None else "")
        labels = state_labels(recipe.level, code)
        if kind == "FU":
            return _users(recipe, code, users)
        if recipe.from_bases:
            bases = CodonModel.observed(alignment, f"F{kind[-3]}x4MG").base_frequencies
            assert bases is not None
            if kind == "F1X4":
                return cls(bases[:1], tuple(NUCLEOTIDES), code, True, fitted)
            bases = _corrected_for_stops(bases, code) if kind == "CF3X4" else bases
            return cls(bases, _BASES_BY_POSITION, code, True, fitted)
        if kind == "F":
            return cls(
                counted_frequencies(alignment, recipe.level)[None], labels, None, True, fitted
            )
        if kind == "" and published is not None:
            return cls(positive_frequencies(published)[None], labels)
        if recipe.level == "codon":
            return cls(np.full((1, 4), 0.25), tuple(NUCLEOTIDES), code)
        return cls(np.full((1, len(labels)), 1 / len(labels)), labels)

    @property
    def num_free(self) -> int:
        return (self.rows.size - len(self.rows)) * self.counted

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """Each share, as a ratio to the largest of its row."""
        ratios = (self.rows / self.rows.max(axis=1, keepdims=True))[self._free]
        names = np.reshape(self.labels, self.rows.shape)[self._free]
        pairs = zip(names, ratios, strict=True) if self.fitted else ()
        return tuple(Parameter(f"frequency_{n}", max(r, 1e-3), 1e-6, 1e3, 0.01) for n, r in pairs)

    def shares(self, values: np.ndarray) -> np.ndarray:
        """The rows, at values of `parameters`."""
        if not self.fitted:
            return self.rows
        ratios = np.ones(self.rows.shape, values.dtype)
        ratios[self._free] = values
        return ratios / ratios.sum(axis=1, keepdims=True)

    def of_states(self, shares: np.ndarray) -> np.ndarray:
        return shares[0] if self.code is None else _of_codons(shares, self.code)

    @property
    def _free(self) -> np.ndarray:
        return np.arange(self.rows.shape[1]) != self.rows.argmax(axis=1)[:, None]


def state_labels(level: Level, code: GeneticCode) -> tuple[str, ...]:
    if level == "codon":
        return code.codons
    return tuple(NUCLEOTIDES if level == "nucleotide" else AMINO_ACIDS)


def counted_frequencies(alignment: Alignment, level: Level) -> np.ndarray:
    if level == "nucleotide":
        return base_frequencies(base_counts(alignment).sum(axis=0))
    if level == "codon":
        return CodonModel.observed(alignment, "F61").frequencies
    sets = alignment.alphabet.amino_acid_sets
    counts = np.bincount(alignment.tokens.ravel(), minlength=len(sets))
    return resolved_frequencies(set_members(sets, len(AMINO_ACIDS)), counts)


def bases_of_codons(shares: np.ndarray, code: GeneticCode) -> np.ndarray:
    """The frequency of each of a codon's bases, as (codon, position), from one row or three."""
    return np.broadcast_to(shares, (3, 4))[np.arange(3), code.bases]


def _of_codons(shares: np.ndarray, code: GeneticCode) -> np.ndarray:
    products = bases_of_codons(shares, code).prod(axis=1)
    return products / products.sum()


def _corrected_for_stops(observed: np.ndarray, code: GeneticCode) -> np.ndarray:
    """The bases that give those observed once stops are left out (Kosakovsky Pond et al. 2010)."""
    bases = observed.copy()
    for position in [0, 1, 2] * 40:
        implied = np.bincount(code.bases[:, position], _of_codons(bases, code), 4)
        bases[position] = positive_frequencies(bases[position] * observed[position] / implied)
    return bases


def _users(recipe: Recipe, code: GeneticCode, given: Mapping[str, float] | None) -> Frequencies:
    if given is None:
        raise SelShiftError(f"{recipe.name} needs a file of frequencies (--frequencies).")
    of_bases = recipe.level == "codon" and all(len(label) < 3 for label in given)
    labels = state_labels(recipe.level, code)
    if of_bases:
        labels = _BASES_BY_POSITION if max(map(len, given), default=0) == 2 else tuple(NUCLEOTIDES)
    elif recipe.form == "MG":
        raise SelShiftError("MG needs the frequencies of bases, and not those of codons.")
    stops = set(TRIPLETS) - set(code.codons) if labels == code.codons else set()
    if spare := [label for label in given if label not in {*labels, *stops}]:
        raise SelShiftError(f"{recipe.name} has no use for a frequency of {listed(spare)}.")
    if missing := [label for label in labels if label not in given]:
        raise SelShiftError(f"{recipe.name} also needs the frequency of {listed(missing)}.")
    rows = np.array([given[label] for label in labels], float)
    rows = rows.reshape(-1, 4 if of_bases else len(labels))
    if not (np.isfinite(rows).all() and (rows >= 0).all() and rows.any(axis=1).all()):
        raise SelShiftError("Frequencies must be numbers of zero or more, and not all zero.")
    return Frequencies(positive_frequencies(rows), labels, code if of_bases else None)
