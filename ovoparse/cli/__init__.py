"""The command line: one module a command, each loaded only when it is called."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

import click

from ovoparse.cli import progress_bar, terminal
from ovoparse.cli.status import Status
from ovoparse.diagnostics import InvalidFile
from ovoparse.diagnostics.render import without_commands
from ovoparse.diagnostics.wording import printable_lines
from ovoparse.system import streams

COMMANDS = ("check", "predict", "info", "convert", "diff", "train", "explain", "formats", "grammar", "lsp")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def main(self, *arguments: Any, **keywords: Any) -> Any:
        streams.prepare()
        try:
            return super().main(*arguments, **keywords)
        except OSError as error:
            # Click prints help and usage errors itself, and the stream may fail.
            with suppress(OSError):
                terminal.flush()
            terminal.show_error(terminal.describe(error))
            sys.exit(Status.MISUSE)

    def invoke(self, ctx: click.Context) -> object:
        with _without_tracebacks(), warnings.catch_warnings(), progress_bar.shown():
            warnings.showwarning = terminal.show_warning
            try:
                return super().invoke(ctx)
            finally:
                # A full disk or a closed pipe shows only now, for output that was still in the buffer.
                terminal.flush()


@contextmanager
def _without_tracebacks() -> Iterator[None]:
    """Turns what a user's files or options can raise into a message and an exit status."""
    try:
        yield
    except InvalidFile as error:
        terminal.show(error.diagnostics)
        raise click.exceptions.Exit(Status.FAULTS) from None
    except click.UsageError as error:
        # It may quote an argument, which may be a file's name.
        message = without_commands(printable_lines(error.format_message()))
        raise click.UsageError(message, error.ctx) from None
    except BrokenPipeError:
        streams.abandon(sys.stdout)
        raise click.exceptions.Exit(Status.CLOSED_PIPE) from None
    except KeyboardInterrupt:
        raise click.exceptions.Exit(Status.INTERRUPTED) from None
    except OSError as error:
        raise terminal.failure(terminal.describe(error), Status.MISUSE) from None
    except ImportError as error:
        # An extra is not installed, and the message says which.
        raise terminal.failure(str(error), Status.MISUSE) from None
    except (ValueError, OverflowError) as error:
        raise terminal.failure(str(error), Status.FAULTS) from None
    except MemoryError:
        raise terminal.failure("there is not enough memory for this file", Status.FAULTS) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="ovoparse")
def main() -> None:
    """Read, check and evaluate SVM text files."""
