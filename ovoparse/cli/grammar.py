"""`ovoparse grammar`: help the author of a grammar."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import click

from ovoparse import api, pipeline, repairing
from ovoparse.ast.text import ast_text
from ovoparse.cli import terminal
from ovoparse.cli.answers import read_answers
from ovoparse.cli.options import ReadingArguments, read_options, reading_options
from ovoparse.cli.status import Status
from ovoparse.cli.trials import Expectation, Trials
from ovoparse.diagnostics import Code, Report, Severity, render
from ovoparse.diagnostics.wording import printable, printable_lines
from ovoparse.formats import Format, FormatTransformer, registry
from ovoparse.formats.base import FileKind
from ovoparse.formats.lint.building import check_grammar
from ovoparse.formats.lint.speed import speeds
from ovoparse.formats.lint.text import GrammarText
from ovoparse.formats.lint.unused import in_grammar, in_sample
from ovoparse.loading import LoadedFile, load_files
from ovoparse.request import Request
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar.terminals import Terminal

_KINDS = {
    FileKind.MODEL: "a model",
    FileKind.DATA: "data",
    FileKind.RANGES: "ranges",
    FileKind.ANY: "models and data",
}
_LONGEST_EXCERPT = 70
_MOST_EXCERPTS = 100


@click.command("grammar")
@click.argument("path", metavar="FILE.lark")
@click.argument("samples", metavar="[SAMPLE]...", nargs=-1)
@click.option("--data", metavar="DATA", help="Examples to predict with each sample.")
@click.option("--expect", metavar="ANSWERS", help="The tool's own labels or decision values for them, a line each.")
@click.option("--tolerance", type=click.FloatRange(min=0), help="By how much a decision value may differ.")
@reading_options
def command(
    *,
    path: str,
    samples: Sequence[str],
    data: str | None,
    expect: str | None,
    tolerance: float | None,
    **reading: Unpack[ReadingArguments],
) -> None:
    """Check a grammar, say what it reads fast and what it does not use, and show the AST of each sample.

    With --data and --expect, compare each sample's predictions with those of the tool that wrote it, and find the
    conventions that would make them agree. --format and --grammar speak of the data.
    """
    if (data is None) != (expect is None) or (data is not None and not samples):
        raise click.UsageError("a comparison needs a sample, --data and --expect")
    plugin = registry.plugin_with_grammar(path)
    text, grammar = _checked_grammar(path, has_code=plugin is not None and plugin.transformer is not FormatTransformer)
    format = plugin or registry.format_of_grammar(path)
    expectation = None
    if data is not None and expect is not None:
        if format.kind not in (FileKind.MODEL, FileKind.ANY):
            raise click.UsageError(f"only a model predicts, and this grammar describes {_KINDS[format.kind]}")
        expectation = Expectation(data, read_options(reading, FileKind.DATA), read_answers(expect, tolerance))
    _describe(path, format, grammar)
    request = _sample_request(format, reading, is_compared=expectation is not None)
    status = max((_show_sample(sample, request, expectation) for sample in samples), default=Status.FINE)
    if _is_shared(format):
        is_confirmed = expectation is not None and status == Status.FINE
        status = max(status, _check_dropped(text, grammar, is_confirmed=is_confirmed))
    raise click.exceptions.Exit(status)


def _checked_grammar(path: str, *, has_code: bool) -> tuple[GrammarText, Grammar]:
    text = GrammarText(Path(path))
    grammar, report = check_grammar(text, conflicts=True, has_code=has_code)
    terminal.say(render.full(report.diagnostics(), terminal.paint))
    if grammar is None or report.errors:
        raise click.exceptions.Exit(Status.FAULTS)
    return text, grammar


def _is_shared(format: Format) -> bool:
    """Whether the vocabulary says all that is used. A transformer of its own may well use the rest."""
    return format.transformer is FormatTransformer


def _describe(path: str, format: Format, grammar: Grammar) -> None:
    terminal.say(f"{printable(path)} describes {_KINDS[format.kind]}.\n")
    for name, is_fast, remark in dict.fromkeys(speeds(grammar, has_code=not _is_shared(format))):
        terminal.say(f"  {'fast' if is_fast else 'slow'}  {name}: {printable(remark)}\n")
    if _is_shared(format):
        for rule, unused in in_grammar.unused_terminals(grammar.written).items():
            terminal.say(f"  read but not used: {rule} ({printable(', '.join(map(_as_written, unused)))})\n")
    if ord(" ") not in grammar.lexer.blanks:
        terminal.say("  blanks are not skipped; `%ignore BLANKS` would skip them\n")


def _as_written(unused: Terminal) -> str:
    if unused.name.isidentifier() and unused.name.isupper():
        return unused.name
    return f'"{unused.name}"' if unused.string else f"/{unused.name}/"


def _check_dropped(text: GrammarText, grammar: Grammar, *, is_confirmed: bool) -> Status:
    """A grammar that `is_confirmed` by the tool's answers has shown that its samples do without the lists."""
    report = Report()
    in_grammar.check_signs(text, grammar.written, report)
    in_grammar.check_lists(text, grammar.written, report, Severity.WARNING if is_confirmed else Severity.ERROR)
    if diagnostics := report.diagnostics():
        terminal.say("\n" + render.full(diagnostics, terminal.paint))
    return Status.FAULTS if report.errors else Status.FINE


def _sample_request(format: Format, reading: ReadingArguments, *, is_compared: bool) -> Request:
    # As in `predict`, --zero-based speaks of the data if there is any.
    zero_based = bool(reading.get("zero_based")) and not is_compared
    options = read_options({**reading, "formats": (), "grammars": (), "zero_based": zero_based})
    return replace(api.request_for(FileKind.ANY, options), format=format)


def _show_sample(path: str, request: Request, expectation: Expectation | None) -> Status:
    report = Report()
    files = load_files([path], request, report)
    reading = pipeline.run(files, request, report)
    repairing.confirm(files, request, report)
    terminal.say(f"\n{printable(path)}\n")
    if reading:
        terminal.say(ast_text(reading.document))
    _show_unused(files[0])
    diagnostics = report.diagnostics()
    terminal.say(render.full(diagnostics, terminal.paint))
    # No convention makes up for text that was not read, or was dropped.
    is_read_whole = not report.syntax_errors and all(found.code != Code.GRAMMAR_DROPS for found in diagnostics)
    if expectation and is_read_whole:
        outcome = Trials(files[0], request, expectation).verdict()
        terminal.say(printable_lines(f"{path} {outcome.text}\n"))
        if not outcome.agrees:
            return Status.FAULTS
    return Status.FAULTS if report.errors else Status.FINE


def _show_unused(file: LoadedFile) -> None:
    if not _is_shared(file.format):
        return
    unused = in_sample.unused_text(file.source, file.format.compiled_grammar())
    if unused:
        terminal.say("read but not used\n")
    for span, nb_alike in unused[:_MOST_EXCERPTS]:
        excerpt = " ".join(span.text.split())
        if len(excerpt) > _LONGEST_EXCERPT:
            excerpt = excerpt[: _LONGEST_EXCERPT - 1] + "…"
        others = f", and {nb_alike - 1:,} more like it" if nb_alike > 1 else ""
        terminal.say(f"  {printable(excerpt)}  @{span!r}{others}\n")
    if len(unused) > _MOST_EXCERPTS:
        terminal.say(f"  and {len(unused) - _MOST_EXCERPTS:,} other texts\n")
