"""The public functions that read: load, check, parse and repair. Below them is what the commands share with them."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, TypedDict, Unpack

from ovoparse import pipeline, repairing, streaming
from ovoparse.ast import Document
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Code, Diagnostic, InvalidFile, Report
from ovoparse.formats.base import FileKind
from ovoparse.loading import load_file, load_files
from ovoparse.model import Dataset, Model, Ranges
from ovoparse.model.dataset import concatenate
from ovoparse.model.kernels import KernelFunction
from ovoparse.reading import Reading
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


def load_model(*sources: Readable, **options: Unpack[ReadOptions]) -> Model:
    """Read, check and audit a model. Raises `InvalidFile`; warnings go through `warnings`."""
    report = Report()
    reading = read_model(sources, request_for(FileKind.MODEL, options), report)
    report.raise_or_warn()
    assert reading is not None and reading.model is not None
    return reading.model


def load_data(*sources: Readable, **options: Unpack[ReadOptions]) -> Dataset:
    """Read and check a data set. With `model=`, it is read as that model needs it."""
    report = Report()
    request = request_for(FileKind.DATA, options)
    reading = read_files(sources, request.without_ast(), report)
    example_sets: Sequence[Dataset] = ()
    if reading and not report.errors:
        example_sets = reading.require_data(report)
    report.raise_or_warn()
    return concatenate(example_sets)


def load_ranges(source: Readable) -> Ranges:
    """Read an svm-scale range file, whose `apply` scales a Dataset."""
    report = Report()
    reading = read_files([source], Request(kind=FileKind.RANGES), report)
    if reading and not reading.ranges and not report.errors:
        report.add(Code.WRONG_KIND, reading.document.span, "this is not a range file")
    report.raise_or_warn()
    assert reading is not None and reading.ranges is not None
    return reading.ranges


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
    request = request_for(FileKind.DATA, options)
    for data in read_batches(source, request, report, byte_range=byte_range, eager=True):
        size = batch_size or max(len(data), 1)
        for start in range(0, len(data), size):
            yield data[start : start + size]
    report.raise_or_warn()


def check(*sources: Readable, **options: Unpack[ReadOptions]) -> list[Diagnostic]:
    """Every fault of a file, or of several that belong together. Never raises for their content."""
    report = Report()
    try:
        request = request_for(FileKind.ANY, options)
        if len(sources) == 1:
            # In batches, so that large data is checked in bounded memory.
            for _ in read_batches(sources[0], request, report):
                pass
        else:
            read_files(sources, request, report)
    except InvalidFile as refusal:
        return report.diagnostics() + refusal.diagnostics
    return report.diagnostics()


def parse(*sources: Readable, **options: Unpack[ReadOptions]) -> Document:
    """The AST, unchecked. Raises `InvalidFile` for syntax errors only."""
    report = Report()
    request = request_for(FileKind.ANY, options)
    files = load_files(sources, request, report)
    document = pipeline.parse(files, request, report)
    if document is None or report.syntax_errors:
        raise InvalidFile(report.diagnostics())
    return document


def repair(source: Readable, *, ignore: Collection[str] = (), **options: Unpack[ReadOptions]) -> bytes:
    """The file's text with every safe repair made but for the codes to `ignore`, and every other byte as it was."""
    # A string is a collection too, but of letters.
    codes = [ignore] if isinstance(ignore, str) else ignore
    return repairing.repaired(source, request_for(FileKind.ANY, options), codes)


# ---- For the commands, and the other public functions. Faults go to a report, and the caller decides what follows.


def request_for(kind: FileKind, options: ReadOptions) -> Request:
    """The keywords of a public function as a Request. Raises TypeError or ValueError for a wrong one."""
    if unknown := options.keys() - ReadOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    model = options.get("model")
    if not isinstance(model, Model | None):
        raise TypeError("model must be a Model, as load_model gives")
    format = chosen_format(options.get("format"), options.get("grammar"))
    others: dict[str, Any] = {
        name: value for name, value in options.items() if name not in ("format", "grammar", "model")
    }
    request = Request(format=format, options=Options(**others, only_inspects=kind == FileKind.ANY), kind=kind)
    if model:
        return for_model(request, model)
    return request


def read_files(sources: Sequence[Readable], request: Request, report: Report) -> Reading | None:
    """Take files through the pipeline as one set, and put the fixes of their errors on trial."""
    if not sources:
        raise TypeError("no source is given")
    files = load_files(sources, request, report)
    reading = pipeline.run(files, request, report)
    repairing.confirm(files, request, report)
    return reading


def read_model(sources: Sequence[Readable], request: Request, report: Report) -> Reading | None:
    """Like `read_files`, for files that must hold a model that is fit to evaluate."""
    reading = read_files(sources, request, report)
    if reading and not report.errors:
        reading.require_model(report)
    return reading


def read_batches(
    source: Readable,
    request: Request,
    report: Report,
    *,
    byte_range: tuple[int, int] | None = None,
    eager: bool = False,
) -> Iterator[Dataset]:
    """The data of a file, a window at a time where its format allows that. `eager` is as for `streaming.batches`."""
    # The file is opened once, since a pipe cannot be read again when its format is known.
    with opened(source) as file:
        format = format_for(file, request)
        if byte_range or format.can_stream(file, request.earlier):
            yield from streaming.batches(file, format, request, report, byte_range=byte_range, eager=eager)
            repairing.confirm_streamed(file, format, request, report)
            return
        files = [load_file(file, request, report)]
        reading = pipeline.run(files, request, report)
        repairing.confirm(files, request, report)
    if reading and not report.errors and request.kind == FileKind.DATA:
        yield from reading.require_data(report)
