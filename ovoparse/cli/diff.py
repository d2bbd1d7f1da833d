"""`ovoparse diff`: whether two models are equivalent, and what changed."""

from collections.abc import Sequence
from typing import Unpack

import click

from ovoparse.api import ReadOptions
from ovoparse.cli import terminal
from ovoparse.cli.options import ReadingArguments, read_options, reading_options
from ovoparse.cli.status import Status
from ovoparse.formats.base import FileKind
from ovoparse.inspection import LIMIT, TOLERANCE, Side, batches_for, compare


@click.command("diff")
@click.argument("files", metavar="A B", nargs=-1, required=True)
@click.option("--data", metavar="FILE", help="Also count the predictions that change on these examples.")
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 1, max_open=True),
    default=TOLERANCE,
    show_default=True,
    help="The share by which two numbers may differ. The default allows for six printed digits.",
)
@click.option("--ignore-names", is_flag=True, help="Pair classes of different names, in their order.")
@click.option("--limit", type=click.IntRange(0), default=LIMIT, show_default=True, help="Changes shown of each kind.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--format-a", metavar="NAME", help="The format or FILE.lark of A alone.")
@click.option("--format-b", metavar="NAME", help="The format or FILE.lark of B alone.")
@reading_options
def command(
    *,
    files: Sequence[str],
    data: str | None,
    tolerance: float,
    ignore_names: bool,
    limit: int,
    as_json: bool,
    format_a: str | None,
    format_b: str | None,
    **reading: Unpack[ReadingArguments],
) -> None:
    """Compare two models, in any formats and any order of classes and vectors. Exit 0 if they are equivalent, else 1.

    If a model is several files, put `vs` between the two: param.dat old.svm vs param.dat new.svm
    """
    if [*files, data].count("-") > 1:
        raise click.UsageError("standard input can be read only once")
    files_a, files_b = _split(files)
    for_models = reading.copy()
    if data is not None:
        # Where there is data, --zero-based speaks of that alone.
        for_models["zero_based"] = False
    a = Side.read(files_a, _options(for_models, format_a))
    b = Side.read(files_b, _options(for_models, format_b))
    batches = None
    if data is not None:
        batches = batches_for(a, b, data, read_options(reading, FileKind.DATA))
    found = compare(a, b, batches, tolerance=tolerance, ignore_names=ignore_names, limit=limit)
    if as_json:
        terminal.say_json(f"{found.to_json()}\n")
    else:
        terminal.say(f"{found}\n")
    if not found.equivalent:
        raise click.exceptions.Exit(Status.FAULTS)


def _split(files: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    if "vs" in files[1:-1]:
        middle = files.index("vs", 1)
        return files[:middle], files[middle + 1 :]
    if len(files) != 2:
        raise click.UsageError("give two models, A B; if one is several files, put `vs` between them: A... vs B...")
    return files[:1], files[1:]


def _options(reading: ReadingArguments, own_format: str | None) -> ReadOptions:
    """One model's own format takes the place of those that are named for both."""
    if own_format is None:
        return read_options(reading, FileKind.MODEL)
    if own_format.endswith(".lark"):
        return read_options({**reading, "formats": [], "grammars": [own_format]}, FileKind.MODEL)
    return read_options({**reading, "formats": [own_format], "grammars": []}, FileKind.MODEL)
