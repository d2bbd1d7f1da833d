"""What a rule has matched, as transformers see it."""

from collections.abc import Iterator, Sequence

from ovoparse.diagnostics import Span
from ovoparse.diagnostics.source import decode
from ovoparse.internal import internal
from ovoparse.syntax.cursor import Leaf


@internal
class Phrase:
    """`span` covers its text without a last line end, and is None if it has no text."""

    name: str
    children: Sequence["Phrase | Leaf"]
    span: Span | None

    @staticmethod
    def of(name: str, children: Sequence["Phrase | Leaf"]) -> "Phrase":
        spans = [child.span for child in children if child.span and (isinstance(child, Phrase) or _is_visible(child))]
        return Phrase(name, children, spans[0].to(spans[-1]) if spans else None)

    def leaves(self) -> Iterator[Leaf]:
        """Its tokens, without line ends."""
        waiting = list(reversed(self.children))
        while waiting:
            child = waiting.pop()
            if isinstance(child, Phrase):
                waiting += reversed(child.children)
            elif child.terminal and not child.terminal.is_newline:
                yield child

    @property
    def values(self) -> list[Leaf]:
        """The tokens that are no keyword or punctuation."""
        return [leaf for leaf in self.leaves() if leaf.terminal and not leaf.terminal.is_mark]

    @property
    def value(self) -> Leaf | None:
        """The last token with a value, or else the last token. None if recovery had to make it up."""
        leaves = list(self.leaves())
        last = (self.values or leaves)[-1:]
        return last[0] if last and not last[0].guessed and not leaves[0].guessed else None

    @property
    def keyword(self) -> str:
        """The keyword that it opens with, if any."""
        first = next(self.leaves(), None)
        return decode(first.text) if first and first.terminal and first.terminal.is_keyword else ""


def _is_visible(leaf: Leaf) -> bool:
    return not leaf.terminal.is_newline if leaf.terminal else bool(leaf.role)
