"""What a user may decide about the inputs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

from selshift.analysis.inputs.ancestors import Reconstruction
from selshift.analysis.inputs.measurements import Scale
from selshift.analysis.inputs.named_tips import Group
from selshift.analysis.inputs.names import NameRule, Pairs
from selshift.runtime.errors import SelShiftError


@dataclass(frozen=True)
class Choices:
    """Each is a keyword of `load`, and an option of the commands.

    Attributes:
        code: The number of the NCBI genetic code; the standard code if None.
        cds: Unaligned coding sequences, to thread onto a protein alignment.
        tree_number: Which of a file's trees to take, from 1.
        outgroup: The tips on which to root the tree.
        refit_lengths: Fit the branch lengths even if they look like substitutions.
        pairs: For a name in any file, the tip that it means, or None to leave it out.
        drop_unmatched: Leave out names that nearly match, rather than refuse.
        trait_column: The heading, or the number from 1, of the trait's column.
        trait_scale: Take numbers as a continuous trait on a `linear` or `log` scale, as its lower
            and higher `halves`, or as `states`. `auto` decides from the numbers.
        background: The trait's background state; otherwise `0`, `no` or the ancestral one.
        ancestors: How ancestors are painted from a trait: `parsimony` or `ml`.
        clades: Groups of tips, each of whose whole clade joins the foreground.
        stems: Groups of tips, each of whose stem branch joins the foreground.
        tips: Tips whose own branches join the foreground.
    """

    code: int | None = None
    cds: Any = None
    tree_number: int | None = None
    outgroup: Group | None = None
    refit_lengths: bool = False
    pairs: Pairs = field(default_factory=dict)
    drop_unmatched: bool = False
    trait_column: str | None = None
    trait_scale: Scale = "auto"
    background: str | None = None
    ancestors: Reconstruction = "parsimony"
    clades: Sequence[Group] = ()
    stems: Sequence[Group] = ()
    tips: Sequence[Group] = ()

    def __post_init__(self) -> None:
        if self.ancestors not in get_args(Reconstruction):
            raise SelShiftError(f"Ancestors are painted by parsimony or ml, not {self.ancestors}.")
        if self.trait_scale not in get_args(Scale):
            scales = ", ".join(get_args(Scale))
            raise SelShiftError(f"A trait's scale is one of {scales}, not {self.trait_scale}.")
        for name in "clades", "stems", "tips":
            if isinstance(groups := getattr(self, name), str):
                object.__setattr__(self, name, [groups])
        for name in "trait_column", "background":
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, str(value))

    @property
    def rule(self) -> NameRule:
        return NameRule(self.pairs, self.drop_unmatched)
