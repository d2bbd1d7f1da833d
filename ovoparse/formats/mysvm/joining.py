"""The one document, and the model, that mySVM's sections make together, from however many files."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ovoparse.ast import Block, Document, ModelNode, Numbers, Table, Value
from ovoparse.ast.arrays import Stretch
from ovoparse.checks.settings import with_defaults
from ovoparse.diagnostics import Code, Report
from ovoparse.formats.mysvm.kernels import SPELLING

_TASKS = {"pattern": "classification", "regression": "regression", "distribution": "one_class"}


def join(documents: Sequence[Document], report: Report) -> Document:
    for foreign in (
        document for document in documents if not document.sections and (document.model or document.ranges)
    ):
        report.add(Code.WRONG_KIND, foreign.span, f"this {foreign.format} file does not belong with mySVM's files")
    sections = tuple(section for document in documents for section in document.sections)
    kernels = [document.kernel for document in documents if document.kernel]
    for name, spans in (
        ("parameters", [s.span for s in sections if s.value == "parameters"]),
        ("kernel", [k.span for k in kernels]),
    ):
        for span in spans[1:]:
            report.add(
                Code.REPEATED_SECTION,
                span,
                f"there is a second @{name} section here",
                related=[(spans[0], "the first")],
            )
    joined = replace(
        documents[0],
        data=tuple(table for document in documents for table in document.data),
        settings=next((document.settings for document in documents if document.settings is not None), None),
        kernel=kernels[0] if kernels else None,
        sections=sections,
        spelling=SPELLING,
    )
    if not joined.data or not _is_model(joined.data[0]):
        return joined
    return replace(joined, model=_model(joined), data=joined.data[1:])


def _is_model(table: Table) -> bool:
    """Sparse rows leave out an alpha of 0, so there `b` is the sign."""
    return table.has("coefficient") or (table.intercept is not None and table.has("index"))


def _default_task(table: Table) -> str:
    """With no @parameters at all: pattern if every target is +1 or −1."""
    for rows in table.blocks:
        column = rows.columns.get("number")
        if column is not None and "target" in rows.parts:
            place, filled = rows.parts.index("target"), column.counts >= len(rows.parts)
            after_x = place > rows.parts.index("value")
            targets = column.values[
                column.offsets[1:][filled] - len(rows.parts) + place if after_x else column.offsets[:-1][filled] + place
            ]
        else:
            targets = rows.columns["target"].values if "target" in rows.columns else np.zeros(len(rows))
        if (abs(targets) != 1).any():
            return "regression"
    return "pattern"


def _model(document: Document) -> ModelNode:
    table = document.data[0]
    parameters = with_defaults(document.settings or {})
    if document.settings is None:
        parameters["task"] = _default_task(table)
    given = table.intercept
    blocks = (
        {"intercept": Block(Numbers(np.array([given.value]), [Stretch(0, given.span)]), given.span, given.name)}
        if given
        else {}
    )
    return ModelNode(
        table.span,
        Value(_TASKS[parameters["task"]], table.span, parameters["task"]),
        document.kernel,
        blocks=blocks,
        vectors=table,
        conventions=table.conventions,
        spelling=SPELLING,
        parameters=parameters,
    )
