"""`selshift methods`."""

import textwrap

import typer

from selshift.detectors.registry import DETECTORS


def methods() -> None:
    """Describe each method and its options."""
    for method in DETECTORS.values():
        typer.secho(method.name, bold=True)
        _paragraph(method.summary + " It needs coding sequences." * method.needs_codons, 2)
        for option in method.options:
            typer.echo(f"  --option {method.name}.{option.name}={str(option.default).lower()}")
            choices = f" One of: {', '.join(option.choices)}." if option.choices else ""
            _paragraph(option.description + choices, 6)
        typer.echo()


def _paragraph(text: str, indent: int) -> None:
    typer.echo(textwrap.indent(textwrap.fill(text, 80 - indent), " " * indent))
