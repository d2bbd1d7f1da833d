"""What commands show besides their result: diagnostics, warnings and failures."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

from ovoparse.cli import progress_bar
from ovoparse.cli.status import Status
from ovoparse.diagnostics import Diagnostic, FileWarning, Report, render
from ovoparse.diagnostics.wording import printable, printable_lines
from ovoparse.system import streams

_COLOURS = {"error": "red", "warning": "yellow", "frame": "blue", "message": None}


def paint(text: str, part: str) -> str:
    if os.environ.get("NO_COLOR"):
        return text
    return click.style(text, fg=_COLOURS[part], bold=True)


def say(text: str, *, err: bool = False) -> None:
    """Print text for people, which ends in its own newline. GitHub takes no workflow command from it."""
    say_exactly(render.without_commands(text), err=err)


def say_json(text: str) -> None:
    say_exactly(render.json_without_commands(text))


def say_exactly(text: str, *, err: bool = False) -> None:
    """Print text in which whatever came from a file is escaped already."""
    if err or sys.stdout.isatty():
        # The bar shares the terminal, and would draw over the text.
        progress_bar.clear()
    if not err:
        with _writing_result():
            click.echo(text, nl=False)
        return
    try:
        click.echo(text, nl=False, err=True)
    except OSError:
        # There is nowhere left to say so, and the result and the exit status still count.
        streams.abandon(sys.stderr)


def write(text: str) -> None:
    """Print lines with text from a file: exactly to a program, and with control characters spelt out to a person."""
    if sys.stdout.isatty():
        say_exactly(printable_lines(text))
        return
    with _writing_result():
        sys.stdout.write(text)


def flush() -> None:
    with _writing_result():
        sys.stdout.flush()


@contextmanager
def _writing_result() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        # The reader has all that it wants, as with `| head`. That is no failure to report.
        raise
    except OSError as error:
        streams.abandon(sys.stdout)
        raise OSError(f"cannot write to standard output: {error.strerror}") from None


def show(diagnostics: Sequence[Diagnostic]) -> None:
    say(render.full(diagnostics, paint), err=True)


def raise_or_warn(report: Report) -> None:
    """Show what was found, and stop if there are errors."""
    show(report.diagnostics())
    if report.errors:
        raise click.exceptions.Exit(Status.FAULTS)


def show_warning(message: Warning | str, *_where: object, **_more: object) -> None:
    """Takes the place of `warnings.showwarning`, whose line of Python would mean nothing to the user."""
    if isinstance(message, FileWarning):
        show([message.diagnostic])
    else:
        say(f"{paint('warning', 'warning')}: {printable(str(message))}\n", err=True)


def describe(error: OSError) -> str:
    return f"cannot open {error.filename}: {error.strerror}" if error.filename else str(error)


def show_error(message: str) -> None:
    say(f"{paint('error', 'error')}: {printable(message)}\n", err=True)


def failure(message: str, status: Status) -> click.exceptions.Exit:
    """Shows an error, and gives the exception that ends the command."""
    show_error(message)
    return click.exceptions.Exit(status)
