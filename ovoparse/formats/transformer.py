"""The shared transformer: from a parse tree whose rules have the vocabulary's names to the AST."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from lark import Tree
from lark.visitors import Transformer_NonRecursive

from ovoparse import vocabulary
from ovoparse.ast import (
    Block,
    Document,
    KernelNode,
    Listing,
    ModelNode,
    Numbers,
    RangesNode,
    Repetition,
    Rows,
    Table,
    Value,
)
from ovoparse.diagnostics import Report, Source, Span
from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import quote
from ovoparse.formats import spelling
from ovoparse.formats.phrase import Phrase
from ovoparse.syntax.columns import Places, Stretch, indices
from ovoparse.syntax.cursor import Leaf, Loop
from ovoparse.syntax.ebnf import Kind
from ovoparse.syntax.grammar import Grammar
from ovoparse.syntax.growing import GrowingRows
from ovoparse.syntax.stepper import Steer, every_run
from ovoparse.syntax.values import convert, report_unconvertible

_FIELDS = vocabulary.ROLES.fields


@dataclass(frozen=True)
class Context:
    """What a transformer is given besides the tree. `earlier` has the files read before, of the same set."""

    format: str
    grammar: Grammar
    source: Source
    report: Report
    is_partial: bool = False
    earlier: Sequence[Document] = ()


@dataclass(frozen=True)
class _Field:
    role: str
    span: Span
    content: Numbers | Leaf | None
    keyword: str = ""


class FormatTransformer(Transformer_NonRecursive[Any, Any]):
    """A subclass may add a method for any rule, as with Lark, and override `finish`.

    A rule's method gets its children, and returns `self.phrase(name, children)`.
    """

    def __init__(self, context: Context) -> None:
        super().__init__(visit_tokens=False)
        self.context = context
        self._spelling = spelling.spelling(context.grammar.written)
        self._stated: dict[str, Value[Any]] = {}
        self._headings: dict[str, Value[str]] = {}
        self._conventions: dict[str, Span] = {}
        self._fields: list[_Field] = []
        self._blocks: list[Rows] = []
        self._loose: list[tuple[str, Span, list[_Field]]] = []
        self._repetitions: list[Repetition] = []
        self._numeric_names = True
        self._unsupported = False

    @classmethod
    def steer(cls, earlier: Sequence[Document]) -> Steer:
        """How to choose among runs, for a format whose headers change the syntax of its rows."""
        return every_run

    @classmethod
    def join(cls, documents: Sequence[Document], report: Report) -> Document:
        """The one document that the files of a set make."""
        for extra in documents[1:]:
            report.add(
                "wrong-kind",
                extra.span,
                f"a {documents[0].format} file is complete in itself, so this one has no place",
            )
        return documents[0]

    def build(self, tree: Tree[Any]) -> Document | None:
        self.transform(tree)
        return None if self._unsupported else self.finish(self._document())

    def finish(self, document: Document) -> Document:
        """The last word on the AST."""
        return document

    def _call_userfunc(self, tree: Any, new_children: Any = None) -> Any:
        # A user's rule may have any name, and must not be taken for one of the methods here.
        if hasattr(FormatTransformer, tree.data) or not callable(method := getattr(self, tree.data, None)):
            return self.phrase(str(tree.data), new_children)
        return method(new_children)

    def phrase(self, name: str, children: Sequence[Phrase | Leaf]) -> Phrase:
        """Note what a rule means in the vocabulary."""
        phrase = Phrase.of(name, children)
        for child in children:
            if isinstance(child, Leaf) and child.block is not None:
                self._note_block(child)
        if name in vocabulary.ROWS:
            if phrase.span:
                self._loose.append((name, phrase.span, self._take_fields(phrase.span)))
        elif name in _FIELDS or name == "class_size":
            leaf = phrase.value
            if span := leaf.span if leaf else phrase.span:
                self._fields.append(_Field(name, span, leaf, phrase.keyword if phrase.values else ""))
        elif name in vocabulary.NAMES or name.startswith(vocabulary.UNSUPPORTED):
            self._note(phrase)
        return phrase

    def value_of(self, leaf: Leaf | None, kind: Kind, name: str) -> Value[Any] | None:
        """A token's value as an `int` or a `float`, or None with a report."""
        if leaf is None or leaf.guessed:
            return None
        if (value := convert(kind, leaf.text)) is None:
            report_unconvertible(kind, leaf.span, name, self.context.report)
            self.context = replace(self.context, is_partial=True)
            return None
        return Value(value, leaf.span, name)

    def _note_block(self, leaf: Leaf) -> None:
        block = leaf.block
        if isinstance(block, Rows):
            self._blocks.append(block)
        elif isinstance(block, Numbers):
            self._fields.append(_Field(leaf.role, leaf.span, block))
        elif isinstance(block, Loop) and block.due and block.declared:
            count = Value(block.found + block.due, block.declared.span, self._spelling.get(block.count, block.count))
            self._repetitions.append(Repetition(count, block.item, block.found))

    def _take_fields(self, span: Span) -> list[_Field]:
        taken = []
        while self._fields and self._fields[-1].span.start >= span.start:
            taken.append(self._fields.pop())
        return taken[::-1]

    def _note(self, phrase: Phrase) -> None:
        name, first = phrase.name, next(phrase.leaves(), None)
        span, word = phrase.span or self._start, self._spelling.get(phrase.name, phrase.name)
        if first and first.guessed and name not in vocabulary.CONVENTIONS:
            if name in vocabulary.LISTS:
                self._take_fields(span)
        elif name in vocabulary.CONVENTIONS:
            self._conventions[name] = span
        elif name in vocabulary.LISTS:
            self._state(
                self._headings,
                vocabulary.LISTS[name],
                Value(phrase.keyword, first.span if first else span, phrase.keyword),
                span,
            )
        elif name in vocabulary.TASKS or name in vocabulary.KERNELS:
            group = "task" if name in vocabulary.TASKS else "kernel"
            self._state(self._stated, group, Value(name, first.span if first else span, phrase.keyword or name))
        elif name in vocabulary.GAMMA_WORDS:
            self._state(self._stated, "gamma", Value(vocabulary.GAMMA_WORDS[name], span, "gamma"))
        elif name == "custom" and (leaf := phrase.value):
            self._state(self._stated, name, Value(decode(leaf.text).strip(), leaf.span, name))
        elif name.startswith(vocabulary.UNSUPPORTED):
            self._unsupported = True
            what = name.removeprefix(vocabulary.UNSUPPORTED).replace("_", " ")
            message = f"{quote(span.text)} marks a variant of {self.context.format} ({what}) that ovoparse cannot read"
            self.context.report.add("unsupported", span, message)
        elif name not in ("task", "kernel") and (
            value := self.value_of(phrase.value, "int" if name in vocabulary.COUNTS else "float", word)
        ):
            self._state(self._stated, name, value)

    def _state(self, stated: dict[str, Value[Any]], name: str, value: Value[Any], whole: Span | None = None) -> None:
        """A key may be stated once. An untitled list may come in pieces, as a vector a class does."""
        if (first := stated.setdefault(name, value)) is value or (
            whole and (not value.name or name == "support_vector")
        ):
            return
        if whole:
            self._take_fields(whole)
        message = f"{self._spelling.get(name, name).removeprefix('a ')} is given twice"
        self.context.report.add("repeated-key", value.span, message, related=[(first.span, "first here")])

    @property
    def _start(self) -> Span:
        source = self.context.source
        return Span(source, source.start, source.start)

    def _document(self) -> Document:
        self._fields.sort(key=lambda found: found.span.start)
        document = Document(self.context.format, self._start, repetitions=tuple(self._repetitions))
        if "no_comments" in self._conventions:
            self._warn_of_comment()
        match spelling.kind_of(self.context.grammar.written):
            case "ranges":
                ranges = RangesNode(self._numbers("bound"), self._numbers("target_bound"), self._table("feature_range"))
                return replace(document, ranges=ranges)
            case "data":
                counts = {"nb_rows": "nb_examples", "nb_ins": "nb_ins", "nb_labels": "nb_labels"}
                declared: dict[str, Any] = {part: self._stated.get(name) for part, name in counts.items()}
                return replace(document, data=(replace(self._table("example"), **declared),))
        return replace(document, model=self._model())

    def _warn_of_comment(self) -> None:
        source = self.context.source
        for remark in self.context.grammar.scanner.remarks:
            if remark.is_comment and (start := source.data.find(min(remark.first_bytes))) >= 0:
                message = "comments are skipped here, but the format's own tool refuses or misreads them"
                self.context.report.add("comment", Span(source, start, start + 1), message, severity="warning")

    def _numbers(self, role: str) -> Numbers:
        pieces = []
        for found in self._fields:
            if found.role == role and isinstance(found.content, Numbers):
                pieces.append(found.content)
            elif found.role == role and not isinstance(found.content, Numbers):
                value = self.value_of(found.content, "float", vocabulary.ROLES.titles[role])
                unread = indices([] if value else [0])
                pieces.append(Numbers(np.array([value.value if value else 0.0]), [Stretch(0, found.span)], unread))
        return Numbers.join(pieces)

    def _block(self, role: str) -> Block | None:
        found, heading = [found for found in self._fields if found.role == role], self._headings.get(role)
        if heading:
            return Block(self._numbers(role), heading.span, heading.name)
        return Block(self._numbers(role), found[0].span, found[0].keyword) if found else None

    def _listing(self, role: str) -> Listing[Any] | None:
        found, heading = [found for found in self._fields if found.role == role], self._headings.get(role)
        items: list[Value[Any] | None] = []
        for leaf in (field.content if isinstance(field.content, Leaf) else None for field in found):
            if role == "class_size":
                items.append(self.value_of(leaf, "int", "the class size"))
            else:
                items.append(Value(decode(leaf.text), leaf.span) if leaf else None)
                self._numeric_names &= leaf is None or (leaf.terminal is not None and leaf.terminal.is_number)
        if heading and heading.name:
            return Listing(tuple(items), heading.span.to(found[-1].span) if found else heading.span, heading.name)
        return Listing(tuple(items), found[0].span) if found else None

    def _table(self, name: str) -> Table:
        blocks = [rows for rows in self._blocks if rows.name == name]
        if loose := [row for row in self._loose if row[0] == name]:
            blocks += [self._gathered(name, group) for group in self._between_headers(loose, blocks)]
        blocks.sort(key=lambda rows: int(rows.starts[0]) if len(rows) else 0)
        heading = self._headings.get(name)
        first = next((rows.row_span(0) for rows in blocks if len(rows)), self._start)
        return Table(
            tuple(blocks), vocabulary.ROWS[name], heading.span if heading else first, conventions=self._conventions
        )

    def _between_headers(self, loose: list[Any], blocks: list[Rows]) -> list[list[Any]]:
        """Rows that Lark read one by one, in groups with no run between them."""
        starts = sorted(int(rows.starts[0]) for rows in blocks if len(rows))
        groups: dict[int, list[Any]] = {}
        for row in loose:
            groups.setdefault(int(np.searchsorted(starts, row[1].start)), []).append(row)
        return list(groups.values())

    def _gathered(self, name: str, loose: list[tuple[str, Span, list[_Field]]]) -> Rows:
        rows, places = GrowingRows(_FIELDS), {}
        for _, span, fields in loose:
            values: dict[str, list[Any]] = {}
            edges: dict[str, list[tuple[int, int]]] = {}
            for found in fields:
                leaf = found.content if isinstance(found.content, Leaf) else None
                value = self.value_of(leaf, _FIELDS.get(found.role, "int"), found.role)
                values.setdefault(found.role, []).append(value and value.value)
                edges.setdefault(found.role, []).append((found.span.start, found.span.end))
            values = {role: row for role, row in values.items() if role in _FIELDS}
            rows.add_row(span.start, None if any(None in row for row in values.values()) else values)
            places[span.start] = edges

        def where(start: int) -> Places:
            return {role: indices(found) for role, found in places[start].items()}

        return rows.finish(name, self.context.source, self.context.grammar.rewritten.parts.get(name, ()), where)

    def _kernel(self) -> KernelNode | None:
        stated = self._stated.get("kernel")
        if stated is None:
            kinds = [kind for kind in vocabulary.KERNELS if kind in self._spelling]
            if len(kinds) != 1:
                return None
            stated = Value(kinds[0], self._start, kinds[0])
        offered = spelling.kernel_parameters(self.context.grammar.written, stated.value)
        defaults: dict[str, Any] = {"gamma": 1.0, "coef0": 0.0} if stated.value in ("polynomial", "sigmoid") else {}
        defaults = {name: value for name, value in defaults.items() if name not in offered}
        if "gamma_defaults_to_auto" in self._conventions and stated.value in ("rbf", "polynomial", "sigmoid"):
            defaults["gamma"] = "auto"
        parameters = {name: self._stated[name] for name in vocabulary.KERNEL_PARAMETERS if name in self._stated}
        return KernelNode(
            stated.value, stated.span, stated.name, parameters, defaults, is_partial=self.context.is_partial
        )

    def _model(self) -> ModelNode:
        words = self._spelling
        row = next((name for name in ("support_vector", "weight_vector") if name in words), None)
        vectors = self._table(row) if row else None
        names, sizes = self._listing("class_name"), self._listing("class_size")
        if vectors is not None and "class_size" not in words and row == "support_vector":
            names, sizes = _classes_from_rows(vectors, names)
        task = self._stated.get("task")
        if task is None and "task" not in words:
            has_classes = words.keys() & {"class_name", "class_size", "nb_classes"}
            only = next(
                (name for name in vocabulary.TASKS if name in words), "classification" if has_classes else "score"
            )
            task = Value(only, self._start, only)
        numeric = {"numeric_class_names": names.span} if names and self._numeric_names else {}
        blocks = {role: block for role in vocabulary.NOUNS if (block := self._block(role))}
        body = (
            vectors.span
            if vectors is not None
            else next((blocks[r].span for r in ("weight", "number", "value") if r in blocks), self._start)
        )
        parameters: Mapping[str, Any] = (
            {words["task"]: task.name} if task and words.get("task", " ").isidentifier() else {}
        )
        return ModelNode(
            body,
            task,
            self._kernel(),
            {name: self._stated[name] for name in vocabulary.COUNTS if name in self._stated},
            self._stated.get("bias"),
            names,
            sizes,
            blocks,
            vectors,
            {**self._conventions, **numeric},
            words,
            parameters,
            self.context.is_partial,
        )


def _classes_from_rows(vectors: Table, names: Listing[str] | None) -> tuple[Listing[str] | None, Listing[int] | None]:
    """Where a format declares no sizes, its classes head their vectors, or each vector's line names its own."""
    starts = np.concatenate([indices(), *(rows.starts for rows in vectors.blocks)])
    if names is None and vectors.has("class_name") and not any(rows.damaged.any() for rows in vectors.blocks):
        heads, last = [], None
        for rows in (rows for rows in vectors.blocks if "class_name" in rows.columns):
            words = rows.columns["class_name"].values
            for place in np.flatnonzero(np.append(words[0] != last, words[1:] != words[:-1])):
                heads.append(Value(decode(words[place]), rows.span("class_name", int(place))))
            last = words[-1]
        names = Listing(tuple(heads), heads[0].span)
        edges = np.searchsorted(starts, [head.span.start for head in heads], "right") - 1
    elif names and len(starts) and names.items and (final := names.items[-1]) and final.span.start > starts[0]:
        edges = np.searchsorted(starts, [name.span.start for name in names.items if name])
    else:
        return names, None
    counts = iter(np.diff(edges, append=len(starts)).tolist())
    return names, Listing(tuple(Value(next(counts), name.span) if name else None for name in names.items), names.span)
