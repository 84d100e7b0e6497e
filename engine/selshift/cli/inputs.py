"""The arguments and options by which commands name their inputs."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from selshift.cli.groups import Command, group, panel, parameters_of
from selshift.runtime.errors import SelShiftError

AlignmentFile = Annotated[
    Path, typer.Argument(metavar="ALIGNMENT", help="Aligned codons or proteins, in any format.")
]
TreeFile = Annotated[
    Path, typer.Argument(metavar="TREE", help="A Newick or NEXUS tree, painted or not.")
]


_painting, _input = panel("Painting"), panel("Inputs")


def _painting_options(
    traits: Annotated[
        Path | None,
        _painting("--traits", "FILE", "Paint from a CSV, TSV or Excel table."),
    ] = None,
    trait_column: Annotated[
        str | None, _painting("--trait-column", "NAME", "The table's column to use.")
    ] = None,
    trait_scale: Annotated[
        Literal["auto", "linear", "log", "halves", "states"],
        _painting("--trait-scale", None, "How to read a trait that is numbers."),
    ] = "auto",
    background: Annotated[
        str | None, _painting("--background", "STATE", "The trait's background state.")
    ] = None,
    ancestors: Annotated[
        Literal["parsimony", "ml"],
        _painting("--ancestors", None, "How to paint ancestors from the table."),
    ] = "parsimony",
    clades: Annotated[
        list[str] | None,
        _painting("--clade", "TIP,TIP", "Paint these tips' whole clade; may be repeated."),
    ] = None,
    stems: Annotated[
        list[str] | None,
        _painting("--stem", "TIP,TIP", "Paint only the stem of these tips' clade."),
    ] = None,
    tips: Annotated[
        list[str] | None,
        _painting("--tips", "TIP,TIP", "Paint these tips' branches; * matches any text."),
    ] = None,
) -> None:
    """How to paint the tree."""


def _tree_options(
    tree_number: Annotated[
        int | None, _input("--tree-number", "N", "Which of the file's trees, from 1.")
    ] = None,
    outgroup: Annotated[
        str | None, _input("--outgroup", "TIP,TIP", "Root the tree on these tips.")
    ] = None,
    pairs: Annotated[
        list[str] | None,
        _input("--pair", "NAME=TIP", "Match a name to a tip; NAME= leaves it out."),
    ] = None,
    drop_unmatched: Annotated[
        bool, _input("--drop-unmatched", None, "Leave out names that nearly match.")
    ] = False,
) -> None:
    """Which tree, its root and its names."""


def _sequence_options(
    code: Annotated[
        int | None, _input("--code", "N", "NCBI genetic code, if not the standard one.")
    ] = None,
    cds: Annotated[
        Path | None,
        _input("--cds", "FILE", "Coding sequences to thread onto a protein alignment."),
    ] = None,
) -> None:
    """How to read the sequences."""


def _length_options(
    refit_lengths: Annotated[
        bool, _input("--refit-lengths", None, "Fit the branch lengths in any case.")
    ] = False,
) -> None:
    """What to do with the branch lengths."""


def recorded(inputs: dict[str, Any]) -> dict[str, Any]:
    """The options as a results folder records them: files by name, without the user's folders."""
    return {key: value.name if isinstance(value, Path) else value for key, value in inputs.items()}


def _pair(text: str) -> tuple[str, str | None]:
    name, equals, tip = text.rpartition("=")
    if not (equals and name.strip()):
        raise SelShiftError(f"Write a pair as NAME=TIP, and not as {text!r}.")
    return name.strip(), tip.strip() or None


def _inputs(*functions: Command) -> Callable[[Command], Command]:
    return group("inputs", parameters_of(*functions), pairs=lambda texts: dict(map(_pair, texts)))


# The command passes `inputs` on as keywords: to `load`, `load_tree` or `load_alignment`.
input_options = _inputs(_painting_options, _tree_options, _sequence_options, _length_options)
tree_options = _inputs(_painting_options, _tree_options)
alignment_options = _inputs(_tree_options, _sequence_options)
