"""A terminal of a grammar, and what sort of token it stands for."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from string import ascii_lowercase

from ovoparse.syntax.grammar import regexes
from ovoparse.syntax.grammar.regexes import NEWLINE

_NUMBER = re.compile(rb"(?i)[+-]?(?:(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[+-]?[0-9]+)?|nan|inf|infinity)")
_DIGITS = frozenset(b"0123456789")
_LETTERS = frozenset(ascii_lowercase.encode())
_BYTES_OF_NUMBERS = _DIGITS | frozenset(b"+-.eE" + b"nanNAN" + b"infinityINFINITY")
_LOOKAROUND = re.compile(rb"\(\?<?[=!]|\\[bB]")
_LETTER_OF_ANY_SCRIPT = re.compile(rb"[A-Za-z\x80-\xff]")
_NO_SPACE_BEFORE = rb"(?<![ \t])"
_NO_SPACE_AFTER = rb"(?![ \t])"


@dataclass(frozen=True)
class Terminal:
    """Terminals that match the same text in the same way are equal, whatever their names."""

    name: str = field(compare=False)
    regex: bytes
    priority: int = 0
    is_literal: bool = False
    """Punctuation or a keyword, which carries no value: a quoted text, or a terminal whose name starts with `_`."""
    string: bytes | None = None
    """The text of a quoted one."""
    has_number_role: bool = field(default=False, compare=False)
    """Whether the rule of a numeric field uses it."""

    # ---- Its pattern

    @cached_property
    def _expression(self) -> regexes.Expression:
        return regexes.parse(self.regex)

    @property
    def parts(self) -> regexes.Parsed:
        return self._expression.parts

    @property
    def no_space_before(self) -> bool:
        return self.string is None and self._expression.no_space_before

    @property
    def no_space_after(self) -> bool:
        return self.string is None and self._expression.no_space_after

    @property
    def looks_around(self) -> bool:
        return self.string is None and _LOOKAROUND.search(self.regex) is not None

    @cached_property
    def literal(self) -> bytes | None:
        """Its one text, if it has just one."""
        return self.string or regexes.literal(self.parts)

    @cached_property
    def alphabet(self) -> regexes.Bytes:
        """Every byte that it can hold."""
        return regexes.alphabet(self.parts)

    @cached_property
    def first_bytes(self) -> regexes.Bytes:
        # Most terminals are keywords, and to parse the pattern of each would slow the start.
        if self.string:
            return frozenset(self.string[:1])
        return regexes.first_bytes(self.parts)

    @cached_property
    def examples(self) -> list[bytes]:
        """Some texts that it takes, with digits wherever it allows them."""
        return [text for text in regexes.examples(self.parts) if self.takes(text)]

    def takes(self, text: bytes) -> bool:
        return re.fullmatch(self.regex, text) is not None

    def overlaps(self, other: "Terminal") -> bool:
        """Whether an example of either fits both."""
        return any(self.takes(text) and other.takes(text) for text in self.examples + other.examples)

    # ---- What it stands for

    @property
    def has_value(self) -> bool:
        return not self.is_literal and not self.is_newline

    @property
    def takes_words(self) -> bool:
        """Whether it can start with any letter, as `WORD` and `NAME` do."""
        return self.first_bytes >= _LETTERS

    @property
    def takes_digits(self) -> bool:
        return not self.alphabet.isdisjoint(_DIGITS)

    @property
    def takes_fractions(self) -> bool:
        return not self.alphabet.isdisjoint(b".,")

    @cached_property
    def is_number(self) -> bool:
        """Whether its tokens are numbers. Its role says so; one with no numeric role is known by its form."""
        # `value: WORD` would take the keyword after the last value too, so it must not make a run of numbers.
        if self.is_literal or self.takes_words:
            return False
        if self.has_number_role:
            return self.takes_digits
        return bool(self.examples) and all(map(_NUMBER.fullmatch, self.examples))

    @cached_property
    def is_only_number(self) -> bool:
        """Whether it takes nothing but numbers, written freely. One that insists on `001` is for codes."""
        return self.is_number and self.alphabet <= _BYTES_OF_NUMBERS and self.takes(b"1")

    @cached_property
    def is_newline(self) -> bool:
        can_start_line_end = not self.first_bytes.isdisjoint(b"\r\n")
        return can_start_line_end and not self.takes_words and self.takes(b"\n")

    @property
    def is_quoted(self) -> bool:
        return self.first_bytes <= frozenset(b"\"'")

    @cached_property
    def is_comment(self) -> bool:
        """Whether it opens with one sign and takes the rest of the line."""
        return len(self.first_bytes) == 1 and self.alphabet == regexes.ALL - {NEWLINE}

    @property
    def is_keyword(self) -> bool:
        return self.string is not None and _LETTER_OF_ANY_SCRIPT.search(self.string) is not None

    # ---- Variants, for a format whose header chooses its delimiter

    def spelt(self, text: bytes) -> "Terminal":
        """The same literal with another text."""
        regex = re.escape(text)
        if self.no_space_before:
            regex = _NO_SPACE_BEFORE + regex
        if self.no_space_after:
            regex += _NO_SPACE_AFTER
        if self.string is None:
            return replace(self, regex=regex)
        return replace(self, regex=regex, string=text)

    def without(self, text: bytes) -> "Terminal":
        """The same terminal, but that it takes none of these bytes."""
        regex = regexes.explicit(self.parts, without=frozenset(text))
        return replace(self, regex=regex.encode())
