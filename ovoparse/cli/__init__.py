"""The command line: one module a command, each loaded only when it is called."""

import sys
import warnings
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from ovoparse.cli import terminal
from ovoparse.diagnostics import InvalidFile
from ovoparse.diagnostics.render import without_commands
from ovoparse.diagnostics.wording import printable_lines
from ovoparse.system import streams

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

    def main(self, *arguments: Any, **keywords: Any) -> Any:
        streams.prepare()
        try:
            return super().main(*arguments, **keywords)
        except OSError as error:
            # Click prints help and usage errors itself, and the stream may fail.
            with suppress(OSError):
                terminal.flush()
            sys.exit(terminal.failure(terminal.describe(error), 2).exit_code)

    def invoke(self, ctx: click.Context) -> Any:
        """Exit 1 for errors in the input, and 2 for misuse or a file that cannot be opened."""
        try:
            with warnings.catch_warnings(), terminal.progress_bar():
                warnings.showwarning = terminal.show_warning
                try:
                    return super().invoke(ctx)
                finally:
                    terminal.flush()
        except InvalidFile as error:
            terminal.show(error.diagnostics)
            raise click.exceptions.Exit(1) from None
        except click.UsageError as error:
            # It may quote an argument, which may be a file's name.
            raise click.UsageError(without_commands(printable_lines(error.format_message())), error.ctx) from None
        except BrokenPipeError:
            streams.abandon(sys.stdout)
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
