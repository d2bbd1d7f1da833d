"""Says whether the lexer is sure to find the same token in each round, whatever the numbers and blanks around it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar.regexes import Group, NotPlain, OneByte, Parsed, Part, Repetition
from ovoparse.syntax.grammar.terminals import Terminal
from ovoparse.syntax.parser.lexer import is_fallback
from ovoparse.syntax.parser.tables import StackState

NUMBER_BYTES = frozenset(b"0123456789+-.eE")


class Place(NamedTuple):
    """One of these bytes, or if it `repeats` any number of them. A list of places is the *outline* of many texts."""

    members: frozenset[int]
    repeats: bool = False


class Rivals(NamedTuple):
    """What else the parser could take in place of a token. A run goes before any terminal if it fits."""

    terminals: Sequence[Terminal]
    runs: Sequence[Terminal]
    """The terminal that each run starts with."""


def rivals_of(key: str, stacks: Iterable[StackState], grammar: Grammar) -> Rivals:
    """The rivals of the token `key` in the stacks that the parser went through where it starts."""
    lexer = grammar.lexer
    keys = {other for stack in stacks for other in stack.moves} - {key}
    runs = [grammar.rewritten.runs[other] for other in keys & grammar.rewritten.runs.keys()]
    if any(run.is_rows for run in runs):
        raise NotPlain("a row of one line could stand here")
    return Rivals(
        terminals=[*(lexer.terminals[other] for other in keys & lexer.terminals.keys()), *lexer.comments],
        runs=[lexer.terminals[run.mark or run.number] for run in runs],
    )


def require_no_rival_for_number(terminal: Terminal, rivals: Rivals) -> None:
    """Where `INTEGER` and `NUMBER` both fit, one number may lead the parser another way than the next."""
    openings = terminal.first_bytes & NUMBER_BYTES
    strong = [rival for rival in rivals.terminals if rival.priority >= terminal.priority]
    if is_fallback(terminal) or any(rival.first_bytes & openings for rival in (*strong, *rivals.runs)):
        raise NotPlain(f"something else could take the text of {terminal.name}")


def depends_on_next_byte(text: bytes, next_byte: bytes, terminal: Terminal, rivals: Rivals) -> bool:
    """Whether a fixed text could be lexed otherwise before another byte. Raises `NotPlain` if later ones count too."""
    strong = [rival for rival in rivals.terminals if rival.priority >= terminal.priority]
    for rival in strong:
        loses_tie = terminal.is_literal and not rival.is_literal and rival.priority == terminal.priority
        if not loses_tie and rival.takes(text):
            raise NotPlain(f"only the text after {terminal.name} tells it from {rival.name}")

    contenders = [terminal, *strong, *rivals.runs]
    if not any(_reads_past(contender, text) for contender in contenders):
        return False
    if any(_reads_past(contender, text + next_byte) for contender in contenders):
        raise NotPlain(f"the text after {terminal.name} could be a part of it")
    return True


@lru_cache(1024)
def _reads_past(terminal: Terminal, text: bytes) -> bool:
    """Whether a match that starts with the text may look at what follows it."""
    return len(text) + 1 in _ends(terminal.parts, outline_of(text), {0})


def outline_of(text: bytes) -> list[Place]:
    return [Place(frozenset({byte})) for byte in text]


def without_hopeless(rivals: Rivals, outline: Sequence[Place]) -> Rivals:
    """Leaves out the terminals that match the start of no text with this outline, however it goes on."""
    return rivals._replace(terminals=[rival for rival in rivals.terminals if _ends(rival.parts, outline, {0})])


def _ends(parts: Parsed, outline: Sequence[Place], starts: set[int]) -> set[int]:
    """Where matches can end, by Thompson's simulation of all at once. One that outruns the text ends 1 behind it."""
    for part in parts:
        if starts:
            starts = _ends_of_part(part, outline, starts)
    return starts


def _ends_of_part(part: Part, outline: Sequence[Place], starts: set[int]) -> set[int]:
    if isinstance(part, OneByte):
        return {end for start in starts for end in _after_byte(part.members, outline, start)}
    if isinstance(part, Group):
        return {end for choice in part.choices for end in _ends(choice, outline, starts)}
    if not isinstance(part, Repetition):
        # An assertion may look anywhere.
        return {len(outline) + 1}
    # Other bounds than those of `?` and `+` are ignored, which at worst finds too many ends.
    ends = set() if part.least else set(starts)
    while starts := _ends(part.item, outline, starts) - ends:
        ends |= starts
        if part.most == 1:
            break
    return ends


def _after_byte(members: frozenset[int], outline: Sequence[Place], start: int) -> Iterator[int]:
    for index in range(start, len(outline)):
        place = outline[index]
        if not members.isdisjoint(place.members):
            yield index if place.repeats else index + 1
        if not place.repeats:
            return
    yield len(outline) + 1
