"""Converts files: `convert`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain, takewhile
from typing import Any, Unpack, cast

from ovoparse import api, reading, streaming
from ovoparse.checks.document import Checked
from ovoparse.checks.options import Options
from ovoparse.conversion import comments, data, files, models, proof
from ovoparse.conversion.dumping import warn
from ovoparse.conversion.files import Writable
from ovoparse.conversion.wishes import WRITTEN, Kind, Wishes, WriteOptions, chosen_format, formats_for_name, wishes_from
from ovoparse.diagnostics import Report, Source
from ovoparse.formats.writers import svm_scale
from ovoparse.model import Dataset, Model
from ovoparse.request import Request, format_for
from ovoparse.system.input import Readable, opened


class ConvertOptions(api.ReadOptions, WriteOptions, total=False):
    """The keywords for reading the source, and those for writing the target."""


@dataclass(frozen=True)
class Converted:
    """What was written. A model's values differed by at most `difference` on `nb_probes` inputs."""

    kind: Kind
    format: str
    nb_rows: int = 0
    nb_probes: int = 0
    difference: float = 0.0


@dataclass(frozen=True)
class _Job:
    sources: Sequence[Callable[[], Readable]]
    request: Request
    target: Writable
    to: str | None
    wishes: Wishes
    reformat: bool
    own_format: str
    has_crlf: bool
    report: Report

    def format(self, kind: Kind) -> str:
        return chosen_format(kind, self.to, formats_for_name(self.target), self.own_format, self.wishes)

    def windows(self) -> Iterator[Source]:
        with opened(self.sources[0]()) as file:
            yield from (window for window, _ in file.windows())

    def copies(self, format: str) -> bool:
        """Whether the source is what is asked for already. Its spelling and comments then stay, byte for byte."""
        options = self.request.options
        is_as_read = options == Options(allow_nan=options.allow_nan, deep=options.deep, user_kernel=options.user_kernel)
        is_whole = len(self.sources) == 1 and format == self.own_format and not self.report.diagnostics()
        return is_as_read and is_whole and self.wishes == Wishes() and not self.reformat

    def copy(self) -> Iterator[bytes]:
        return (window.data for window in self.windows())

    def ended(self, chunks: Iterable[bytes], format: str) -> Iterable[bytes]:
        """A file that keeps its format keeps its line ends."""
        keeps_crlf = self.has_crlf and format == self.own_format and not self.reformat
        return (chunk.replace(b"\n", b"\r\n") for chunk in chunks) if keeps_crlf else chunks


def convert(
    source: Readable | Sequence[Readable],
    target: Writable,
    to: str | None = None,
    *,
    reformat: bool = False,
    **options: Unpack[ConvertOptions],
) -> Converted:
    """Write a file, or a list of mySVM's that belong together, in the format `to`.

    A model is read back and its predictions compared first. Data streams, and is checked to its end first.
    """
    given: dict[str, Any] = dict(options)
    wishes = wishes_from(
        cast(WriteOptions, {name: given.pop(name) for name in WriteOptions.__annotations__ & given.keys()})
    )
    request = api.request_for("any", cast(api.ReadOptions, given))
    if not (listed := source if isinstance(source, list | tuple) else [source]):
        raise TypeError("no source is given")
    with ExitStack() as stack:
        sources = [stack.enter_context(files.rereadable(cast(Readable, one))) for one in listed]
        with opened(sources[0]()) as file:
            own = format_for(file, request)
            streams = len(sources) == 1 and streaming.streams(file, own, request)
            has_crlf = file.head.partition(b"\n")[0].endswith(b"\r")
        job = _Job(sources, request, target, to, wishes, reformat, own.name, has_crlf, Report())
        converted, notes = _stream(job) if streams else _whole(job)
    warn(notes, 2)
    return converted


def _stream(job: _Job) -> tuple[Converted, list[str]]:
    request = replace(job.request, kind="data")
    return _data(job, lambda report: api.read_batches(job.sources[0](), request, report))


def _whole(job: _Job) -> tuple[Converted, list[str]]:
    checked = api.examine([source() for source in job.sources], job.request, job.report)
    if checked is None or job.report.errors:
        job.report.settle()
    assert checked is not None
    if checked.ranges:
        format = job.format("ranges")
        job.report.settle()
        files.write(
            job.copy() if job.copies(format) else job.ended(svm_scale.range_file(checked.ranges), format), job.target
        )
        return Converted("ranges", format), []
    asks_for_data = job.to in WRITTEN["data"] and job.to not in WRITTEN["model"]
    if checked.model and not (asks_for_data and checked.document.sections):
        reading.require_model(checked, job.report)
        job.report.settle()
        return _model(job, checked.model, checked)
    sets = reading.require_data(checked, job.report)
    converted, notes = _data(job, lambda _: sets)
    has_more = checked.model or checked.document.kernel or checked.document.settings
    only_examples = ["only the examples are written, and not the kernel, the parameters or a model"]
    return converted, only_examples * bool(has_more and not job.copies(converted.format)) + notes


def _model(job: _Job, model: Model, checked: Checked) -> tuple[Converted, list[str]]:
    fitting = models.Fitting(job.format("model"), job.wishes)
    # An OVO file may leave its gamma to the reader, and what we write states it.
    if job.copies(fitting.format) and fitting.format != "ovo":
        written, text = model, b"".join(job.copy())
        fitting.classes = {name: name for name in model.classes}
    else:
        written = models.fitted(model, fitting)
        text = b"".join(job.ended(models.model_text(written, fitting), fitting.format))
        fitting.notes += ["the example sets that follow the model are left out"] * bool(checked.data)
    found = proof.prove(model, written, text, fitting)
    files.write([text], job.target)
    return Converted("model", fitting.format, 0, found.nb_probes, found.difference), fitting.notes + found.notes


def _data(job: _Job, batches: Callable[[Report], Iterable[Dataset]]) -> tuple[Converted, list[str]]:
    """Two passes, so that nothing is written, even to a pipe, until all is known to be sound."""
    format, wishes = job.format("data"), job.wishes
    survey = data.surveyed(batches(job.report), format, wishes)
    job.report.settle()
    converted = Converted("data", format, survey.nb_rows)
    if job.copies(format):
        files.write(job.copy(), job.target)
        return converted, []
    notes = data.data_notes(survey, format, wishes)
    rows = data.rows(_again(batches, survey), survey, format, wishes)
    if format == job.own_format == "svmlight":
        rows = comments.with_comments(rows, comments.comment_lines(job.windows()))
    files.write(job.ended(chain([data.header(survey, format, wishes)], rows), format), job.target)
    return converted, notes


def _again(batches: Callable[[Report], Iterable[Dataset]], survey: data.Survey) -> Iterator[Dataset]:
    report, count = Report(), 0
    for batch in takewhile(lambda batch: batch.shape[1] <= survey.width, batches(report)):
        count += len(batch)
        yield batch
    if count != survey.nb_rows or report.errors:
        raise ValueError("the input changed while it was being converted")
