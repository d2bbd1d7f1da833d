"""Chooses between Lark alone and the fast way, and cuts a run into chunks for the threads."""

import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import TypeVar

from ovoparse.diagnostics import Source
from ovoparse.system.progress import progress
from ovoparse.system.threads import ordered_map

Result = TypeVar("Result")

CHUNK = 3 << 20
FIRST_CHUNK = 1 << 15
SMALL = 400
"""Below this many bytes Lark alone is the quicker way."""
IMPORT_WORTH = 24_000
"""Lark alone reads about this many bytes in the time that importing pyarrow takes."""


class _Spent:
    bytes = 0


def takes_bulk_path(size: int) -> bool:
    """Import pyarrow only once the slow way would have cost as much, in this file or over many."""
    if size < SMALL:
        return False
    _Spent.bytes += size
    return "pyarrow.compute" in sys.modules or _Spent.bytes > IMPORT_WORTH


def chunks(
    source: Source,
    start: int,
    end: int,
    cut: Callable[[int], int],
    work: Callable[[int, int], Result],
    may_stop: bool,
    most: int = 0,
) -> Generator[Result, None, None]:
    """`work` on each chunk in order. `cut` gives the first place for a cut from an offset on.

    Where the run may stop before `end`, chunks start small, which bounds the work done past its end.
    """

    def ranges(position: int) -> Iterator[tuple[int, int]]:
        while position < end:
            size = max(FIRST_CHUNK, (position - start) // 4) if may_stop else max(8 * FIRST_CHUNK, (end - start) // 4)
            # The last chunks are smaller, so that the threads finish together.
            size = min(size, max(CHUNK // 3 + 1, (end - position) // 3))
            stop = min(end, cut(min(end, position + min(most or CHUNK, size))))
            yield position, stop
            position = stop

    rest = start
    if may_stop and start < end:
        _, rest = next(ranges(start))
        yield work(start, rest)
    with closing(ordered_map(lambda job: (job[1], work(*job)), ranges(rest))) as results:
        for done, result in results:
            yield result
            if not source.offset:
                progress(f"reading {source.name}", done, len(source.data))
