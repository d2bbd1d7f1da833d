"""Writes the RE2 pattern of a flattened row, with blanks wherever the lexer would need or allow them.

Whether a token needs a blank before it depends on the token before. So the row is treated as an automaton whose
states are the kinds of `Ending`, and a repetition is turned into a pattern by state elimination.
"""

from collections.abc import Iterable, Mapping
from enum import StrEnum, auto

from ovoparse.syntax.bulk.ascii import CONTROLS, POINT, SPACE
from ovoparse.syntax.grammar import regexes
from ovoparse.syntax.grammar.ebnf import Alt, Node, Repeat, Seq, Term, Terminal
from ovoparse.syntax.grammar.regexes import NotPlain, byte_class
from ovoparse.syntax.parser.patterns import WORD_BYTES

_MAX_PATTERN = 20_000
"""Each optional part can double a pattern, so its length is bounded."""
_MAX_UNROLLED = 8
"""A repetition of up to so many passes is written out pass by pass. A longer one becomes `{m,n}`."""


class Ending(StrEnum):
    """How the text so far ends, which decides what may stand before the next token."""

    FREE = auto()
    """In a mark, or at the start of the row: blanks may follow."""
    WORD = auto()
    """In a word or a number: a blank must come before another word."""
    TIGHT = auto()
    """In a mark that no blank may follow."""


_ByEnding = dict[Ending, str]
"""The patterns of one piece of the rule, one for each way in which its text can end."""
_Edges = dict[tuple[Ending | None, Ending], str]
"""The pattern that leads from one state to another. None is the state before the repetition."""


class PatternWriter:
    """`terminals` has the terminal of each `Term` of the row."""

    def __init__(self, terminals: Mapping[str, Terminal], blanks: frozenset[int]) -> None:
        self._terminals = terminals
        self._blank = byte_class(blanks)
        self.loops: list[bytes] = []
        """One pass of each repetition that has been written, from the end of a word to the end of a word."""

    def row(self, body: Node) -> str:
        """The pattern of the row without its line end."""
        return _either(list(self._patterns(body, Ending.FREE).values()))

    def _patterns(self, node: Node, before: Ending) -> _ByEnding:
        match node:
            case Term(key):
                return self._token(self._terminals[key], before)
            case Seq(items):
                patterns = {before: ""}
                for item in items:
                    patterns = self._followed_by(patterns, item)
                return patterns
            case Alt(items):
                return _merged(pair for item in items for pair in self._patterns(item, before).items())
            case Repeat(item, least, None):
                once_or_more = self._once_or_more(item, before)
                if least == 0:
                    return _merged([(before, ""), *once_or_more.items()])
                return once_or_more
            case Repeat(item, least, int(most)):
                return self._bounded(item, least, most, before)
        raise TypeError(node)

    def _followed_by(self, heads: _ByEnding, item: Node) -> _ByEnding:
        return _merged(
            (ending, head + tail)
            for before, head in heads.items()
            for ending, tail in self._patterns(item, before).items()
        )

    def _bounded(self, item: Node, least: int, most: int, before: Ending) -> _ByEnding:
        if most <= _MAX_UNROLLED:
            optional = Alt((item, Seq(())))
            return self._patterns(Seq((item,) * least + (optional,) * (most - least)), before)
        # This covers only rows with at least one pass, and whose passes all end alike. The token path has the rest.
        first_passes = self._patterns(item, before)
        bounds = regexes.times(max(least, 1) - 1, most - 1)
        patterns = {}
        for ending, first in first_passes.items():
            if again := self._patterns(item, ending).get(ending):
                patterns[ending] = f"{first}(?:{again}){bounds}"
        return patterns

    def _once_or_more(self, item: Node, before: Ending) -> _ByEnding:
        """Builds the automaton in which each edge is one pass of the item, and eliminates its states."""
        first_passes = self._patterns(item, before)
        states = sorted({*self._patterns(item, Ending.FREE), *self._patterns(item, Ending.WORD)})
        edges: _Edges = {}
        for state in states:
            for ending, pattern in self._patterns(item, state).items():
                edges[state, ending] = pattern
        if one_pass := edges.get((Ending.WORD, Ending.WORD)):
            self.loops.append(one_pass.encode())
        for ending, pattern in first_passes.items():
            edges[None, ending] = pattern
        for state in states:
            _eliminate(state, edges)
        return {ending: pattern for (origin, ending), pattern in edges.items() if origin is None}

    def _token(self, terminal: Terminal, before: Ending) -> _ByEnding:
        if terminal.is_literal and (mark := terminal.literal):
            text = "".join(byte_class([byte]) for byte in mark)
            starts_word = mark[0] in WORD_BYTES - {POINT}
            ends_word = mark[-1] in WORD_BYTES and bool(terminal.string)
        else:
            # The chunk reader takes every control byte for a separator, so no field may hold one.
            # Only a field in quotes comes here with a space, which is then masked.
            text = regexes.explicit(terminal.parts, CONTROLS - {SPACE})
            starts_word = ends_word = True

        needs_blank = before == Ending.WORD and starts_word
        if before == Ending.TIGHT or terminal.no_space_before:
            if needs_blank:
                # Two words with nothing between them would be lexed as one.
                return {}
        elif needs_blank:
            text = f"{self._blank}+{text}"
        else:
            text = f"{self._blank}*{text}"

        if terminal.no_space_after:
            return {Ending.TIGHT: text}
        if ends_word:
            return {Ending.WORD: text}
        return {Ending.FREE: text}


def _eliminate(state: Ending, edges: _Edges) -> None:
    """One step of state elimination: afterwards the edges also cover every path that goes through `state`.

    With the edges `a` into the state, `b` round it and `c` out of it, the bypass is `a(?:b)*c`. The state's own
    edges stay, since the repetition may end there.
    """
    loop = ""
    if (state, state) in edges:
        loop = f"(?:{edges[state, state]})*"
    incoming = {origin: pattern + loop for (origin, target), pattern in edges.items() if target == state}
    outgoing = {target: pattern for (origin, target), pattern in edges.items() if origin == state != target}
    for origin, head in incoming.items():
        edges[origin, state] = head
    for target, tail in outgoing.items():
        edges[state, target] = loop + tail
    for origin, head in incoming.items():
        if origin == state:
            continue
        for target, tail in outgoing.items():
            choices = [head + tail]
            if direct := edges.get((origin, target)):
                choices.append(direct)
            edges[origin, target] = _either(choices)


def _merged(pairs: Iterable[tuple[Ending, str]]) -> _ByEnding:
    choices: dict[Ending, list[str]] = {}
    for ending, pattern in pairs:
        choices.setdefault(ending, []).append(pattern)
    return {ending: _either(patterns) for ending, patterns in choices.items()}


def _either(patterns: list[str]) -> str:
    if sum(map(len, patterns)) > _MAX_PATTERN:
        raise NotPlain("it has too many optional parts")
    if len(patterns) == 1:
        return patterns[0]
    return f"(?:{'|'.join(patterns)})"
