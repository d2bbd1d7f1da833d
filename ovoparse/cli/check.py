"""`ovoparse check`: report the faults of files, and repair those that have one meaning."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import click

from ovoparse import api
from ovoparse.api import ReadOptions
from ovoparse.cli import terminal
from ovoparse.cli.options import read_options, reading_options
from ovoparse.diagnostics import Diagnostic, InvalidFile, render
from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import counted, printable
from ovoparse.formats.detection import detect
from ovoparse.system.input import opened
from ovoparse.system.output import replacing

SUFFIXES = (".ovo", ".model", ".svm", ".libsvm", ".svmlight", ".range")
"""In a folder, a file with one of these is checked whatever it holds."""
_NEVER = (".md", ".rst", ".py", ".lark", ".toml", ".json", ".yaml", ".yml", ".html", ".pred", ".sh", ".ipynb", ".log")
_TARGET = re.compile(rb"[\xef\xbb\xbf +.-]*[0-9][^\s:]*(?:\s|$)")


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
@reading_options
def command(
    paths: Sequence[str], output_format: str, strict: bool, ignore: set[str], fix: bool, diff: bool, **reading: Any
) -> None:
    """Report every fault, with its line and column.

    A PATH is a file, a folder to search for models and data, or - for standard input.
    """
    found: list[Diagnostic] = []
    files = status = 0
    try:
        options = read_options(reading)
    except InvalidFile as faulty_grammar:
        found, paths, options = faulty_grammar.diagnostics, (), {}
    if diff and output_format in ("json", "github"):
        raise click.UsageError(f"--diff prints a diff, so it cannot be combined with --output-format {output_format}")
    if (fix or diff) and "-" in paths:
        raise click.UsageError("--fix and --diff need a file, not standard input")
    for path in _files(paths, options):
        try:
            if fix or diff:
                status = max(status, _repair(path, options, ignore, diff))
            found += [d for d in api.check(path, **options) if d.code not in ignore]
            files += 1
        except OSError as error:
            status = terminal.failure(terminal.describe(error), 2).exit_code
    renderers = {"concise": render.concise, "json": render.as_json, "github": render.github}
    if not diff or not files:
        terminal.say(renderers[output_format](found) if output_format != "full" else render.full(found, terminal.paint))
    errors = sum(d.severity == "error" for d in found)
    if output_format in ("full", "concise") and (files or not status):
        terminal.say(_summary(found, errors, files), err=True)
    raise click.exceptions.Exit(status or int(bool(errors or (strict and found))))


def _summary(found: Sequence[Diagnostic], errors: int, files: int) -> str:
    if not found:
        return f"{counted(files, 'file')} checked, no faults.\n"
    fixable = sum(bool(d.fix and d.fix.safe) for d in found)
    counts = [counted(count, noun) for count, noun in ((errors, "error"), (len(found) - errors, "warning")) if count]
    return " and ".join(counts) + f"; --fix repairs {fixable}" * bool(fixable) + ".\n"


def _files(paths: Sequence[str], options: ReadOptions) -> Iterator[str]:
    for path in paths:
        if path == "-" or not os.path.isdir(path):
            yield path
            continue
        for folder, inner, names in os.walk(path):
            inner[:] = sorted(
                name for name in inner if not name.startswith(".") and not Path(folder, name, "pyvenv.cfg").exists()
            )
            files = (os.path.join(folder, name) for name in sorted(names) if not name.startswith("."))
            yield from (file for file in files if _is_ours(file, options))


def _is_ours(path: str, options: ReadOptions) -> bool:
    """A table is not, since a folder has many that are no SVM data."""
    if not os.path.isfile(path) or path.endswith(_NEVER):
        return False
    if path.endswith(SUFFIXES):
        return True
    try:
        with opened(path) as file:
            if options.get("format") or options.get("grammar"):
                return True
            format = detect(file.head)
            first = next((line for line in file.head.splitlines() if line.strip() and not line.startswith(b"#")), b"")
    except InvalidFile:
        return False
    except OSError:
        return True
    return format is not None and (format.name != "svmlight" or _TARGET.match(first) is not None)


def _repair(path: str, options: ReadOptions, ignore: set[str], only_show: bool) -> int:
    """Gives the exit status: 1 if there is a change to show."""
    try:
        with opened(path) as file:
            before = file.whole().data.replace(b"\n", b"\r") if file.old_mac else file.whole().data
        after = api.repair(before, ignore=ignore, **options)
    except InvalidFile:
        return 0
    if after == before:
        return 0
    if only_show:
        terminal.say(_diff(path, before, after))
        return 1
    if file.packing or not os.path.isfile(path):
        return terminal.failure(
            f"{path} is packed or not a plain file, so it is left as it is; unpack it to repair it", 2
        ).exit_code
    changes = sum(old != new for old, new in zip_longest(before.splitlines(), after.splitlines()))
    with replacing(path) as out:
        out.write(after)
    terminal.say(f"{printable(path)}: repaired {counted(changes, 'line')}.\n", err=True)
    return 0


def _diff(path: str, before: bytes, after: bytes) -> str:
    """A unified diff with no context. No repair adds or removes a line, so the lines pair up."""

    def shown(line: bytes) -> str:
        body = decode(line.removesuffix(b"\r"))
        return "\t".join(map(printable, body.split("\t")))

    lines = [f"--- {printable(path)}", f"+++ {printable(path)}"]
    for number, (old, new) in enumerate(zip_longest(before.split(b"\n"), after.split(b"\n"), fillvalue=b""), 1):
        if old != new:
            lines += [f"@@ -{number} +{number} @@", f"-{shown(old)}", f"+{shown(new)}"]
    return "\n".join(lines) + "\n"
