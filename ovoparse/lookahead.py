"""Quick scans of a large file's bytes, which tell whether its later lines can change how the first are read.

A scan defines no syntax: a hit only means that the grammar must have a look, and a miss that it need not.
"""

import re
from collections.abc import Iterator

import numpy as np

from ovoparse.diagnostics import Source
from ovoparse.system import input
from ovoparse.system.input import Input

_MYSVM_WORD = re.compile(rb"#[^\n]*|(@[ \t]*[kKpP]|\b(?:a|alpha):|\bb[ \t]|\bformat[ \t]+[xy]*a)", re.IGNORECASE)
"""A comment, or else as group 1 the start of a kernel, of parameters, or of what only a model has."""
_MYSVM_LETTERS = (b"@", b"a", b"A", b"b", b"B")
_SHORT_NUMBER = r"[-+]?(?:(?:0|[1-9][0-9]{0,14})(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?"
_PLAIN_CELL = rf"(?:{_SHORT_NUMBER})?(?:[,;| \t\r\n]|\z)"
"""A cell that would be a number if it were a label."""


def windows_again(file: Input) -> Iterator[Source]:
    """The file's windows from its start. A pipe cannot be read twice, and gives none."""
    with file.again() as twin:
        if twin is not None:
            for source, _ in twin.windows(input.WINDOW):
                yield source


def _texts(file: Input, start: int) -> Iterator[bytes]:
    """The file from byte `start`, in whole lines."""
    for source in windows_again(file):
        yield source.data[max(0, start - source.offset) :]


def may_have_lists(file: Input, start: int) -> bool:
    """Whether SVMlight rows from byte `start` on may have a list of labels."""
    return any(b"," in text for text in _texts(file, start))


def may_have_texts(file: Input, start: int) -> bool:
    """Whether a table's rows from byte `start` on may have a label that is a word or a code."""
    from ovoparse.syntax.bulk import arrow

    return any(text and not arrow.all_match(_PLAIN_CELL, np.frombuffer(text, np.uint8)) for text in _texts(file, start))


def may_have_more_than_examples(file: Input) -> bool:
    """Whether a mySVM file may have a kernel, parameters or a model."""
    for text in _texts(file, 0):
        for letter in _MYSVM_LETTERS:
            position = text.find(letter)
            while position >= 0:
                line_start = text.rfind(b"\n", 0, position) + 1
                line_end = text.find(b"\n", position) + 1 or len(text)
                if any(found[1] for found in _MYSVM_WORD.finditer(text, line_start, line_end)):
                    return True
                position = text.find(letter, line_end)
    return False
