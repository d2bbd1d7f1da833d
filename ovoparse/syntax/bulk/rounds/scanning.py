"""Finds the rounds of a text that fit a template, a chunk at a time."""

from collections.abc import Iterator

import numpy as np

from ovoparse.ast.arrays import Flags, Indices, Text
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.bulk import chunking
from ovoparse.syntax.bulk.rounds.atoms import NUMERAL, atoms_in, text_between
from ovoparse.syntax.bulk.rounds.template import Template

_LARGEST_CHUNK = 1 << 19
"""In bytes. It is passed over a dozen times, so it should stay in the cache."""
_GROWTH = 4
"""Each chunk is so many times the one before, since a repetition may end at once or go on for megabytes."""


@light_dataclass
class Chunk:
    """Whole rounds that have the template's shape. Their numerals are not checked yet."""

    start: int
    """The offset of `text` in the file. All other offsets count from there."""
    text: Text
    starts: Indices
    """A line for each round, with the start of each atom."""
    ends: Indices
    """A line for each round, with the end of each numeral."""

    def __len__(self) -> int:
        return len(self.starts)

    def first(self, nb_rounds: int) -> "Chunk":
        return Chunk(self.start, self.text, self.starts[:nb_rounds], self.ends[:nb_rounds])


def chunks(template: Template, data: bytes, start: int, limit: int | None) -> Iterator[Chunk]:
    """The rounds from `start` on, up to the first that has another shape, or up to so many as `limit` says."""
    size = chunking.FIRST_CHUNK // _GROWTH
    while limit != 0:
        # Rounds differ in length with their numbers, so a chunk has room for a few.
        end = min(start + max(size, 3 * template.size), len(data))
        chunk, may_go_on = scan(template, data, start, end)
        if limit is not None:
            chunk = chunk.first(limit)
            limit -= len(chunk)
        if not len(chunk):
            return
        yield chunk
        if not may_go_on or end == len(data):
            return
        start = end_of_round(template, chunk, -1)
        size = min(size * _GROWTH, _LARGEST_CHUNK, chunking.CHUNK)


def scan(template: Template, data: bytes, start: int, end: int) -> tuple[Chunk, bool]:
    """The rounds at the start of a text, and whether it is only the end of that text that stops them."""
    text = text_between(data, start, end)
    atoms = atoms_in(text, template.blanks)
    width = len(template.signs)
    # The last atom may be cut short.
    nb_whole = max(0, len(atoms.starts) - 1) // width
    signs = atoms.signs[: nb_whole * width].reshape(nb_whole, width)
    nb_rounds = nb_leading(signs == template.signs)

    starts = atoms.starts[: nb_rounds * width].reshape(nb_rounds, width)
    ends = atoms.numeral_ends[: nb_rounds * template.nb_numerals].reshape(nb_rounds, template.nb_numerals)
    for places, fixed_bytes in ((starts, template.after_starts), (ends, template.after_ends)):
        anchors, offsets, values = fixed_bytes.T
        found = text.take(places[:nb_rounds].take(anchors, axis=1) + offsets, mode="clip")
        nb_rounds = nb_leading(found == values.astype(np.uint8))
    return Chunk(start, text, starts, ends).first(nb_rounds), nb_rounds == nb_whole


def nb_leading(is_sound: Flags) -> int:
    """How many lines of a table come before the first with a flaw."""
    if is_sound.all():
        return len(is_sound)
    return int(is_sound.argmin() // is_sound.shape[1])


def end_of_round(template: Template, chunk: Chunk, index: int) -> int:
    """As an offset in the file."""
    if template.signs[-1] == NUMERAL:
        return chunk.start + int(chunk.ends[index, -1])
    return chunk.start + int(chunk.starts[index, -1]) + 1


def scan_again(template: Template, data: bytes, start: int, end: int) -> Chunk:
    """A text that is known to be whole rounds."""
    text = text_between(data, start, end)
    atoms = atoms_in(text, template.blanks)
    starts = atoms.starts.reshape(-1, len(template.signs))
    return Chunk(start, text, starts, atoms.numeral_ends.reshape(len(starts), -1))
