"""Reads the first numbers of a run with Python's own `re` and `split`.

A chunk costs a score of array operations, however few numbers the run has, and nested files have many short runs.
"""

import re
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ovoparse.ast.arrays import Floats, Indices, indices
from ovoparse.diagnostics.source import NEWLINE
from ovoparse.syntax.bulk.ascii import SPACE
from ovoparse.syntax.bulk.numbers.items import ItemSyntax
from ovoparse.syntax.grammar import regexes
from ovoparse.syntax.grammar.regexes import byte_class
from ovoparse.syntax.parser.lexer import MAX_TOKEN

_MAX_BYTES = 6000
"""From about this length on, a chunk is the quicker."""


class Opening(NamedTuple):
    values: Floats
    breaks: Indices
    """The indices of the values that open a line."""
    end: int


class OpeningReader:
    """For a run whose terminal is plain, and holds no separator."""

    def __init__(self, syntax: ItemSyntax) -> None:
        number = regexes.explicit(syntax.terminal.parts)
        blank = byte_class(syntax.blanks)
        mark = f"{byte_class(syntax.mark)}{blank}*+" if syntax.mark else ""
        # Only a separator shows for certain that a number has ended, so the last of a run may be left.
        item = f"{blank}*+{mark}(?>{number})(?={byte_class(syntax.separators)})"
        self._match = re.compile(f"(?:{item})++".encode()).match
        separators = bytes(syntax.separators - {NEWLINE})
        self._to_spaces = bytes.maketrans(separators, bytes([SPACE]) * len(separators))

    def read(self, data: bytes, start: int, end: int, limit: int | None) -> Opening | None:
        """The sound numbers from `start` on. None if there are none, or more than the `limit`."""
        found = self._match(data, start, min(end, start + _MAX_BYTES))
        if found is None:
            return None
        lines = [line.split() for line in found[0].translate(self._to_spaces).split(b"\n")]
        words = [word for line in lines for word in line]
        if (limit and len(words) > limit) or max(map(len, words), default=0) > MAX_TOKEN:
            return None
        try:
            values = np.array(list(map(float, words)))
        except ValueError:
            return None
        return Opening(values, breaks=indices(list(accumulate(map(len, lines[:-1])))), end=found.end())
