"""A grammar as plain nodes, with its templates applied and its imports resolved."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cached_property

from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.grammar import regexes


class Kind(StrEnum):
    """What a field's text is converted to. A plug-in may pass the plain string, so compare with `==`."""

    FLOAT = auto()
    INT = auto()
    TEXT = auto()


JOINED = "number"
"""The role of numbers whose fields stand side by side, so that only a count can tell them apart."""
_NUMBER = re.compile(rb"(?i)[+-]?(?:(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[+-]?[0-9]+)?|nan|inf|infinity)")
_LEFT, _RIGHT = rb"(?<![ \t])", rb"(?![ \t])"


@light_dataclass
class Roles:
    """The rule names that mean something to the caller: fields, the rows that hold them, and their titles."""

    fields: Mapping[str, Kind]
    rows: frozenset[str]
    titles: Mapping[str, str]


@dataclass(frozen=True)
class Terminal:
    """A `mark` is punctuation or a keyword, and carries no value. `string` is the text of a quoted one."""

    name: str = field(compare=False)
    regex: bytes
    priority: int = 0
    is_literal: bool = False
    string: bytes | None = None

    @cached_property
    def _parsed(self) -> tuple[bool, regexes.Parsed, bool]:
        return regexes.parse(self.regex)

    @property
    def no_space_before(self) -> bool:
        return self.string is None and self._parsed[0]

    @property
    def no_space_after(self) -> bool:
        return self.string is None and self._parsed[2]

    @property
    def parts(self) -> regexes.Parsed:
        return self._parsed[1]

    @cached_property
    def literal(self) -> bytes | None:
        return self.string or regexes.literal(self.parts)

    @cached_property
    def alphabet(self) -> regexes.Bytes:
        return regexes.alphabet(self.parts)

    @cached_property
    def first_bytes(self) -> regexes.Bytes:
        return frozenset(self.string[:1]) if self.string else regexes.first_bytes(self.parts)[0]

    @cached_property
    def is_newline(self) -> bool:
        return bool(self.first_bytes & {10, 13}) and self.takes(b"\n") and not self.takes(b"x")

    @property
    def has_value(self) -> bool:
        return not self.is_literal and not self.is_newline

    @cached_property
    def is_number(self) -> bool:
        """Whether it reads numbers, even if it insists on a point, a sign, an exponent or so many digits."""
        if self.is_literal or self.takes(b"x"):
            return False
        return self.takes(b"1") or (bool(self.examples) and all(map(_NUMBER.fullmatch, self.examples)))

    @cached_property
    def examples(self) -> list[bytes]:
        """Some texts that it takes, with digits wherever it allows them."""
        return [text for text in regexes.examples(self.parts) if self.takes(text)]

    @property
    def takes_fractions(self) -> bool:
        return not self.alphabet.isdisjoint(b".,")

    @cached_property
    def is_only_number(self) -> bool:
        """Whether it has no letters but those of an exponent, `nan` and `infinity`."""
        return self.is_number and self.takes(b"1") and self.alphabet <= frozenset(b"0123456789+-.eEnNaAiIfFtTyY")

    @property
    def looks_around(self) -> bool:
        return self.string is None and re.search(rb"\(\?<?[=!]|\\[bB]", self.regex) is not None

    @property
    def is_quoted(self) -> bool:
        return self.first_bytes <= frozenset(b"\"'")

    @cached_property
    def is_comment(self) -> bool:
        """Whether it opens with one sign and takes the rest of the line."""
        return len(self.first_bytes) == 1 and self.alphabet == regexes.ALL - {10}

    @property
    def is_keyword(self) -> bool:
        return self.string is not None and re.search(rb"[A-Za-z\x80-\xff]", self.string) is not None

    def takes(self, text: bytes) -> bool:
        return re.fullmatch(self.regex, text) is not None

    def spelt(self, text: bytes) -> "Terminal":
        """The same mark with another text."""
        regex = _LEFT * self.no_space_before + re.escape(text) + _RIGHT * self.no_space_after
        return replace(self, regex=regex, string=self.string and text)

    def without(self, text: bytes) -> "Terminal":
        return replace(self, regex=regexes.explicit(self.parts, frozenset(text)).encode())


@dataclass(frozen=True)
class Term:
    key: str


@dataclass(frozen=True)
class Ref:
    key: str


@dataclass(frozen=True)
class Seq:
    items: tuple["Node", ...]


@dataclass(frozen=True)
class Alt:
    items: tuple["Node", ...]


@dataclass(frozen=True)
class Repeat:
    item: "Node"
    least: int
    most: int | None


@dataclass(frozen=True)
class Times:
    """`item` as many times as the rule named `count` last said."""

    item: "Node"
    count: str


Node = Term | Ref | Seq | Alt | Repeat | Times


@dataclass(frozen=True)
class Rule:
    """`name` has no import prefix. A rule without one leaves no node in the tree."""

    name: str
    body: Node
    written: str
    priority: int | None = None


@light_dataclass
class Ebnf:
    start: str
    rules: Mapping[str, Rule]
    terminals: Mapping[str, Terminal]
    ignored: tuple[Terminal, ...]

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(rule.name for rule in self.rules.values() if rule.name)

    def walk(self, node: Node, skipped: Iterable[str] = ()) -> Iterator[Node]:
        """The node and all that it can reach, each rule once, but for what is in the `skipped` rules."""
        seen, waiting = set(skipped), [node]
        while waiting:
            yield (node := waiting.pop())
            match node:
                case Seq(items) | Alt(items):
                    waiting += reversed(items)
                case Repeat(item) | Times(item):
                    waiting.append(item)
                case Ref(key) if key not in seen:
                    seen.add(key)
                    waiting.append(self.rules[key].body)

    def terminals_in(self, name: str) -> list[Terminal]:
        """The terminals with a value in the rules of one name."""
        nodes = (node for rule in self.rules.values() if rule.name == name for node in self.walk(rule.body))
        found = (self.terminals[node.key] for node in nodes if isinstance(node, Term))
        return [terminal for terminal in found if not terminal.is_literal]

    def is_recursive(self, key: str) -> bool:
        return Ref(key) in self.walk(self.rules[key].body)
