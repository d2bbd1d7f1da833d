"""The options that every reading command takes."""

import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, TypeVar, cast

import click

from ovoparse.api import ReadOptions
from ovoparse.diagnostics import InvalidFile
from ovoparse.formats import registry
from ovoparse.formats.format import FileKind

Command = TypeVar("Command", bound=Callable[..., Any])


def _user_kernel(_context: click.Context, _option: click.Parameter, name: str | None) -> Any:
    if name is None:
        return None
    module, _, function = name.partition(":")
    sys.path.append(os.getcwd())
    try:
        return getattr(import_module(module), function)
    except Exception as error:
        raise click.BadParameter(f"cannot load {name!r}, which should be module:function: {error}") from None


def _gamma(_context: click.Context, _option: click.Parameter, gamma: float | None) -> float | None:
    if gamma is not None and not 0 < gamma < float("inf"):
        raise click.BadParameter("it must be a number above 0")
    return gamma


_READING = [
    click.option("--format", "formats", multiple=True, metavar="NAME", help="The format, instead of detecting it."),
    click.option(
        "--grammar", "grammars", multiple=True, metavar="FILE.lark", help="A grammar that defines the format."
    ),
    click.option("--zero-based", is_flag=True, help="Indices count from 0."),
    click.option("--allow-nan", is_flag=True, help="Accept nan and inf in data."),
    click.option("--label-column", metavar="COLUMN", help="In CSV: a header name, a number from 1, or none."),
    click.option(
        "--model-base", type=click.IntRange(0, 1), metavar="0|1", help="The index of a sparse model's first feature."
    ),
    click.option("--gamma", type=float, callback=_gamma, help="The gamma of a model whose file leaves it out."),
    click.option(
        "--user-kernel", metavar="MODULE:FUNCTION", callback=_user_kernel, help="The code of a custom kernel."
    ),
]


def reading_options(command: Command) -> Command:
    """Adds the options. The command takes them as `**reading`, and hands that to `read_options`."""
    for option in reversed(_READING):
        command = option(command)
    return command


def read_options(reading: dict[str, Any], kind: FileKind = "any") -> ReadOptions:
    """The API's keywords for a file of one kind: of the formats and grammars named, the one that fits it."""
    named: list[tuple[str, str, str]] = []
    try:
        named += [("format", name, registry.format_named(name).kind) for name in reading["formats"]]
    except InvalidFile:
        raise
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--format") from None
    named += [("grammar", path, registry.format_of_grammar(path).kind) for path in reading["grammars"]]
    fitting = _fitting(named, kind)
    if len(fitting) > 1:
        raise click.UsageError("give one format or grammar" + f" for the {kind}" * (kind != "any"))
    options = {name: value for name, value in reading.items() if name in ReadOptions.__annotations__}
    return cast(ReadOptions, options | {option: value for option, value, _ in fitting})


def _fitting(named: Sequence[tuple[str, str, str]], kind: str) -> list[tuple[str, str, str]]:
    exact = [entry for entry in named if kind in ("any", entry[2])]
    return exact or [entry for entry in named if entry[2] == "any"][:1]
