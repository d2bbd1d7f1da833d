"""Names that stand inside or outside a row where they mean nothing."""

from collections.abc import Iterator, Mapping

from ovoparse.ast.vocabulary import LISTS, MINUS, MISSING, ROWS, Key, Role, RowKind
from ovoparse.diagnostics.wording import listed
from ovoparse.formats import rules
from ovoparse.formats.lint.meaning.fault import Fault, or_rename
from ovoparse.formats.lint.meaning.groups import (
    EVERYDAY_WORDS,
    FIELDS_OF_ROW,
    has_weights,
    names_in_rows,
    names_outside_rows,
)
from ovoparse.formats.subject import Subject, subject_of
from ovoparse.model.kernels import Linear
from ovoparse.syntax.grammar.ebnf import Ebnf

_ADVICE_IN_ROW: Mapping[tuple[str, str], str] = {
    (RowKind.SUPPORT_VECTOR, Role.TARGET): "a coefficient must have its sign; a class is class_name",
    (RowKind.SUPPORT_VECTOR, Role.LABEL): "a class is class_name",
    (RowKind.SUPPORT_VECTOR, Role.WEIGHT): "a support vector's weight is its coefficient",
    (RowKind.WEIGHT_VECTOR, Role.WEIGHT): "the numbers of a weight_vector are each a value",
    (RowKind.WEIGHT_VECTOR, Key.BIAS): "a number that is added is an intercept",
    (RowKind.EXAMPLE, Role.WEIGHT): "an example's weight is its cost",
}
"""For names that have another sense in everyday speech than in the vocabulary."""
_PLACE_OF_VECTOR = "the place of a coefficient's vector is a vector_number in a machine"


def misplaced_names(ebnf: Ebnf) -> Iterator[Fault]:
    rows = sorted(ebnf.names.intersection(ROWS))
    # What belongs outside the rows depends on which rows there are, so those must be right first.
    if rows and (faults := _check_row(ebnf, rows)):
        yield from faults
        return
    row = rows[0] if rows else None
    for name in sorted(names_outside_rows(ebnf) & _meaningless_outside(ebnf, row)):
        yield Fault(name, f"{name} means nothing {_where(ebnf, name, row)}", or_rename(_advice(name, row), name))


def _check_row(ebnf: Ebnf, rows: list[str]) -> list[Fault]:
    row = rows[0]
    if row not in FIELDS_OF_ROW:
        return [Fault(row, f"{row} is a row of mySVM's own", "a row is " + listed(list(FIELDS_OF_ROW)))]
    if len(rows) > 1:
        return [Fault(row, f"a grammar has one kind of row, and this has {listed(rows, 'and')}")]
    allowed = {*FIELDS_OF_ROW[row], *EVERYDAY_WORDS, *LISTS, MINUS, Role.IGNORED}
    if row == RowKind.EXAMPLE:
        allowed |= {Role.CELL, MISSING}
    general_advice = f"a {row} can hold {listed(FIELDS_OF_ROW[row], 'and')}"
    faults = []
    for name in sorted(ebnf.names_in(row) & (rules.NAMES - allowed)):
        advice = _ADVICE_IN_ROW.get((row, name), general_advice)
        faults.append(Fault(name, f"{name} means nothing inside {row}", or_rename(advice, name), inside=row))
    return faults


def _meaningless_outside(ebnf: Ebnf, row: str | None) -> set[str]:
    """The names that mean nothing outside the rows, in a grammar with this kind of row."""
    names: set[str] = {Role.INDEX, Role.TARGET, Role.LABEL}
    if subject_of(ebnf) != Subject.RANGES:
        names |= {Role.BOUND, Role.TARGET_BOUND}
    # A model has its vectors in one form: as rows, as free weights, or as free values.
    if row:
        names |= {Role.VALUE, Role.NUMBER, Role.WEIGHT}
    elif Role.WEIGHT in ebnf.names:
        names |= {Role.VALUE, Role.NUMBER}
    # These stand either in the rows or outside them.
    in_rows = names_in_rows(ebnf)
    names |= in_rows & {Role.COEFFICIENT, Role.INTERCEPT}
    if has_weights(ebnf):
        names.add(Role.COEFFICIENT)
        names.update(kernel for kernel in rules.KERNELS if kernel != Linear.rule)
    if row == RowKind.EXAMPLE:
        names |= {Role.INTERCEPT, Role.COEFFICIENT}
        # A name outside rows that have no class would look like a heading that gives them one.
        if in_rows.isdisjoint({Role.CLASS_NAME, Role.TARGET}):
            names.add(Role.CLASS_NAME)
    return names


def _where(ebnf: Ebnf, name: str, row: str | None) -> str:
    if name in rules.KERNELS or (not row and Role.WEIGHT in ebnf.names):
        return "in a model of weights"
    return f"outside {row or 'a row'}"


def _advice(name: str, row: str | None) -> str | None:
    if name == Role.LABEL:
        return "a class is class_name"
    if name == Role.INDEX and not row:
        return f"sparse weights are a weight_vector row, and {_PLACE_OF_VECTOR}"
    if name == Role.INDEX and row == RowKind.SUPPORT_VECTOR:
        return _PLACE_OF_VECTOR
    if name == Role.TARGET and row != RowKind.EXAMPLE:
        return "a coefficient must have its sign; a class is class_name"
    if name == Role.WEIGHT and row == RowKind.SUPPORT_VECTOR:
        return "a support vector's weight is its coefficient"
    return None
