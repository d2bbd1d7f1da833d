"""What commands show besides their result: diagnostics, failures and a progress bar."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from ovoparse.diagnostics import Diagnostic, FileWarning, Report, render
from ovoparse.diagnostics.wording import printable, printable_lines
from ovoparse.system import streams
from ovoparse.system.progress import listening

_COLOURS = {"error": "red", "warning": "yellow", "frame": "blue", "message": None}
_PATIENCE = 0.4
"""Seconds of work before a progress bar shows."""


def paint(text: str, part: str) -> str:
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=_COLOURS[part], bold=True)


class _Bar:
    """Shows the latest work, and goes away whenever something else is to be printed."""

    def __init__(self) -> None:
        self._since = time.monotonic()
        self._shown: Any = None
        self._work = ""

    def __call__(self, work: str, done: float, total: float | None) -> None:
        if time.monotonic() - self._since < _PATIENCE:
            return
        if self._shown is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

            columns = (
                TextColumn("{task.description}", markup=False),
                BarColumn(),
                TaskProgressColumn(),
                TimeElapsedColumn(),
            )
            self._shown = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._shown.add_task("", total=None)
            self._shown.start()
        self._shown.tasks[0].total = total
        self._shown.update(self._shown.task_ids[0], description=printable(work), completed=done)

    def clear(self) -> None:
        if self._shown is not None:
            self._shown.stop()
        self._shown = None


_bar = _Bar()


@contextmanager
def progress_bar() -> Iterator[None]:
    try:
        with listening(_bar if sys.stderr.isatty() else None):
            yield
    finally:
        _bar.clear()


def say(text: str, *, err: bool = False) -> None:
    """Print text that ends in its own newline."""
    if err or sys.stdout.isatty():
        _bar.clear()
    if not err:
        with _writing_result():
            click.echo(text, nl=False)
        return
    try:
        # GitHub takes workflow commands from standard error too.
        click.echo(render.without_commands(text), nl=False, err=True)
    except OSError:
        # There is nowhere left to say so, and the result and the exit status still count.
        streams.abandon(sys.stderr)


def write(text: str) -> None:
    """Print lines with text from a file: exactly to a program, and with control characters spelt out to a person."""
    if sys.stdout.isatty():
        say(printable_lines(text))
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
        raise click.exceptions.Exit(1)


def show_warning(message: Warning | str, *_where: Any, **_more: Any) -> None:
    if isinstance(message, FileWarning):
        show([message.diagnostic])
    else:
        say(f"{paint('warning', 'warning')}: {printable(str(message))}\n", err=True)


def describe(error: OSError) -> str:
    return f"cannot open {error.filename}: {error.strerror}" if error.filename else str(error)


def failure(message: str, status: int) -> click.exceptions.Exit:
    say(f"{paint('error', 'error')}: {printable(message)}\n", err=True)
    return click.exceptions.Exit(status)
