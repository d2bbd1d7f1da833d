"""Finds the next token among those that the parser can take."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property

from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import a, listed, nearest, quote
from ovoparse.syntax.grammar.ebnf import Roles, Terminal
from ovoparse.syntax.grammar.regexes import byte_class
from ovoparse.syntax.parser.tables import END, Move, State

MAX_TOKEN = 2000
"""Bytes in a number or a name. The longest exact spelling of a double has 1,077."""
WORD_BYTES = frozenset(b for b in range(256) if b > 127 or bytes([b]).isalnum()) | frozenset(b"_.")

_FEW_LINES = 20
_IN_WORD = byte_class(WORD_BYTES).encode()

Match = Callable[[bytes, int, int], re.Match[bytes] | None]
Found = tuple[Move | None, int, int]
"""The move and the token's bytes; or no move, and where the text that fits none starts."""
Token = tuple[Move, int, int]


class Lexer:
    """The longest match of the highest priority wins. A word or number must end at a blank or a mark."""

    def __init__(self, terminals: Mapping[str, Terminal], ignored: tuple[Terminal, ...], roles: Roles) -> None:
        self.terminals, self.roles = terminals, roles
        blank = [t for t in ignored if t.is_newline or (t.alphabet <= t.first_bytes | {10} and not t.looks_around)]
        singles = frozenset(b for t in blank for b in t.alphabet if t.takes(bytes([b])))
        self.blanks = singles - {10} | {13}
        self.skips_newlines = 10 in singles
        self.remarks = tuple(t for t in ignored if t not in blank)
        self._remarks = [(re.compile(t.regex).match, t.priority) for t in self.remarks]
        self._skip = re.compile(f"{byte_class(self.blanks)}*".encode()).match
        self._options: dict[State, list[tuple[Match, Move, Terminal, bool]]] = {}
        self._matches: dict[str, Match] = {}
        self._idle: dict[State, Match] = {}
        self._newlines: dict[State, Move | None] = {}

    @cached_property
    def _signs(self) -> list[Terminal]:
        """The terminals that can follow a word with no blank between."""
        everything = (*self.terminals.values(), *self.remarks)
        return [t for t in everything if t.no_space_before or not _is_wordy(t)]

    @cached_property
    def _boundary(self) -> bytes:
        blank = byte_class(self.blanks | {10}).encode()
        follows = b"|".join(
            [blank, rb"\Z", *(re.escape(t.literal) if t.literal else _start_of(t) for t in self._signs)]
        )
        return b"(?=" + follows + b")"

    @cached_property
    def separators(self) -> frozenset[int]:
        """The bytes at which a word ends, for messages. A mark that is glued on both sides is inside one."""
        loose = [t for t in self._signs if not (t.no_space_before and t.no_space_after) and not _is_wordy(t)]
        return frozenset(b" \t\n").union(self.blanks, *(t.first_bytes for t in loose)) - frozenset(b"+-.@")

    @cached_property
    def _word(self) -> Callable[[bytes, int], re.Match[bytes] | None]:
        return re.compile(f"[^{byte_class(self.separators)[1:]}*".encode()).match

    def word_end(self, data: bytes, position: int) -> int:
        found = self._word(data, position)
        return found.end() if found else position

    def at_gap(self, data: bytes, position: int) -> bool:
        """Whether a position is between two words."""
        return not 0 < position < len(data) or not self.separators.isdisjoint(data[position - 1 : position + 1])

    def match(self, key: str) -> Match:
        if key not in self._matches:
            terminal = self.terminals[key]
            is_prefix = terminal.string is None and terminal.literal is not None
            ending = self._boundary if terminal.is_number else b"(?:%b|(?<!%b))" % (self._boundary, _IN_WORD)
            if (terminal.string or b"").startswith(b"#"):
                ending = b"(?:(?![A-Za-z])|(?<![A-Za-z]))"
            regex = terminal.regex if is_prefix else b"(?:%b)%b" % (terminal.regex, ending)
            # A carriage return is a blank, so no mark is glued to one.
            self._matches[key] = re.compile(b"(?<!\r)" * terminal.no_space_before + regex).match
        return self._matches[key]

    def newline(self, state: State) -> Move | None:
        if state not in self._newlines:
            self._newlines[state] = next((move for _, move, t, _ in self.options(state) if t.is_newline), None)
        return self._newlines[state]

    def options(self, state: State) -> list[tuple[Match, Move, Terminal, bool]]:
        if state not in self._options:
            moves = [(key, move, self.terminals[key]) for key, move in state.moves.items() if key in self.terminals]
            # Of two kinds of number that tie and both lead nowhere, the wider one explains better.
            moves.sort(key=lambda option: not option[2].is_literal and not option[2].takes_fractions)
            self._options[state] = [
                (self._lazy(key), move, t, not t.is_literal and 32 not in t.alphabet) for key, move, t in moves
            ]
        return self._options[state]

    def _lazy(self, key: str) -> Match:
        """Most keywords never occur in a file, and compiling them all would slow the start."""
        terminal = self.terminals[key]
        if not (string := terminal.string) or terminal.regex.startswith(b"(?"):
            return self.match(key)
        return lambda data, start, end: self.match(key)(data, start, end) if data.startswith(string, start) else None

    def skip_blanks(self, data: bytes, position: int, end: int) -> int:
        found = self._skip(data, position, end)
        return found.end() if found else position

    def skip(self, data: bytes, position: int, end: int) -> int:
        """Skip blanks and comments on one line."""
        while True:
            position = self.skip_blanks(data, position, end)
            ends = [found.end() for match, _ in self._remarks if (found := match(data, position, end))]
            if not ends:
                return position
            position = max(ends)

    def scan(self, state: State, data: bytes, position: int, end: int, look_ahead: bool = True) -> Found:
        last, lines = self.terminals.get(state.entered_by), 0
        empty_line = not position or data[position - 1] == 10 or (position == 3 and data[0] > 127)
        while True:
            position = self.skip_blanks(data, position, end)
            if position >= end:
                lacks_newline = not (empty_line or END in state.moves or (last and last.is_newline))
                return self.newline(state) if lacks_newline else None, end, end
            rank = 0, 0, False
            best: list[Move] = []
            for match, move, terminal, bounded in self.options(state):
                found = match(data, position, min(end, position + MAX_TOKEN + 1) if bounded else end)
                if found and found.end() > position and not (bounded and found.end() - position > MAX_TOKEN):
                    mine = terminal.priority, found.end(), terminal.is_literal
                    if not best or mine > rank:
                        rank, best = mine, [move]
                    elif mine == rank:
                        best.append(move)
            for match, priority in self._remarks:
                if (found := match(data, position, end)) and (not best or (priority, found.end()) > rank[:2]):
                    position = found.end()
                    break
            else:
                if len(best) > 1 and look_ahead:
                    best = [move for move in best if self._goes_on(move.target, data, rank[1], end)] or best
                if best:
                    return best[0], position, rank[1]
                if data[position] != 10 or not (empty_line or self.skips_newlines):
                    return None, position, position
                position, lines = position + 1, lines + 1
                if lines > _FEW_LINES and (found := self._idle_lines(state)(data, position, end)):
                    position = found.end()

    def _idle_lines(self, state: State) -> Match:
        """Skips whole lines that are empty, or a comment that the state has no use for."""
        if state not in self._idle:
            blanks, remarks = byte_class(self.blanks).encode() + b"*+", b"|".join(t.regex for t in self.remarks)
            starts = frozenset({10}).union(*(t.first_bytes for t in self.remarks))
            rivals = b"".join(b"(?!%b)" % t.regex for _, _, t, _ in self.options(state) if t.first_bytes & starts)
            self._idle[state] = re.compile(b"(?:%b%b(?>%b|)\n)*+" % (blanks, rivals, remarks)).match
        return self._idle[state]

    def _goes_on(self, state: State, data: bytes, position: int, end: int) -> bool:
        driven = any(key not in self.terminals for key in state.moves)
        return driven or self.scan(state, data, position, end, look_ahead=False)[0] is not None

    def is_whole(self, state: State) -> bool:
        """Whether a word may end here: no glued mark is open or due."""
        last = self.terminals.get(state.entered_by)
        free = any(key not in self.terminals or not self.terminals[key].no_space_before for key in state.moves)
        return free and not (last and last.no_space_after)

    def walk(self, state: State, text: bytes) -> list[Token] | None:
        """The tokens of a whole word or a few, if the parser takes them."""
        tokens, position = [], 0
        while text[position:].strip():
            move, start, position = self.scan(state, text, position, len(text))
            if move is None or self.terminals[move.terminal].priority < 0:
                return None
            tokens.append((move, start, position))
            state = move.target
        return tokens if self.is_whole(state) else None

    def near_keyword(self, state: State, word: bytes) -> str | None:
        terminals = [option[2] for option in self.options(state)]
        keywords = [decode(t.literal) for t in terminals if t.literal and t.is_keyword]
        return nearest(decode(word), keywords) if len(word) < 64 and word.strip(b"+-.0123456789") else None

    def role(self, move: Move) -> str | None:
        """The titled rule that a token would be the value of."""
        names = (name for after in move.target.moves.values() for name in after.reduced[:1])
        return next((name for name in names if name in self.roles.titles), None)

    def title(self, move: Move) -> str:
        terminal = self.terminals[move.terminal]
        if terminal.is_newline:
            return "the end of the line"
        if terminal.literal:
            return quote(decode(terminal.literal))
        if role := self.role(move):
            return self.roles.titles[role]
        if terminal.is_number:
            return "a number" if terminal.takes_fractions else "a whole number"
        return "a comment" if terminal.is_comment else a(terminal.name.strip("_").lower().replace("_", " "))

    def expected(self, state: State, others: Mapping[str, str]) -> str:
        """What may come next, in words. `others` has the titles of tokens that the driver feeds."""
        moves = [option[1] for option in self.options(state) if option[2].priority >= 0 and not option[2].is_comment]
        keywords = [move for move in moves if self.terminals[move.terminal].is_keyword]
        if len(keywords) > 20 or (len(keywords) > 5 and len(moves) > len(keywords)):
            moves = [move for move in moves if move not in keywords]
        titles = [self.title(move) for move in sorted(moves, key=lambda move: move is self.newline(state))]
        titles[:0] = ["a keyword"] * bool(keywords and keywords[0] not in moves)
        titles += [others[key] for key in state.moves if key in others]
        return listed(list(dict.fromkeys(titles))) or "the end of the file"


def _is_wordy(terminal: Terminal) -> bool:
    return any(bytes([b]).isalnum() or b > 127 for b in terminal.first_bytes)


def _start_of(terminal: Terminal) -> bytes:
    return byte_class(terminal.first_bytes).encode()
