"""How a tree is searched for."""

from dataclasses import dataclass

from selshift.runtime.errors import SelShiftError

SEARCHES = {
    "thorough": "Thorough: NNI and SPR, then perturbations",
    "spr": "Quick: NNI and SPR",
    "nni": "Quickest: NNI alone",
}
STARTS = {
    "bionj": "BioNJ",
    "bionj-kosi07": "BioNJ, distances of Kosiol 2007",
    "bionj-schn05": "BioNJ, distances of Schneider 2005",
    "bionj-n61": "BioNJ, equal rates between codons",
    "parsimony": "Parsimony",
}
SUPPORTS = {"sh-alrt": "SH-aLRT", "alrt": "aLRT", "abayes": "aBayes", "none": "None"}


@dataclass(frozen=True)
class SearchOptions:
    """Each is a keyword of `infer_tree`, and an option of `selshift tree`.

    Attributes:
        search: One of `SEARCHES`.
        fixed_topology: Keep the starting tree, and fit only its lengths and the model.
        fixed_parameters: Fit the model before and after the search, but not during it.
        support: Which of `SUPPORTS` labels the branches. Unless it is `none`, all are computed.
    """

    search: str = "thorough"
    fixed_topology: bool = False
    fixed_parameters: bool = False
    support: str = "sh-alrt"

    def __post_init__(self) -> None:
        for name, known in ("search", SEARCHES), ("support", SUPPORTS):
            typed = getattr(self, name)
            object.__setattr__(self, name, str(typed).lower())
            if getattr(self, name) not in known:
                raise SelShiftError(f"There is no {name} '{typed}'. Choose {', '.join(known)}.")
