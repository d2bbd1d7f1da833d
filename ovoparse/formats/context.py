"""What a transformer is given besides the tree."""

from collections.abc import Mapping, Sequence

from ovoparse.ast import Document
from ovoparse.diagnostics import Report, Source, Span
from ovoparse.formats.spelling import spelling
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.compiled import Grammar


@light_dataclass
class Context:
    format: str
    grammar: Grammar
    source: Source
    report: Report
    is_partial: bool = False
    """Whether some of the text could not be read, so that what seems absent may only be unread."""
    earlier: Sequence[Document] = ()
    """The files that were read before this one, of the same set."""

    @property
    def start(self) -> Span:
        """The place of what the file does not spell out."""
        return Span(self.source, self.source.start, self.source.start)

    @property
    def spelling(self) -> Mapping[str, str]:
        """The format's word for each name of the vocabulary that its grammar uses."""
        return spelling(self.grammar.written)

    def word_for(self, name: str) -> str:
        return self.spelling.get(name, self.grammar.roles.as_written(str(name)))
