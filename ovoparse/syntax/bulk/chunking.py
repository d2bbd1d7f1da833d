"""Chooses between the token path and the bulk path, and cuts a run into chunks for the threads."""

import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import TypeVar

from ovoparse.diagnostics import Source
from ovoparse.system.progress import progress
from ovoparse.system.threads import ordered_map

Result = TypeVar("Result")

CHUNK = 3 << 20
"""The largest chunk, in bytes. Each thread holds several arrays of this length at a time."""
FIRST_CHUNK = 1 << 15
"""The first chunk of a run that may stop early, in bytes."""
_MIN_CHUNKS = 4
"""A run of known length is cut into at least so many chunks, so that a file of a few MB uses threads too."""
_FIRST_CHUNKS_PER_JOB = 8
"""But into none smaller than so many first chunks, since a thread must have enough to do to be worth starting."""
_MAX_OVERSHOOT = 1
"""Where a run may stop early, a chunk is at most this many times what has been read.

That bounds what is read in vain. With less, a large OVO file takes a tenth longer, since a last line may end its run.
"""

SMALL = 400
"""Below this many bytes the token path is the quicker."""
IMPORT_WORTH = 24_000
"""The token path reads about this many bytes in the time that importing pyarrow takes."""

_bytes_so_far = 0


def takes_bulk_path(size: int) -> bool:
    """Import pyarrow only once the token path would have cost as much, in this file or over many."""
    global _bytes_so_far
    if size < SMALL:
        return False
    _bytes_so_far += size
    return "pyarrow.compute" in sys.modules or _bytes_so_far > IMPORT_WORTH


def chunks(
    source: Source,
    start: int,
    end: int,
    cut: Callable[[int], int],
    work: Callable[[int, int], Result],
    *,
    may_stop: bool,
    most: int | None = None,
) -> Generator[Result, None, None]:
    """Calls `work` with the start and end of each chunk, on all threads, and gives the results in order.

    `cut` gives the first place for a cut from an offset on. With `may_stop`, the run may be over before `end`.
    `most` is the largest size of a chunk, in place of `CHUNK`.
    """

    def chunk_end(position: int) -> int:
        if may_stop:
            size = max(FIRST_CHUNK, int((position - start) * _MAX_OVERSHOOT))
        else:
            size = max(FIRST_CHUNK * _FIRST_CHUNKS_PER_JOB, (end - start) // _MIN_CHUNKS)
        # The last chunks are smaller, so that the threads finish together.
        size = min(size, max(CHUNK // 3 + 1, (end - position) // 3))
        size = min(size, most or CHUNK, end - position)
        return min(end, cut(position + size))

    def jobs(position: int) -> Iterator[tuple[int, int]]:
        while position < end:
            stop = chunk_end(position)
            yield position, stop
            position = stop

    def run(job: tuple[int, int]) -> tuple[Result, int]:
        position, stop = job
        return work(position, stop), stop

    rest = start
    if may_stop and start < end:
        # Many such runs end in their first chunk, and then no thread is started.
        rest = chunk_end(start)
        yield work(start, rest)
    with closing(ordered_map(run, jobs(rest))) as results:
        for result, done in results:
            yield result
            # For a later window of a streamed file, whoever reads the windows knows the progress.
            if not source.offset:
                progress(f"reading {source.name}", done, len(source.data))
