"""Options that are declared once, and that a command receives together as a dictionary."""

import functools
from collections.abc import Callable
from inspect import Parameter, Signature, signature
from typing import Any

import typer

Command = Callable[..., None]


def panel(title: str | None) -> Callable[..., Any]:
    """A maker of options that the help shows under this title."""

    def option(name: str, metavar: str | None, text: str, shown: Any = True, **more: Any) -> Any:
        return typer.Option(
            name, metavar=metavar, help=text, rich_help_panel=title, show_default=shown, **more
        )

    return option


def parameters_of(*functions: Command) -> list[Parameter]:
    return [each for function in functions for each in signature(function).parameters.values()]


def group(
    name: str, options: list[Parameter], /, **parsers: Callable[[Any], Any]
) -> Callable[[Command], Command]:
    """A decorator that adds the options. The parameter `name` gets those that the user set."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_options(**values: Any) -> None:
            typed = [(option, values.pop(option.name)) for option in options]
            chosen = {o.name: value for o, value in typed if value not in ([], o.default)}
            chosen |= {key: parsers[key](chosen[key]) for key in parsers.keys() & chosen}
            command(**values, **{name: chosen})

        parameters = [
            each.replace(kind=each.KEYWORD_ONLY)
            for own in parameters_of(command)
            for each in (options if own.name == name else [own])
        ]
        with_options.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_options

    return decorate
