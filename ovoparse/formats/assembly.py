"""Puts what a file states together as the AST, with what its grammar leaves unsaid."""

import re
from bisect import bisect_left
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from ovoparse import vocabulary
from ovoparse.ast import (
    Block,
    Column,
    Document,
    KernelNode,
    Listing,
    ModelNode,
    Numbers,
    RangesNode,
    Rows,
    Table,
    Value,
)
from ovoparse.diagnostics import Report, Span
from ovoparse.diagnostics.source import decode
from ovoparse.formats import spelling
from ovoparse.formats.statements import Field, LooseRow, Statements
from ovoparse.syntax.columns import Indices, Places, Stretch, indices
from ovoparse.syntax.cursor import Leaf
from ovoparse.syntax.grammar import Grammar
from ovoparse.syntax.growing import GrowingRows

_KINDS = vocabulary.ROLES.fields


class Assembly:
    def __init__(self, said: Statements, grammar: Grammar, report: Report, is_partial: bool) -> None:
        self._said, self._grammar, self._report, self._was_partial = said, grammar, report, is_partial
        self._words = said.spelling
        self._fields: dict[str, list[Field]] = {}
        for found in sorted(said.fields, key=lambda found: found.span.start):
            self._fields.setdefault(found.role, []).append(found)
        names = grammar.written.terminals_in("class_name")
        self._has_quotes = any(terminal.is_quoted for terminal in names)
        self._has_numeric_names = bool(names) and all(terminal.is_only_number for terminal in names)

    @property
    def _is_partial(self) -> bool:
        return self._was_partial or self._said.has_unread

    def document(self, format: str) -> Document:
        said = self._said
        document = Document(format, said.start, repetitions=tuple(said.repetitions))
        if "no_comments" in said.conventions:
            self._warn_of_comment()
        match spelling.kind_of(self._grammar.written):
            case "ranges":
                ranges = RangesNode(self._numbers("bound"), self._numbers("target_bound"), self._table("feature_range"))
                return replace(document, ranges=ranges)
            case "data":
                counts = {"nb_rows": "nb_examples", "nb_ins": "nb_ins", "nb_labels": "nb_labels"}
                declared: dict[str, Any] = {part: said.keys.get(name) for part, name in counts.items()}
                return replace(document, data=(replace(self._table("example"), **declared),))
        return replace(document, model=self._model())

    def _warn_of_comment(self) -> None:
        source = self._said.start.source
        for remark in self._grammar.scanner.remarks:
            if remark.is_comment and (start := source.data.find(min(remark.first_bytes))) >= 0:
                message = "comments are skipped here, but the format's own tool refuses or misreads them"
                self._report.add("comment", Span(source, start, start + 1), message, severity="warning")

    def _numbers(self, role: str) -> Numbers:
        pieces = []
        for found in self._fields.get(role, ()):
            if isinstance(found.content, Numbers):
                pieces.append(found.content)
            else:
                value = self._said.value_of(found.content, "float", vocabulary.ROLES.titles[role])
                unread = indices([] if value else [0])
                pieces.append(Numbers(np.array([value.value if value else 0.0]), [Stretch(0, found.span)], unread))
        return Numbers.join(pieces)

    def _block(self, role: str) -> Block | None:
        found, heading = self._fields.get(role), self._said.headings.get(role)
        if heading:
            return Block(self._numbers(role), heading.span, heading.name)
        return Block(self._numbers(role), found[0].span, found[0].keyword) if found else None

    def _listing(self, role: str) -> Listing[Any] | None:
        found, heading = self._fields.get(role, []), self._said.headings.get(role)
        items: list[Value[Any] | None] = []
        for leaf in (field.content if isinstance(field.content, Leaf) else None for field in found):
            if role == "class_size":
                items.append(self._said.value_of(leaf, "int", "the class size"))
            elif leaf:
                items.append(Value(decode(_unquoted(leaf.text) if self._has_quotes else leaf.text), leaf.span))
            else:
                items.append(None)
        if heading and heading.name:
            return Listing(tuple(items), heading.span.to(found[-1].span) if found else heading.span, heading.name)
        return Listing(tuple(items), found[0].span) if found else None

    def _table(self, name: str) -> Table:
        said = self._said
        blocks = [rows for rows in said.runs if rows.name == name]
        starts = sorted(int(rows.starts[0]) for rows in blocks if len(rows))
        loose = (row for row in said.loose if row.name == name)
        for _, between_runs in groupby(loose, lambda row: bisect_left(starts, row.span.start)):
            blocks.append(self._gathered(name, list(between_runs)))
        blocks.sort(key=lambda rows: int(rows.starts[0]) if len(rows) else 0)
        heading = said.headings.get(name)
        first = next((rows.row_span(0) for rows in blocks if len(rows)), said.start)
        return Table(
            tuple(map(_with_unquoted_names, blocks) if self._has_quotes else blocks),
            vocabulary.ROWS[name],
            heading.span if heading else first,
            conventions=said.conventions,
        )

    def _gathered(self, name: str, loose: list[LooseRow]) -> Rows:
        rows, fields_at = GrowingRows(_KINDS), {row.span.start: row.fields for row in loose}
        for start, fields in fields_at.items():
            values: dict[str, list[Any]] = {}
            for found in (found for found in fields if found.role in _KINDS):
                values.setdefault(found.role, []).extend(self._values(found))
            rows.add_row(start, None if any(None in row for row in values.values()) else values)

        def where(start: int) -> Places:
            edges: dict[str, list[Indices]] = {}
            for found in fields_at[start]:
                stretches = found.content.stretches if isinstance(found.content, Numbers) else [Stretch(0, found.span)]
                edges.setdefault(found.role, []).extend(stretch.edges() for stretch in stretches)
            return {role: np.concatenate(pieces) for role, pieces in edges.items()}

        return rows.finish(name, self._said.start.source, self._grammar.rewritten.parts.get(name, ()), where)

    def _values(self, found: Field) -> list[Any]:
        """With None for what could not be read."""
        if isinstance(found.content, Numbers):
            return [None] if len(found.content.unread) else list(found.content.values.tolist())
        value = self._said.value_of(found.content, _KINDS[found.role], found.role)
        return [value and value.value]

    def _task(self) -> Value[str] | None:
        words = self._words
        if "task" in self._said.keys or "task" in words:
            return self._said.keys.get("task")
        implied = "classification" if words.keys() & {"class_name", "class_size", "nb_classes"} else "score"
        only = next((name for name in vocabulary.TASKS if name in words), implied)
        return Value(only, self._said.start, only)

    def _kernel(self) -> KernelNode | None:
        keys = self._said.keys
        if (stated := keys.get("kernel")) is None:
            kinds = [kind for kind in vocabulary.KERNELS if kind in self._words]
            if len(kinds) != 1:
                return None
            stated = Value(kinds[0], self._said.start, kinds[0])
        offered = spelling.kernel_parameters(self._grammar.written, stated.value)
        defaults: dict[str, Any] = {"gamma": 1.0, "coef0": 0.0} if stated.value in ("polynomial", "sigmoid") else {}
        defaults = {name: value for name, value in defaults.items() if name not in offered}
        if "gamma_defaults_to_auto" in self._said.conventions and stated.value in ("rbf", "polynomial", "sigmoid"):
            defaults["gamma"] = "auto"
        parameters = {name: keys[name] for name in vocabulary.KERNEL_PARAMETERS if name in keys}
        return KernelNode(stated.value, stated.span, stated.name, parameters, defaults, is_partial=self._is_partial)

    def _model(self) -> ModelNode:
        said, words, task = self._said, self._words, self._task()
        row = next((name for name in ("support_vector", "weight_vector") if name in words), None)
        vectors = self._table(row) if row else None
        names, sizes = self._listing("class_name"), self._listing("class_size")
        blocks = {role: block for role in vocabulary.NOUNS if (block := self._block(role))}
        free = next((blocks[role].span for role in ("weight", "number", "value") if role in blocks), said.start)
        node = ModelNode(
            free if vectors is None else vectors.span,
            task,
            self._kernel(),
            {name: said.keys[name] for name in vocabulary.COUNTS if name in said.keys},
            said.keys.get("bias"),
            names,
            sizes,
            blocks,
            vectors,
            {**said.conventions, "numeric_class_names": said.start} if self._has_numeric_names else said.conventions,
            words,
            {words["task"]: task.name} if task and words.get("task", " ").isidentifier() else {},
            self._is_partial,
        )
        if vectors is not None and (vectors.has("class_name") or vectors.has("intercept") or (names and not sizes)):
            # A sound file of a built-in format never comes here, and is spared the import.
            from ovoparse.formats.row_classes import with_classes_of_rows

            return with_classes_of_rows(node, vectors, self._report)
        return node


def _unquoted(text: bytes) -> bytes:
    is_quoted = len(text) > 2 and text[0] == text[-1] and text[0] in b"\"'"
    return re.sub(rb"\\([\\\"'])", rb"\1", text[1:-1]) if is_quoted else text


def _with_unquoted_names(rows: Rows) -> Rows:
    if (column := rows.columns.get("class_name")) is None:
        return rows
    plain = {text: _unquoted(text) for text in set(column.values)}
    names = np.array([plain[text] for text in column.values], object)
    return replace(rows, columns={**rows.columns, "class_name": Column(names, column.offsets)})
