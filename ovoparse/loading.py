"""The step before the pipeline: takes files into memory, each with the format that it is to be read as."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ovoparse.ast import Document
from ovoparse.diagnostics import Code, Repair, Report, Severity, Source, Span
from ovoparse.formats.base import FileKind, Format
from ovoparse.formats.detection import is_certain
from ovoparse.request import Request, format_for
from ovoparse.system.input import Input, Readable, opened

_LARGEST_PREVIEW = 1 << 16
"""A set's first file is parsed ahead for its defaults only below this size. A larger one would cost a second pass."""


class LoadedFile(NamedTuple):
    source: Source
    format: Format


def load_files(sources: Sequence[Readable], request: Request, report: Report) -> list[LoadedFile]:
    """Files that belong together. Raises `InvalidFile` for one that is refused as a whole."""
    files: list[LoadedFile] = []
    for source in sources:
        with opened(source) as file:
            if len(files) == 1 and files[0].format.comes_in_sets:
                request = _request_after(files[0], request)
            files.append(load_file(file, request, report))
    return files


def load_file(file: Input, request: Request, report: Report) -> LoadedFile:
    format = format_for(file, request)
    source = file.whole()
    check_opening(file, source, format, report)
    return LoadedFile(source, format)


def check_opening(file: Input, source: Source, format: Format, report: Report) -> None:
    """Check what a file's first bytes show: how sure its format is, its byte-order mark, and its line ends."""
    if not is_certain(format, file.head, file.name):
        report.fixes.mark_all_unsafe()
    if not format.has_own_tool:
        return
    has_byte_order_mark = source.start > 0
    if has_byte_order_mark:
        message = "the file opens with a byte-order mark, which the format's own tool would not skip"
        repair = Repair("remove it", Span(source, 0, source.start), "", safe=True)
        report.add(Code.BYTE_ORDER_MARK, Span(source, 0, 0), message, severity=Severity.WARNING, repair=repair)
    if file.old_mac:
        message = "lines end in a carriage return alone, which the format's own tool would not take for a line end"
        report.add(Code.LINE_ENDS, Span(source, source.start, source.start), message, severity=Severity.WARNING)


def _request_after(first: LoadedFile, request: Request) -> Request:
    """The later files of a set need have no header that would tell their format, so the first one must."""
    earlier: list[Document] = []
    if len(first.source.data) < _LARGEST_PREVIEW:
        # The pipeline parses this file again, and reports its faults then.
        reader = first.format.reader(request.options, Report(), earlier=request.earlier)
        if document := reader.read(first.source):
            earlier.append(document)
    return replace(request, beside=first.format, kind=FileKind.ANY, earlier=earlier)
