"""Model names such as `GY+F3X4+M3` or `LG+F+G4`: parts joined by `+`, in any order and case."""

import re
from dataclasses import dataclass
from typing import Literal

from selshift.models.amino_acid import AMINO_ACID_MODELS
from selshift.models.empirical_codon import EMPIRICAL_CODON_MODELS, KAPPA_VARIANTS, MOST_COMPONENTS
from selshift.models.nucleotide import NUCLEOTIDE_MODELS
from selshift.runtime.errors import SelShiftError

Level = Literal["nucleotide", "amino acid", "codon"]

_MOST_CLASSES = 16
_FROM_BASES = ("F1X4", "F3X4", "CF3X4")

_ALIASES = {
    "JC69": "JC", "K2P": "K80", "HKY85": "HKY", "TN": "TN93", "GY94": "GY", "MG94": "MG",
    "MGK": "MG", "ECM": "KOSI07", "ECMK07": "KOSI07", "ECMS05": "SCHN05", "F61": "F",
    "F1X61": "F", "W": "M0", "KAP2": "KTS", "KAP3": "KTV", "KAP4": "K2", "KAP5": "K9",
    "G": "G4", "PCA": "PCA2", "PCM": "PCA2",
}  # fmt: skip

# What each kind of part is called in messages, and how it is spelled.
_KINDS = {
    "form": ("codon model", "GY|MG|YAP"),
    "table": (
        "rate matrix",
        "|".join([*NUCLEOTIDE_MODELS, *AMINO_ACID_MODELS, *EMPIRICAL_CODON_MODELS])
        + r"|USER|PCA\d{1,4}",
    ),
    "frequencies": ("kind of frequencies", "|".join([*_FROM_BASES, "F", "FQ", "FU"])),
    "fitted": ("part", "FO"),
    "omega": ("model of ω", "M0|M3|M5"),
    "kappa": ("model of κ", "|".join(KAPPA_VARIANTS)),
    "invariable": ("part", "I"),
    "gamma": ("gamma distribution", r"G\d{1,4}"),
    "classes": ("number of classes", r"NCAT\d{1,4}"),
    "median": ("part", "MEDIAN"),
}


@dataclass(frozen=True)
class Recipe:
    """A name taken apart. Each text is one part in its usual spelling, or empty if it is absent."""

    level: Level
    form: str = ""
    table: str = ""
    frequencies: str = ""
    fitted: str = ""
    omega: str = ""
    kappa: str = ""
    invariable: str = ""
    gamma: str = ""
    classes: str = ""
    median: str = ""

    @classmethod
    def parse(cls, typed: str, user_level: Level | None = None) -> "Recipe":
        """`user_level` is that of the user's matrix, if there is one."""
        try:
            parts = _parts(typed)
            level = _level(parts, user_level)
            if level == "codon" and "table" not in parts:
                if parts["form"] == "MG" or "fitted" not in parts:
                    parts.setdefault("frequencies", "F3X4")
                if parts.get("omega") == "M0":
                    del parts["omega"]  # It goes without saying.
            elif parts.get("form") == "GY":
                del parts["form"]
            elif parts.get("form") == "MG":
                parts.setdefault("frequencies", "F3X4")
            recipe = cls(level, **parts)
            recipe._check()
        except SelShiftError as error:
            raise SelShiftError(f"There is no model '{typed}': {error}") from None
        return recipe

    @property
    def name(self) -> str:
        return "+".join(part for kind in _KINDS if (part := getattr(self, kind)))

    @property
    def num_classes(self) -> int:
        """Of ω or of gamma rates; invariable sites are one more."""
        if counted := self.gamma or self.classes:
            return _number(counted)
        return {"M3": 3, "M5": 4}.get(self.omega, 1)

    @property
    def num_components(self) -> int:
        return _number(self.table) if self.table.startswith("PCA") else 0

    @property
    def from_bases(self) -> bool:
        """Whether a codon's frequency is a product of those of its bases."""
        return self.frequencies in _FROM_BASES

    def _check(self) -> None:
        varies = self.omega in ("M3", "M5")
        of_codons = self.form or self.omega or self.kappa or self.from_bases * self.frequencies
        faults = {
            f"{of_codons} is for codon models only.": self.level != "codon" and of_codons,
            f"{self.kappa} is for empirical codon matrices; {self.form} has its own κ.": (
                self.kappa and not self.table
            ),
            f"{self.omega} and gamma rates cannot be combined.": varies and self.gamma,
            f"{self.classes} needs M3 or M5.": self.classes and not varies,
            "MEDIAN needs M5 or gamma rates.": self.median
            and not (self.gamma or self.omega == "M5"),
            f"the number of classes must be from 2 to {_MOST_CLASSES}.": (
                (self.gamma or self.classes) and not 2 <= self.num_classes <= _MOST_CLASSES
            ),
            f"PCA takes from 1 to {MOST_COMPONENTS} components.": self.table.startswith("PCA")
            and not 1 <= self.num_components <= MOST_COMPONENTS,
            "MG needs frequencies of bases: F1X4, F3X4, CF3X4 or FQ.": (
                self.form == "MG" and self.frequencies == "F"
            ),
            f"{self.frequencies} fixes the frequencies, and FO fits them.": (
                self.fitted and self.frequencies in ("FQ", "FU")
            ),
        }
        for fault, applies in faults.items():
            if applies:
                raise SelShiftError(fault)


def _parts(typed: str) -> dict[str, str]:
    parts: dict[str, str] = {}
    for word in typed.upper().replace("Γ", "G").replace("Ω", "W").replace("×", "X").split("+"):
        word = _ALIASES.get(word.strip(), word.strip())
        kind = next((k for k, (_, form) in _KINDS.items() if re.fullmatch(form, word)), None)
        if kind is None:
            raise SelShiftError(
                f"{f'{word} is not a part of any' if word else 'a part is missing from the'} name. "
                "Names look like GY+F3X4, MG+CF3X4+M3, KOSI07+F+M0+KTV, GTR+G4 or LG+F+G4."
            )
        if kind in parts:
            raise SelShiftError(f"it has more than one {_KINDS[kind][0]}: {parts[kind]}, {word}.")
        parts[kind] = word
    return parts


def _level(parts: dict[str, str], user_level: Level | None) -> Level:
    table = parts.get("table")
    if table == "USER":
        if user_level is None:
            raise SelShiftError("USER needs a file with the matrix (--matrix).")
        return user_level
    if table is None and "form" not in parts:
        if "omega" not in parts:
            raise SelShiftError("it needs a first part, such as GY, MG, KOSI07, GTR or LG.")
        parts["form"] = "GY"
    if table in NUCLEOTIDE_MODELS:
        return "nucleotide"
    return "amino acid" if table in AMINO_ACID_MODELS else "codon"


def _number(part: str) -> int:
    return int(re.sub(r"\D", "", part))
