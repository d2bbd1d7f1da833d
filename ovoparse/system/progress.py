"""Long work says how far it has come; whoever shows that installs a listener."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float, float | None], None]
"""Takes what the work is, how much of it is done, and its total if that is known."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def progress(work: str, done: float, total: float | None) -> None:
    """Tell the listener, if any. It may raise to call the work off."""
    if listener := _listener.get():
        listener(work, done, total)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Sends the progress of the block's work to a listener, or with None to nobody."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
