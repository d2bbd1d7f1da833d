"""The token path for free numbers: reads one item, which is a number with the mark that may lead it."""

import re

from ovoparse.diagnostics import Report, Span
from ovoparse.diagnostics.source import NEWLINE
from ovoparse.syntax.bulk.numbers.builder import NumbersBuilder
from ovoparse.syntax.bulk.runs import RunBounds, count_unexplained
from ovoparse.syntax.grammar.ebnf import Kind
from ovoparse.syntax.grammar.regexes import byte_class
from ovoparse.syntax.grammar.rewrite import RunRule
from ovoparse.syntax.parser.budget import can_explain
from ovoparse.syntax.parser.errors import unexpected
from ovoparse.syntax.parser.lexer import MAX_TOKEN, Lexer
from ovoparse.syntax.parser.tables import StackState
from ovoparse.syntax.parser.typos import find_typo
from ovoparse.syntax.parser.values import convert, report_unconvertible

_MORE_WORDS = re.compile(rb"(?:[ \t]++[^\s0-9+.-][^\s0-9]*+(?!\S))*+")
"""The words without digits that follow on the same line."""


class ItemSyntax:
    """What the items of a run look like. `state` is where the parse table of a single number starts."""

    def __init__(self, rule: RunRule, state: StackState, lexer: Lexer) -> None:
        self.rule = rule
        self.state = state
        self.lexer = lexer
        self.terminal = lexer.terminals[rule.number]
        self.mark = (rule.mark and lexer.terminals[rule.mark].literal) or b""
        """The one byte before each number, as in `("," value)*`, or nothing."""
        self.blanks = lexer.blanks
        if lexer.skips_newlines:
            self.blanks |= {NEWLINE}
        self.separators = frozenset({*self.blanks, *self.mark})
        self._match_blanks = re.compile(f"{byte_class(self.blanks)}*".encode()).match

    def after_blanks(self, data: bytes, position: int, end: int) -> int:
        found = self._match_blanks(data, position, end)
        return found.end() if found else position

    def match_number(self, data: bytes, start: int) -> re.Match[bytes] | None:
        """Looks one byte past the longest token, so that one which is too long shows."""
        return self.lexer.match(self.rule.number)(data, start, start + MAX_TOKEN + 1)

    def word_end(self, data: bytes, start: int) -> int:
        """The end of the faulty word at `start`. It has at least one byte, so that reading moves on."""
        return max(start + 1, self.lexer.word_end(data, start))


class ItemReader:
    """Reads items into `numbers`. A faulty one leaves a placeholder, so that the counts still hold."""

    def __init__(self, syntax: ItemSyntax, bounds: RunBounds, numbers: NumbersBuilder, report: Report) -> None:
        self._syntax = syntax
        self._bounds = bounds
        self._source = bounds.source
        self._numbers = numbers
        self._report = report

    def read(self, position: int) -> int | None:
        """Adds the item after `position` and gives its end, or None if the run ends there."""
        data = self._source.data
        start = self._number_start(position)
        if start is None:
            return None
        found = self._syntax.match_number(data, start)
        if found and found.end() - start > MAX_TOKEN:
            found = None
        if not found and self._ends_run(start):
            return None
        if data.find(b"\n", position, start) >= 0:
            self._numbers.add_break()
        if found and isinstance(value := convert(Kind.FLOAT, found[0]), float):
            self._numbers.add_one(value, start, found.end())
            return found.end()

        end = found.end() if found else self._syntax.word_end(data, start)
        span, meant = self._report_fault(Span(self._source, start, end), is_number=found is not None)
        self._numbers.add_faulty(meant, span)
        return span.end

    def _number_start(self, position: int) -> int | None:
        syntax, data, end = self._syntax, self._source.data, self._bounds.end
        start = syntax.after_blanks(data, position, end)
        if syntax.mark:
            if not data.startswith(syntax.mark, start, end):
                return None
            start = syntax.after_blanks(data, start + 1, end)
        return start if start < end else None

    def _ends_run(self, start: int) -> bool:
        """A comment ends the run too. The parser skips it, and starts another run behind it."""
        is_comment = self._syntax.lexer.skip(self._source.data, start, self._bounds.end) > start
        return is_comment or self._bounds.stops_at(start)

    def _report_fault(self, word: Span, *, is_number: bool) -> tuple[Span, list[object]]:
        """Gives all the text that the fault covers, and the values that it stands for, with None for an unknown one."""
        lexer, state, report = self._syntax.lexer, self._syntax.state, self._report
        if not can_explain(report):
            count_unexplained(report, 1, lambda: word, "token")
            return word, [None]
        if is_number:
            report_unconvertible(Kind.FLOAT, word, lexer.roles.titles[self._syntax.rule.name], report)
            return word, [None]

        if typo := find_typo(lexer, state, self._source, word.start):
            typo.report(report)
            span = Span(self._source, word.start, typo.end)
            if typo.tokens is None:
                return span, [None]
            return span, [convert(Kind.FLOAT, typo.corrected[first:last]) for _, first, last in typo.tokens]

        error = unexpected(lexer, state, self._source, word.start, {})
        error.report(report)
        end = error.end
        # A stray sentence is one fault, and not one a word. But where the run may stop, a word may be its sequel.
        if not self._bounds.stops and (words := _MORE_WORDS.match(self._source.data, end, self._bounds.end)):
            end = words.end()
        return Span(self._source, word.start, max(word.end, end)), [None]
