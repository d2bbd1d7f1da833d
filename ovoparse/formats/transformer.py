"""The shared transformer: from a parse tree whose rules have the vocabulary's names to the AST."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lark import Tree
from lark.visitors import Transformer_NonRecursive

from ovoparse.ast import Document, Value
from ovoparse.diagnostics import Report, Source
from ovoparse.formats.assembly import Assembly
from ovoparse.formats.phrase import Phrase
from ovoparse.formats.spelling import spelling
from ovoparse.formats.statements import Statements
from ovoparse.internal import internal
from ovoparse.syntax.cursor import Leaf
from ovoparse.syntax.ebnf import Kind
from ovoparse.syntax.grammar import Grammar
from ovoparse.syntax.stepper import Steer, every_run


@internal
class Context:
    """What a transformer is given besides the tree. `earlier` has the files read before, of the same set."""

    format: str
    grammar: Grammar
    source: Source
    report: Report
    is_partial: bool = False
    earlier: Sequence[Document] = ()


class FormatTransformer(Transformer_NonRecursive[Any, Any]):
    """A subclass may add a method for any rule, as with Lark, and override `finish`.

    A rule's method gets its children, and returns `self.phrase(name, children)`.
    """

    def __init__(self, context: Context) -> None:
        super().__init__(visit_tokens=False)
        self.context = context
        self._statements = Statements(context.format, spelling(context.grammar.written), context.source, context.report)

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
        if self._statements.is_unsupported:
            return None
        context = self.context
        assembly = Assembly(self._statements, context.grammar, context.report, context.is_partial)
        return self.finish(assembly.document(context.format))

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
        self._statements.note(phrase)
        return phrase

    def value_of(self, leaf: Leaf | None, kind: Kind, name: str) -> Value[Any] | None:
        """A token's value as an `int` or a `float`, or None with a report."""
        value = self._statements.value_of(leaf, kind, name)
        if self._statements.has_unread:
            self.context = replace(self.context, is_partial=True)
        return value
