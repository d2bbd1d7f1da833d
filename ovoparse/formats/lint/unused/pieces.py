"""A sound file as one series of tokens, each with the rule that uses it."""

from collections.abc import Iterator
from typing import NamedTuple

from lark import Tree

from ovoparse.diagnostics import Span
from ovoparse.formats.lint.unused.uses import using_rules
from ovoparse.syntax.bulk.rows import RowRun
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar.terminals import Terminal
from ovoparse.syntax.parser.state import Token
from ovoparse.syntax.parser.tables import END


class Piece(NamedTuple):
    """A token, or a whole run, which has no `terminal`."""

    span: Span
    terminal: Terminal | None
    rule: str
    """The rule that uses it, or else the innermost one around it that has a name."""
    is_used: bool

    @property
    def text(self) -> bytes:
        return self.span.source.data[self.span.start : self.span.end].strip()


def pieces_of(tree: Tree[Token], grammar: Grammar, *, enters_rows: bool = True) -> Iterator[Piece]:
    """To enter the runs of rows, which keep no tokens, is to read them again at the token path's speed."""
    using = using_rules(grammar.written)
    # A stack of what is left of each open rule, since a tree can be deeper than Python's calls go.
    open_rules: list[tuple[str, Iterator[Tree[Token] | Token]]] = [("", iter([tree]))]
    while open_rules:
        rule, children = open_rules[-1]
        child = next(children, None)
        if child is None:
            open_rules.pop()
        elif isinstance(child, Tree):
            open_rules.append((rule if rule in using else str(child.data), iter(child.children)))
        elif child.terminal:
            yield Piece(child.span, child.terminal, rule, is_used=rule in using)
        elif child.type in grammar.rewritten.runs:
            run = grammar.run(child.type)
            if enters_rows and isinstance(run, RowRun):
                open_rules.append((rule, _rows(child.span, run, grammar)))
            else:
                yield Piece(child.span, None, child.role, is_used=True)


def _rows(span: Span, run: RowRun, grammar: Grammar) -> Iterator[Tree[Token]]:
    source, position = span.source, span.start
    while True:
        state = grammar.automaton.start(run.rule.start)
        tokens = []
        while END not in state.moves:
            move, start, position = run.lexer.scan(state, source.data, position, span.end)
            # The rows are sound, so only empty lines and comments are left.
            if move is None:
                return
            tokens.append(Token(move.terminal, Span(source, start, position), run.lexer.terminals[move.terminal]))
            state = move.target
        yield grammar.automaton.tree(run.rule.start, tokens)
