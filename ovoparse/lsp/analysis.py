"""One check of an editor's text: its diagnostics, placed by byte offset, and its survey."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ovoparse import api, pipeline, repairing
from ovoparse.ast import Block
from ovoparse.ast.arrays import Indices
from ovoparse.ast.vocabulary import Role
from ovoparse.diagnostics import Diagnostic, Edit, InvalidFile, Related, Report, Source
from ovoparse.diagnostics.source import decode, encode
from ovoparse.formats.base import FileKind
from ovoparse.loading import LoadedFile, load_files
from ovoparse.lsp.settings import Settings
from ovoparse.lsp.survey import Survey
from ovoparse.lsp.text import LINE_FEED, LONGEST_CHARACTER, Splice, Text
from ovoparse.reading import Reading
from ovoparse.request import Request
from ovoparse.system.input import named

MOST_SPLICES = 1000
"""An editor makes one large edit sooner than more small ones than this."""


@dataclass(frozen=True, eq=False)
class Analysis:
    text: Text
    settings: Settings
    source: Source
    """The text as the pipeline read it."""
    diagnostics: Sequence[Diagnostic]
    survey: Survey | None = None

    def is_own(self, diagnostic: Diagnostic) -> bool:
        """Whether it is about this text. One of another file is about the grammar."""
        return diagnostic.file == self.source.name

    def offsets(self, place: Diagnostic | Related | Edit) -> tuple[int, int]:
        return self._offset(place.line, place.column), self._offset(place.end_line, place.end_column)

    def _offset(self, line: int, column: int) -> int:
        """Lines and columns count from 1 here, and columns in characters."""
        data = self.source.data
        line_start = int(self._line_starts[min(line, len(self._line_starts)) - 1])
        start = max(self.source.start, line_start)
        nb_characters = column - 1
        if data[start : start + nb_characters].isascii():
            return min(len(data), start + nb_characters)
        enough = decode(data[start : start + LONGEST_CHARACTER * nb_characters])
        return start + len(encode(enough[:nb_characters]))

    @cached_property
    def _line_starts(self) -> Indices:
        """To an editor a lone carriage return always ends a line; to a diagnostic, only in an old Mac file."""
        if b"\r" not in self.text.data:
            return self.text.starts
        line_feeds = np.flatnonzero(np.frombuffer(self.source.data, np.uint8) == LINE_FEED)
        return np.append(0, line_feeds + 1)

    def splices(self, edits: Sequence[Edit]) -> list[Splice]:
        """A fix's edits, with the text's own line ends."""
        after_bom = self.source.start
        splices = []
        for edit in edits:
            start, end = self.offsets(edit)
            new = encode(edit.text).replace(b"\n", self._newline)
            # Columns do not count a byte-order mark, so its removal looks like no edit at all.
            if start == end == after_bom and not new:
                start = 0
            splices.append(Splice(start, end, new))
        return splices

    @property
    def _newline(self) -> bytes:
        """What ends the first line."""
        text = self.text
        if len(text.starts) == 1:
            return b"\n"
        return text.data[text.line_end(0) : text.starts[1]]

    @property
    def has_safe_fixes(self) -> bool:
        return any(found.fix and found.fix.safe and self.is_own(found) for found in self.diagnostics)

    @cached_property
    def all_repairs(self) -> list[Splice]:
        """What `check --fix` would change, a line at a time, which keeps the editor's cursor and marks in place."""
        old = self.text
        repaired = api.repair(named(old.data, self.source.name), ignore=self.settings.ignore, **self.settings.options)
        if repaired == old.data:
            return []
        changed = _changed_lines(old, Text.of(repaired, old.encoding))
        if 0 < len(changed) <= MOST_SPLICES:
            return changed
        return [Splice(0, len(old.data), repaired)]


def _changed_lines(old: Text, new: Text) -> list[Splice]:
    """Nothing if lines were added or removed, since they no longer pair up then."""
    if len(old.starts) != len(new.starts):
        return []
    lines = zip(old.starts.tolist(), old.data.splitlines(), new.data.splitlines(), strict=False)
    return [Splice(start, start + len(before), after) for start, before, after in lines if before != after]


def analyse(text: Text, settings: Settings, name: str = "<bytes>") -> Analysis:
    """Raises ValueError or OSError if the settings name a format or grammar that is not there."""
    report = Report()
    source = Source(name, text.data)
    survey = None
    refusals = []
    try:
        request = api.request_for(FileKind.ANY, settings.options)
        files = load_files([named(text.data, name)], request, report)
        source = files[0].source
        if reading := pipeline.run(files, request, report):
            blocks_as_parsed = partial(_blocks_as_parsed, files, request, reading)
            survey = Survey(reading, zero_based=request.options.zero_based, blocks_as_parsed=blocks_as_parsed)
        repairing.confirm(files, request, report)
    except InvalidFile as refusal:
        refusals = refusal.diagnostics
    diagnostics = [found for found in report.diagnostics() + refusals if found.code not in settings.ignore]
    return Analysis(text=text, settings=settings, source=source, diagnostics=diagnostics, survey=survey)


def _blocks_as_parsed(files: list[LoadedFile], request: Request, reading: Reading) -> Mapping[Role, Block]:
    """Of the two parses that the pipeline tries, the one whose header ends where the checked one's does."""
    for use_line_breaks in (False, True):
        document = pipeline.parse(files, request, Report(), use_line_breaks=use_line_breaks)
        if document and document.model and reading.shape and document.model.span == reading.shape.node.span:
            return document.model.blocks
    return {}
