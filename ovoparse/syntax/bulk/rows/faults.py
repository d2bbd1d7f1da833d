"""Explains a faulty row: finds each of its syntax errors, and reads on behind it."""

from collections.abc import Iterator

from ovoparse.ast.columns import is_cell
from ovoparse.diagnostics import Code, Report, Source, Span
from ovoparse.syntax.bulk.builders import RowValues
from ovoparse.syntax.bulk.rows.lines import Field, LineParser
from ovoparse.syntax.parser.budget import MAX_EXPLAINED, can_explain
from ovoparse.syntax.parser.errors import ParseError, unexpected
from ovoparse.syntax.parser.lexer import Lexer
from ovoparse.syntax.parser.tables import END, StackState
from ovoparse.syntax.parser.typos import find_typo, with_later_commas
from ovoparse.syntax.parser.values import convert, report_unconvertible


def explain_row(parser: LineParser, line: Span, report: Report) -> RowValues | None:
    """Reports a row that does not parse. If its faults are only warnings, gives its values as they were meant."""
    data = line.source.data
    errors_before = report.errors
    repaired = []
    position = line.start
    for error in _syntax_errors(parser, line):
        if report.syntax_errors > MAX_EXPLAINED and (whole := _as_one_repair(parser, error, line)):
            whole.report(report)
            return None
        error.report(report)
        if not can_explain(report):
            break
        if error.repair:
            repaired += [data[position : error.repair.span.start], error.corrected]
            position = error.end
    if report.errors > errors_before:
        return None

    row = b"".join([*repaired, data[position : line.end]])
    fields = parser.fields(row, 0, len(row))
    # A cell is kept as its place in the file, which the repaired text does not have.
    values = None if fields is None or any(is_cell(field.role) for field in fields) else parser.values(fields)
    if values is None:
        # No row is dropped in silence.
        whole_line = Span(line.source, line.start, line.start).whole_line
        report.add(Code.UNEXPECTED_TEXT, whole_line, "this row cannot be read")
    return values or None


def explain_value(lexer: Lexer, source: Source, fields: list[Field], report: Report) -> None:
    """Reports the first field that parses but cannot be converted, such as an integer that is too large."""
    kinds = lexer.roles.fields
    field = next(field for field in fields if convert(kinds[field.role], field.text) is None)
    span = Span(source, field.start, field.end)
    report_unconvertible(kinds[field.role], span, lexer.roles.titles[field.role], report)


def _as_one_repair(parser: LineParser, error: ParseError, line: Span) -> ParseError | None:
    """All decimal commas of a row as one error, if the row is sound without them.

    Errors past the usual number are looked at only to repair them, and a row at a time is many times quicker.
    """
    whole = with_later_commas(parser.lexer, error)
    if whole is None or whole.repair is None:
        return None
    data = line.source.data
    row = data[line.start : whole.repair.span.start] + whole.corrected + data[whole.end : line.end]
    return whole if parser.is_row(row, 0, len(row)) else None


def _syntax_errors(parser: LineParser, line: Span) -> Iterator[ParseError]:
    """A typo is looked for in a whole word, such as `3:O.5`, so the state at each word's start is kept."""
    lexer, source = parser.lexer, line.source
    state = word_state = parser.start
    position = word_start = line.start
    has_guessed = False
    while END not in state.moves:
        if lexer.at_gap(source.data, position) and lexer.is_whole(state):
            position = parser.skim(state, source.data, position, line.end)
            word_state, word_start = state, position
        move, _, position = lexer.scan(state, source.data, position, line.end)
        if move:
            state = move.target
            continue

        start = lexer.skip(source.data, word_start, line.end)
        error = find_typo(lexer, word_state, source, start)
        # Once the state is a guess, an unexpected word may only be the guess's fault. A typo is sure to be new.
        if error is None and not has_guessed:
            error = unexpected(lexer, word_state, source, start, {})
        if error:
            yield error
            position = error.end
        else:
            position = lexer.word_end(source.data, start)

        if error and error.tokens is not None:
            # The repair says which tokens were meant, and so which state they lead to.
            state = word_state
            for meant_move, _, _ in error.tokens:
                state = meant_move.target
            # A word that splits into two items may as well be one that is garbled.
            has_guessed = has_guessed or error.code == Code.RUN_TOGETHER
        elif position > start and (guess := _resumed(lexer, word_state, source.data, position, line.end)):
            state = guess
            has_guessed = True
        else:
            return
        word_state, word_start = state, position


def _resumed(lexer: Lexer, state: StackState, data: bytes, position: int, end: int) -> StackState | None:
    """A state that takes the text after a bad word: as if the word were not there, or were any one token."""
    after_one_token = [option.move.target for option in lexer.options(state)]
    for candidate in (state, *after_one_token):
        if lexer.is_whole(candidate):
            move, _, _ = lexer.scan(candidate, data, position, end)
            if move:
                return candidate
    return None
