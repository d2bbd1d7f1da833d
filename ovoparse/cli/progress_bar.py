"""The progress bar of long work, on a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ovoparse.diagnostics.wording import printable
from ovoparse.system.progress import listening

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BEFORE_SHOWN = 0.4
"""Shorter work gets no bar, and so never pays for the import of rich."""


class _Bar:
    """Shows the latest work, and goes away whenever something else is to be printed."""

    def __init__(self) -> None:
        self._since = time.monotonic()
        self._shown: Progress | None = None

    def update(self, work: str, done: float, total: float | None) -> None:
        if time.monotonic() - self._since < _SECONDS_BEFORE_SHOWN:
            return
        if self._shown is None:
            self._shown = _started()
        task = self._shown.tasks[0]
        # To rich's `update`, a total of None means "as before". Here it means that the total is unknown.
        task.total = total
        self._shown.update(task.id, description=printable(work), completed=done)

    def clear(self) -> None:
        if self._shown is not None:
            self._shown.stop()
        self._shown = None


def _started() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    progress = Progress(
        # The description has a file's name in it, which must not be read as markup.
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    progress.add_task("", total=None)
    progress.start()
    return progress


_bar = _Bar()


def clear() -> None:
    _bar.clear()


@contextmanager
def shown() -> Iterator[None]:
    """Long work within the block shows a bar, if standard error is a terminal."""
    listener = _bar.update if sys.stderr.isatty() else None
    try:
        with listening(listener):
            yield
    finally:
        _bar.clear()
