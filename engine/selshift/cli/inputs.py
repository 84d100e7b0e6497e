"""The arguments and options by which commands name their inputs."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from selshift.runtime.errors import SelShiftError

AlignmentFile = Annotated[
    Path, typer.Argument(metavar="ALIGNMENT", help="Aligned codons or proteins, in any format.")
]
TreeFile = Annotated[
    Path, typer.Argument(metavar="TREE", help="A Newick or NEXUS tree, painted or not.")
]


def _option(name: str, metavar: str | None, panel: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=panel)


def _painting_options(
    traits: Annotated[
        Path | None,
        _option("--traits", "FILE", "Painting", "Paint from a CSV, TSV or Excel table."),
    ] = None,
    trait_column: Annotated[
        str | None, _option("--trait-column", "NAME", "Painting", "The table's column to use.")
    ] = None,
    trait_scale: Annotated[
        Literal["auto", "linear", "log", "halves", "states"],
        _option("--trait-scale", None, "Painting", "How to read a trait that is numbers."),
    ] = "auto",
    background: Annotated[
        str | None, _option("--background", "STATE", "Painting", "The trait's background state.")
    ] = None,
    ancestors: Annotated[
        Literal["parsimony", "ml"],
        _option("--ancestors", None, "Painting", "How to paint ancestors from the table."),
    ] = "parsimony",
    clades: Annotated[
        list[str] | None,
        _option(
            "--clade", "TIP,TIP", "Painting", "Paint these tips' whole clade; may be repeated."
        ),
    ] = None,
    stems: Annotated[
        list[str] | None,
        _option("--stem", "TIP,TIP", "Painting", "Paint only the stem of these tips' clade."),
    ] = None,
    tips: Annotated[
        list[str] | None,
        _option("--tips", "TIP,TIP", "Painting", "Paint these tips' branches; * matches any text."),
    ] = None,
) -> None:
    """How to paint the tree."""


def _tree_options(
    tree_number: Annotated[
        int | None, _option("--tree-number", "N", "Inputs", "Which of the file's trees, from 1.")
    ] = None,
    outgroup: Annotated[
        str | None, _option("--outgroup", "TIP,TIP", "Inputs", "Root the tree on these tips.")
    ] = None,
    pairs: Annotated[
        list[str] | None,
        _option("--pair", "NAME=TIP", "Inputs", "Match a name to a tip; NAME= leaves it out."),
    ] = None,
    drop_unmatched: Annotated[
        bool, _option("--drop-unmatched", None, "Inputs", "Leave out names that nearly match.")
    ] = False,
) -> None:
    """Which tree, its root and its names."""


def _sequence_options(
    code: Annotated[
        int | None, _option("--code", "N", "Inputs", "NCBI genetic code, if not the standard one.")
    ] = None,
    cds: Annotated[
        Path | None,
        _option("--cds", "FILE", "Inputs", "Coding sequences to thread onto a protein alignment."),
    ] = None,
) -> None:
    """How to read the sequences."""


def _length_options(
    refit_lengths: Annotated[
        bool, _option("--refit-lengths", None, "Inputs", "Fit the branch lengths in any case.")
    ] = False,
) -> None:
    """What to do with the branch lengths."""


def _adding(*groups: Callable[..., None]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    added = [option for group in groups for option in inspect.signature(group).parameters.values()]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def with_options(**values: Any) -> None:
            typed = [(option, values.pop(option.name)) for option in added]
            inputs = {o.name: value for o, value in typed if value not in ([], o.default)}
            if "pairs" in inputs:
                inputs["pairs"] = dict(map(_pair, inputs["pairs"]))
            command(**values, inputs=inputs)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "inputs"]
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in own + added]
        with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {p.name: p.annotation for p in parameters}
        return with_options

    return decorate


def recorded(inputs: dict[str, Any]) -> dict[str, Any]:
    """The options as a results folder records them: files by name, without the user's folders."""
    return {key: value.name if isinstance(value, Path) else value for key, value in inputs.items()}


def _pair(text: str) -> tuple[str, str | None]:
    name, equals, tip = text.rpartition("=")
    if not (equals and name.strip()):
        raise SelShiftError(f"Write a pair as NAME=TIP, and not as {text!r}.")
    return name.strip(), tip.strip() or None


# Each gives a command its options. The command takes `inputs`, a dictionary of those that the
# user set, and passes it on as keywords: to `load`, `load_tree` or `load_alignment`.
input_options = _adding(_painting_options, _tree_options, _sequence_options, _length_options)
tree_options = _adding(_painting_options, _tree_options)
alignment_options = _adding(_tree_options, _sequence_options)
