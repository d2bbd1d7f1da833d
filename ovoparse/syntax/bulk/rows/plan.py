"""Compiles a row rule for the bulk path: an RE2 pattern that checks a row, and a table that tells its fields apart.

The pattern may take less than the rule does, never more: the token path reads whatever it refuses.
"""

from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import quote
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.bulk.ascii import COMMA, CONTROLS
from ovoparse.syntax.bulk.rows.flattening import EmptyField, FlatRow
from ovoparse.syntax.bulk.rows.pattern import PatternWriter
from ovoparse.syntax.bulk.rows.quotes import is_in_quotes
from ovoparse.syntax.bulk.rows.role_table import FIRST_MARK, NB_CODES, RoleTable, role_table
from ovoparse.syntax.grammar import regexes
from ovoparse.syntax.grammar.ebnf import Ebnf, Kind, Terminal
from ovoparse.syntax.grammar.regexes import NotPlain, byte_class
from ovoparse.syntax.parser.lexer import Lexer

_MAX_MARKS = NB_CODES - FIRST_MARK


@light_dataclass
class RowPlan:
    """All that the bulk path knows of a row rule."""

    line: str
    """The pattern of a row or of an empty line, with its newline."""
    empty_line: str
    """The pattern of a line that has at most blanks and an ignored comment."""
    loops: list[bytes]
    """The pattern of one pass of each repetition in the row."""
    blanks: frozenset[int]
    marks: dict[bytes, Terminal]
    mark_codes: dict[bytes, int]
    table: RoleTable
    comment: Terminal | None
    comment_role: str
    """The role under which the comment at the end of a row is kept, if it is kept."""
    has_decimal_comma: bool
    empty_field: EmptyField | None
    quotes: frozenset[int]
    left_out: list[str]
    """For each part of the rule that the plan does not cover, the reason."""


def compile_row(ebnf: Ebnf, start: str, lexer: Lexer) -> RowPlan:
    """Raises `NotPlain` with the reason if the rule cannot take the bulk path."""
    row = FlatRow(ebnf, start, lexer)
    if len(row.marks) > _MAX_MARKS:
        raise NotPlain(f"it has more than {_MAX_MARKS} different marks")
    _require_distinct_separators(row, lexer.blanks)

    writer = PatternWriter({key: symbol.terminal for key, symbol in row.symbols.items()}, lexer.blanks)
    fields = writer.row(row.body)
    ignored_comment = next((terminal for terminal in lexer.comments if terminal.is_comment), None)
    empty_line = _line_end(lexer.blanks, ignored_comment)
    mark_codes = {mark: code for code, mark in enumerate(row.marks, FIRST_MARK)}
    reals = [symbol for symbol in row.symbols.values() if lexer.roles.fields.get(symbol.role) == Kind.FLOAT]
    return RowPlan(
        line=f"{fields}{_line_end(lexer.blanks, row.comment)}|{empty_line}",
        empty_line=empty_line,
        loops=writer.loops,
        blanks=lexer.blanks,
        marks=row.marks,
        mark_codes=mark_codes,
        table=role_table(row, mark_codes),
        comment=row.comment,
        comment_role=row.comment_role,
        has_decimal_comma=any(COMMA in symbol.terminal.alphabet for symbol in reals),
        empty_field=row.empty_field,
        quotes=row.quotes,
        left_out=row.left_out,
    )


def _line_end(blanks: frozenset[int], comment: Terminal | None) -> str:
    optional_comment = f"(?:{regexes.explicit(comment.parts)})?" if comment else ""
    return rf"{byte_class(blanks)}*{optional_comment}\n"


def _require_distinct_separators(row: FlatRow, blanks: frozenset[int]) -> None:
    """Separators are found by their bytes alone, wherever they stand, so no field may be able to hold one."""
    # A keyword is exempt, since it is only looked for as a whole word.
    separators = [mark for mark in row.marks if not mark.isalnum()]
    separators += [bytes([blank]) for blank in blanks - CONTROLS]
    if row.comment:
        opener = bytes(row.comment.first_bytes)
        if any(opener in mark for mark in row.marks):
            raise NotPlain(f"{quote(decode(opener))} both opens a comment and is part of a mark")
        separators.append(opener)
    fields = [symbol.terminal for symbol in row.symbols.values() if not symbol.terminal.is_literal]
    if row.quotes:
        # What stands in quotes is masked, so a quote must mean nothing else.
        fields = [terminal for terminal in fields if not is_in_quotes(terminal)]
        separators += [bytes([byte]) for byte in row.quotes]
        if row.comment_role or any(row.quotes.intersection(mark) for mark in row.marks):
            raise NotPlain("it has cells in quotes, and a mark or a kept comment that can hold a quote")
    for terminal in fields:
        for separator in separators:
            if terminal.alphabet >= set(separator):
                raise NotPlain(f"{terminal.name} can hold {quote(decode(separator))}, which also separates fields")
