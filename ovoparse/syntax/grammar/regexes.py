"""Looks inside a terminal's regular expression, and spells it so that Python and RE2 read it alike."""

import re
from collections.abc import Iterable, Iterator
from re import _parser
from typing import Any

Bytes = frozenset[int]
Parsed = list[tuple[Any, Any]]

ALL: Bytes = frozenset(range(256))
_CATEGORIES = {"DIGIT": rb"\d", "SPACE": rb"\s", "WORD": rb"\w"}
_MOST_EXAMPLES, _LONGEST_EXAMPLE = 64, 2000
_LIKED_BYTES = b"1023456789.-+e"
_TELLING_LETTERS = b"xX"
"""A class that has these is one of words, whatever digits it has too."""


TOO_LARGE = "its counted repetitions make a pattern that is too large"


class NotPlain(Exception):
    """Why something cannot be read the fast way."""


def parse(regex: bytes) -> tuple[bool, Parsed, bool]:
    """The expression's parts, and whether it forbids a blank before it and after it."""
    parts = list(_parser.parse(regex))
    left = bool(parts) and _forbids_blank(parts[0], -1)
    right = len(parts) > left and _forbids_blank(parts[-1], 1)
    return left, parts[left : len(parts) - right], right


def _forbids_blank(part: tuple[Any, Any], direction: int) -> bool:
    kind, argument = part
    if kind.name != "ASSERT_NOT" or argument[0] != direction or len(argument[1]) != 1:
        return False
    return alphabet(argument[1]) == frozenset(b" \t")


def literal(parts: Parsed) -> bytes | None:
    plain = parts and all(kind.name == "LITERAL" for kind, _ in parts)
    return bytes(byte for _, byte in parts) if plain else None


def _byte_set(kind: Any, argument: Any, folded: bool) -> Bytes | None:
    """The bytes that a one-byte part takes, or None for any other part."""
    match kind.name:
        case "LITERAL":
            one = bytes([argument])
            return frozenset(one.lower() + one.upper() if folded else one)
        case "NOT_LITERAL":
            return ALL - {argument}
        case "ANY":
            return ALL - {10}
        case "RANGE":
            span = bytes(range(argument[0], argument[1] + 1))
            return frozenset(span.lower() + span.upper() + span if folded else span)
        case "CATEGORY":
            found = frozenset(b"".join(re.findall(_CATEGORIES[argument.name.split("_")[-1]], bytes(range(256)))))
            return ALL - found if "NOT" in argument.name else found
        case "IN":
            members = frozenset().union(*(_byte_set(inner, value, folded) or () for inner, value in argument))
            return ALL - members if argument[0][0].name == "NEGATE" else members
    return None


def _inner(kind: Any, argument: Any, folded: bool) -> tuple[list[Parsed], bool]:
    """The sequences inside a group, a choice or a repetition."""
    if kind.name == "SUBPATTERN":
        return [argument[3]], folded or bool(argument[1] & re.IGNORECASE)
    if kind.name == "BRANCH":
        return argument[1], folded
    if kind.name == "ATOMIC_GROUP":
        return [argument], folded
    return [argument[2]] if kind.name.endswith("_REPEAT") else [], folded


def alphabet(parts: Parsed, folded: bool = False) -> Bytes:
    """Every byte that a match can hold."""

    def pieces() -> Iterator[Bytes]:
        for kind, argument in parts:
            yield _byte_set(kind, argument, folded) or frozenset()
            sequences, inside = _inner(kind, argument, folded)
            yield from (alphabet(sequence, inside) for sequence in sequences)

    return frozenset().union(*pieces())


def first_bytes(parts: Parsed, folded: bool = False) -> tuple[Bytes, bool]:
    """The bytes that a match can start with, and whether it can be empty."""
    found: Bytes = frozenset()
    for kind, argument in parts:
        if (single := _byte_set(kind, argument, folded)) is not None:
            return found | single, False
        sequences, inside = _inner(kind, argument, folded)
        starts = [first_bytes(sequence, inside) for sequence in sequences]
        found = found.union(*(first for first, _ in starts))
        optional = kind.name.endswith("_REPEAT") and argument[0] == 0
        if starts and not optional and not any(empty for _, empty in starts):
            return found, False
    return found, True


def examples(parts: Parsed) -> list[bytes]:
    """A few short texts of an expression: each choice and each option, taken and left. Lookarounds are passed over."""
    texts = [b""]
    for kind, argument in parts:
        texts = [head + tail for head in texts for tail in _examples_of_part(kind, argument)]
        # An even sample keeps every part's choices in play.
        texts = texts[:: len(texts) // _MOST_EXAMPLES + 1]
    return texts


def _examples_of_part(kind: Any, argument: Any) -> list[bytes]:
    if (single := _byte_set(kind, argument, False)) is not None:
        liked = [byte for byte in _LIKED_BYTES if byte in single] or sorted(single)
        letters = [byte for byte in _TELLING_LETTERS if byte in single]
        return [bytes([byte]) for byte in liked[:1] + letters[:1]]
    inside = [text for sequence in _inner(kind, argument, False)[0] for text in examples(sequence)]
    if not kind.name.endswith("_REPEAT"):
        return inside or [b""]
    least = argument[0]
    if least * max(map(len, inside), default=0) > _LONGEST_EXAMPLE:
        return []
    return [text * least for text in inside] if least else [b"", *inside]


def byte_class(members: Iterable[int]) -> str:
    ranges: list[list[int]] = []
    for byte in sorted(members):
        if ranges and ranges[-1][1] == byte - 1:
            ranges[-1][1] = byte
        else:
            ranges.append([byte, byte])
    inside = "".join(f"\\x{low:02x}" + (f"-\\x{high:02x}" if high > low else "") for low, high in ranges)
    return f"[{inside}]" if ranges else "[^\\x00-\\xff]"


def explicit(parts: Parsed, without: Bytes = frozenset(), folded: bool = False) -> str:
    """The expression with every class spelt out in bytes, less those `without`."""

    def spell(kind: Any, argument: Any) -> str:
        if (single := _byte_set(kind, argument, folded)) is not None:
            return byte_class(single - without)
        if kind.name not in ("SUBPATTERN", "BRANCH", "MAX_REPEAT"):
            raise NotPlain("uses a lookaround, an anchor, a back-reference or a lazy repetition")
        sequences, inside = _inner(kind, argument, folded)
        group = "(?:" + "|".join(explicit(sequence, without, inside) for sequence in sequences) + ")"
        return group + times(argument[0], argument[1]) if kind.name == "MAX_REPEAT" else group

    return "".join(spell(*part) for part in parts)


def times(least: int, most: int | None) -> str:
    if most is None or most == _parser.MAXREPEAT:
        return f"{{{least},}}"
    if most > 1000:
        raise NotPlain("repeats something a fixed number of times above 1,000")
    return f"{{{least},{most}}}"
