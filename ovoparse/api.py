"""The public functions that read: load, check, parse and repair."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack

from ovoparse import pipeline, repairing, streaming
from ovoparse.ast import Document
from ovoparse.checks.document import Checked
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Code, Diagnostic, InvalidFile, Report
from ovoparse.formats.base import FileKind
from ovoparse.model import Dataset, Model, Ranges
from ovoparse.model.dataset import concatenate
from ovoparse.model.kernels import KernelFunction
from ovoparse.request import GrammarPath, Request, chosen_format, for_model, format_for
from ovoparse.system.input import Readable, opened


class ReadOptions(TypedDict, total=False):
    """The keywords that every reading function takes. docs/api.md explains each."""

    format: str | None
    grammar: GrammarPath | None
    zero_based: bool
    allow_nan: bool
    gamma: float | None
    user_kernel: KernelFunction | None
    deep: bool
    nb_ins: int | None
    label_column: str | int | None
    header: bool | None
    columns: Sequence[str | int] | None
    skip_columns: Sequence[str | int]
    decimal: str | None
    model_base: int | None
    tool: str | None
    model: Model | None


def request_for(kind: FileKind, options: ReadOptions) -> Request:
    if unknown := options.keys() - ReadOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if not isinstance(options.get("model"), Model | None):
        raise TypeError("model must be a Model, as load_model gives")
    given: dict[str, Any] = {
        name: value for name, value in options.items() if name not in ("format", "grammar", "model")
    }
    request = Request(chosen_format(options.get("format"), options.get("grammar")), Options(**given), kind)
    return for_model(request, model) if (model := options.get("model")) else request


def examine(sources: Sequence[Readable], request: Request, report: Report) -> Checked | None:
    """Read files whole, as one set, and check them."""
    if not sources:
        raise TypeError("no source is given")
    files = pipeline.load_sources(sources, request, report)
    checked = pipeline.examine(files, request, report)
    repairing.confirm(files, request, report)
    return checked


def read_model(sources: Sequence[Readable], request: Request, report: Report) -> Checked | None:
    """Like `examine`, for files that must hold a model that is fit to evaluate."""
    checked = examine(sources, request, report)
    if checked and not report.errors:
        pipeline.require_model(checked, report)
    return checked


def load_model(*sources: Readable, **options: Unpack[ReadOptions]) -> Model:
    """Read, check and audit a model. Raises `InvalidFile`; warnings go through `warnings`."""
    report = Report()
    checked = read_model(sources, request_for("model", options), report)
    report.raise_or_warn()
    assert checked is not None and checked.model is not None
    return checked.model


def load_data(*sources: Readable, **options: Unpack[ReadOptions]) -> Dataset:
    """Read and check a data set. With `model=`, it is read as that model needs it."""
    report = Report()
    request = request_for("data", options)
    checked = examine(sources, replace(request, options=replace(request.options, keeps_ast=False)), report)
    parts = pipeline.require_data(checked, report) if checked and not report.errors else []
    report.raise_or_warn()
    return concatenate(parts)


def load_ranges(source: Readable) -> Ranges:
    """Read an svm-scale range file, whose `apply` scales a Dataset."""
    report = Report()
    checked = examine([source], Request(kind="ranges"), report)
    if checked and not checked.ranges and not report.errors:
        report.add(Code.WRONG_KIND, checked.document.span, "this is not a range file")
    report.raise_or_warn()
    assert checked is not None and checked.ranges is not None
    return checked.ranges


def read_batches(
    source: Readable, request: Request, report: Report, byte_range: tuple[int, int] | None = None, eager: bool = False
) -> Iterator[Dataset]:
    """The data of a file, a window at a time where its format allows that. Faults go to `report`."""
    with opened(source) as file:
        format = format_for(file, request)
        if byte_range or streaming.streams(file, format, request):
            yield from streaming.batches(file, format, request, report, byte_range, eager)
            repairing.confirm_streamed(file, format, request, report)
            return
        files = [pipeline.load(file, request, report)]
        checked = pipeline.examine(files, request, report)
        repairing.confirm(files, request, report)
    if checked and not report.errors and request.kind == "data":
        yield from pipeline.require_data(checked, report)


def iter_data(
    source: Readable,
    *,
    batch_size: int | None = None,
    byte_range: tuple[int, int] | None = None,
    **options: Unpack[ReadOptions],
) -> Iterator[Dataset]:
    """Datasets of at most `batch_size` rows, in bounded memory. The rows before an error come before it.

    With `byte_range`, only the lines that start in that range.
    """
    if batch_size is not None and batch_size < 1:
        raise ValueError("batch_size must be at least 1")
    if byte_range is not None and not 0 <= byte_range[0] <= byte_range[1]:
        raise ValueError("byte_range must be (start, end) with 0 <= start <= end")
    report = Report()
    for data in read_batches(source, request_for("data", options), report, byte_range, eager=True):
        size = batch_size or max(len(data), 1)
        yield from (data[start : start + size] for start in range(0, len(data), size))
    report.raise_or_warn()


def check(*sources: Readable, **options: Unpack[ReadOptions]) -> list[Diagnostic]:
    """Every fault of a file, or of several that belong together. Never raises for their content."""
    report = Report()
    try:
        request = request_for("any", options)
        if len(sources) == 1:
            for _ in read_batches(sources[0], request, report):
                pass
        else:
            examine(sources, request, report)
    except InvalidFile as refusal:
        return report.diagnostics() + refusal.diagnostics
    return report.diagnostics()


def parse(*sources: Readable, **options: Unpack[ReadOptions]) -> Document:
    """The AST, unchecked. Raises `InvalidFile` for syntax errors only."""
    report, request = Report(), request_for("any", options)
    document = pipeline.parse_sources(pipeline.load_sources(sources, request, report), request, report)
    if document is None or report.syntax_errors:
        raise InvalidFile(report.diagnostics())
    return document


def repair(source: Readable, *, ignore: Collection[str] = (), **options: Unpack[ReadOptions]) -> bytes:
    """The file's text with every safe repair made but for the codes to `ignore`, and every other byte as it was."""
    return repairing.repaired(source, request_for("any", options), [ignore] if isinstance(ignore, str) else ignore)
