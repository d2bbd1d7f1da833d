"""Declared columns and cells that could not be read as they were meant."""

from collections.abc import Iterator

from ovoparse.ast.vocabulary import MISSING, ColumnKind, Convention, Count, Role, RowKind
from ovoparse.diagnostics.wording import listed
from ovoparse.formats.lint.meaning.fault import Fault, or_rename
from ovoparse.formats.lint.meaning.groups import FIELDS_OF_ROW
from ovoparse.formats.lint.meaning.tally import occurrences
from ovoparse.syntax.grammar.ebnf import Ebnf, Ref

_HOMES = {
    Role.CELL: (RowKind.EXAMPLE,),
    MISSING: (Role.CELL,),
    Role.COLUMN_NAME: tuple(ColumnKind),
    Role.CATEGORY: (ColumnKind.NOMINAL,),
}
"""The rules that each name must stand in."""
_SETTLED_BY_COLUMNS = frozenset(
    {*FIELDS_OF_ROW[RowKind.EXAMPLE], Count.NB_INS, Convention.INDEX_ZERO_ALLOWED, Convention.INDICES_IN_ANY_ORDER}
) - {Role.INDEX}


def misused_columns(ebnf: Ebnf) -> Iterator[Fault]:
    for name, homes in _HOMES.items():
        if name in ebnf.names_under(Ref(ebnf.start), skipped=ebnf.keys_of(homes)):
            yield Fault(name, f"{name} means nothing outside {listed(homes)}", or_rename(None, name))
    kinds = sorted(ebnf.names.intersection(ColumnKind))
    if Role.CELL not in ebnf.names:
        for kind in kinds:
            yield Fault(kind, f"{kind} declares a column, but no example has a cell", "call each value of a row a cell")
        return
    if not kinds:
        yield Fault(Role.CELL, f"a cell needs its column, which {listed(list(ColumnKind))} declares")
    for name in sorted(ebnf.names & _SETTLED_BY_COLUMNS):
        yield Fault(name, f"{name} means nothing beside cell, whose columns say what a row has", or_rename(None, name))
    yield from _check_declarations(ebnf, kinds)


def _check_declarations(ebnf: Ebnf, kinds: list[str]) -> Iterator[Fault]:
    for kind in kinds:
        if max(occurrences(ebnf, Role.COLUMN_NAME, inside=kind)) > 1:
            yield Fault(kind, f"a {kind} is one column, but this rule can read several names")
    if ColumnKind.NOMINAL in kinds and 0 in occurrences(ebnf, Role.CATEGORY, inside=ColumnKind.NOMINAL):
        yield Fault(ColumnKind.NOMINAL, "a nominal_column needs at least one category")
    if MISSING in ebnf.names:
        marks = ebnf.terminals_in(MISSING)
        if not marks or not all(mark.literal for mark in marks):
            yield Fault(MISSING, "missing must be terminals that have one text each", "as in `missing: /NA/ | /-/`")
