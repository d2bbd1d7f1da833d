"""`ovoparse lsp`: the language server."""

from importlib.util import find_spec
from typing import Unpack

import click

from ovoparse.cli.options import ReadingArguments, read_options, reading_options
from ovoparse.diagnostics import InvalidFile


@click.command("lsp")
@click.option("--stdio", is_flag=True, expose_value=False, hidden=True, help="Some editors always pass this.")
@reading_options
def command(**reading: Unpack[ReadingArguments]) -> None:
    """Serve diagnostics, fixes, hover and an outline to an editor.

    The editor starts this command, and speaks the Language Server Protocol on its standard input and output.
    """
    if find_spec("pygls") is None:
        raise ImportError('the language server needs pygls: pip install ".[lsp]"')
    from ovoparse.lsp.server import serve
    from ovoparse.lsp.settings import Settings

    try:
        options = read_options(reading)
    except InvalidFile:
        # The editor shows a grammar's faults, and it can be mended while the server runs.
        if len(reading["formats"]) + len(reading["grammars"]) > 1:
            raise click.UsageError("give one format or grammar") from None
        options = read_options({**reading, "grammars": ()})
        options["grammar"] = reading["grammars"][0]
    raise click.exceptions.Exit(serve(Settings(options)))
