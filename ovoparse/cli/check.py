"""`ovoparse check`: report the faults of files, and repair those that have one meaning."""

import os
from collections.abc import Sequence
from typing import Any

import click

from ovoparse.cli import terminal
from ovoparse.cli.fixing import fix_file
from ovoparse.cli.folders import Search
from ovoparse.cli.options import read_options, reading_options
from ovoparse.diagnostics import Diagnostic, InvalidFile, render
from ovoparse.diagnostics.wording import counted
from ovoparse.system.input import opened
from ovoparse.system.output import is_read_only


def _codes(_context: click.Context, _option: click.Parameter, given: Sequence[str]) -> set[str]:
    codes = {code.strip() for group in given for code in group.split(",")}
    if codes:
        from ovoparse.cli.explain import known_code

        return set(map(known_code, codes))
    return codes


@click.command("check")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--output-format", type=click.Choice(["full", "concise", "json", "github"]), default="full")
@click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
@click.option("--ignore", multiple=True, metavar="CODE", callback=_codes, help="Leave out diagnostics with this code.")
@click.option("--fix", is_flag=True, help="Make the repairs that have one possible meaning.")
@click.option("--diff", is_flag=True, help="Show what --fix would change, and change nothing.")
@click.option("--deep", is_flag=True, help="Audit every support vector, not a sample.")
@click.option("--skip-foreign", is_flag=True, help="Pass over named files that are no SVM files, as in a folder.")
@reading_options
def command(
    paths: Sequence[str],
    output_format: str,
    strict: bool,
    ignore: set[str],
    fix: bool,
    diff: bool,
    skip_foreign: bool,
    **reading: Any,
) -> None:
    """Report every fault, with its line and column.

    A PATH is a file, a folder to search for models and data, or - for standard input.
    """
    found: list[Diagnostic] = []
    files = fixable = status = 0
    try:
        options = read_options(reading)
    except InvalidFile as faulty_grammar:
        found, paths, options = faulty_grammar.diagnostics, (), {}
    if diff and output_format in ("json", "github"):
        raise click.UsageError(f"--diff prints a diff, so it cannot be combined with --output-format {output_format}")
    if (fix or diff) and "-" in paths:
        raise click.UsageError("--fix and --diff need a file, not standard input")
    search = Search(options, skip_foreign=skip_foreign)
    for file in search.files(paths):
        try:
            if (fix or diff) and not file.warning:
                status = max(status, fix_file(file.path, options, ignore, diff))
            faults = [fault for fault in search.check(file) if fault.code not in ignore]
            fixable += _count_fixable(file.path, faults)
            found += faults
            files += 1
        except OSError as error:
            status = terminal.failure(terminal.describe(error), 2).exit_code
    renderers = {"concise": render.concise, "json": render.as_json, "github": render.github}
    if not diff or not files:
        terminal.say(renderers[output_format](found) if output_format != "full" else render.full(found, terminal.paint))
    errors = sum(d.severity == "error" for d in found)
    if output_format in ("full", "concise") and (files or not status):
        terminal.say(_summary(found, errors, files, fixable), err=True)
    raise click.exceptions.Exit(status or int(bool(errors or (strict and found))))


def _count_fixable(path: str, faults: Sequence[Diagnostic]) -> int:
    """How many of a file's faults --fix would repair. It leaves archives, pipes and read-only files alone."""
    safe = sum(fault.fix is not None and fault.fix.safe for fault in faults)
    if not safe or path == "-" or not os.path.isfile(path) or is_read_only(path):
        return 0
    with opened(path) as file:
        return 0 if file.packing else safe


def _summary(found: Sequence[Diagnostic], errors: int, files: int, fixable: int) -> str:
    if not found:
        return f"{counted(files, 'file')} checked, no faults.\n"
    counts = [counted(count, noun) for count, noun in ((errors, "error"), (len(found) - errors, "warning")) if count]
    summary = " and ".join(counts)
    if fixable:
        summary += f"; --fix repairs {fixable}"
    return summary + ".\n"
