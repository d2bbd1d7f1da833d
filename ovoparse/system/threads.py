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
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Generator[Result, None, None]:
    """Like `map`, a few jobs ahead of the consumer. A single job starts no thread."""
    jobs, threads = iter(jobs), thread_count()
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
            if len(pending) > threads + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def _blas() -> Any:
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
