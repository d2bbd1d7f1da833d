"""The regular expressions of a lexer: each terminal's own, and the rule for where a token or a word may end."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property

from ovoparse.diagnostics.source import NEWLINE
from ovoparse.syntax.grammar.ebnf import Terminal
from ovoparse.syntax.grammar.regexes import byte_class

_LETTERS_AND_DIGITS = frozenset(byte for byte in range(256) if bytes([byte]).isalnum() or not bytes([byte]).isascii())
"""Every byte outside ASCII counts as part of a letter."""
WORD_BYTES = _LETTERS_AND_DIGITS | frozenset(b"_.")
"""The bytes of words and numbers. Two tokens cannot meet between two of them."""

Match = Callable[[bytes, int, int], re.Match[bytes] | None]
"""Matches data from a position up to an end, as `re.Pattern.match` does."""


class Patterns:
    """Each is compiled when it is first needed, which keeps the start quick."""

    def __init__(
        self, terminals: Mapping[str, Terminal], comments: tuple[Terminal, ...], blanks: frozenset[int]
    ) -> None:
        self._terminals = terminals
        self._comments = comments
        self._blanks = blanks
        self._matches: dict[str, Match] = {}

    def match(self, key: str) -> Match:
        """Matches a terminal, but only where it ends as a token may."""
        if key not in self._matches:
            self._matches[key] = re.compile(self._token_regex(self._terminals[key])).match
        return self._matches[key]

    def lazy_match(self, key: str) -> Match:
        """Like `match`. But most keywords never occur in a file, and compiling them all would slow the start."""
        terminal = self._terminals[key]
        keyword = terminal.string
        # A flag such as "ignore case" lets a keyword match other bytes than its own.
        if not keyword or terminal.regex.startswith(b"(?"):
            return self.match(key)

        def match_keyword(data: bytes, start: int, end: int) -> re.Match[bytes] | None:
            if data.startswith(keyword, start):
                return self.match(key)(data, start, end)
            return None

        return match_keyword

    def _token_regex(self, terminal: Terminal) -> bytes:
        regex = terminal.regex
        # A fixed text that is written as a pattern, and not in quotes, may be the prefix of a longer word.
        is_prefix = terminal.string is None and terminal.literal is not None
        if not is_prefix:
            regex = b"(?:%b)%b" % (regex, self._ending_regex(terminal))
        if terminal.no_space_before:
            # The terminal's own pattern rules out blanks and tabs, but a carriage return is a blank too.
            regex = b"(?<!\r)" + regex
        return regex

    def _ending_regex(self, terminal: Terminal) -> bytes:
        """What must hold at the end of a token. Without it, "1.2.3" would pass for two numbers."""
        if terminal.string and terminal.string.startswith(b"#"):
            # A keyword that looks like a comment may be followed by anything, so long as no word is cut in two.
            return b"(?:(?![A-Za-z])|(?<![A-Za-z]))"
        if terminal.is_number:
            return self._before_boundary
        after_punctuation = b"(?<!%b)" % byte_class(WORD_BYTES).encode()
        return b"(?:%b|%b)" % (self._before_boundary, after_punctuation)

    @cached_property
    def _before_boundary(self) -> bytes:
        """A lookahead for whitespace, the end of the text, or a token that needs no blank before it."""
        boundaries = [byte_class(self._blanks | {NEWLINE}).encode(), rb"\Z"]
        for terminal in self._adjoining:
            if terminal.literal:
                boundaries.append(re.escape(terminal.literal))
            else:
                boundaries.append(byte_class(terminal.first_bytes).encode())
        return b"(?=%b)" % b"|".join(boundaries)

    @cached_property
    def _adjoining(self) -> list[Terminal]:
        """The terminals that can follow a word with no blank between."""
        everything = (*self._terminals.values(), *self._comments)
        return [terminal for terminal in everything if terminal.no_space_before or not _starts_as_word(terminal)]

    @cached_property
    def separators(self) -> frozenset[int]:
        """The bytes at which a word ends."""
        separators = set(b" \t\n") | self._blanks
        for terminal in self._adjoining:
            if not joins_words(terminal) and not _starts_as_word(terminal):
                separators |= terminal.first_bytes
        # These start numbers and keywords, so they are a part of the word.
        return frozenset(separators - set(b"+-.@"))

    @cached_property
    def word(self) -> re.Pattern[bytes]:
        """Matches up to the next separator."""
        other_bytes = frozenset(range(256)) - self.separators
        return re.compile(f"{byte_class(other_bytes)}*".encode())


def joins_words(terminal: Terminal) -> bool:
    """Whether a terminal allows no blank on either side, as the colon in "3:0.5" does."""
    return terminal.no_space_before and terminal.no_space_after


def _starts_as_word(terminal: Terminal) -> bool:
    return not terminal.first_bytes.isdisjoint(_LETTERS_AND_DIGITS)
