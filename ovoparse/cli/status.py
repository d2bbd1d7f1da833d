"""The exit statuses of the command."""

from enum import IntEnum


class Status(IntEnum):
    """Of several that apply, the highest counts."""

    FINE = 0
    FAULTS = 1
    """The input has errors, or a comparison found a difference."""
    MISUSE = 2
    """The command line is wrong, or a file cannot be opened."""
    # A shell reports a process that a signal ended as 128 plus the signal's number: SIGINT and SIGPIPE.
    INTERRUPTED = 130
    CLOSED_PIPE = 141
