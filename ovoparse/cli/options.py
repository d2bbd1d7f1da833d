"""The options that every reading command takes."""

import csv
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from types import ModuleType
from typing import NamedTuple, TypeVar, cast

import click

from ovoparse.api import ReadOptions
from ovoparse.checks.options import DECIMAL_MARKS, TOOLS
from ovoparse.diagnostics import InvalidFile
from ovoparse.formats import registry
from ovoparse.formats.base import FileKind

Command = TypeVar("Command", bound=Callable[..., object])


def _user_kernel(_context: click.Context, _option: click.Parameter, name: str | None) -> object:
    if name is None:
        return None
    module, _, function = name.partition(":")
    try:
        return getattr(_import_users_module(module), function)
    except Exception as error:
        raise click.BadParameter(f"cannot load {name!r}, which should be module:function: {error}") from None


def _import_users_module(name: str) -> ModuleType:
    """An installed module, or else one in the current folder, which can import its neighbours as it loads."""
    # Plug-ins are looked for along sys.path, so the folder must be off it again before any file is read.
    search_path = list(sys.path)
    sys.path.append(os.getcwd())
    try:
        return import_module(name)
    finally:
        sys.path[:] = search_path


def _column_list(_context: click.Context, _option: click.Parameter, given: Sequence[str]) -> list[str] | None:
    """The columns of all uses of an option. A name that holds a comma is put in quotes, as in CSV."""
    rows = list(csv.reader((text.replace("\n", " ").replace("\r", " ") for text in given), skipinitialspace=True))
    columns = [column.strip() for row in rows for column in row]
    if not all(rows) or not all(columns):
        raise click.BadParameter("give names, numbers from 1 or ranges, with commas between them: id,2,5-8")
    return columns or None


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
    click.option("--header/--no-header", default=None, help="In CSV: whether the first row names the columns."),
    click.option(
        "--columns",
        multiple=True,
        metavar="LIST",
        callback=_column_list,
        help="In CSV: the features, in order, as names, numbers from 1 or ranges: age,4-9.",
    ),
    click.option(
        "--skip-columns", multiple=True, metavar="LIST", callback=_column_list, help="In CSV: columns to leave out."
    ),
    click.option("--decimal", type=click.Choice(DECIMAL_MARKS), metavar=".|,", help="In CSV: the decimal mark."),
    click.option(
        "--model-base", type=click.IntRange(0, 1), metavar="0|1", help="The index of a sparse model's first feature."
    ),
    click.option("--gamma", type=float, callback=_gamma, help="The gamma of a model whose file leaves it out."),
    click.option(
        "--user-kernel", metavar="MODULE:FUNCTION", callback=_user_kernel, help="The code of a custom kernel."
    ),
]


_TOOL = click.option(
    "--for", "tool", type=click.Choice(TOOLS), help="The program whose gamma applies where an OVO file has none."
)


def reading_options(command: Command) -> Command:
    """Adds the options. The command takes them as `**reading`, and hands that to `read_options`."""
    return reading_options_without_tool(_TOOL(command))


def reading_options_without_tool(command: Command) -> Command:
    """For a command whose own `--for` names the program to write for."""
    for option in reversed(_READING):
        command = option(command)
    return command


class ReadingArguments(ReadOptions):
    """The reading options as click hands them over. In `predict`, a model and its data may each have a format."""

    formats: Sequence[str]
    grammars: Sequence[str]


class _Choice(NamedTuple):
    """A format that the command line names. `keyword` is the API's: `format` or `grammar`."""

    keyword: str
    value: str
    kind: FileKind


def read_options(reading: ReadingArguments, kind: FileKind = FileKind.ANY) -> ReadOptions:
    """The API's keywords for a file of one kind: of the formats and grammars named, the one that fits it."""
    fitting = _fitting(_choices(reading), kind)
    if len(fitting) > 1:
        purpose = "" if kind == FileKind.ANY else f" for the {kind}"
        raise click.UsageError(f"give one format or grammar{purpose}")
    # Click gives None for an option that was left out, where the API has defaults of its own.
    given = {name: value for name, value in reading.items() if value is not None}
    options = {name: value for name, value in given.items() if name in ReadOptions.__annotations__}
    for choice in fitting:
        options[choice.keyword] = choice.value
    return cast(ReadOptions, options)


def _choices(reading: ReadingArguments) -> list[_Choice]:
    choices = [_Choice("format", name, _kind_of_format(name)) for name in reading["formats"]]
    for path in reading["grammars"]:
        choices.append(_Choice("grammar", path, registry.format_of_grammar(path).kind))
    return choices


def _kind_of_format(name: str) -> FileKind:
    try:
        return registry.format_named(name).kind
    except InvalidFile:
        # It is a ValueError too, but a fault of a plug-in's grammar and not of the command line.
        raise
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--format") from None


def _fitting(choices: Sequence[_Choice], kind: FileKind) -> list[_Choice]:
    """Those of the very kind. Only if there are none does a format count that holds both models and data."""
    exact = [choice for choice in choices if kind in (FileKind.ANY, choice.kind)]
    if exact:
        return exact
    return [choice for choice in choices if choice.kind == FileKind.ANY][:1]
