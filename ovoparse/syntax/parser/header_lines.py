"""Proposes edits for a header line that is doubled, or that is joined to the next.

Such a slip often parses, as when a comment swallows the next line, and shows only lines later or in a count. So no
repair at the error finds it. The proof of an edit is that the whole file is sound after it, which is the caller's job.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from ovoparse.diagnostics import Code, Repair, Report, Source, Span
from ovoparse.diagnostics.source import encode
from ovoparse.diagnostics.wording import quote
from ovoparse.syntax.parser.errors import HASH, ParseError
from ovoparse.syntax.parser.parser import Parser

_MAX_LINES = 64
_MAX_LINE_BYTES = 4096
"""A header is taken to end after so many lines, or at a line that is longer than this."""
_MAX_CUTS = 40
"""How many places in a line are tried for its lost line end."""
_BETWEEN_ITEMS = re.compile(rb"(?<=[ \t])(?=[^\s#])|(?<=[A-Za-z)])(?=[-+0-9])|(?<=[0-9])(?=[-+A-Za-z])")
"""The start of a word, or the place where a word and a number meet."""


class HeaderLines:
    """The first lines of a faulty text. `new_parser` gives a parser of its format that reports to a given report."""

    def __init__(self, source: Source, new_parser: Callable[[Report], Parser]) -> None:
        self._source = source
        self._new_parser = new_parser
        self._lines = list(_first_lines(source))
        parser = new_parser(Report())
        self._lexer = parser.grammar.lexer
        head_end = self._lines[-1].end if self._lines else 0
        _, self._first_run = parser.opening(Source("", source.data[:head_end]))[-1]

    def slips(self, error_lines: list[int], *, has_syntax_error: bool) -> Iterator[ParseError]:
        """The slips that may be behind the errors on these lines. One that a single error points at is left to it."""
        only_line = error_lines[0] if len(error_lines) == 1 else None
        yield from self._doubled(only_line)
        last_line = self._source.line(max(0, self._first_run - 1))
        nearby = {line - above for line in error_lines for above in (0, 1)}
        for line in sorted((nearby | {last_line}) - {only_line}):
            yield from self._joined(line, has_syntax_error=has_syntax_error and line in nearby)

    def _doubled(self, only_line: int | None) -> Iterator[ParseError]:
        """The lines before the first run of rows or numbers that repeat the one above them."""
        for above, line in pairwise(self._lines):
            is_in_header = above.start < self._first_run
            if is_in_header and line.text and line.text == above.text and only_line not in (above.line, line.line):
                repair = Repair("remove it", above.after.to(line), "")
                message = "this line repeats the one before"
                yield ParseError(Code.UNEXPECTED_TEXT, line, message, end=line.end, repair=repair)

    def _joined(self, line_number: int, *, has_syntax_error: bool) -> Iterator[ParseError]:
        """The places in a line where a line end lets the lines around it parse."""
        if not 0 < line_number <= len(self._lines):
            return
        line = self._lines[line_number - 1]
        data = self._source.data
        cuts = self._cuts(line)
        if not has_syntax_error:
            # The line parses as it is, so it can hide another only in a comment.
            comment = data.find(HASH, line.start, line.end)
            cuts = [cut for cut in cuts if 0 <= comment < cut < self._first_run]
        # A few more lines show whether the later ones fall into their places.
        head_end = self._lines[min(line_number + 2, len(self._lines) - 1)].end
        for cut in cuts[:_MAX_CUTS]:
            report = Report()
            self._new_parser(report).read(Source("", b"%b\n%b\n" % (data[:cut], data[cut:head_end])), last=False)
            if not report.errors:
                yield self._lost_line_end(cut, line)

    def _cuts(self, line: Span) -> list[int]:
        data = self._source.data
        cuts = {found.start() for found in _BETWEEN_ITEMS.finditer(data, line.start, line.end)}
        keywords = list(self._keywords_in(line))
        cuts.update(edge for keyword in keywords for edge in (keyword.start, keyword.end))
        cuts = {cut for cut in cuts if not any(keyword.start < cut < keyword.end for keyword in keywords)}
        if self._lexer.skips_newlines:
            # Here a line end in place of a blank changes nothing.
            cuts = {cut for cut in cuts if not data[cut - 1 : cut].isspace()}
        return sorted(cut for cut in cuts if line.start < cut < line.end and not data[cut : cut + 1].isspace())

    def _keywords_in(self, line: Span) -> Iterator[Span]:
        for terminal in self._lexer.terminals.values():
            keyword = terminal.string
            if keyword and terminal.is_keyword:
                start = self._source.data.find(keyword, line.start, line.end)
                if start >= 0:
                    yield Span(self._source, start, start + len(keyword))

    def _lost_line_end(self, cut: int, line: Span) -> ParseError:
        place = Span(self._source, cut, cut)
        rest = quote(Span(self._source, cut, line.end).text)
        if self._lexer.skips_newlines:
            message = f"two items run together: a blank or a line end is missing before {rest}"
            return ParseError(Code.RUN_TOGETHER, place, message, end=cut, repair=Repair("add a blank", place, " "))
        message = f"two lines are joined: a line end is missing before {rest}"
        return ParseError(Code.MISSING_TOKEN, place, message, end=cut, repair=Repair("end the line here", place, "\n"))


def edited(error: ParseError) -> bytes:
    """The whole text after the repair of an error."""
    data = error.span.source.data
    if error.repair is None:
        return data
    span = error.repair.span
    return data[: span.start] + encode(error.repair.text) + data[span.end :]


def _first_lines(source: Source) -> Iterator[Span]:
    start = source.start
    for _ in range(_MAX_LINES):
        if start >= len(source.data) or source.line_end(start) - start > _MAX_LINE_BYTES:
            return
        yield Span(source, start, start).whole_line
        start = source.line_end(start) + 1
