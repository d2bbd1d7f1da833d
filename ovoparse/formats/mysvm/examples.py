"""An example set as a Table. Its keys may change between its rows, and each holds for the rows after it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ovoparse.ast import Rows, Table, Value
from ovoparse.ast.parts import Scalar
from ovoparse.ast.vocabulary import Convention, RowKind
from ovoparse.diagnostics import NOWHERE, Code, Repair, Report, Span
from ovoparse.formats.context import Context
from ovoparse.formats.mysvm.rows import PARTS, inherited
from ovoparse.formats.mysvm.sections import ExampleSet, Header
from ovoparse.formats.mysvm.settings import DEFAULTS

Keys = Mapping[str, Value[Scalar] | None]

_CONVENTIONS: Mapping[str, Span] = {
    Convention.INDICES_IN_ANY_ORDER: NOWHERE,
    Convention.COUNTS_ARE_ADVISORY: NOWHERE,
    Convention.EXTRA_FEATURES_ALLOWED: NOWHERE,
    Convention.NEGATIVE_GAMMA_ALLOWED: NOWHERE,
}


def table_of(example_set: ExampleSet, settings: Keys, context: Context) -> Table:
    keys: dict[str, Value[Scalar] | None] = {}
    blocks: list[Rows] = []
    widths: list[Value[int] | None] = []
    delimiters: list[str] = []
    for line in example_set.lines:
        if isinstance(line, Header):
            if _takes_effect(line, keys, context.report):
                keys[line.name] = line.value
            continue
        order = _in_force("format", keys, settings, context)
        if order is None and "format" in keys:
            blocks.append(_unreadable(line))
        else:
            blocks.append(_in_order(line, order, context))
        widths.append(_count(keys.get("dimension")))
        delimiters.append(_in_force("delimiter", keys, settings, context) or " ")
    intercept = keys.get("intercept")
    return Table(
        blocks=tuple(blocks),
        noun="example",
        span=example_set.span,
        nb_rows=_count(keys.get("nb_examples")),
        nb_ins=_count(keys.get("dimension")),
        widths=tuple(widths),
        conventions=_CONVENTIONS,
        intercept=Value(float(intercept.value), intercept.span, intercept.name) if intercept else None,
        delimiter=delimiters[0] if delimiters else " ",
    )


def _count(given: Value[Scalar] | None) -> Value[int] | None:
    return Value(int(given.value), given.span, given.name) if given else None


def _takes_effect(header: Header, keys: Keys, report: Report) -> bool:
    if header.value is None:
        # A faulty format or delimiter still ends the one before it, which the rows below were not written in.
        return header.name in ("format", "delimiter")
    before = keys.get(header.name)
    if header.name == "dimension" and before and int(header.value.value) < int(before.value):
        message = f"the dimension can grow within a set, but not shrink from {before.value} to {header.value.value}"
        report.add(Code.OUT_OF_RANGE, header.value.span, message, related=[(before.span, "it was set here")])
        return False
    return True


def _in_force(name: str, keys: Keys, settings: Keys, context: Context) -> str | None:
    """The set's own `format` or `delimiter`, or else the one from @parameters, in this file or an earlier one."""
    given = keys.get(name, settings.get(name))
    return str(given.value) if given else inherited(context.earlier, name)


def _unreadable(rows: Rows) -> Rows:
    return replace(rows, columns={}, damaged=np.ones(len(rows), np.bool_))


def _in_order(rows: Rows, order: str | None, context: Context) -> Rows:
    """Dense rows are numbers side by side, and the format's letters say what each is."""
    if rows.name in (RowKind.DENSE_ROW, RowKind.DELIMITED_DENSE_ROW):
        return replace(rows, parts=tuple(PARTS[letter] for letter in order or DEFAULTS["format"]))
    is_first_window = rows.source.offset == 0
    if order is None and is_first_window and not context.is_partial:
        first = rows.row_span(0)
        repair = Repair("add the line `format sparse`", Span(first.source, first.start, first.start), "format sparse\n")
        context.report.add(
            Code.MISSING_KEY, first, "these rows are sparse, but no `format sparse` says so", repair=repair
        )
    return rows
