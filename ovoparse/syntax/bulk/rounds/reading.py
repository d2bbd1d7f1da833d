"""Converts the rounds that fit a template to `Rows`, or to `Numbers` if their fields stand in no row."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast.arrays import Column, Floats, Indices, Numbers, Places, Rows, Stretch, indices
from ovoparse.diagnostics import Source, Span
from ovoparse.diagnostics.source import NEWLINE
from ovoparse.syntax.bulk import arrow, converting
from ovoparse.syntax.bulk.rounds import scanning
from ovoparse.syntax.bulk.rounds.scanning import Chunk
from ovoparse.syntax.bulk.rounds.template import Slots, Template
from ovoparse.syntax.grammar import regexes
from ovoparse.syntax.grammar.ebnf import Kind
from ovoparse.syntax.parser.state import Token
from ovoparse.system.progress import progress
from ovoparse.system.threads import ordered_map


class Rounds(NamedTuple):
    """What was read. Each of the `blocks` is a token as that of a run is."""

    number: int
    end: int
    blocks: tuple[Token, ...]


class _Converted(NamedTuple):
    """The sound rounds at the start of a chunk, and for each role a table with a line of values for each."""

    chunk: Chunk
    values: dict[str, NDArray[Any]]
    is_whole: bool


def read_rounds(template: Template, source: Source, start: int, *, limit: int | None, nb_left_out: int) -> Rounds:
    """Reads the sound rounds from `start` on, but for the last few. The text after the very last is not checked."""
    count, end = 0, start
    blocks: list[Token] = []
    for chunk, values, _ in _without_last(_sound_rounds(template, source, start, limit), nb_left_out):
        count += len(chunk)
        end = scanning.end_of_round(template, chunk, -1)
        span = Span(source, chunk.start + int(chunk.starts[0, 0]), end)
        if template.row:
            blocks.append(Token("", span, block=_rows(template, source, chunk, values), role=template.row))
            continue
        for slots in template.slots:
            if slots.kind == Kind.TEXT:
                blocks.append(Token("", span, block=_names(slots, source, chunk, values[slots.role]), role=slots.role))
            elif slots.role:
                numbers = _numbers(template, slots, chunk, values[slots.role], span)
                blocks.append(Token("", span, block=numbers, role=slots.role))
    return Rounds(count, end, tuple(blocks))


def _sound_rounds(template: Template, source: Source, start: int, limit: int | None) -> Iterator[_Converted]:
    # Where a chunk starts is known only from the one before it, so only the conversion is left to the threads.
    chunks = scanning.chunks(template, source.data, start, limit)
    with closing(ordered_map(partial(_convert, template), chunks)) as results:
        for converted in results:
            yield converted
            if not converted.is_whole:
                return
            if not source.offset:
                progress(f"reading {source.name}", converted.chunk.start, len(source.data))


def _without_last(pieces: Iterator[_Converted], nb_left_out: int) -> Iterator[_Converted]:
    """All but so many rounds at the end."""
    held: deque[_Converted] = deque()
    nb_held = 0
    for piece in pieces:
        held.append(piece)
        nb_held += len(piece.chunk)
        while nb_held - len(held[0].chunk) >= nb_left_out:
            nb_held -= len(held[0].chunk)
            yield held.popleft()
    if (nb_rounds := nb_held - nb_left_out) > 0:
        chunk, values, _ = held[0]
        values = {role: table[:nb_rounds] for role, table in values.items()}
        yield _Converted(chunk.first(nb_rounds), values, is_whole=False)


# ---- From numerals to values


def _convert(template: Template, chunk: Chunk) -> _Converted:
    sound = chunk
    while len(sound):
        try:
            values = {slots.role: _values(slots, sound) for slots in template.slots}
        except converting.Refused as refusal:
            nb_sound = int(np.searchsorted(sound.starts[:, 0], refusal.places.min(), "right")) - 1
            sound = sound.first(nb_sound)
        else:
            values.pop("", None)
            return _Converted(sound, values, is_whole=sound is chunk)
    return _Converted(sound, {}, is_whole=False)


def _values(slots: Slots, chunk: Chunk) -> NDArray[Any]:
    """Raises `Refused` for numerals that the terminal does not take, or that do not convert."""
    text = chunk.text
    starts, ends = _bounds(slots, chunk)
    values: NDArray[Any] | None = None
    if slots.terminal.regex == converting.DECIMAL and slots.kind in (Kind.FLOAT, None):
        values = converting.decimals(text, starts, ends)
    if values is not None:
        return values.reshape(len(chunk), -1)

    # Every second slot is the text between two numerals.
    edges = np.stack([starts, ends], axis=1).ravel()
    is_taken = arrow.matches(regexes.explicit(slots.terminal.parts), text, edges)[::2]
    if not is_taken.all():
        raise converting.Refused(starts[~is_taken])
    converting.checked_lengths(starts, ends)
    match slots.kind:
        case Kind.FLOAT:
            values = converting.floats(text, starts, ends)
        case Kind.INT:
            values = converting.integers(text, starts, ends).astype(np.int64)
        case _:
            values = arrow.texts(text, starts, ends)
    return values.reshape(len(chunk), -1)


def _bounds(slots: Slots, chunk: Chunk) -> tuple[Indices, Indices]:
    """The starts and the ends of the slots in all rounds."""
    return chunk.starts.take(slots.atoms, axis=1).ravel(), chunk.ends.take(slots.numerals, axis=1).ravel()


# ---- From values to nodes. These keep no position of a number, but scan the text again when asked for one.


def _rows(template: Template, source: Source, chunk: Chunk, values: dict[str, NDArray[Any]]) -> Rows:
    nb_rows = len(chunk)
    tables = dict(values)
    for role, texts in template.texts.items():
        tables[role] = np.tile(np.array([text for _, text in texts], np.object_), (nb_rows, 1))
    columns = {
        role: Column(tables[role].ravel(), offsets=np.arange(nb_rows + 1) * tables[role].shape[1])
        for role in _roles_in_order(template)
    }
    round_starts = np.append(chunk.starts[:, 0] + chunk.start, scanning.end_of_round(template, chunk, -1))
    return Rows(
        name=template.row,
        source=source,
        starts=chunk.starts[:, template.row_atom] + chunk.start,
        columns=columns,
        damaged=np.zeros(nb_rows, np.bool_),
        places=partial(_places, template, source.data, round_starts),
        is_among_single_rows=True,
    )


def _roles_in_order(template: Template) -> Sequence[str]:
    first_atoms = {slots.role: int(slots.atoms[0]) for slots in template.slots if slots.role}
    first_atoms |= {role: texts[0][0] for role, texts in template.texts.items()}
    return sorted(first_atoms, key=first_atoms.__getitem__)


def _places(template: Template, data: bytes, round_starts: Indices, row_start: int) -> Places:
    following = int(np.searchsorted(round_starts, row_start, "right"))
    chunk = scanning.scan_again(template, data, int(round_starts[following - 1]), int(round_starts[following]))
    places = {slots.role: _edges(slots, chunk) for slots in template.slots if slots.role}
    for role, texts in template.texts.items():
        starts = chunk.starts[0] + chunk.start
        places[role] = indices([[starts[atom], starts[atom] + len(text)] for atom, text in texts])
    return places


def _edges(slots: Slots, chunk: Chunk) -> Indices:
    return np.stack(_bounds(slots, chunk), axis=1) + chunk.start


def _names(slots: Slots, source: Source, chunk: Chunk, texts: NDArray[np.object_]) -> Rows:
    """Names outside rows, such as ids, as if each were a row of its own."""
    starts, _ = _bounds(slots, chunk)
    column = Column(texts.ravel(), offsets=np.arange(len(starts) + 1))
    return Rows(slots.role, source, starts + chunk.start, {slots.role: column}, np.zeros(len(starts), np.bool_))


def _numbers(template: Template, slots: Slots, chunk: Chunk, values: Floats, span: Span) -> Numbers:
    def find_edges() -> Indices:
        return _edges(slots, scanning.scan_again(template, span.source.data, span.start, span.end))

    stretch = Stretch(first=0, span=span, find_edges=find_edges)
    return Numbers(values.ravel(), [stretch], breaks=_breaks(slots, chunk, span.source.data))


def _breaks(slots: Slots, chunk: Chunk, data: bytes) -> Indices:
    """Which numbers open a line."""
    if not slots.is_in_run.any():
        return indices()
    # The first round's anchor may be the byte before the chunk, which ends the round before.
    newlines = np.flatnonzero(chunk.text == NEWLINE)
    if data[chunk.start - 1] == NEWLINE:
        newlines = np.append(-1, newlines)
    starts = np.append([-1, -1], chunk.starts)
    round_offsets = 2 + np.arange(len(chunk))[:, np.newaxis] * chunk.starts.shape[1]
    line_of_anchor = np.searchsorted(newlines, starts[round_offsets + slots.line_anchors])
    line_of_number = np.searchsorted(newlines, starts[round_offsets + slots.atoms])
    return np.flatnonzero((line_of_number > line_of_anchor) & slots.is_in_run)
