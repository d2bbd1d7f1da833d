"""Runs the language server on standard input and output."""

import logging
import sys
from contextlib import redirect_stdout

from ovoparse.lsp import handlers
from ovoparse.lsp.session import EditorSession
from ovoparse.lsp.settings import Settings


def serve(settings: Settings) -> int:
    """Serve on standard input and output until the editor leaves. Gives the exit status."""
    # pygls logs a traceback for each bad message, which the editor is told of anyway.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    server = EditorSession(settings)
    handlers.register(server)
    # pygls closes the stream that it is given, and what a plug-in prints must stay out of it.
    with open(sys.stdout.fileno(), "wb", closefd=False) as wire, redirect_stdout(sys.stderr):
        server.start_io(stdout=wire)
    # Python waits for the worker thread at exit, so its work is called off.
    for uri in list(server.revisions):
        server.forget(uri)
    # The protocol asks for status 1 after an exit without a shutdown request.
    return 0 if server.protocol.was_shut_down else 1
