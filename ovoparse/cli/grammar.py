"""`ovoparse grammar`: help the author of a grammar."""

from collections.abc import Sequence
from pathlib import Path

import click

from ovoparse import api
from ovoparse.ast.text import ast_text
from ovoparse.cli import terminal
from ovoparse.diagnostics import Report, render
from ovoparse.diagnostics.wording import printable
from ovoparse.formats import FormatTransformer, registry
from ovoparse.formats.lint.building import examine_grammar
from ovoparse.formats.lint.meaning import ignored_rules
from ovoparse.formats.lint.speed import paces

_KINDS = {"model": "a model", "data": "data", "ranges": "ranges", "any": "models and data"}


@click.command("grammar")
@click.argument("path", metavar="FILE.lark")
@click.argument("samples", metavar="[SAMPLE]...", nargs=-1)
def command(path: str, samples: Sequence[str]) -> None:
    """Check a grammar, say which of its runs are fast, and show the AST of each sample."""
    plugin = registry.plugin_with_grammar(path)
    has_code = plugin is not None and plugin.transformer is not FormatTransformer
    grammar, report = examine_grammar(Path(path), conflicts=True, has_code=has_code)
    terminal.say(render.full(report.diagnostics(), terminal.paint))
    if grammar is None or report.errors:
        raise click.exceptions.Exit(1)
    format = plugin or registry.format_of_grammar(path)
    terminal.say(f"{printable(path)} describes {_KINDS[format.kind]}.\n")
    for name, is_fast, remark in dict.fromkeys(paces(grammar)):
        terminal.say(f"  {'fast' if is_fast else 'slow'}  {name}: {printable(remark)}\n")
    if format.transformer is FormatTransformer and (ignored := ignored_rules(grammar.written)):
        terminal.say(f"  read but not used: {', '.join(ignored)}\n")
    if 32 not in grammar.lexer.blanks:
        terminal.say("  blanks are not skipped; `%ignore BLANKS` would skip them\n")
    options: api.ReadOptions = {"format": plugin.name} if plugin else {"grammar": path}
    errors = 0
    for sample in samples:
        report = Report()
        checked = api.examine([sample], api.request_for("any", options), report)
        terminal.say(f"\n{printable(sample)}\n" + (ast_text(checked.document) if checked else ""))
        terminal.say(render.full(report.diagnostics(), terminal.paint))
        errors += report.errors
    raise click.exceptions.Exit(int(bool(errors)))
