"""Works out which role a field has from the separators around it, so that rows can be split without parsing.

In `1 qid:7 3:0.5`, what stands between the line's start and a blank is a target, what stands between a blank and
a colon is an index, and so on. The table is filled by abstract interpretation of the flattened rule: it is run
on sets of abstract positions in place of text, and each field notes the contexts in which it can stand.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.bulk.rows.flattening import NO_ROLE, FlatRow
from ovoparse.syntax.grammar.ebnf import Alt, Node, Repeat, Seq, Term
from ovoparse.syntax.grammar.regexes import NotPlain

# The codes of separators. The row's marks are numbered from FIRST_MARK on.
BLANK = 0
LINE_END = 1
COMMENT = 2
FIRST_MARK = 3
NB_CODES = 16
"""So that the two codes around a field fit in one byte."""

# The entries of the table. The row's roles are numbered from FIRST_ROLE on.
UNKNOWN = 0
"""No field of the rule stands in this context."""
SKIPPED = 1
"""Text that has no role, or no text at all."""
FIRST_ROLE = 2

NB_ORDINALS = 4
"""The fields of a section are told apart as its first, second, third, and any later one."""
_MAX_PASSES = 4 * NB_ORDINALS
"""Ordinals saturate, so the positions that a repetition can reach stop growing well within so many passes."""


@light_dataclass
class RoleTable:
    """`entries` is a flattened array, indexed by the codes [before, after] of the separators around a field.

    Where those leave a role open, the row is divided into sections, each opened by the line's start or by a mark
    that is not repeated. Then `sections` has their codes, and the index is [section, ordinal, before, after].
    """

    roles: list[str]
    entries: NDArray[np.uint8]
    sections: frozenset[int]


class _Context(NamedTuple):
    """What is known of a field when it starts."""

    section: int
    ordinal: int
    before: int


class _OpenField(NamedTuple):
    """A field whose separator on the right has not been seen yet."""

    role: str
    context: _Context


class _Position(NamedTuple):
    """The abstract value: all that matters about a place in a row."""

    context: _Context
    open_field: _OpenField | None


_RolesByIndex = dict[tuple[int, ...], set[str]]


def role_table(row: FlatRow, mark_codes: dict[bytes, int]) -> RoleTable:
    """Raises `NotPlain` if two roles can stand in the same context."""
    interpreter = _Interpreter(row, mark_codes)
    in_sections = interpreter.run()
    by_neighbours: _RolesByIndex = {}
    for (_section, _ordinal, before, after), found in in_sections.items():
        by_neighbours.setdefault((before, after), set()).update(found)

    all_roles: set[str] = set().union(*by_neighbours.values())
    if row.empty_field:
        all_roles.add(row.empty_field.role)
    roles = sorted(all_roles - {NO_ROLE})

    # Counting fields within sections costs several passes over a chunk, so it is done only where it is needed.
    if all(len(found) == 1 for found in by_neighbours.values()):
        entries = _entries(by_neighbours, roles, shape=(NB_CODES, NB_CODES))
        return RoleTable(roles, entries, sections=frozenset())
    entries = _entries(in_sections, roles, shape=(NB_CODES, NB_ORDINALS, NB_CODES, NB_CODES))
    return RoleTable(roles, entries, sections=interpreter.sections)


def _entries(roles_by_index: _RolesByIndex, roles: list[str], shape: tuple[int, ...]) -> NDArray[np.uint8]:
    entries = np.full(shape, UNKNOWN, np.uint8)
    for index, found in roles_by_index.items():
        if len(found) > 1:
            rivals = sorted(role or "other text" for role in found)
            raise NotPlain(f"no mark tells {' from '.join(rivals)}")
        (role,) = found
        entries[index] = SKIPPED if role == NO_ROLE else FIRST_ROLE + roles.index(role)
    # What follows the opener of a comment is no field.
    entries[..., COMMENT, :] = SKIPPED
    return entries.ravel()


class _Interpreter:
    def __init__(self, row: FlatRow, mark_codes: dict[bytes, int]) -> None:
        self._row = row
        self._codes = {
            key: mark_codes[symbol.terminal.literal]
            for key, symbol in row.symbols.items()
            if symbol.terminal.is_literal and symbol.terminal.literal
        }
        self._found: _RolesByIndex = {}
        self.sections = frozenset({LINE_END, *mark_codes.values()} - self._repeated_marks(row.body, in_loop=False))

    def run(self) -> _RolesByIndex:
        """The roles that can stand at each [section, ordinal, before, after]."""
        line_start = _Position(_Context(section=LINE_END, ordinal=0, before=LINE_END), open_field=None)
        for position in self._after(self._row.body, {line_start}):
            self._close(position.open_field, after=LINE_END)
            self._close(position.open_field, after=COMMENT)
        return self._found

    def _repeated_marks(self, node: Node, *, in_loop: bool) -> set[int]:
        match node:
            case Seq(items) | Alt(items):
                return set().union(*(self._repeated_marks(item, in_loop=in_loop) for item in items))
            case Repeat(item, _, most):
                return self._repeated_marks(item, in_loop=in_loop or most != 1)
            case Term(key) if in_loop and key in self._codes:
                return {self._codes[key]}
        return set()

    def _after(self, node: Node, positions: set[_Position]) -> set[_Position]:
        """The positions that the node can lead to from any of these."""
        match node:
            case Term(key):
                return {self._after_token(key, position) for position in positions}
            case Seq(items):
                for item in items:
                    positions = self._after(item, positions)
            case Alt(items):
                return set().union(*(self._after(item, positions) for item in items))
            case Repeat(item, least, most):
                # Further passes that are due change nothing, since the ordinal has saturated.
                for _ in range(min(least, NB_ORDINALS + 1)):
                    positions = self._after(item, positions)
                optional_passes = _MAX_PASSES if most is None else min(most - least, _MAX_PASSES)
                for _ in range(optional_passes):
                    positions = positions | self._after(item, positions)
        return positions

    def _after_token(self, key: str, position: _Position) -> _Position:
        context = position.context
        code = self._codes.get(key)
        if code is None:
            # A field. If another came right before it, only a blank can have parted them.
            self._close(position.open_field, after=BLANK)
            ordinal = min(context.ordinal + 1, NB_ORDINALS - 1)
            field = _OpenField(self._row.symbols[key].role, context)
            return _Position(_Context(context.section, ordinal, before=BLANK), field)
        self._close(position.open_field, after=code)
        if code in self.sections:
            return _Position(_Context(section=code, ordinal=0, before=code), open_field=None)
        return _Position(context._replace(before=code), open_field=None)

    def _close(self, field: _OpenField | None, after: int) -> None:
        if field:
            self._found.setdefault((*field.context, after), set()).add(field.role)
