"""`ovoparse check`: report the faults of files, and repair those that have one meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Unpack

import click

from ovoparse.api import ReadOptions
from ovoparse.cli import terminal
from ovoparse.cli.fixing import count_fixable, fix_file, show_fixes
from ovoparse.cli.folders import File, Search
from ovoparse.cli.options import ReadingArguments, read_options, reading_options
from ovoparse.cli.status import Status
from ovoparse.diagnostics import Diagnostic, InvalidFile, Severity, render
from ovoparse.diagnostics.wording import counted


class OutputFormat(StrEnum):
    FULL = auto()
    CONCISE = auto()
    JSON = auto()
    GITHUB = auto()

    @property
    def is_for_people(self) -> bool:
        """A program that reads the others would trip over a summary or a diff."""
        return self in (OutputFormat.FULL, OutputFormat.CONCISE)


@dataclass
class _Findings:
    """What the files have come to so far."""

    faults: list[Diagnostic] = field(default_factory=list)
    nb_files: int = 0
    nb_fixable: int = 0
    status: Status = Status.FINE
    """That of opening and fixing the files, whatever their faults."""

    @property
    def nb_errors(self) -> int:
        return sum(fault.severity == Severity.ERROR for fault in self.faults)


def _codes(_context: click.Context, _option: click.Parameter, given: Sequence[str]) -> set[str]:
    if not given:
        # Only a check of codes is worth loading the catalogue for.
        return set()
    from ovoparse.cli.explain import known_code

    return {known_code(code.strip()) for group in given for code in group.split(",")}


@click.command("check")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--output-format", type=click.Choice(OutputFormat, case_sensitive=False), default=OutputFormat.FULL)
@click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
@click.option("--ignore", multiple=True, metavar="CODE", callback=_codes, help="Leave out diagnostics with this code.")
@click.option("--fix", is_flag=True, help="Make the repairs that have one possible meaning.")
@click.option("--diff", is_flag=True, help="Show what --fix would change, and change nothing.")
@click.option("--deep", is_flag=True, help="Audit every support vector, not a sample.")
@click.option("--skip-foreign", is_flag=True, help="Pass over named files that are no SVM files, as in a folder.")
@reading_options
def command(
    *,
    paths: Sequence[str],
    output_format: OutputFormat,
    strict: bool,
    ignore: set[str],
    fix: bool,
    diff: bool,
    skip_foreign: bool,
    **reading: Unpack[ReadingArguments],
) -> None:
    """Report every fault, with its line and column.

    A PATH is a file, a folder to search for models and data, or - for standard input.
    """
    if diff and not output_format.is_for_people:
        raise click.UsageError(f"--diff prints a diff, so it cannot be combined with --output-format {output_format}")
    if (fix or diff) and "-" in paths:
        raise click.UsageError("--fix and --diff need a file, not standard input")
    try:
        options = read_options(reading)
    except InvalidFile as faulty_grammar:
        # A grammar's faults are reported as a file's are, so that an editor or CI can place them.
        findings = _Findings(faulty_grammar.diagnostics)
    else:
        run = _Run(options, Search(options, skip_foreign=skip_foreign), ignore, fix=fix, diff=diff)
        findings = run.over(paths)
    _print(findings, output_format, has_diff=diff)
    raise click.exceptions.Exit(_exit_status(findings, strict))


@dataclass
class _Run:
    options: ReadOptions
    search: Search
    ignored_codes: set[str]
    fix: bool
    diff: bool

    def over(self, paths: Sequence[str]) -> _Findings:
        findings = _Findings()
        for file in self.search.files(paths):
            try:
                findings.status = max(findings.status, self._fix(file))
                faults = [fault for fault in self.search.check(file) if fault.code not in self.ignored_codes]
                findings.nb_fixable += count_fixable(file.path, faults)
            except OSError as error:
                # One file that cannot be opened does not keep the others from being checked.
                terminal.show_error(terminal.describe(error))
                findings.status = Status.MISUSE
                continue
            findings.faults += faults
            findings.nb_files += 1
        return findings

    def _fix(self, file: File) -> Status:
        if file.warning:
            # It is another program's, and is never written to.
            return Status.FINE
        if self.diff:
            return show_fixes(file.path, self.options, self.ignored_codes)
        if self.fix:
            return fix_file(file.path, self.options, self.ignored_codes)
        return Status.FINE


def _print(findings: _Findings, output_format: OutputFormat, has_diff: bool) -> None:
    # A diff takes the place of the files' faults. Those of a grammar, with which no file was read, are still shown.
    if not has_diff or not findings.nb_files:
        _print_faults(findings.faults, output_format)
    nothing_opened = findings.status != Status.FINE and not findings.nb_files
    if output_format.is_for_people and not nothing_opened:
        terminal.say(_summary(findings), err=True)


def _print_faults(faults: Sequence[Diagnostic], output_format: OutputFormat) -> None:
    match output_format:
        case OutputFormat.FULL:
            terminal.say(render.full(faults, terminal.paint))
        case OutputFormat.CONCISE:
            terminal.say(render.concise(faults))
        case OutputFormat.JSON:
            terminal.say_json(render.as_json(faults))
        case OutputFormat.GITHUB:
            terminal.say_exactly(render.github(faults))


def _summary(findings: _Findings) -> str:
    if not findings.faults:
        return f"{counted(findings.nb_files, 'file')} checked, no faults.\n"
    counts = {"error": findings.nb_errors, "warning": len(findings.faults) - findings.nb_errors}
    summary = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    if findings.nb_fixable:
        summary += f"; --fix repairs {findings.nb_fixable}"
        if any(fault.nb_unlisted for fault in findings.faults):
            summary += ", and tries those that are not listed too"
    return summary + ".\n"


def _exit_status(findings: _Findings, strict: bool) -> Status:
    if findings.nb_errors or (strict and findings.faults):
        return max(findings.status, Status.FAULTS)
    return findings.status
