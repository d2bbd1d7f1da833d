"""The leaves that the driver feeds Lark, and a place in the parse that can be returned to."""

from collections.abc import Iterator, Mapping
from dataclasses import field

from ovoparse.ast.arrays import Numbers, Rows
from ovoparse.diagnostics import Span
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.grammar.ebnf import Terminal
from ovoparse.syntax.parser.tables import Move, State
from ovoparse.syntax.parser.values import convert


@light_dataclass
class Loop:
    """A counted repetition: the count as `declared`, and how many of its `item` were `found`."""

    count: str
    item: str
    declared: "Token | None"
    found: int = 0
    words: int = 0
    """How many words the last item's line had."""

    @property
    def due(self) -> int | None:
        declared = self.declared.as_count if self.declared else None
        return None if declared is None else declared - self.found


@light_dataclass
class Token:
    """A token. `text` is what was meant, if a slip was mended. A `guessed` one was made up in recovery.

    A run is one leaf with a `block`, and so is the end of a counted repetition.
    """

    type: str
    span: Span
    terminal: Terminal | None = None
    text: bytes = b""
    guessed: bool = False
    block: Numbers | Rows | Loop | None = None
    role: str = ""

    @property
    def as_count(self) -> int | None:
        """Its value, if that is a whole number, even one that is written as 3.0."""
        if self.guessed:
            return None
        if isinstance(whole := convert("int", self.text), int):
            return whole
        real = convert("float", self.text)
        return int(real) if isinstance(real, float) and real.is_integer() else None


@light_dataclass
class ParserState:
    """`seen` has, for each rule so far, the last token before its latest end."""

    state: State
    position: int
    leaf: Token | None = None
    previous: "ParserState | None" = None
    last: Token | None = None
    seen: Mapping[str, Token] = field(default_factory=dict)
    loops: tuple[Loop, ...] = ()

    def seen_at(self, move: Move) -> Mapping[str, Token]:
        if not move.reduced or self.last is None:
            return self.seen
        return {**self.seen, **dict.fromkeys(move.reduced, self.last)}

    def then(self, move: Move, leaf: Token, position: int, loops: tuple[Loop, ...] | None = None) -> "ParserState":
        last = leaf if leaf.terminal and not leaf.terminal.is_newline else self.last
        # A mark that closes a rule does not hide the value before it.
        if last is leaf and leaf.terminal and leaf.terminal.is_literal and not move.reduced and self.last:
            last = (
                leaf
                if leaf.terminal.is_keyword or (self.last.terminal and self.last.terminal.is_literal)
                else self.last
            )
        loops = self.loops if loops is None else loops
        return ParserState(move.target, position, leaf, self, last, self.seen_at(move), loops)

    def history(self) -> Iterator["ParserState"]:
        cursor: ParserState | None = self
        while cursor:
            yield cursor
            cursor = cursor.previous

    def leaves(self) -> list[Token]:
        return [cursor.leaf for cursor in self.history() if cursor.leaf][::-1]
