"""Quick scans of a large file's bytes, which tell whether its later lines can change how the first are read.

A scan defines no syntax: a hit only means that the reader must have a look, and a miss that it need not.
"""

from collections.abc import Iterator

import numpy as np

from ovoparse.diagnostics import Source
from ovoparse.system import input
from ovoparse.system.input import Input

# A label with a leading zero, or with more digits than a float64 holds, is a code and keeps its text.
_SHORT_NUMBER = r"[-+]?(?:(?:0|[1-9][0-9]{0,14})(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?"
_PLAIN_CELL = rf"(?:{_SHORT_NUMBER})?(?:[,;| \t\r\n]|\z)"
"""A cell that would be a number if it were a label, and the delimiter after it. The syntax is RE2's, for Arrow."""


def windows_again(file: Input) -> Iterator[Source]:
    """The file's windows from its start. A pipe cannot be read twice, and gives none."""
    with file.again() as twin:
        if twin is None:
            return
        for source, _ in twin.windows(input.WINDOW):
            yield source


def may_have_lists(file: Input, start: int) -> bool:
    """Whether sparse rows from byte `start` on may have a list of labels."""
    return any(b"," in text for text in _texts_from(file, start))


def may_have_texts(file: Input, start: int) -> bool:
    """Whether a table's rows from byte `start` on may have a label that is a word or a code."""
    from ovoparse.syntax.bulk import arrow

    for text in _texts_from(file, start):
        if text and not arrow.all_match(_PLAIN_CELL, np.frombuffer(text, np.uint8)):
            return True
    return False


def _texts_from(file: Input, start: int) -> Iterator[bytes]:
    """The file from byte `start`, a window at a time. Those wholly before it are empty."""
    for source in windows_again(file):
        yield source.data[max(0, start - source.offset) :]
