"""`ovoparse formats`: list the formats."""

import click

from ovoparse.cli import terminal
from ovoparse.diagnostics.wording import printable
from ovoparse.formats import registry
from ovoparse.formats.base import FileKind


@click.command("formats")
@click.option("--grammars", is_flag=True, help="Give each format's grammar file instead of its description.")
def command(grammars: bool) -> None:
    """List the formats, those of plug-ins too."""
    formats = registry.all_formats()
    plugins = registry.plugins()
    width = max(map(len, formats))
    for name, format in formats.items():
        about = format.description
        if grammars:
            about = str(format.grammar or "")
        elif name in plugins.formats:
            about += " (plug-in)"
        kind = "model, data" if format.kind == FileKind.ANY else format.kind
        terminal.say(printable(f"{name:{width}}  {kind:11}  {about}".rstrip()) + "\n")
    for name, reason in plugins.broken.items():
        terminal.show_warning(f"the plug-in {name} is broken and is left out: {reason}")
