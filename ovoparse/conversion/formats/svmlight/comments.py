"""Carries the comment lines of SVMlight data, which belong to no row, from one file to its rewriting."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ovoparse.diagnostics import Source

_NEWLINE = ord("\n")
_COMMENT_LINE = re.compile(rb"^[ \t]*(#[^\r\n]*)", re.MULTILINE)
_ROW_START = re.compile(rb"^[ \t\r]*[^\s#]", re.MULTILINE)
_COUNTS_HEADER = re.compile(rb"(?:\s*#[^\n]*\n)*+\s*[0-9]+[ \t]+[0-9]+[ \t]+[0-9]+[ \t\r]*$", re.MULTILINE)
"""The numbers of examples, features and labels, with which some files open."""
_BASE_COMMENT = re.compile(rb"# Column indices are (?:zero|one)-based\s*")


class CommentLine(NamedTuple):
    nb_rows_before: int
    text: bytes


def comment_lines(windows: Iterable[Source]) -> Iterator[CommentLine]:
    """All but the one that states the index base, which is the writer's to give."""
    nb_rows = 0
    for window in windows:
        text = window.data[window.start :]
        if window.offset == 0 and _COUNTS_HEADER.match(text):
            # That line is about to be counted, and is no row.
            nb_rows -= 1

        counted_to = 0
        for comment in _comments_in(text):
            nb_rows += len(_ROW_START.findall(text, counted_to, comment.start()))
            counted_to = comment.start()
            if not _BASE_COMMENT.fullmatch(comment[1]):
                yield CommentLine(max(nb_rows, 0), comment[1] + b"\n")
        nb_rows += len(_ROW_START.findall(text, counted_to))


def _comments_in(text: bytes) -> Iterable[re.Match[bytes]]:
    # Looking for the one byte first is many times quicker than the pattern, and most windows have none.
    if b"#" not in text:
        return ()
    return _COMMENT_LINE.finditer(text)


def with_comments(chunks: Iterable[bytes], comments: Iterator[CommentLine]) -> Iterator[bytes]:
    """The chunks, which hold a line for each row, with each comment back in its place."""
    waiting = next(comments, None)
    nb_rows = 0
    for chunk in chunks:
        if waiting is None:
            yield chunk
            continue

        line_ends = np.flatnonzero(np.frombuffer(chunk, np.uint8) == _NEWLINE) + 1
        # A comment can stand before any of the chunk's rows, or after the last.
        gaps = np.append(0, line_ends)
        pieces = []
        copied_to = 0
        while waiting is not None and waiting.nb_rows_before < nb_rows + len(gaps):
            gap = int(gaps[waiting.nb_rows_before - nb_rows])
            pieces += [chunk[copied_to:gap], waiting.text]
            copied_to = gap
            waiting = next(comments, None)
        yield b"".join([*pieces, chunk[copied_to:]])
        nb_rows += len(line_ends)

    # A file without examples has no chunks to put its comments in.
    if waiting is not None:
        yield waiting.text
        yield from (comment.text for comment in comments)
