"""A contextual lexer: it looks only for the terminals that the parser can take next."""

import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from typing import NamedTuple

from ovoparse.diagnostics.source import NEWLINE, decode
from ovoparse.diagnostics.wording import nearest
from ovoparse.syntax.grammar.ebnf import Roles, Terminal
from ovoparse.syntax.grammar.regexes import byte_class
from ovoparse.syntax.parser.patterns import Match, Patterns
from ovoparse.syntax.parser.tables import END, Move, StackState

MAX_TOKEN = 2000
"""Bytes in a number or a name. The longest exact spelling of a double has 1,077."""
MAX_KEYWORD = 64
"""A word of this many bytes is not compared with the keywords, since edit distance takes quadratic time."""

_CARRIAGE_RETURN = ord("\r")
_LINES_SKIPPED_SINGLY = 20
"""After this many empty lines or comments in a row, it pays to compile a pattern that skips the rest at once."""

# These three are plain tuples, since one is made for each token and a named one takes several times as long.
Lexeme = tuple[Move, int, int]
"""A token's move, its start and its end."""
ScanResult = tuple[Move | None, int, int]
"""A lexeme; or no move, and twice the place of the text that fits no terminal."""
_Rank = tuple[int, int, bool]
"""A match's priority, its end, and whether it is a literal. The greatest wins."""


class Option(NamedTuple):
    """A terminal that can come next in some state."""

    match: Match
    move: Move
    terminal: Terminal
    is_bounded: bool
    """Whether `MAX_TOKEN` holds for it. Comments and other free text may be of any length."""


def is_free_text(terminal: Terminal) -> bool:
    """Whether a terminal can take several words."""
    return ord(" ") in terminal.alphabet


def is_fallback(terminal: Terminal) -> bool:
    """Whether a terminal is there to catch what nothing else takes, which a negative priority says."""
    return terminal.priority < 0


class Lexer:
    """The longest match of the highest priority wins. A word or a number must end at a blank or at punctuation."""

    def __init__(self, terminals: Mapping[str, Terminal], ignored: tuple[Terminal, ...], roles: Roles) -> None:
        self.terminals = terminals
        self.roles = roles

        whitespace = [terminal for terminal in ignored if _is_whitespace(terminal)]
        skipped = frozenset(byte for terminal in whitespace for byte in _single_bytes(terminal))
        # A carriage return is a blank in every grammar, so that Windows line ends need no rule.
        self.blanks = (skipped - {NEWLINE}) | {_CARRIAGE_RETURN}
        """The bytes that are skipped within a line."""
        self.skips_newlines = NEWLINE in skipped
        """Whether line breaks mean nothing in this grammar."""
        self.comments = tuple(terminal for terminal in ignored if terminal not in whitespace)
        """The ignored terminals that are not whitespace."""
        self.is_nested = self.skips_newlines and any(map(_closes_bracket, terminals.values()))
        """Whether brackets or tags, and not lines, give a file its structure."""

        self._patterns = Patterns(terminals, self.comments, self.blanks)
        self._match_blanks = re.compile(f"{byte_class(self.blanks)}*".encode()).match
        self._comment_matches = [(re.compile(comment.regex).match, comment.priority) for comment in self.comments]

        # These are filled as they are needed, since a file reaches few of a grammar's states.
        self._options: dict[StackState, list[Option]] = {}
        self._newlines: dict[StackState, Move | None] = {}
        self._empty_line_matches: dict[StackState, Match] = {}

    # Scanning

    def scan(self, state: StackState, data: bytes, position: int, end: int, look_ahead: bool = True) -> ScanResult:
        """The next token. With `look_ahead`, a tie between terminals is settled by the token after it."""
        after_bom = position == len(BOM_UTF8) and data.startswith(BOM_UTF8)
        at_line_start = position == 0 or data[position - 1] == NEWLINE or after_bom
        skipped_lines = 0
        while True:
            position = self.skip_blanks(data, position, end)
            if position >= end:
                return self._implied_newline(state, at_line_start), end, end

            moves, rank = self._best_matches(state, data, position, end)
            if self._comment_matches and (comment := self._winning_comment(data, position, end, rank)):
                position = comment.end()
                continue
            if rank:
                _, token_end, _ = rank
                if look_ahead and len(moves) > 1:
                    return self._break_tie(moves, data, token_end, end), position, token_end
                return moves[0], position, token_end

            # An empty line is skipped even in a grammar to which line ends matter.
            can_skip_newline = at_line_start or self.skips_newlines
            if data[position] != NEWLINE or not can_skip_newline:
                return None, position, position
            position += 1
            skipped_lines += 1
            if skipped_lines > _LINES_SKIPPED_SINGLY:
                position = self._skip_empty_lines(state, data, position, end)

    def match(self, key: str) -> Match:
        """Matches one terminal, whatever the state."""
        return self._patterns.match(key)

    def walk(self, state: StackState, text: bytes) -> list[Lexeme] | None:
        """The tokens of a whole word or a few, or None if the parser would not take them all."""
        lexemes = []
        position = 0
        while text[position:].strip():
            move, start, position = self.scan(state, text, position, len(text))
            # A fallback takes anything, so its match says nothing for the text.
            if move is None or is_fallback(self.terminals[move.terminal]):
                return None
            lexemes.append((move, start, position))
            state = move.target
        if not self.is_whole(state):
            return None
        return lexemes

    def _best_matches(self, state: StackState, data: bytes, position: int, end: int) -> tuple[list[Move], _Rank | None]:
        """The moves of the terminals that tie for the best match, and their rank."""
        best: list[Move] = []
        best_rank = None
        limit = position + MAX_TOKEN
        # One byte more than the limit tells a token that is too long from one that just fits.
        bounded_end = min(end, limit + 1)
        for match, move, terminal, is_bounded in self.options(state):
            found = match(data, position, bounded_end if is_bounded else end)
            if found is None:
                continue
            token_end = found.end()
            if token_end == position or (is_bounded and token_end > limit):
                continue
            rank = terminal.priority, token_end, terminal.is_literal
            if best_rank is None or rank > best_rank:
                best = [move]
                best_rank = rank
            elif rank == best_rank:
                best.append(move)
        return best, best_rank

    def _winning_comment(self, data: bytes, position: int, end: int, rival: _Rank | None) -> re.Match[bytes] | None:
        """The comment that starts here, unless a token of the `rival` rank matches at least as well."""
        for match, priority in self._comment_matches:
            found = match(data, position, end)
            if found and (rival is None or (priority, found.end()) > rival[:2]):
                return found
        return None

    def _break_tie(self, moves: list[Move], data: bytes, position: int, end: int) -> Move:
        """The first of the moves after which the text at `position` fits too, or else the first of all."""
        for move in moves:
            # Runs, repetitions and the end of the text are the parser's to judge, so they get the benefit of the doubt.
            if any(key not in self.terminals for key in move.target.moves):
                return move
            following, _, _ = self.scan(move.target, data, position, end, look_ahead=False)
            if following:
                return move
        return moves[0]

    def _implied_newline(self, state: StackState, at_line_start: bool) -> Move | None:
        """A last line may lack its line end, which is then supplied."""
        previous = self.terminals.get(state.entered_by)
        if at_line_start or END in state.moves or (previous and previous.is_newline):
            return None
        return self.newline(state)

    # Skipping

    def skip_blanks(self, data: bytes, position: int, end: int) -> int:
        found = self._match_blanks(data, position, end)
        return found.end() if found else position

    def skip(self, data: bytes, position: int, end: int) -> int:
        """Skip blanks and comments on one line."""
        while True:
            position = self.skip_blanks(data, position, end)
            ends = [found.end() for match, _ in self._comment_matches if (found := match(data, position, end))]
            if not ends:
                return position
            position = max(ends)

    def _skip_empty_lines(self, state: StackState, data: bytes, position: int, end: int) -> int:
        """Skip whole lines that are empty, or hold only a comment that the state has no use for."""
        if state not in self._empty_line_matches:
            self._empty_line_matches[state] = re.compile(self._empty_lines_regex(state)).match
        found = self._empty_line_matches[state](data, position, end)
        return found.end() if found else position

    def _empty_lines_regex(self, state: StackState) -> bytes:
        # A token that starts as a comment or a line end does must stop the skipping, and is left to `scan`.
        first_bytes = frozenset({NEWLINE}).union(*(comment.first_bytes for comment in self.comments))
        rivals = [option.terminal for option in self.options(state) if option.terminal.first_bytes & first_bytes]
        no_rival = b"".join(b"(?!%b)" % terminal.regex for terminal in rivals)
        blank = byte_class(self.blanks).encode()
        comment = b"|".join(comment.regex for comment in self.comments)
        # Possessive repeats and an atomic group, so that no time or memory goes to backtracking.
        return b"(?:%b*+%b(?>%b|)\n)*+" % (blank, no_rival, comment)

    # What can come next

    def options(self, state: StackState) -> list[Option]:
        """The terminals that can come next, in the order in which they win a tie."""
        if state not in self._options:
            options = [self._option(move) for key, move in state.moves.items() if key in self.terminals]
            # Of two kinds of number that tie and both lead nowhere, the wider one explains the fault better.
            options.sort(key=lambda option: not (option.terminal.is_literal or option.terminal.takes_fractions))
            self._options[state] = options
        return self._options[state]

    def newline(self, state: StackState) -> Move | None:
        """The move that ends the line, if the line can end here."""
        if state not in self._newlines:
            moves = (option.move for option in self.options(state) if option.terminal.is_newline)
            self._newlines[state] = next(moves, None)
        return self._newlines[state]

    def near_keyword(self, state: StackState, word: bytes) -> str | None:
        """The keyword that can come next and that a word is, or is a likely typo of."""
        is_number = not word.strip(b"+-.0123456789")
        if is_number or len(word) >= MAX_KEYWORD:
            return None
        terminals = [option.terminal for option in self.options(state)]
        keywords = [decode(terminal.literal) for terminal in terminals if terminal.literal and terminal.is_keyword]
        return nearest(decode(word), keywords)

    def _option(self, move: Move) -> Option:
        terminal = self.terminals[move.terminal]
        is_bounded = not terminal.is_literal and not is_free_text(terminal)
        return Option(self._patterns.lazy_match(move.terminal), move, terminal, is_bounded)

    # Words. A word is what a user would call one item, such as "3:0.5". Messages quote it, and recovery repairs it.

    def word_end(self, data: bytes, position: int) -> int:
        found = self._patterns.word.match(data, position)
        return found.end() if found else position

    def at_gap(self, data: bytes, position: int) -> bool:
        """Whether a position is between two words."""
        if not 0 < position < len(data):
            return True
        separators = self._patterns.separators
        return data[position - 1] in separators or data[position] in separators

    def is_whole(self, state: StackState) -> bool:
        """Whether a word may end here: the last token allows a blank after it, and a next one a blank before it."""
        previous = self.terminals.get(state.entered_by)
        if previous and previous.no_space_after:
            return False
        return any(key not in self.terminals or not self.terminals[key].no_space_before for key in state.moves)


def _closes_bracket(terminal: Terminal) -> bool:
    text = terminal.string or b""
    return text in (b"]", b"}", b")", b">") or text.startswith(b"</") or text.endswith(b"/>")


def _is_whitespace(terminal: Terminal) -> bool:
    """Whether an ignored terminal can be skipped byte by byte. A comment cannot: only a few of its bytes open one."""
    if terminal.is_newline:
        return True
    return terminal.alphabet <= terminal.first_bytes | {NEWLINE} and not terminal.looks_around


def _single_bytes(terminal: Terminal) -> list[int]:
    """The bytes that a terminal takes one at a time."""
    return [byte for byte in terminal.alphabet if terminal.takes(bytes([byte]))]
