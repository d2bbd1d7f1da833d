"""Tokens, and the state of the parser after each."""

from collections.abc import Iterator, Mapping
from dataclasses import field, replace

from ovoparse.ast.arrays import Numbers, Rows
from ovoparse.diagnostics import Span
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.grammar.ebnf import Kind, Terminal
from ovoparse.syntax.parser.tables import Move, StackState
from ovoparse.syntax.parser.values import convert


@light_dataclass
class Loop:
    """The progress of a counted repetition, `times{item, count}`. `count` and `item` are the names of rules."""

    count: str
    item: str
    declared: "Token | None"
    """The token that states the count, if the text has one."""
    found: int = 0
    words_on_line: int = 0
    """How many words there were from the start of the last item to the end of its line."""

    @property
    def due(self) -> int | None:
        """How many items are still to come, which is negative if there were too many. None if there is no count."""
        if self.declared is None or (count := self.declared.as_count) is None:
            return None
        return count - self.found


@light_dataclass
class Token:
    """What the parser shifts: the text of a `terminal`, a whole run, or a step of a counted repetition."""

    type: str
    """Its key in the rewritten grammar."""
    span: Span
    terminal: Terminal | None = None
    text: bytes = b""
    """The text as it was intended, which differs from the span's if that has a typo."""
    is_missing: bool = False
    """Whether error recovery made it up, in which case it has no text."""
    block: Numbers | Rows | Loop | None = None
    """The arrays of a run, or the record of the counted repetition that this token ends."""
    role: str = ""
    """The name of the rule that a run repeats."""
    jumped: "tuple[Token, ...] | None" = None
    """If the parser jumped over sound text behind it, the fields of that text, each block as the token of a run."""

    @property
    def as_count(self) -> int | None:
        """Its value, if that is a whole number, even one that is written as 3.0."""
        if self.is_missing:
            return None
        whole = convert(Kind.INT, self.text)
        if isinstance(whole, int):
            return whole
        real = convert(Kind.FLOAT, self.text)
        if isinstance(real, float) and real.is_integer():
            return int(real)
        return None


@light_dataclass
class ParserState:
    """A point in the parse: the LALR stack, the place in the text, and the tokens so far.

    It never changes, and links to the one before it. So a trial costs no copy, and any earlier point can be resumed.
    """

    stack: StackState
    position: int
    token: Token | None = None
    """The token whose shift led here."""
    previous: "ParserState | None" = None
    last_significant: Token | None = None
    """The latest value or keyword. Line ends, runs and punctuation after a value are passed over."""
    seen: Mapping[str, Token] = field(default_factory=dict)
    """The last significant token of each rule that has been reduced. This is where a count finds its value."""
    loops: tuple[Loop, ...] = ()
    """The counted repetitions that are open, the innermost last."""

    def seen_at(self, move: Move) -> Mapping[str, Token]:
        """`seen`, with the rules that a move reduces. An LR parser ends a rule only on the token after it."""
        if not move.reduced or self.last_significant is None:
            return self.seen
        token = self._enclosed_value() or self.last_significant
        return {**self.seen, **dict.fromkeys(move.reduced, token)}

    def _enclosed_value(self) -> Token | None:
        """The value before the keywords that close the rule, if they are all that follows it: `<n>3</n>` counts 3."""
        for state in self.history():
            if state.token is None or state.token.terminal is None:
                return None
            if not state.token.terminal.is_literal:
                return state.token
            # `seen` is replaced where a rule ends, and a value before that is another rule's.
            if state.previous is None or state.seen is not state.previous.seen:
                return None
        return None

    def shift(self, move: Move, token: Token, position: int, loops: tuple[Loop, ...] | None = None) -> "ParserState":
        """The state after a token, at `position`. The `loops` stay as they are unless they are given."""
        if loops is None:
            loops = self.loops
        last_significant = token if self._is_significant(move, token) else self.last_significant
        return ParserState(move.target, position, token, self, last_significant, self.seen_at(move), loops)

    def skip_to(self, position: int) -> "ParserState":
        """The same state at another place in the text."""
        return replace(self, position=position)

    def history(self) -> Iterator["ParserState"]:
        """This state and all those before it, the latest first."""
        state: ParserState | None = self
        while state:
            yield state
            state = state.previous

    def tokens(self) -> list[Token]:
        """The tokens so far, in the order of the text."""
        tokens = [state.token for state in self.history() if state.token]
        tokens.reverse()
        return tokens

    def _is_significant(self, move: Move, token: Token) -> bool:
        terminal = token.terminal
        if terminal is None or terminal.is_newline:
            return False
        before = self.last_significant
        if not terminal.is_literal or move.reduced or before is None or terminal.is_keyword:
            return True
        # Punctuation that closes a rule must not hide the value before it: the count in "(3)" is 3.
        return before.terminal is not None and before.terminal.is_literal
