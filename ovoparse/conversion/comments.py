"""Carries the comment lines of SVMlight data, which belong to no row, from one file to its rewriting."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from ovoparse.diagnostics import Source

_COMMENT = re.compile(rb"^[ \t]*(#[^\r\n]*)", re.MULTILINE)
_ROW = re.compile(rb"^[ \t\r]*[^\s#]", re.MULTILINE)
_COUNTS = re.compile(rb"(?:\s*#[^\n]*\n)*+\s*[0-9]+[ \t]+[0-9]+[ \t]+[0-9]+[ \t\r]*$", re.MULTILINE)
_BASE = re.compile(rb"# Column indices are (?:zero|one)-based\s*")


def comment_lines(windows: Iterable[Source]) -> Iterator[tuple[int, bytes]]:
    """Each with the number of rows before it. The one that states the base is the writer's to give."""
    before = 0
    for window in windows:
        text, position = window.data[window.start :], 0
        before -= bool(not window.offset and _COUNTS.match(text))
        for found in _COMMENT.finditer(text) if b"#" in text else ():
            before += len(_ROW.findall(text, position, found.start()))
            position = found.start()
            if not _BASE.fullmatch(found[1]):
                yield max(before, 0), found[1] + b"\n"
        before += len(_ROW.findall(text, position))


def with_comments(rows: Iterable[bytes], comments: Iterator[tuple[int, bytes]]) -> Iterator[bytes]:
    """The chunks, which hold a line for each row, with each comment back in its place."""
    waiting, done = next(comments, None), 0
    for chunk in rows:
        if waiting is None:
            yield chunk
            continue
        starts = np.append(0, np.flatnonzero(np.frombuffer(chunk, np.uint8) == 10) + 1)
        pieces, position = [], 0
        while waiting and waiting[0] < done + len(starts):
            start = int(starts[waiting[0] - done])
            pieces += [chunk[position:start], waiting[1]]
            position, waiting = start, next(comments, None)
        yield b"".join([*pieces, chunk[position:]])
        done += len(starts) - 1
    if waiting:
        yield waiting[1]
        yield from (line for _, line in comments)
