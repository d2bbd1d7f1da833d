"""The command line: one module a command, each loaded only when it is called."""

import os
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from ovoparse.cli import terminal
from ovoparse.diagnostics import InvalidFile

COMMANDS = ("check", "predict", "info", "convert", "diff", "train", "explain", "formats", "grammar", "lsp")
INTERRUPTED, CLOSED_PIPE = 130, 141


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command: click.Command | None = (
            import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None
        )
        return command

    def invoke(self, ctx: click.Context) -> Any:
        """Exit 1 for errors in the input, and 2 for misuse or a file that cannot be opened."""
        try:
            with warnings.catch_warnings(), terminal.progress_bar():
                warnings.showwarning = terminal.show_warning
                try:
                    return super().invoke(ctx)
                finally:
                    sys.stdout.flush()
        except InvalidFile as error:
            terminal.show(error.diagnostics)
            raise click.exceptions.Exit(1) from None
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise click.exceptions.Exit(CLOSED_PIPE) from None
        except KeyboardInterrupt:
            raise click.exceptions.Exit(INTERRUPTED) from None
        except OSError as error:
            raise terminal.failure(terminal.describe(error), 2) from None
        except ImportError as error:
            raise terminal.failure(str(error), 2) from None
        except (ValueError, OverflowError) as error:
            raise terminal.failure(str(error), 1) from None
        except MemoryError:
            raise terminal.failure("there is not enough memory for this file", 1) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="ovoparse")
def main() -> None:
    """Read, check and evaluate SVM text files."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
