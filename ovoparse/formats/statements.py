"""What a file states in the vocabulary's terms, noted phrase by phrase."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ovoparse import vocabulary
from ovoparse.ast import Numbers, Repetition, Rows, Value
from ovoparse.diagnostics import Report, Source, Span
from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import quote
from ovoparse.formats.phrase import Phrase
from ovoparse.syntax.cursor import Leaf, Loop
from ovoparse.syntax.ebnf import Kind
from ovoparse.syntax.values import convert, report_unconvertible


class Field(NamedTuple):
    """One value of a role, or a run of them. `content` is None where recovery made it up."""

    role: str
    span: Span
    content: Numbers | Leaf | None
    keyword: str = ""


class LooseRow(NamedTuple):
    """A row that is in no run."""

    name: str
    span: Span
    fields: list[Field]


class Statements:
    """`keys` has what a file can state once, and `headings` the keyword of each list, by its item's role."""

    def __init__(self, format: str, spelling: Mapping[str, str], source: Source, report: Report) -> None:
        self._format, self.spelling, self._report = format, spelling, report
        self.start = Span(source, source.start, source.start)
        self.keys: dict[str, Value[Any]] = {}
        self.headings: dict[str, Value[str]] = {}
        self.conventions: dict[str, Span] = {}
        self.fields: list[Field] = []
        self.runs: list[Rows] = []
        self.loose: list[LooseRow] = []
        self.repetitions: list[Repetition] = []
        self.is_unsupported = self.has_unread = False

    def note(self, phrase: Phrase) -> None:
        name = phrase.name
        for child in phrase.children:
            if isinstance(child, Leaf) and child.block is not None:
                self._note_block(child)
        if name in vocabulary.ROWS:
            if phrase.span:
                self._note_row(name, phrase.span)
        elif name in vocabulary.ROLES.fields or name == "class_size":
            leaf = phrase.value
            if span := leaf.span if leaf else phrase.span:
                self.fields.append(Field(name, span, leaf, phrase.keyword if phrase.values else ""))
        elif name in vocabulary.NAMES or name.startswith(vocabulary.UNSUPPORTED):
            self._note_key(phrase)

    def value_of(self, leaf: Leaf | None, kind: Kind, name: str) -> Value[Any] | None:
        if leaf is None or leaf.guessed:
            return None
        if (value := convert(kind, leaf.text)) is None:
            report_unconvertible(kind, leaf.span, name, self._report)
            self.has_unread = True
            return None
        return Value(value, leaf.span, name)

    def _note_block(self, leaf: Leaf) -> None:
        block = leaf.block
        if isinstance(block, Rows):
            self.runs.append(block)
        elif isinstance(block, Numbers):
            self.fields.append(Field(leaf.role, leaf.span, block))
        elif isinstance(block, Loop) and block.due and block.declared:
            count = Value(block.found + block.due, block.declared.span, self.spelling.get(block.count, block.count))
            self.repetitions.append(Repetition(count, block.item, block.found))

    def _note_row(self, name: str, span: Span) -> None:
        self.loose.append(LooseRow(name, span, self._take_fields(span)))
        # A list inside a row is the row's own, and heads nothing in the file.
        self.headings = {role: head for role, head in self.headings.items() if head.span.start < span.start}

    def _take_fields(self, span: Span) -> list[Field]:
        taken = []
        while self.fields and self.fields[-1].span.start >= span.start:
            taken.append(self.fields.pop())
        return taken[::-1]

    def _note_key(self, phrase: Phrase) -> None:
        name, first = phrase.name, next(phrase.leaves(), None)
        span, word = phrase.span or self.start, self.spelling.get(name, name)
        opening = first.span if first else span
        if first and first.guessed and name not in vocabulary.CONVENTIONS:
            if name in vocabulary.LISTS:
                self._take_fields(span)
        elif name in vocabulary.CONVENTIONS:
            self.conventions[name] = span
        elif name in vocabulary.LISTS:
            self._state(self.headings, vocabulary.LISTS[name], Value(phrase.keyword, opening, phrase.keyword), span)
        elif name in vocabulary.TASKS or name in vocabulary.KERNELS:
            group = "task" if name in vocabulary.TASKS else "kernel"
            self._state(self.keys, group, Value(name, opening, phrase.keyword or name))
        elif name in vocabulary.GAMMA_WORDS:
            self._state(self.keys, "gamma", Value(vocabulary.GAMMA_WORDS[name], span, "gamma"))
        elif name == "custom" and (leaf := phrase.value):
            self._state(self.keys, name, Value(decode(leaf.text).strip(), leaf.span, name))
        elif name.startswith(vocabulary.UNSUPPORTED):
            self.is_unsupported = True
            what = name.removeprefix(vocabulary.UNSUPPORTED).replace("_", " ")
            message = f"{quote(span.text)} marks a variant of {self._format} ({what}) that ovoparse cannot read"
            self._report.add("unsupported", span, message)
        elif name not in ("task", "kernel") and (
            value := self.value_of(phrase.value, "int" if name in vocabulary.COUNTS else "float", word)
        ):
            self._state(self.keys, name, value)

    def _state(self, stated: dict[str, Value[Any]], name: str, value: Value[Any], whole: Span | None = None) -> None:
        """A key may be stated once. An untitled list may come in pieces, as a vector a class does."""
        first = stated.setdefault(name, value)
        if first is value or (whole and (not value.name or name == "support_vector")):
            return
        if whole:
            self._take_fields(whole)
        message = f"{self.spelling.get(name, name).removeprefix('a ')} is given twice"
        self._report.add("repeated-key", value.span, message, related=[(first.span, "first here")], help="delete one")
