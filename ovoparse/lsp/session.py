"""The open files of one editor. Answers come from one worker thread, so that reading edits never waits."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ovoparse.lsp import messages
from ovoparse.lsp.analysis import Analysis
from ovoparse.lsp.protocol import Protocol, content_modified
from ovoparse.lsp.revision import Result, Revision, Stale
from ovoparse.lsp.settings import Settings
from ovoparse.lsp.text import Text


class EditorSession(LanguageServer):
    protocol: Protocol

    def __init__(self, settings: Settings) -> None:
        super().__init__(messages.NAME, version("ovoparse"), protocol_cls=Protocol)
        self.settings = settings
        self.revisions: dict[str, Revision] = {}
        self._worker = ThreadPoolExecutor(max_workers=1)
        # The event loop holds a task only weakly.
        self._checks: set[asyncio.Task[None]] = set()

    def client_capability(self, path: str) -> Any:
        """What the editor declared under a dotted path, or None if it left out any part of that."""
        found: Any = self.client_capabilities
        for name in path.split("."):
            found = getattr(found, name, None)
        return found

    def revise(self, uri: str, version: int, text: Text) -> None:
        """Take a file's new text, and start to check it."""
        self.forget(uri)
        revision = Revision(uri, version, text, self.settings)
        self.revisions[uri] = revision
        check = asyncio.create_task(self._publish(revision))
        self._checks.add(check)
        check.add_done_callback(self._checks.discard)

    def forget(self, uri: str) -> None:
        """Drop a file's text, which calls off all work on it."""
        if old := self.revisions.pop(uri, None):
            old.is_stale = True

    async def ask(self, uri: str, question: Callable[[Analysis], Result]) -> Result | None:
        """The answer for the file as it is now. None if it is not open, or cannot be checked."""
        if uri not in self.revisions:
            return None
        try:
            return await self._work(self.revisions[uri], question, otherwise=lambda _reason: None)
        except Stale:
            raise content_modified() from None

    def version_for_edits(self, uri: str) -> int | None:
        """The file's version, if the editor takes edits that name one."""
        if uri in self.revisions and self.client_capability("workspace.workspace_edit.document_changes"):
            return self.revisions[uri].version
        return None

    async def _publish(self, revision: Revision) -> None:
        uri = revision.uri

        def question(analysis: Analysis) -> list[types.Diagnostic]:
            return [messages.diagnostic(analysis, found, uri) for found in analysis.diagnostics]

        # The revision that made this one stale publishes its own.
        with suppress(Stale):
            diagnostics = await self._work(revision, question, otherwise=lambda reason: [messages.failure(reason)])
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, revision.version))

    async def _work(
        self, revision: Revision, question: Callable[[Analysis], Result], otherwise: Callable[[str], Result]
    ) -> Result:
        result = await asyncio.wrap_future(self._worker.submit(revision.answer, question, otherwise))
        # An edit may have come in after the worker last looked.
        if revision.is_stale:
            raise Stale
        return result
