"""Builds a user's grammar, and says where in it each fault is that stands in the way."""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from lark.exceptions import LarkError, UnexpectedInput

from ovoparse.diagnostics import Code, Report, Span
from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import listed, nearest, quote
from ovoparse.formats import rules
from ovoparse.formats.lint.meaning import check_meaning, check_names, optional_fields
from ovoparse.formats.lint.text import LARKS_FOLDER, LITERAL, GrammarText
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar import loading
from ovoparse.syntax.grammar.ebnf import Ebnf

_CHANGE = re.compile(rb"^[ \t]*%(override|extend)[ \t]+[?!]*(\w+).*(?:\n\s*\|.*)*", re.MULTILINE)
_FAULTS = (LarkError, re.error, AssertionError, RecursionError, UnicodeError, OSError, ValueError, OverflowError)


def examine_grammar(path: Path, conflicts: bool = False, has_code: bool = False) -> tuple[Grammar | None, Report]:
    """With `conflicts`, also those that Lark settles by itself, which takes a second analysis.

    A grammar that `has_code` with it may lack parts, or use them otherwise, since its transformer has the last word.
    """
    report, text = Report(), GrammarText(path)
    _check_file(text, (), report)
    if report.errors:
        return None, report
    try:
        # A plug-in's methods get the tree as its author wrote it.
        build = partial(Grammar, path, loading.read_grammar(path), rules.ROLES, flat_lists=not has_code)
        grammar = build()
        optional = frozenset() if has_code else optional_fields(grammar.written)
        if (overrunning := grammar.overrunning()) or optional:
            grammar = build(overrunning, optional_fields=optional)
    except _FAULTS as error:
        _report_failure(text, error, report)
        return None, report
    _check_changes(text, report)
    if "mysvm_file" in grammar.written.names:
        pass
    elif has_code:
        check_names(text, grammar.written, report)
    else:
        check_meaning(text, grammar, report)
    for key, terminal in sorted(grammar.automaton.conflicts()) if conflicts else ():
        known = grammar.written.terminals.get(terminal)
        ahead = quote(known.name) if known else grammar.titles.get(terminal, "the next part")
        rule = _written(grammar.written, key)
        message = f"before {ahead}, {rule} could either end or go on; it will always go on"
        report.add(
            Code.GRAMMAR_CONFLICT,
            text.span(rule),
            message,
            severity="warning",
            help="a keyword or a count between the two settles it",
        )
    return grammar, report


def _check_file(text: GrammarText, importers: tuple[Path, ...], report: Report) -> None:
    """The syntax of a grammar and of those that it imports, each in its own file."""
    source = text.source
    try:
        loading.check_syntax(loading.read_grammar(text.path))
    except UnicodeDecodeError as error:
        report.add(Code.NOT_UTF8, Span(source, error.start, error.start), "a grammar must be saved as UTF-8")
        return
    except LarkError as error:
        cause = error if isinstance(error, UnexpectedInput) else error.__context__
        lines = source.data[source.start :].split(b"\n")
        line = min(max(getattr(cause, "line", 1), 1), len(lines))
        offset = source.start + sum(len(before) + 1 for before in lines[: line - 1])
        offset += len(decode(lines[line - 1])[: max(getattr(cause, "column", 1), 1) - 1].encode())
        known = re.match(r"(?!Unexpected)(.*?), at line", str(error))
        word = b"".join(source.data[offset : source.line_end(offset)].split()[:1])
        message = (
            known[1][0].lower() + known[1][1:]
            if known
            else f"{quote(decode(word)) if word else 'the end of the line'} cannot stand here"
        )
        help = "a rule is `name: item item | item`; rule names are in lower case, terminals in upper case"
        report.add(Code.GRAMMAR_SYNTAX, Span(source, offset, offset + len(word)), message, help=help)
        return
    for span, target, names in text.imports():
        shipped = [file.stem for file in loading.builtin_folder().glob("*.lark")]
        if not target.is_file():
            near = nearest(target.stem, shipped)
            help = f"did you mean {near}?" if near else f"the shipped grammars are {listed(sorted(shipped), 'and')}"
            report.add(Code.GRAMMAR_IMPORT, span, f"there is no grammar {quote(target.name)} to import", help=help)
        elif target.resolve() in (*importers, text.path.resolve()):
            report.add(Code.GRAMMAR_IMPORT, span, f"{quote(target.name)} ends up importing itself")
        elif not names:
            help = f"write `%import {target.stem} (start)`"
            report.add(Code.GRAMMAR_IMPORT, span, "an import must name the rules that it takes", help=help)
        else:
            other = GrammarText(target)
            _check_imported_names(other, names, report)
            if target.parent not in (loading.builtin_folder(), LARKS_FOLDER):
                text.imported.append(other)
                _check_file(other, (*importers, text.path.resolve()), report)


def _check_imported_names(origin: GrammarText, names: list[Span], report: Report) -> None:
    offered = set(re.findall(r"\w+", decode(origin.code)))
    for name in (name for name in names if name.text not in offered):
        near = nearest(name.text, offered)
        help = f"define it yourself, as in `{name.text}: …`" if name.text in rules.NAMES else None
        message = f"{quote(origin.path.name)} has no {name.text}"
        report.add(Code.GRAMMAR_IMPORT, name, message, help=help or (near and f"did you mean {near}?"))


def _written(ebnf: Ebnf, key: str) -> str:
    """The author's name for a rule of the rewritten grammar, or for a repetition in it."""
    found = re.search(r"r[0-9]+", key)
    return ebnf.rules[found[0]].written if found and found[0] in ebnf.rules else key


def _report_failure(text: GrammarText, error: BaseException, report: Report) -> None:
    message = str(error).strip()
    if message.startswith(("Reduce/Reduce", "Rules defined twice")):
        ebnf = loading.load(text.path, loading.read_grammar(text.path))
        keys = re.findall(r"<(\w+) :", message.split("\n\nReduce")[0])
        first, *others = sorted({_written(ebnf, key) for key in keys or ["start"]})
        message = (
            f"the same text can be {listed([first, *others])}, and nothing tells which"
            if others
            else f"{first} can match the same text in two ways"
        )
        remedy = "put a keyword or a mark between them, or repeat by a count with times{item, count}"
        report.add(
            Code.GRAMMAR_CONFLICT,
            text.span(first),
            message,
            help=remedy,
            related=[(text.span(o), "the other") for o in others[:3]],
        )
        return
    named = re.search(r"'(\w+)'|(?:rule|terminal|name) (\w+)$", message)
    name = loading.plain_name(named[1] or named[2]) if named else ""
    message = message.replace(named[1], name) if named and named[1] else message
    span = text.span(name, defined="not defined" not in message)
    if quoted := re.search(r'^/.*/|~-?[0-9]+\.\.-?[0-9]+|""|%ignore', message):
        span = text.verbatim(quoted[0]) or span
    help = None
    if isinstance(error, re.error):
        message = f"a regular expression is faulty: {error.msg}"
        literals = ((file.source, found) for file in text.files() for found in LITERAL.finditer(file.source.data))
        span = next((Span(source, *found.span()) for source, found in literals if _is_bad_regex(found[0])), span)
    elif "not defined" in message or "nonexisting" in message or "wasn't defined" in message:
        shared = re.findall(r"(?m)^(\w+)", loading.read_grammar(loading.builtin_folder() / "ovoparse.lark"))
        near = nearest(name, {*shared, *re.findall(r"(?m)^[?!]?(\w+)", decode(text.code))} - {name})
        help = (
            f"add `%import ovoparse ({name})`"
            if name in shared and "not defined" in message
            else near and f"did you mean {near}?"
        )
        if re.search(rf"-> *{re.escape(name)}\b", decode(text.code)):
            help = "an alias can end only a whole alternative of a rule, not one in brackets"
        help = help or ("define it" if "not defined" in message else "a dialect must import each name that it changes")
    report.add(
        Code.GRAMMAR_ERROR,
        span,
        (message[:1].lower() + message[1:]).splitlines()[0] if message else "Lark cannot build this grammar",
        help=help,
    )


def _is_bad_regex(literal: bytes) -> bool:
    with suppress(re.error):
        return literal.startswith(b"/") and not literal.startswith(b"//") and not re.compile(literal[1:-1])
    return True


def _check_changes(text: GrammarText, report: Report) -> None:
    """A change has no effect if the grammar is the same without it."""
    data = text.source.data
    for found in _CHANGE.finditer(text.code):
        with suppress(*_FAULTS):
            ebnf = loading.load(text.path, decode(data[text.source.start :]))
            plain = loading.load(text.path, decode(data[text.source.start : found.start()] + data[found.end() :]))
            if (plain.rules, plain.terminals, plain.ignored) == (ebnf.rules, ebnf.terminals, ebnf.ignored):
                report.add(
                    Code.GRAMMAR_OVERRIDE,
                    Span(text.source, *found.span(2)),
                    f"this %{decode(found[1])} of {decode(found[2])} changes nothing",
                    help="import the name from the same grammar as start; "
                    "and change a whole terminal, not one that is part of another",
                )
