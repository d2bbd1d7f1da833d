"""Runs fits side by side. LIBSVM cannot be interrupted, so the caller's thread only waits and shows progress."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from threading import Thread
from typing import TypeVar

from ovoparse.system.threads import thread_count

Job = TypeVar("Job")
Result = TypeVar("Result")


def side_by_side(
    work: Callable[[Job], Result], jobs: Sequence[Job], tick: Callable[[int], None], *, most: int
) -> list[Result]:
    """At `most` so many at a time. `tick` hears how many are done, a few times a second."""
    futures: list[Future[Result]] = [Future() for _ in jobs]
    # The threads share this iterator, which hands out each job once.
    waiting = iter(range(len(jobs)))

    def serve() -> None:
        for place in waiting:
            if futures[place].set_running_or_notify_cancel():
                try:
                    futures[place].set_result(work(jobs[place]))
                except BaseException as error:
                    futures[place].set_exception(error)

    try:
        # A pool would make Ctrl-C wait for the running fits. Daemons do not.
        for _ in range(max(1, min(thread_count(), len(jobs), most))):
            Thread(target=serve, daemon=True).start()
        for done, future in enumerate(futures):
            tick(done)
            while not wait([future], timeout=0.2).done:
                tick(done)
            # A failure is raised now, and the jobs that have not started are cancelled below.
            future.result()
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()
