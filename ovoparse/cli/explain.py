"""`ovoparse explain`: what a diagnostic's code means."""

import textwrap

import click

from ovoparse.cli import terminal
from ovoparse.diagnostics.catalogue import catalogue
from ovoparse.diagnostics.wording import nearest, printable, quote


def known_code(code: str) -> str:
    """The code itself. One that the catalogue lacks is misuse."""
    if code in catalogue():
        return code
    near = nearest(code, catalogue())
    advice = f"did you mean {near}?" if near else "`ovoparse explain` lists them"
    raise click.BadParameter(f"there is no code {quote(code)}; {advice}")


@click.command("explain")
@click.argument("code", required=False)
def command(code: str | None) -> None:
    """Explain a diagnostic's CODE, with an example. Without one, list them all."""
    if code is None:
        width = max(map(len, catalogue()))
        terminal.say("".join(f"{entry.code:{width}}  {entry.summary}\n" for entry in catalogue().values()))
        return
    entry = catalogue()[known_code(code)]
    example = "".join(f"    {printable(line)}\n" for line in entry.shown.splitlines())
    title = f"{entry.code} ({entry.severity}): {entry.summary}"
    terminal.say("\n\n".join([title, textwrap.fill(entry.explanation, 100), entry.caption, example]))
