"""One check of an editor's text: its diagnostics, placed by byte offset, and its survey."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ovoparse import api, pipeline, repairing
from ovoparse.ast import Block
from ovoparse.ast.arrays import Indices
from ovoparse.checks.document import Checked
from ovoparse.diagnostics import Diagnostic, Edit, InvalidFile, Related, Report, Source
from ovoparse.diagnostics.source import decode, encode
from ovoparse.formats import Format
from ovoparse.lsp.settings import Settings
from ovoparse.lsp.survey import Survey
from ovoparse.lsp.text import Text
from ovoparse.request import Request
from ovoparse.system.input import named

Splice = tuple[int, int, bytes]

MOST_SPLICES = 1000
"""An editor makes one large edit sooner than more small ones than this."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """`source` is the text as it was read. A diagnostic of another file is about the grammar."""

    text: Text
    settings: Settings
    source: Source
    diagnostics: Sequence[Diagnostic]
    survey: Survey | None = None

    @cached_property
    def _line_starts(self) -> Indices:
        """To an editor a lone carriage return always ends a line; to a diagnostic, only in an old Mac file."""
        if b"\r" not in self.text.data:
            return self.text.starts
        return np.append(0, np.flatnonzero(np.frombuffer(self.source.data, np.uint8) == 10) + 1)

    def _offset(self, line: int, column: int) -> int:
        data, starts, count = self.source.data, self._line_starts, column - 1
        start = max(self.source.start, int(starts[min(line, len(starts)) - 1]))
        if data[start : start + count].isascii():
            return min(len(data), start + count)
        return start + len(encode(decode(data[start : start + 4 * count])[:count]))

    def offsets(self, place: Diagnostic | Related | Edit) -> tuple[int, int]:
        return self._offset(place.line, place.column), self._offset(place.end_line, place.end_column)

    def splices(self, edits: Sequence[Edit]) -> list[Splice]:
        """A fix's edits, with the text's own line ends."""
        text = self.text
        newline = text.data[text.line_end(0) : text.starts[1]] if len(text.starts) > 1 else b"\n"
        found = [(*self.offsets(edit), encode(edit.text).replace(b"\n", newline)) for edit in edits]
        # Columns do not count a byte-order mark, so its removal looks like no edit at all.
        mark = self.source.start
        return [(0, mark, b"") if splice == (mark, mark, b"") else splice for splice in found]

    @property
    def has_safe_fixes(self) -> bool:
        return any(d.fix and d.fix.safe and d.file == self.source.name for d in self.diagnostics)

    @cached_property
    def all_repairs(self) -> list[Splice]:
        """What `check --fix` would change, a line at a time, which keeps the editor's cursor and marks in place."""
        old = self.text
        file = named(old.data, self.source.name)
        new = Text.of(api.repair(file, ignore=self.settings.ignore, **self.settings.options), old.encoding)
        whole = [(0, len(old.data), new.data)]
        if len(old.starts) != len(new.starts):
            return whole
        lines = zip(old.starts.tolist(), old.data.splitlines(), new.data.splitlines(), strict=False)
        changed = [(start, start + len(before), after) for start, before, after in lines if before != after]
        return changed if 0 < len(changed) <= MOST_SPLICES or new.data == old.data else whole


def analyse(text: Text, settings: Settings, name: str = "<bytes>") -> Analysis:
    """Raises ValueError or OSError if the settings name a format or grammar that is not there."""
    report, source, survey, refusals = Report(), Source(name, text.data), None, []
    try:
        request = api.request_for("any", settings.options)
        files = pipeline.load_sources([named(text.data, name)], request, report)
        source = files[0][0]
        if checked := pipeline.examine(files, request, report):
            survey = Survey(checked, request.options.zero_based, partial(_blocks_as_parsed, files, request, checked))
        repairing.confirm(files, request, report)
    except InvalidFile as refusal:
        refusals = refusal.diagnostics
    found = [d for d in report.diagnostics() + refusals if d.code not in settings.ignore]
    return Analysis(text, settings, source, found, survey)


def _blocks_as_parsed(files: list[tuple[Source, Format]], request: Request, checked: Checked) -> Mapping[str, Block]:
    """Of the two readings that the checker tries, the one whose header ends where the checked one's does."""
    for by_line in (False, True):
        document = pipeline.parse_sources(files, request, Report(), by_line)
        if document and document.model and checked.shape and document.model.span == checked.shape.node.span:
            return document.model.blocks
    return {}
