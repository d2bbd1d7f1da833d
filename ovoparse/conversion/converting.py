"""Converts files: `convert`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple, Unpack, cast

from ovoparse import api
from ovoparse.conversion import files, losses
from ovoparse.conversion.data.survey import Survey, surveyed
from ovoparse.conversion.data.writing import DataFormat, Plan, plan_for
from ovoparse.conversion.destination import Destination
from ovoparse.conversion.files import Writable
from ovoparse.conversion.formats import DATA_FORMATS, MODEL_FORMATS, RANGE_FORMATS, holds_only_data
from ovoparse.conversion.job import Job
from ovoparse.conversion.models.fitting import Fitting
from ovoparse.conversion.models.verification import verify
from ovoparse.conversion.options import WriteKeywords, write_options
from ovoparse.conversion.output_format import Content
from ovoparse.diagnostics import Report
from ovoparse.formats.base import FileKind
from ovoparse.model import Dataset, Model, Ranges
from ovoparse.model.rewrites import with_first_feature
from ovoparse.reading import Reading
from ovoparse.request import format_for
from ovoparse.system.input import Readable, opened

BatchReader = Callable[[Report], Iterable[Dataset]]
"""Gives the data from its start, each time that it is called, and adds its diagnostics to the report."""


class ConvertOptions(api.ReadOptions, WriteKeywords, total=False):
    """The keywords for reading the source, and those for writing the target."""


@dataclass(frozen=True)
class Converted:
    """What was written: a "model", "data" or "ranges", and in which format.

    A model's values differed by at most `difference` on `nb_probes` inputs.
    """

    kind: str
    format: str
    nb_rows: int = 0
    nb_probes: int = 0
    difference: float = 0.0


class _Outcome(NamedTuple):
    converted: Converted
    notes: list[str]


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
    read_keywords, write_keywords = _split(options)
    writing = write_options(write_keywords)
    request = api.request_for(FileKind.ANY, read_keywords)
    request = replace(request, options=replace(request.options, only_inspects=False))
    given_sources = _as_list(source)
    destination = Destination.of(target, given_sources, grammar=options.get("grammar"), overwrite=overwrite)

    with ExitStack() as stack:
        sources = [stack.enter_context(files.rereadable(given)) for given in given_sources]
        with opened(sources[0]()) as file:
            source_format = format_for(file, request)
            streams = len(sources) == 1 and source_format.can_stream(file, request.earlier)
            first_line = file.head.partition(b"\n")[0]
        job = Job(
            sources=sources,
            request=request,
            source_format=source_format,
            has_crlf=first_line.endswith(b"\r"),
            destination=destination,
            to=to,
            options=writing,
            reformat=reformat,
            report=Report(),
        )
        outcome = _convert_stream(job) if streams else _convert_whole(job)

    losses.warn(outcome.notes, stacklevel=2)
    return outcome.converted


def _split(options: ConvertOptions) -> tuple[api.ReadOptions, WriteKeywords]:
    write_names = WriteKeywords.__annotations__
    for_reading = {name: value for name, value in options.items() if name not in write_names}
    for_writing = {name: value for name, value in options.items() if name in write_names}
    return cast(api.ReadOptions, for_reading), cast(WriteKeywords, for_writing)


def _as_list(source: Readable | Sequence[Readable]) -> list[Readable]:
    if not isinstance(source, list | tuple):
        return [cast(Readable, source)]
    if not source:
        raise TypeError("no source is given")
    return list(source)


def _convert_stream(job: Job) -> _Outcome:
    request = replace(job.request, kind=FileKind.DATA)
    (reopen,) = job.sources
    return _convert_data(job, lambda report: api.read_batches(reopen(), request, report))


def _convert_whole(job: Job) -> _Outcome:
    reading = api.read_files([reopen() for reopen in job.sources], job.request, job.report)
    if reading is None or job.report.errors:
        job.report.raise_or_warn()
    assert reading is not None

    if reading.ranges:
        return _convert_ranges(job, reading.ranges)

    # A model that keeps its training rows is data too, for a user who asks for a format of data.
    wants_its_examples = holds_only_data(job.to) and reading.format.model_holds_examples
    if reading.model and not wants_its_examples:
        reading.require_model(job.report)
        job.report.raise_or_warn()
        return _convert_model(job, with_first_feature(reading.model), has_examples=bool(reading.data))

    example_sets = reading.require_data(job.report)
    return _convert_data(job, lambda _: example_sets, has_more_than_examples=_has_more_than_examples(reading))


def _has_more_than_examples(reading: Reading) -> bool:
    return bool(reading.model or reading.document.kernel or reading.document.settings)


def _convert_ranges(job: Job, ranges: Ranges) -> _Outcome:
    format = job.output_format(RANGE_FORMATS)
    job.report.raise_or_warn()
    if job.can_copy(format):
        chunks: Iterable[bytes] = job.copy()
    else:
        chunks = job.with_line_ends(format.text(ranges), format)
    lost = losses.dropped(job.skipped_comments(RANGE_FORMATS), format)
    job.destination.write(chunks, format, lost)
    return _Outcome(Converted(Content.RANGES.value, format.name), lost)


def _convert_model(job: Job, model: Model, *, has_examples: bool) -> _Outcome:
    format = job.output_format(MODEL_FORMATS)
    fitting = Fitting(format, job.options)
    lost = []
    if job.can_copy(format) and format.can_be_copied:
        text = b"".join(job.copy())
        fitting.class_names = {name: name for name in model.classes}
    else:
        chunks = format.text(fitting.fit(model))
        text = b"".join(job.with_line_ends(chunks, format))
        lost += losses.dropped(job.skipped_comments(MODEL_FORMATS), format)
        lost += losses.names_of_model(model, format)
        if has_examples:
            lost.append("the example sets that follow the model are left out")

    verification = verify(model, text, fitting)

    # A format can hold all of a model that was in it, so the notes of the fitting are then only advice.
    changes = [] if job.keeps_format(format) else fitting.notes
    job.destination.write([text], format, lost + changes)
    converted = Converted(
        Content.MODEL.value,
        format.name,
        nb_probes=verification.nb_probes,
        difference=verification.difference,
    )
    return _Outcome(converted, fitting.notes + lost + verification.notes)


def _convert_data(job: Job, read: BatchReader, *, has_more_than_examples: bool = False) -> _Outcome:
    """Two passes, so that nothing is written, even to a pipe, until all is known to be sound."""
    format = job.output_format(DATA_FORMATS)
    survey = surveyed(read(job.report), format.labels(job.options))
    job.report.raise_or_warn()
    converted = Converted(Content.DATA.value, format.name, nb_rows=survey.nb_rows)

    # A copy would hand a formula on to a spreadsheet, where the writer makes text of it.
    if job.can_copy(format) and not survey.has_formulas:
        job.destination.write(job.copy(), format)
        return _Outcome(converted, [])

    own_format = job.own_format(DATA_FORMATS)
    if own_format and own_format.has_headings and not format.has_headings:
        _require_label_settled(job, survey, format)
    plan = plan_for(survey, format, job.options)

    rows = plan.rows(_read_again(read, survey))
    if job.keeps_format(format) and format.keeps_comment_lines:
        rows = format.with_comment_lines(rows, job.windows())
        lost = plan.losses()
    else:
        lost = plan.losses(skipped=job.skipped_comments(DATA_FORMATS, nb_kept=survey.nb_comments))
    if has_more_than_examples:
        lost.insert(0, "only the examples are written, and not the kernel, the parameters or a model")
    if own_format and own_format.has_several_sets(job.windows()):
        lost.append("the example sets are joined into one")

    _write_data(job, plan, rows, lost)
    return _Outcome(converted, lost + plan.notes())


def _write_data(job: Job, plan: Plan, rows: Iterable[bytes], lost: Sequence[str]) -> None:
    chunks = chain([plan.header()], rows)
    job.destination.write(job.with_line_ends(chunks, plan.format), plan.format, lost)


def _require_label_settled(job: Job, survey: Survey, format: DataFormat) -> None:
    """In a format without headings, a label that was taken for a feature could never be told from one again."""
    options = job.request.options
    user_has_said = options.label_column is not None or options.columns is not None
    # A table that we wrote would have a heading for its label, if it had one.
    has_our_headings = bool(survey.feature_names) and losses.are_only_numbered(survey.feature_names)
    if not (survey.has_targets or user_has_said or has_our_headings):
        raise ValueError(
            f"every column is numeric and none is named as the label, so in {format.name} each would become a feature; "
            "name the label with --label-column NAME or NUMBER, or give --label-column none (label_column=)"
        )


def _read_again(read: BatchReader, survey: Survey) -> Iterator[Dataset]:
    """The second pass, which must find what the first one did: the header is made from that."""
    report = Report()
    nb_rows = 0
    for batch in read(report):
        if batch.shape[1] > survey.width:
            break
        nb_rows += len(batch)
        yield batch
    if nb_rows != survey.nb_rows or report.errors:
        raise ValueError("the input changed while it was being converted")
