"""The token path for rows: parses one line with the lexer and the row rule's parse table."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

from ovoparse.ast.columns import cell_at, is_cell
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.bulk.builders import RowValues
from ovoparse.syntax.grammar.ebnf import Kind
from ovoparse.syntax.parser.lexer import Lexeme, Lexer
from ovoparse.syntax.parser.tables import END, StackState
from ovoparse.syntax.parser.values import convert

LONG_ROW = 200
"""In a row of more bytes, stretches that repeat soundly are skipped when only its faults matter."""
_MAX_SKIM = 1 << 16
"""The most bytes that one match skips, which bounds the work that is lost if the lexer then disagrees with it."""


@light_dataclass
class Field:
    """The token that gives a role its value, and where it stands."""

    role: str
    start: int
    end: int
    text: bytes


class LineParser:
    """`loops` gives the pattern of one pass of each repetition in the row. Only a long row asks for them."""

    def __init__(self, start: StackState, lexer: Lexer, loops: Callable[[], Sequence[bytes]]) -> None:
        self.start = start
        self.lexer = lexer
        self._kinds = lexer.roles.fields
        self._loops = loops

    def is_row(self, data: bytes, start: int, end: int) -> bool:
        """Whether the rule takes the line. For a long one this is far quicker than `fields`."""
        return self._tokens(data, start, end, skims=True) is not None

    def fields(self, data: bytes, start: int, end: int) -> list[Field] | None:
        """The row's fields, or None if it is faulty."""
        tokens = self._tokens(data, start, end, skims=False)
        if tokens is None:
            return None
        return self._fields_of(data, tokens)

    def values(self, fields: list[Field]) -> RowValues | None:
        """The fields' values by role, or None if one cannot be converted."""
        values: RowValues = {}
        for field in fields:
            value = convert(self._kinds[field.role], field.text)
            if value is None:
                return None
            if is_cell(field.role):
                value = cell_at(field.start, field.end)
            values.setdefault(field.role, []).append(value)
        return values

    def skim(self, state: StackState, data: bytes, position: int, end: int) -> int:
        """Skips the passes of a repetition with one regular expression, and gives the start of the last.

        The lexer reads the first two passes, to show that a pass leads from `state` back to `state`. The last is
        left to it as well, since the pattern may have taken only the sound start of a faulty word.
        """
        if end - position <= LONG_ROW:
            return position
        for repetition in self._repetitions:
            found = repetition.match(data, position, min(end, position + _MAX_SKIM))
            if found and self._returns_to(state, found["first"]) and self._returns_to(state, found["second"]):
                return found.start("last")
        return position

    @cached_property
    def _repetitions(self) -> list[re.Pattern[bytes]]:
        template = b"(?P<first>%b)(?P<second>%b)(?P<last>%b){2,}+"
        return [re.compile(template % (loop, loop, loop)) for loop in dict.fromkeys(self._loops())]

    def _returns_to(self, state: StackState, text: bytes) -> bool:
        tokens = self.lexer.walk(state, text)
        if not tokens:
            return False
        last_move, _, _ = tokens[-1]
        return last_move.target is state

    def _tokens(self, data: bytes, position: int, end: int, *, skims: bool) -> list[Lexeme] | None:
        """The row's tokens, less any that were skimmed, or None if it is faulty."""
        tokens = []
        state = self.start
        while END not in state.moves:
            if skims:
                position = self.skim(state, data, position, end)
            move, start, position = self.lexer.scan(state, data, position, end)
            if move is None:
                return None
            tokens.append((move, start, position))
            state = move.target
        return tokens

    def _fields_of(self, data: bytes, tokens: list[Lexeme]) -> list[Field]:
        """A field is the last token with a value before its rule is reduced. Without one it is its last mark."""
        # An LALR parser reduces a rule when it sees the next token, so the end of the input is fed as well.
        last_move, _, _ = tokens[-1]
        end_of_input = (last_move.target.moves[END], 0, 0)
        fields = []
        # The candidate for the next field.
        first = last = 0
        is_mark = True
        is_used = False
        for move, start, end in [*tokens, end_of_input]:
            for role in move.reduced:
                if role in self._kinds and not is_used:
                    is_empty = is_mark and self._kinds[role] != Kind.TEXT
                    fields.append(Field(role, first, last, b"0" if is_empty else data[first:last]))
                    is_used = True
            terminal = self.lexer.terminals.get(move.terminal)
            # A mark that closes a field's rule must not hide the value before it.
            if terminal and (not terminal.is_literal or is_used or is_mark):
                first, last = start, end
                is_mark = terminal.is_literal
                is_used = False
        return fields
