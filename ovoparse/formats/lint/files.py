"""Checks the notation and the imports of a grammar and of those that it imports, each in its own file.

Lark would stop at the same faults, but not say in which file they are.
"""

import re
from pathlib import Path

from ovoparse.diagnostics import Code, Report, Source, Span
from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import listed, nearest, quote
from ovoparse.formats import rules
from ovoparse.formats.lint.text import GrammarText, Import
from ovoparse.syntax.grammar import loading

_NOTATION_HELP = "a rule is `name: item item | item`; rule names are in lower case, terminals in upper case"


def check_files(text: GrammarText, report: Report, importers: tuple[Path, ...] = ()) -> None:
    """Also fills `text.imported`. `importers` is the chain of files that led here."""
    try:
        error = loading.notation_error(loading.read_grammar(text.path))
    except UnicodeDecodeError as undecodable:
        span = Span(text.source, undecodable.start, undecodable.start)
        report.add(Code.NOT_UTF8, span, "a grammar must be saved as UTF-8")
        return
    if error:
        _report_notation(text.source, error, report)
        return
    importers = (*importers, text.path.resolve())
    for statement in text.imports():
        if not _check_import(statement, importers, report):
            continue
        origin = GrammarText(statement.file)
        _check_imported_names(origin, statement.names, report)
        is_users_own = statement.file.parent not in (loading.builtin_folder(), loading.LARKS_FOLDER)
        if is_users_own:
            text.imported.append(origin)
            check_files(origin, report, importers)


def _report_notation(source: Source, error: loading.NotationError, report: Report) -> None:
    start = _offset_of(source, error.line, error.column)
    words = source.data[start : source.line_end(start)].split()
    word = words[0] if words else b""
    if error.reason:
        message = error.reason[0].lower() + error.reason[1:]
    elif word:
        message = f"{quote(decode(word))} cannot stand here"
    else:
        message = "the end of the line cannot stand here"
    report.add(Code.GRAMMAR_SYNTAX, Span(source, start, start + len(word)), message, help=_NOTATION_HELP)


def _offset_of(source: Source, line: int, column: int) -> int:
    """Lark counts characters, and a span counts bytes."""
    *lines_before, own_line = source.data[source.start :].split(b"\n")[:line]
    line_start = source.start + sum(len(before) + 1 for before in lines_before)
    return line_start + len(decode(own_line)[: column - 1].encode())


def _check_import(statement: Import, importers: tuple[Path, ...], report: Report) -> bool:
    """Whether the import can be followed."""
    file = statement.file
    help = None
    if not file.is_file():
        message = f"there is no grammar {quote(file.name)} to import"
        help = _shipped_grammar_like(file.stem)
    elif file.resolve() in importers:
        message = f"{quote(file.name)} ends up importing itself"
    elif not statement.names:
        message = "an import must name the rules that it takes"
        help = f"write `%import {file.stem} (start)`"
    else:
        return True
    report.add(Code.GRAMMAR_IMPORT, statement.span, message, help=help)
    return False


def _shipped_grammar_like(name: str) -> str:
    shipped = sorted(file.stem for file in loading.builtin_folder().glob("*.lark"))
    if near := nearest(name, shipped):
        return f"did you mean {near}?"
    return f"the shipped grammars are {listed(shipped, 'and')}"


def _check_imported_names(origin: GrammarText, names: list[Span], report: Report) -> None:
    offered = set(re.findall(r"\w+", decode(origin.code)))
    for name in names:
        if name.text in offered:
            continue
        help = None
        if name.text in rules.NAMES:
            help = f"define it yourself, as in `{name.text}: …`"
        elif near := nearest(name.text, offered):
            help = f"did you mean {near}?"
        report.add(Code.GRAMMAR_IMPORT, name, f"{quote(origin.path.name)} has no {name.text}", help=help)
