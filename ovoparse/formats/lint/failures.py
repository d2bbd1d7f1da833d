"""Gives an error that was raised while a grammar was built its place in the grammar, and advice."""

import re

from ovoparse.diagnostics import Code, Report, Span
from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import nearest
from ovoparse.formats.lint.conflicts import report_reduce_reduce
from ovoparse.formats.lint.text import GrammarText
from ovoparse.syntax.grammar import loading
from ovoparse.syntax.grammar.loading import BuildFailure

_DEFINED_NAME = re.compile(r"(?m)^[?!]?(\w+)")


def report_failure(text: GrammarText, error: BaseException, report: Report) -> None:
    failure = loading.describe_failure(error)
    if failure.rivals:
        report_reduce_reduce(text, failure.rivals, report)
        return
    span = _place(text, failure)
    if isinstance(error, re.error):
        report.add(Code.GRAMMAR_ERROR, _faulty_regex(text) or span, f"a regular expression is faulty: {error.msg}")
        return
    help = _help_for_unknown_name(text, failure) if failure.is_unknown_name else None
    report.add(Code.GRAMMAR_ERROR, span, _headline(failure.message), help=help)


def _headline(message: str) -> str:
    if not message:
        return "Lark cannot build this grammar"
    first_line = message.splitlines()[0]
    return first_line[0].lower() + first_line[1:]


def _place(text: GrammarText, failure: BuildFailure) -> Span:
    if failure.quoted and (span := text.verbatim(failure.quoted)):
        return span
    if failure.is_undefined_use:
        return text.first_use(failure.name)
    return text.span(failure.name)


def _faulty_regex(text: GrammarText) -> Span | None:
    for span, pattern in text.regexes():
        try:
            re.compile(decode(pattern))
        except re.error:
            return span
    return None


def _help_for_unknown_name(text: GrammarText, failure: BuildFailure) -> str:
    name = failure.name
    code = decode(text.code)
    # Lark takes an alias in brackets for the use of a rule.
    if re.search(rf"-> *{re.escape(name)}\b", code):
        return "an alias can end only a whole alternative of a rule, not one in brackets"
    shared = _DEFINED_NAME.findall(loading.read_grammar(loading.builtin_folder() / "ovoparse.lark"))
    if failure.is_undefined_use and name in shared:
        return f"add `%import ovoparse ({name})`"
    if near := nearest(name, {*shared, *_DEFINED_NAME.findall(code)} - {name}):
        return f"did you mean {near}?"
    if failure.is_undefined_use:
        return "define it"
    return "a dialect must import each name that it changes"
