"""`ovoparse convert`: write a model, data or ranges in another format."""

from collections.abc import Sequence
from typing import Any, cast

import click

from ovoparse.cli import outputs, terminal
from ovoparse.cli.options import ReadingArguments, read_options, reading_options_without_tool
from ovoparse.conversion import FORMATS, TOOLS, Converted, convert, formats_for_name
from ovoparse.diagnostics.wording import counted, printable


def _renames(_context: click.Context, _option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    rename: dict[str, str] = {}
    for text in given:
        for pair in _pairs_in(text):
            old, equals_sign, new = pair.rpartition("=")
            if not equals_sign or not new or old in rename:
                raise click.BadParameter("give OLD=NEW, once for each class to rename")
            rename[old] = new
    return rename


def _pairs_in(text: str) -> list[str]:
    """Commas separate pairs, as in `a=1,b=2`, unless one is part of a name, as in `a,b=1`."""
    pieces = text.split(",")
    if all("=" in piece for piece in pieces):
        return pieces
    return [text]


@click.command("convert")
@click.argument("sources", metavar="IN...", nargs=-1, required=True)
@click.argument("target", metavar="OUT")
@click.option("--to", type=click.Choice(FORMATS), help="The format to write. Default: by the suffix of OUT.")
@click.option("--rename", multiple=True, metavar="OLD=NEW", callback=_renames, help="Another name for a class.")
@click.option(
    "--index-base", type=click.IntRange(0, 1), metavar="0|1", help="Renumber the features to count from this."
)
@click.option("--width", type=click.IntRange(1, 2**63 - 1), metavar="N", help="Add features of 0 up to this many.")
@click.option("--task", type=click.Choice(["classification", "regression"]), help="What an SVMlight model is for.")
@click.option("--for", "reader", type=click.Choice(TOOLS), help="Write the file as this program needs it.")
@click.option("--reformat", is_flag=True, help="Lay the text out anew even if it is in the format already.")
@outputs.overwrite_option
@reading_options_without_tool
def command(sources: Sequence[str], target: str, to: str | None, reader: str | None, **given: Any) -> None:
    """Write IN in another format. A model is read back, and its predictions compared, before OUT is written.

    IN is several files for mySVM: its parameters and the trained example set. - is standard input or output,
    and an OUT that ends in .gz, .bz2, .xz or .zip is packed.
    """
    if not (to or reader or formats_for_name(target)):
        raise click.UsageError("the name of OUT does not tell the format to write; give it with --to")
    writing = {name: given[name] for name in ("rename", "index_base", "width", "task", "reformat", "overwrite")}
    reading = read_options(cast(ReadingArguments, given))
    options: dict[str, Any] = {**reading, **writing, "tool": reader}
    converted = convert(list(sources), target, to, **options)
    # Success is announced only once standard output has taken the text.
    terminal.flush()
    where = "standard output" if target == "-" else printable(target)
    terminal.say(f"wrote {where} as {converted.format}{_evidence(converted)}\n", err=True)


def _evidence(converted: Converted) -> str:
    if converted.kind == "data":
        return f": {counted(converted.nb_rows, 'example')}"
    if not converted.nb_probes:
        return ""
    evidence = f"; read back, it predicts the same on {counted(converted.nb_probes, 'probe')}"
    if converted.difference:
        evidence += f", with values within {converted.difference:.1e}"
    return evidence
