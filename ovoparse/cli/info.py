"""`ovoparse info`: what a file holds."""

from collections.abc import Sequence
from typing import Unpack

import click

from ovoparse import api
from ovoparse.ast.text import ast_text
from ovoparse.cli import outputs, terminal
from ovoparse.cli.options import ReadingArguments, read_options, reading_options
from ovoparse.inspection import info

_PICTURES = (".png", ".svg", ".pdf")


def _picture(_context: click.Context, _option: click.Parameter, path: str | None) -> str | None:
    if path is not None and not path.lower().endswith(_PICTURES):
        raise click.BadParameter(f"it names the picture to write, and must end in one of {', '.join(_PICTURES)}")
    return path


@click.command("info")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with every weight and label.")
@click.option("--ast", "as_tree", is_flag=True, help="Print the syntax tree, which needs no sound counts.")
@click.option("--plot", metavar="OUT.png", callback=_picture, help="Also draw a picture: .png, .svg or .pdf.")
@outputs.overwrite_option
@reading_options
def command(
    *,
    files: Sequence[str],
    as_json: bool,
    as_tree: bool,
    plot: str | None,
    overwrite: bool,
    **reading: Unpack[ReadingArguments],
) -> None:
    """Show what a model or a data file holds.

    FILE is several files for mySVM: its parameters and the trained example set.
    """
    options = read_options(reading)
    if as_tree:
        if as_json or plot:
            raise click.UsageError("--ast cannot be combined with --json or --plot")
        terminal.say(ast_text(api.parse(*files, **options)))
        return
    found = info(*files, **options)
    if as_json:
        terminal.say_json(f"{found.to_json()}\n")
    else:
        terminal.say(f"{found}\n")
    if plot:
        found.plot(plot, overwrite=overwrite)
