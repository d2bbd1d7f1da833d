"""What the layout of a nested file tells of a lost token, although the grammar skips all white space."""

import re

from ovoparse.diagnostics import Source, Span

OPENERS = (b"[", b"{", b"(")
CLOSERS = (b"]", b"}", b")", b"</")
SEPARATORS = (b",", b":", b";")

_BLANK_LINE = re.compile(rb"\n[ \t]*(?=\r?\n)")
_INDENTATION = re.compile(rb"[ \t]*")
_NEARBY = 4096
"""How many bytes to either side show the habits of a file's writer."""


def is_scar(gap: Span) -> bool:
    """Whether the white space between two tokens looks as if a bracket had stood in it."""
    source = gap.source
    data = source.data
    if data.find(b"\n", gap.start, gap.end) < 0:
        return False
    if _BLANK_LINE.search(data, gap.start, gap.end) or data.startswith(SEPARATORS, gap.end):
        return True
    step = _indentation(source, gap.end) - _indentation(source, gap.start)
    if step > 0:
        return not data.endswith((*OPENERS, b">"), 0, gap.start)
    return step < 0 and not data.startswith(CLOSERS, gap.end) and not data.endswith((*CLOSERS, b">"), 0, gap.start)


def place_in_gap(gap: Span, text: bytes) -> int:
    """Where a lost token stood in the white space between two others, which may span lines."""
    data = gap.source.data
    if data.startswith(SEPARATORS, gap.end):
        return gap.end
    if text in SEPARATORS:
        return gap.start
    if blank_line := _BLANK_LINE.search(data, gap.start, gap.end):
        return blank_line.end()
    if data.endswith(b":", 0, gap.start) and text[-1:].isalnum():
        # A word after a key is its value.
        return gap.start
    return gap.end if _opens_lines(gap, text) else gap.start


def place_of_value(gap: Span) -> int:
    """Where a lost value stood: with the mark that ends it, or else with its key."""
    data = gap.source.data
    if blank_line := _BLANK_LINE.search(data, gap.start, gap.end):
        return blank_line.end()
    return gap.end if data.startswith(SEPARATORS + CLOSERS, gap.end) else gap.start


def _opens_lines(gap: Span, text: bytes) -> bool:
    """Whether a token's place is at the start of a line, and not at the end of the line before."""
    nearby = gap.source.data[max(0, gap.start - _NEARBY) : gap.end + _NEARBY]
    lines = [line.strip() for line in nearby.splitlines()]
    nb_opened = sum(line.startswith(text) for line in lines)
    nb_ended = sum(line.endswith(text) for line in lines)
    if nb_opened != nb_ended:
        return nb_opened > nb_ended
    # The file has no habit. A key or an opening tag goes with what follows it, and a bracket with what precedes it.
    return not text.startswith(OPENERS + CLOSERS)


def _indentation(source: Source, position: int) -> int:
    start = source.line_start(position)
    found = _INDENTATION.match(source.data, start)
    return found.end() - start if found else 0
