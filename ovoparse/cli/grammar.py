"""`ovoparse grammar`: help the author of a grammar."""

from collections.abc import Sequence
from pathlib import Path

import click

from ovoparse import api
from ovoparse.ast.text import ast_text
from ovoparse.cli import terminal
from ovoparse.cli.status import Status
from ovoparse.diagnostics import Report, render
from ovoparse.diagnostics.wording import printable
from ovoparse.formats import Format, FormatTransformer, registry
from ovoparse.formats.base import FileKind
from ovoparse.formats.lint.building import check_grammar
from ovoparse.formats.lint.meaning import ignored_rules
from ovoparse.formats.lint.speed import speeds
from ovoparse.syntax.compiled import Grammar

_KINDS = {
    FileKind.MODEL: "a model",
    FileKind.DATA: "data",
    FileKind.RANGES: "ranges",
    FileKind.ANY: "models and data",
}


@click.command("grammar")
@click.argument("path", metavar="FILE.lark")
@click.argument("samples", metavar="[SAMPLE]...", nargs=-1)
def command(path: str, samples: Sequence[str]) -> None:
    """Check a grammar, say which of its runs are fast, and show the AST of each sample."""
    plugin = registry.plugin_with_grammar(path)
    has_code = plugin is not None and plugin.transformer is not FormatTransformer
    grammar, report = check_grammar(Path(path), conflicts=True, has_code=has_code)
    terminal.say(render.full(report.diagnostics(), terminal.paint))
    if grammar is None or report.errors:
        raise click.exceptions.Exit(Status.FAULTS)
    _describe(path, plugin or registry.format_of_grammar(path), grammar)
    options: api.ReadOptions = {"format": plugin.name} if plugin else {"grammar": path}
    statuses = [_show_sample(sample, options) for sample in samples]
    raise click.exceptions.Exit(max(statuses, default=Status.FINE))


def _describe(path: str, format: Format, grammar: Grammar) -> None:
    terminal.say(f"{printable(path)} describes {_KINDS[format.kind]}.\n")
    for name, is_fast, remark in dict.fromkeys(speeds(grammar)):
        terminal.say(f"  {'fast' if is_fast else 'slow'}  {name}: {printable(remark)}\n")
    # A transformer of its own may well use the rules that the shared one does not.
    if format.transformer is FormatTransformer and (ignored := ignored_rules(grammar.written)):
        terminal.say(f"  read but not used: {', '.join(ignored)}\n")
    if ord(" ") not in grammar.lexer.blanks:
        terminal.say("  blanks are not skipped; `%ignore BLANKS` would skip them\n")


def _show_sample(path: str, options: api.ReadOptions) -> Status:
    report = Report()
    checked = api.read_files([path], api.request_for(FileKind.ANY, options), report)
    terminal.say(f"\n{printable(path)}\n")
    if checked:
        terminal.say(ast_text(checked.document))
    terminal.say(render.full(report.diagnostics(), terminal.paint))
    return Status.FAULTS if report.errors else Status.FINE
