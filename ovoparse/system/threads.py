"""How many threads to use, and an ordered map over them."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def thread_count() -> int:
    """`OVOPARSE_THREADS`, or else the number of cores that this process may run on."""
    wanted = os.environ.get("OVOPARSE_THREADS", "")
    if wanted.isdecimal() and int(wanted):
        return int(wanted)
    # Only the affinity knows of `taskset` and of a container's set of cores, but not every system has it.
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def ordered_map(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Generator[Result, None, None]:
    """Like `map`, a few jobs ahead of the consumer. A single job starts no thread."""
    jobs = iter(jobs)
    threads = thread_count()
    first = list(islice(jobs, 2))
    if len(first) < 2 or threads == 1:
        yield from map(work, chain(first, jobs))
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        pending: deque[Future[Result]] = deque()
        for job in chain(first, jobs):
            pending.append(pool.submit(work, job))
            # Enough to keep every thread busy, and few enough that the results do not pile up in memory.
            if len(pending) > threads + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        # The consumer may have stopped early.
        pool.shutdown(cancel_futures=True)


@cache
def _blas() -> Any:
    """threadpoolctl's handle on the BLAS libraries that are loaded. To find them is slow."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


_holds_blas_limit = threading.Lock()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keeps BLAS to one thread a call while our own threads fill the cores.

    The limit is one for the process, and only the thread that set it can lift it. So of callers that overlap, the
    first sets and lifts it, and the others leave it alone.
    """
    if not _holds_blas_limit.acquire(blocking=False):
        yield
        return
    try:
        with _blas().limit(limits=1):
            yield
    finally:
        _holds_blas_limit.release()
