"""The usual way from text to AST: the parser builds a tree, and the format's transformer makes a Document of it."""

from collections.abc import Sequence

from lark import Tree

from ovoparse.ast import Document
from ovoparse.diagnostics import Code, Report, Source
from ovoparse.formats.context import Context
from ovoparse.formats.transformer import FormatTransformer
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.grammar.loading import builtin_folder
from ovoparse.syntax.parser.parser import Parser
from ovoparse.syntax.parser.state import Token


@light_dataclass
class GrammarReader:
    """The `Reader` of every format that has a grammar. The parser keeps its state from one window to the next."""

    format: str
    parser: Parser
    transformer: type[FormatTransformer]
    earlier: Sequence[Document]
    report: Report

    def read(self, source: Source, is_last: bool = True) -> Document | None:
        tree = self.parser.read(source, is_last)
        if tree is None:
            return None
        self._check_dropped_text(tree, source)
        context = Context(
            format=self.format,
            grammar=self.parser.grammar,
            source=source,
            report=self.report,
            is_partial=self.parser.is_partial,
            earlier=self.earlier,
        )
        try:
            return self.transformer(context).build(tree)
        except Exception as error:
            # A failure of our own code is a bug, and must not be passed off as a fault of the file.
            if self.transformer.__module__.startswith("ovoparse."):
                raise
            # A plug-in may stumble on a token that recovery inserted. The syntax error behind that is reported already.
            if not self.parser.is_partial:
                self.report.add(Code.PLUGIN_FAILED, context.start, f"the {self.format} plug-in failed: {error!r}")
            return None

    def _check_dropped_text(self, tree: Tree[Token], source: Source) -> None:
        """Only for a user's grammar that is all of its format: a transformer of its own may use any text."""
        grammar = self.parser.grammar
        is_users_own = self.transformer is FormatTransformer and grammar.path.parent != builtin_folder()
        if is_users_own and not self.report.syntax_errors:
            from ovoparse.formats.lint.unused.evidence import check_dropped_text

            check_dropped_text(tree, source, grammar, self.report)
