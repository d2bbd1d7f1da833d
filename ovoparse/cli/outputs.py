"""What the commands that write files share."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click

from ovoparse.cli import terminal
from ovoparse.cli.options import ReadingArguments
from ovoparse.diagnostics.source import encode
from ovoparse.system.output import replacing

overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace a file that would be protected, such as an input or a model."
)


def named_in_options(reading: ReadingArguments) -> list[str]:
    """The files that the reading options bring in: grammars, and the code of a kernel."""
    paths = list(reading["grammars"])
    module = sys.modules.get(getattr(reading["user_kernel"], "__module__", ""))
    if code := getattr(module, "__file__", None):
        paths.append(code)
    return paths


@contextmanager
def line_writer(path: str | None) -> Iterator[Callable[[str], object]]:
    """Writes text to a file, or else to standard output."""
    if path is None or path == "-":
        yield terminal.write
        return
    with replacing(path) as file:
        yield lambda text: file.write(encode(text))


def labels_for(path: str | None, names: Sequence[str]) -> Sequence[str]:
    """Class names as they go into a file of predictions. In a CSV file each is one cell of text."""
    if path is None or os.path.splitext(path)[1].lower() not in (".csv", ".tsv"):
        return names
    from ovoparse.formats.writers.cells import cell

    return [cell(name) for name in names]
