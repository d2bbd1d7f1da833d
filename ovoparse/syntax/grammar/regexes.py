"""Looks inside a terminal's regular expression, and spells it so that Python and RE2 read it alike.

Only this module uses `re._parser`, which Python does not document. `parse` turns its output into the plain parts
below, and everything else works on those.
"""

import re
from collections.abc import Iterable
from re import _parser
from typing import Any, NamedTuple

Bytes = frozenset[int]

ALL: Bytes = frozenset(range(256))
NEWLINE = ord("\n")

TOO_LARGE = "its counted repetitions make a pattern that is too large"

_RE2_MOST_REPEATS = 1000
"""RE2 refuses a larger bound in `{least,most}`."""
_CATEGORIES = {"DIGIT": rb"\d", "SPACE": rb"\s", "WORD": rb"\w"}

# Examples multiply with each choice and each bound, so both their number and their length are limited.
_MOST_EXAMPLES = 64
_LONGEST_EXAMPLE = 2000
_NUMBER_BYTES = b"1023456789.-+e"
"""An example takes the first of these that a class has, so that it is a number wherever it can be."""
_WORD_LETTERS = b"xX"
"""A class with one of these is for words, whatever digits it has too, and gets a second example to show it."""


class NotPlain(Exception):
    """Why something cannot be read on the bulk path."""


class OneByte(NamedTuple):
    """A character, a class or a dot. `written` is the character, where it is one."""

    members: Bytes
    written: int | None = None


class Group(NamedTuple):
    """Brackets or a choice. An atomic group is not `plain`, since RE2 has none."""

    choices: tuple["Parsed", ...]
    is_plain: bool = True


class Repetition(NamedTuple):
    """`most` is None if there is no limit. A lazy or possessive repetition is not `plain`."""

    item: "Parsed"
    least: int
    most: int | None
    is_plain: bool


class Assertion(NamedTuple):
    """A lookaround, an anchor or a back-reference. What it demands is not analysed, except for a blank beside it."""

    forbids_blank_before: bool = False
    forbids_blank_after: bool = False


Part = OneByte | Group | Repetition | Assertion
Parsed = tuple[Part, ...]
"""Parts that match one after the other."""


class Expression(NamedTuple):
    """A whole pattern. `(?<![ \\t])` at its start and `(?![ \\t])` at its end are flags here, and not among `parts`."""

    parts: Parsed
    no_space_before: bool
    no_space_after: bool


# ---- From Python's parse tree to plain parts


def parse(regex: bytes) -> Expression:
    parts = _parts(_parser.parse(regex), ignores_case=False)
    no_space_before = bool(parts) and isinstance(parts[0], Assertion) and parts[0].forbids_blank_before
    if no_space_before:
        parts = parts[1:]
    no_space_after = bool(parts) and isinstance(parts[-1], Assertion) and parts[-1].forbids_blank_after
    if no_space_after:
        parts = parts[:-1]
    return Expression(parts, no_space_before, no_space_after)


def _parts(operations: Any, *, ignores_case: bool) -> Parsed:
    return tuple(_part(opcode.name, argument, ignores_case=ignores_case) for opcode, argument in operations)


def _part(opcode: str, argument: Any, *, ignores_case: bool) -> Part:
    match opcode:
        case "LITERAL":
            return OneByte(_members(opcode, argument, ignores_case=ignores_case), written=argument)
        case "NOT_LITERAL" | "ANY" | "IN":
            return OneByte(_members(opcode, argument, ignores_case=ignores_case))
        case "SUBPATTERN":
            _number, added_flags, _removed_flags, inside = argument
            ignores_case |= bool(added_flags & re.IGNORECASE)
            return Group((_parts(inside, ignores_case=ignores_case),))
        case "BRANCH":
            _, choices = argument
            return Group(tuple(_parts(choice, ignores_case=ignores_case) for choice in choices))
        case "ATOMIC_GROUP":
            return Group((_parts(argument, ignores_case=ignores_case),), is_plain=False)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, inside = argument
            if most == _parser.MAXREPEAT:
                most = None
            item = _parts(inside, ignores_case=ignores_case)
            return Repetition(item, least, most, is_plain=opcode == "MAX_REPEAT")
        case "ASSERT_NOT":
            direction, inside = argument
            is_blank = len(inside) == 1 and alphabet(_parts(inside, ignores_case=False)) == frozenset(b" \t")
            return Assertion(is_blank and direction < 0, is_blank and direction > 0)
    return Assertion()


def _members(opcode: str, argument: Any, *, ignores_case: bool) -> Bytes:
    """The bytes that a character, a class or a member of a class takes."""
    match opcode:
        case "LITERAL":
            return _in_either_case(bytes([argument]), ignores_case=ignores_case)
        case "NOT_LITERAL":
            return ALL - {argument}
        case "ANY":
            return ALL - {NEWLINE}
        case "RANGE":
            first, last = argument
            return _in_either_case(bytes(range(first, last + 1)), ignores_case=ignores_case)
        case "CATEGORY":
            return _category(argument.name)
        case "IN":
            listed = (_members(inner.name, value, ignores_case=ignores_case) for inner, value in argument)
            members: Bytes = frozenset().union(*listed)
            first_opcode, _ = argument[0]
            return ALL - members if first_opcode.name == "NEGATE" else members
    return frozenset()


def _in_either_case(text: bytes, *, ignores_case: bool) -> Bytes:
    if ignores_case:
        return frozenset(text + text.lower() + text.upper())
    return frozenset(text)


def _category(name: str) -> Bytes:
    """The bytes of `CATEGORY_DIGIT`, `CATEGORY_NOT_SPACE` and the like."""
    pattern = _CATEGORIES[name.split("_")[-1]]
    members = frozenset(b"".join(re.findall(pattern, bytes(range(256)))))
    if "NOT" in name:
        return ALL - members
    return members


# ---- Questions about a pattern


def _inside(part: Part) -> tuple[Parsed, ...]:
    if isinstance(part, Group):
        return part.choices
    if isinstance(part, Repetition):
        return (part.item,)
    return ()


def literal(parts: Parsed) -> bytes | None:
    """The one text that the parts spell, if they are all single characters."""
    text = bytearray()
    for part in parts:
        if not isinstance(part, OneByte) or part.written is None:
            return None
        text.append(part.written)
    return bytes(text) or None


def alphabet(parts: Parsed) -> Bytes:
    """Every byte that a match can hold."""
    found: set[int] = set()
    for part in parts:
        if isinstance(part, OneByte):
            found |= part.members
        for sequence in _inside(part):
            found |= alphabet(sequence)
    return frozenset(found)


def first_bytes(parts: Parsed) -> Bytes:
    """The bytes that a match can start with."""
    found: set[int] = set()
    for part in parts:
        if isinstance(part, OneByte):
            found |= part.members
        for sequence in _inside(part):
            found |= first_bytes(sequence)
        if not _can_be_empty(part):
            break
    return frozenset(found)


def _can_be_empty(part: Part) -> bool:
    if isinstance(part, Assertion) or (isinstance(part, Repetition) and part.least == 0):
        return True
    return any(all(map(_can_be_empty, sequence)) for sequence in _inside(part))


def examples(parts: Parsed) -> list[bytes]:
    """A few short texts of a pattern: each choice and each option, taken and left. Assertions are passed over."""
    texts = [b""]
    for part in parts:
        tails = _examples_of_part(part)
        texts = [head + tail for head in texts for tail in tails]
        # An even sample keeps every part's choices in play.
        stride = len(texts) // _MOST_EXAMPLES + 1
        texts = texts[::stride]
    return texts


def _examples_of_part(part: Part) -> list[bytes]:
    if isinstance(part, OneByte):
        return _examples_of_class(part.members)
    inside = [text for sequence in _inside(part) for text in examples(sequence)]
    if not isinstance(part, Repetition):
        return inside or [b""]
    if part.least == 0:
        return [b"", *inside]
    longest = max(map(len, inside), default=0)
    if part.least * longest > _LONGEST_EXAMPLE:
        return []
    return [text * part.least for text in inside]


def _examples_of_class(members: Bytes) -> list[bytes]:
    preferred = [byte for byte in _NUMBER_BYTES if byte in members] or sorted(members)
    letters = [byte for byte in _WORD_LETTERS if byte in members]
    return [bytes([byte]) for byte in preferred[:1] + letters[:1]]


# ---- From plain parts back to a pattern


def byte_class(members: Iterable[int]) -> str:
    """A class of exactly these bytes."""
    ranges: list[range] = []
    for byte in sorted(members):
        start = byte
        if ranges and ranges[-1].stop == byte:
            start = ranges.pop().start
        ranges.append(range(start, byte + 1))
    if not ranges:
        # There is no empty class, so this is the complement of the full one.
        return "[^\\x00-\\xff]"
    return "[" + "".join(map(_spell_range, ranges)) + "]"


def _spell_range(members: range) -> str:
    if len(members) == 1:
        return f"\\x{members[0]:02x}"
    return f"\\x{members[0]:02x}-\\x{members[-1]:02x}"


def explicit(parts: Parsed, without: Bytes = frozenset()) -> str:
    """The pattern with every class spelt out in bytes, less those `without`. Raises `NotPlain` for what RE2 lacks."""
    return "".join(_spell_part(part, without) for part in parts)


def _spell_part(part: Part, without: Bytes) -> str:
    if isinstance(part, OneByte):
        return byte_class(part.members - without)
    if isinstance(part, Assertion) or not part.is_plain:
        raise NotPlain("uses a lookaround, an anchor, a back-reference or a lazy repetition")
    choices = "|".join(explicit(sequence, without) for sequence in _inside(part))
    if isinstance(part, Repetition):
        return f"(?:{choices}){times(part.least, part.most)}"
    return f"(?:{choices})"


def times(least: int, most: int | None) -> str:
    """The quantifier for these bounds."""
    if most is None:
        return f"{{{least},}}"
    if most > _RE2_MOST_REPEATS:
        raise NotPlain(f"repeats something a fixed number of times above {_RE2_MOST_REPEATS:,}")
    return f"{{{least},{most}}}"
