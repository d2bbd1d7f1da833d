"""`ovoparse diff`: whether two models are equivalent, and what changed."""

from collections.abc import Sequence
from typing import Any

import click

from ovoparse.api import ReadOptions
from ovoparse.cli import terminal
from ovoparse.cli.options import read_options, reading_options
from ovoparse.inspection.changes import LIMIT, TOLERANCE
from ovoparse.inspection.comparing import batches_for, compare
from ovoparse.inspection.sides import Side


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
def command(files: Sequence[str], data: str | None, as_json: bool, **given: Any) -> None:
    """Compare two models, in any formats and any order of classes and vectors. Exit 0 if they are equivalent, else 1.

    If a model is several files, put `vs` between the two: param.dat old.svm vs param.dat new.svm
    """
    if [*files, data].count("-") > 1:
        raise click.UsageError("standard input can be read only once")
    ours, theirs = _split(files)
    # Where there is data, --zero-based speaks of that alone.
    for_models = given if data is None else {**given, "zero_based": False}
    a = Side.read(ours, _options(for_models, given["format_a"]))
    b = Side.read(theirs, _options(for_models, given["format_b"]))
    batches = None if data is None else batches_for(a, b, data, read_options(given, "data"))
    found = compare(a, b, batches, given["tolerance"], given["ignore_names"], given["limit"])
    terminal.say(f"{found.to_json() if as_json else found}\n")
    if not found.equivalent:
        raise click.exceptions.Exit(1)


def _split(files: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    if "vs" in files[1:-1]:
        middle = files.index("vs", 1)
        return files[:middle], files[middle + 1 :]
    if len(files) != 2:
        raise click.UsageError("give two models, A B; if one is several files, put `vs` between them: A... vs B...")
    return files[:1], files[1:]


def _options(given: dict[str, Any], own: str | None) -> ReadOptions:
    if own is not None:
        is_grammar = own.endswith(".lark")
        given = {**given, "formats": [own] * (not is_grammar), "grammars": [own] * is_grammar}
    return read_options(given, "model")
