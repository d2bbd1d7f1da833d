"""An example set as a Table. Its keys may change between its rows, and each holds for the rows after it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ovoparse.ast import Convention, RowKind, Rows, Table, Value
from ovoparse.ast.parts import Scalar
from ovoparse.diagnostics import NOWHERE, Code, Repair, Span
from ovoparse.formats.context import Context
from ovoparse.formats.mysvm.rows import BLANK, PARTS, RowKey, inherited
from ovoparse.formats.mysvm.sections import ExampleSet, Header, SetKey
from ovoparse.formats.mysvm.settings import DEFAULTS, Settings

_CONVENTIONS: Mapping[Convention, Span] = {
    Convention.INDICES_IN_ANY_ORDER: NOWHERE,
    Convention.COUNTS_ARE_ADVISORY: NOWHERE,
    Convention.EXTRA_FEATURES_ALLOWED: NOWHERE,
    Convention.NEGATIVE_GAMMA_ALLOWED: NOWHERE,
}


def table_of(example_set: ExampleSet, settings: Settings, context: Context) -> Table:
    """`settings` are the parameters that stand above the set in its file."""
    keys = _Keys(settings, context)
    blocks: list[Rows] = []
    widths: list[Value[int] | None] = []
    delimiters: list[str] = []
    for line in example_set.lines:
        if isinstance(line, Header):
            keys.take(line)
            continue
        blocks.append(_under_format(line, keys, context))
        widths.append(keys.count(SetKey.DIMENSION))
        delimiters.append(keys.in_force(RowKey.DELIMITER) or BLANK)
    return Table(
        blocks=tuple(blocks),
        noun="example",
        span=example_set.span,
        nb_rows=keys.count(SetKey.NB_EXAMPLES),
        nb_ins=keys.count(SetKey.DIMENSION),
        widths=tuple(widths),
        conventions=_CONVENTIONS,
        intercept=keys.intercept(),
        delimiter=next(iter(delimiters), BLANK),
    )


class _Keys:
    """The keys of an example set, as far as it has been read."""

    def __init__(self, settings: Settings, context: Context) -> None:
        self._settings = settings
        self._context = context
        self._own: dict[str, Value[Scalar] | None] = {}
        """None stands for a key whose value is faulty."""

    def take(self, header: Header) -> None:
        if header.value is None:
            # A faulty format or delimiter still ends the one before it, which the rows below were not written in.
            if isinstance(header.key, RowKey):
                self._own[header.key] = None
            return
        before = self.count(SetKey.DIMENSION)
        if header.key == SetKey.DIMENSION and before and int(header.value.value) < before.value:
            message = f"the dimension can grow within a set, but not shrink from {before.value} to {header.value.value}"
            related = [(before.span, "it was set here")]
            self._context.report.add(Code.OUT_OF_RANGE, header.value.span, message, related=related)
            return
        self._own[header.key] = header.value

    def in_force(self, key: RowKey) -> str | None:
        """The set's own value, or else the one from @parameters, in this file or an earlier one."""
        given = self._own.get(key, self._settings.get(key))
        if given:
            return str(given.value)
        return inherited(self._context.earlier, key)

    def is_stated(self, key: RowKey) -> bool:
        return key in self._own

    def count(self, key: SetKey) -> Value[int] | None:
        if given := self._own.get(key):
            return Value(int(given.value), given.span, given.name)
        return None

    def intercept(self) -> Value[float] | None:
        if given := self._own.get(SetKey.INTERCEPT):
            return Value(float(given.value), given.span, given.name)
        return None


def _under_format(rows: Rows, keys: _Keys, context: Context) -> Rows:
    """Rows with the meaning that the `format` in force gives them."""
    order = keys.in_force(RowKey.FORMAT)
    if order is None and keys.is_stated(RowKey.FORMAT):
        # The format is faulty, and is reported. Whatever the checks found in these rows would only follow from that.
        return replace(rows, columns={}, damaged=np.ones(len(rows), np.bool_))
    if rows.name in (RowKind.DENSE_ROW, RowKind.DELIMITED_DENSE_ROW):
        # Dense rows are numbers side by side, and the format's letters say what each is.
        letters = order or DEFAULTS[RowKey.FORMAT]
        return replace(rows, parts=tuple(PARTS[letter] for letter in letters))
    if order is None:
        _report_unannounced_sparse_rows(rows, context)
    return rows


def _report_unannounced_sparse_rows(rows: Rows, context: Context) -> None:
    # Each window has a first row, but the fault is one. And text that could not be read may have been the key.
    is_first_window = rows.source.offset == 0
    if not is_first_window or context.is_partial:
        return
    first = rows.row_span(0)
    repair = Repair("add the line `format sparse`", Span(first.source, first.start, first.start), "format sparse\n")
    context.report.add(Code.MISSING_KEY, first, "these rows are sparse, but no `format sparse` says so", repair=repair)
