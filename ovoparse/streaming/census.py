"""Looks ahead for the kinds of target in a file, so that its first batch can be as final as its last.

One late list of labels makes lists of all targets, and one late word makes texts of all labels.
"""

import os
from collections.abc import Hashable

from ovoparse.ast import Role, Table
from ovoparse.checks.targets import Census
from ovoparse.diagnostics import Report
from ovoparse.formats import Format, lookahead
from ovoparse.light_dataclass import light_dataclass
from ovoparse.lowering.datasets import has_text_labels
from ovoparse.request import Request
from ovoparse.streaming import windows
from ovoparse.streaming.stream import Stream
from ovoparse.system.input import Input

_censuses: dict[Hashable, Census | None] = {}
"""What looking ahead found in a file, so that a process does so once for all the ranges that it reads."""
_MOST_CENSUSES = 64


@light_dataclass
class Foresight:
    """Called with the first rows of a file, gives the census of all of it, or None if those rows tell enough."""

    file: Input
    format: Format
    request: Request

    def __call__(self, opening: Table) -> Census | None:
        key = self._cache_key()
        if key in _censuses:
            return _censuses[key]
        census = self._census(opening)
        if key is not None and len(_censuses) < _MOST_CENSUSES:
            _censuses[key] = census
        return census

    def _census(self, opening: Table) -> Census | None:
        if opening.header:
            # It declares what the labels are.
            return None
        if opening.has(Role.CLASS_NAME) and has_text_labels(opening, self.request.options):
            # No later row can turn texts back into numbers.
            return Census(has_texts=True)
        if self._may_change_kind(opening):
            return self._count_by_reading()
        return None

    def _may_change_kind(self, opening: Table) -> bool:
        """A scan of the bytes, which spares most files the second reading. It finds nothing in a pipe."""
        rows = next(rows for rows in opening.blocks if len(rows))
        first_row = rows.source.offset + int(rows.starts[0])
        if opening.has(Role.CLASS_NAME):
            return lookahead.may_have_texts(self.file, first_row)
        has_lists = opening.has(Role.LABEL) or opening.nb_labels is not None
        if has_lists or not self.format.may_list_labels:
            return False
        return lookahead.may_have_lists(self.file, first_row)

    def _count_by_reading(self) -> Census | None:
        with self.file.again() as twin:
            assert twin is not None
            rehearsal = Stream(twin, self.format, self.request, Report())
            for _ in rehearsal.read(windows.whole_file(twin, self.format)):
                if rehearsal.checks[0].targets.census.has_texts:
                    break
        if not rehearsal.checks:
            return None
        return rehearsal.checks[0].targets.census

    def _cache_key(self) -> Hashable | None:
        """All that a census depends on. None for a file that is not on disk, whose changes cannot be told."""
        file, options = self.file, self.request.options
        if not os.path.isfile(file.name):
            return None
        status = os.stat(file.name)
        version = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        # An open file may be read from anywhere in it.
        part = file.size, file.head[:256]
        # A model's repr leaves out its classes, which decide whether labels are texts.
        classes = options.model.classes if options.model else ()
        return version, part, repr(self.format), repr(options), classes
