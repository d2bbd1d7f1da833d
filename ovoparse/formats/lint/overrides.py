"""Finds each `%override` and `%extend` that Lark accepts, but that has no effect."""

import re

from ovoparse.diagnostics import Code, Report, Span
from ovoparse.diagnostics.source import decode
from ovoparse.formats.lint.text import GrammarText
from ovoparse.syntax.grammar import loading

_CHANGE = re.compile(rb"(?m)^[ \t]*%(?P<directive>override|extend)[ \t]+[?!]*(?P<name>\w+).*(?:\n\s*\|.*)*")
_HELP = "import the name from the same grammar as start; and change a whole terminal, not one that is part of another"


def check_overrides(text: GrammarText, report: Report) -> None:
    for change in _CHANGE.finditer(text.code):
        if _is_same_without(text, change.start(), change.end()):
            message = f"this %{decode(change['directive'])} of {decode(change['name'])} changes nothing"
            report.add(Code.GRAMMAR_OVERRIDE, Span(text.source, *change.span("name")), message, help=_HELP)


def _is_same_without(text: GrammarText, start: int, end: int) -> bool:
    data = text.source.data
    try:
        whole = loading.load(text.path, decode(data[text.source.start :]))
        cut = loading.load(text.path, decode(data[text.source.start : start] + data[end:]))
    except loading.BUILD_ERRORS:
        # The grammar needs that part to be built at all.
        return False
    return cut.rules == whole.rules and cut.terminals == whole.terminals and cut.ignored == whole.ignored
