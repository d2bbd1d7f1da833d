"""Converts files: `convert`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain, takewhile
from typing import Any, Unpack, cast

from ovoparse import api, pipeline, streaming
from ovoparse.checks.document import Checked
from ovoparse.checks.options import Options
from ovoparse.conversion import comments, data, files, losses, models, verifying
from ovoparse.conversion.bases import with_first_feature
from ovoparse.conversion.destination import Destination
from ovoparse.conversion.dumping import warn
from ovoparse.conversion.files import Writable
from ovoparse.conversion.options import (
    WRITTEN,
    Kind,
    WriteKeywords,
    WriteOptions,
    chosen_format,
    formats_for_name,
    wishes_from,
)
from ovoparse.diagnostics import Report, Source
from ovoparse.formats import Format, registry
from ovoparse.formats.writers import svm_scale
from ovoparse.formats.writers.cells import is_formula
from ovoparse.model import Dataset, Model
from ovoparse.request import Request, format_for
from ovoparse.system.input import Readable, opened


class ConvertOptions(api.ReadOptions, WriteKeywords, total=False):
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
    destination: Destination
    to: str | None
    wishes: WriteOptions
    reformat: bool
    source_format: Format
    has_crlf: bool
    report: Report

    @property
    def own_format(self) -> str:
        """The source's format if it is built in. A user's grammar is named after its file, which proves nothing."""
        is_built_in = self.source_format in registry.builtin_formats().values()
        return self.source_format.name if is_built_in else ""

    def format(self, kind: Kind) -> str:
        return chosen_format(kind, self.to, formats_for_name(self.destination.target), self.own_format, self.wishes)

    def windows(self) -> Iterator[Source]:
        for source in self.sources:
            with opened(source()) as file:
                yield from (window for window, _ in file.windows())

    def copies(self, format: str) -> bool:
        """Whether the source is what is asked for already. Its spelling and comments then stay, byte for byte."""
        options = self.request.options
        is_as_read = options == Options(allow_nan=options.allow_nan, deep=options.deep, user_kernel=options.user_kernel)
        is_whole = len(self.sources) == 1 and format == self.own_format and not self.report.diagnostics()
        return is_as_read and is_whole and self.wishes == WriteOptions() and not self.reformat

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
    overwrite: bool = False,
    **options: Unpack[ConvertOptions],
) -> Converted:
    """Write a file, or a list of mySVM's that belong together, in the format `to`.

    A model is read back and its predictions compared first. Data streams, and is checked to its end first.
    An existing file that the target may name by accident is a ValueError, unless `overwrite` is given.
    """
    given: dict[str, Any] = dict(options)
    wishes = wishes_from(
        cast(WriteKeywords, {name: given.pop(name) for name in WriteKeywords.__annotations__ & given.keys()})
    )
    request = api.request_for("any", cast(api.ReadOptions, given))
    if not (listed := source if isinstance(source, list | tuple) else [source]):
        raise TypeError("no source is given")
    destination = Destination.of(target, listed, given.get("grammar"), overwrite)
    with ExitStack() as stack:
        sources = [stack.enter_context(files.rereadable(cast(Readable, one))) for one in listed]
        with opened(sources[0]()) as file:
            own = format_for(file, request)
            streams = len(sources) == 1 and streaming.streams(file, own, request)
            has_crlf = file.head.partition(b"\n")[0].endswith(b"\r")
        job = _Job(sources, request, destination, to, wishes, reformat, own, has_crlf, Report())
        converted, notes = _stream(job) if streams else _whole(job)
    warn(notes, 2)
    return converted


def _stream(job: _Job) -> tuple[Converted, list[str]]:
    request = replace(job.request, kind="data")
    return _data(job, lambda report: api.read_batches(job.sources[0](), request, report))


def _whole(job: _Job) -> tuple[Converted, list[str]]:
    checked = api.examine([source() for source in job.sources], job.request, job.report)
    if checked is None or job.report.errors:
        job.report.raise_or_warn()
    assert checked is not None
    if checked.ranges:
        format = job.format("ranges")
        job.report.raise_or_warn()
        text = job.copy() if job.copies(format) else job.ended(svm_scale.range_file(checked.ranges), format)
        lost = losses.dropped(losses.comments_in(job.windows(), job.source_format), format)
        job.destination.write(text, "ranges", format, lost)
        return Converted("ranges", format), lost
    asks_for_data = job.to in WRITTEN["data"] and job.to not in WRITTEN["model"]
    if checked.model and not (asks_for_data and checked.document.sections):
        pipeline.require_model(checked, job.report)
        job.report.raise_or_warn()
        return _model(job, with_first_feature(checked.model), checked)
    sets = pipeline.require_data(checked, job.report)
    has_more = bool(checked.model or checked.document.kernel or checked.document.settings)
    return _data(job, lambda _: sets, has_sections=has_more)


def _model(job: _Job, model: Model, checked: Checked) -> tuple[Converted, list[str]]:
    fitting = models.Fitting(job.format("model"), job.wishes)
    # An OVO file may leave its gamma to the reader, so the writer decides whether to state it.
    if job.copies(fitting.format) and fitting.format != "ovo":
        text, lost = b"".join(job.copy()), []
        fitting.classes = {name: name for name in model.classes}
    else:
        written = models.fitted(model, fitting)
        text = b"".join(job.ended(models.model_text(written, fitting), fitting.format))
        parts = losses.comments_in(job.windows(), job.source_format)
        lost = losses.dropped(parts, fitting.format) + losses.names_of_model(model, fitting.format)
        if checked.data:
            lost.append("the example sets that follow the model are left out")
    found = verifying.prove(model, text, fitting)
    # A format can hold all of a model that was in it, so its notes are then only advice.
    changes = [] if fitting.format == job.own_format else fitting.notes
    job.destination.write([text], "model", fitting.format, lost + changes)
    converted = Converted("model", fitting.format, 0, found.nb_probes, found.difference)
    return converted, fitting.notes + lost + found.notes


def _data(
    job: _Job, batches: Callable[[Report], Iterable[Dataset]], has_sections: bool = False
) -> tuple[Converted, list[str]]:
    """Two passes, so that nothing is written, even to a pipe, until all is known to be sound."""
    format, wishes = job.format("data"), job.wishes
    survey = data.surveyed(batches(job.report), format, wishes)
    job.report.raise_or_warn()
    converted = Converted("data", format, survey.nb_rows)
    has_formulas = survey.labels.has_formulas or any(map(is_formula, survey.feature_names))
    if job.copies(format) and not has_formulas:
        job.destination.write(job.copy(), "data", format)
        return converted, []
    _require_label_settled(job, survey, format)
    data.check_fit(survey, format, wishes)
    rows = data.rows(_again(batches, survey), survey, format, wishes)
    if format == job.own_format == "svmlight":
        rows = comments.with_comments(rows, comments.comment_lines(job.windows()))
        lost = data.data_losses(survey, format)
    else:
        lost = data.data_losses(
            survey, format, losses.comments_in(job.windows(), job.source_format, survey.nb_comments)
        )
    if has_sections:
        lost.insert(0, "only the examples are written, and not the kernel, the parameters or a model")
    if job.own_format == "mysvm" and losses.has_several_sets(job.windows()):
        lost.append("the example sets are joined into one")
    text = job.ended(chain([data.header(survey, format, wishes)], rows), format)
    job.destination.write(text, "data", format, lost)
    return converted, lost + data.data_notes(survey, format, wishes)


def _require_label_settled(job: _Job, survey: data.Survey, format: str) -> None:
    """In a format without headings, a label that was taken for a feature could never be told from one again."""
    options = job.request.options
    if job.own_format != "csv" or format == "csv" or "y" in survey.parts:
        return
    has_our_headings = bool(survey.feature_names) and not losses.feature_names(survey.feature_names)
    if options.label_column is None and options.columns is None and not has_our_headings:
        raise ValueError(
            f"every column is numeric and none is named as the label, so in {format} each would become a feature; "
            "name the label with --label-column NAME or NUMBER, or give --label-column none (label_column=)"
        )


def _again(batches: Callable[[Report], Iterable[Dataset]], survey: data.Survey) -> Iterator[Dataset]:
    report, count = Report(), 0
    for batch in takewhile(lambda batch: batch.shape[1] <= survey.width, batches(report)):
        count += len(batch)
        yield batch
    if count != survey.nb_rows or report.errors:
        raise ValueError("the input changed while it was being converted")
