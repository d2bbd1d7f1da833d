"""Reads the files of a training run, each as what it is: parameters, a kernel, and example sets of any format."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ovoparse import pipeline
from ovoparse.ast import Document, KernelNode, Table, Value
from ovoparse.ast.parts import Scalar
from ovoparse.ast.vocabulary import Convention
from ovoparse.checks.kernels import check_kernel
from ovoparse.diagnostics import NOWHERE, Code, Report, Span
from ovoparse.formats.detection import detect
from ovoparse.formats.mysvm.format import MYSVM
from ovoparse.formats.mysvm.kernels import SPELLING
from ovoparse.formats.mysvm.rows import SPARSE, RowKey, inherited
from ovoparse.loading import LoadedFile, load_file
from ovoparse.model import Dataset
from ovoparse.model.matrix import widened
from ovoparse.request import Request
from ovoparse.system.input import Input, Readable, opened

_CSV_NAME = re.compile(r"\.[ct]sv(\.\w+)?$", re.IGNORECASE)


@dataclass(frozen=True)
class ExampleSet:
    data: Dataset
    table: Table

    @property
    def file(self) -> str:
        return self.table.span.source.name

    def row_span(self, row: int) -> Span:
        for rows in self.table.blocks:
            if row < len(rows):
                return rows.row_span(row)
            row -= len(rows)
        return self.table.span


@dataclass(frozen=True)
class Inputs:
    """`parameter_files` hold the sections and nothing else. They are None if a section has no such file."""

    settings: Mapping[str, Value[Scalar]] | None
    kernel: KernelNode | None
    training: ExampleSet
    further: tuple[ExampleSet, ...]
    parameter_files: tuple[str, ...] | None
    paths: tuple[str, ...]


class _File(NamedTuple):
    sections: Document
    """Its parameters and its kernel, without its examples."""
    sets: list[ExampleSet]
    path: str | None = None
    """Its name, if it can be opened again by that."""


def read_inputs(sources: Sequence[Readable], request: Request, report: Report) -> Inputs | None:
    """None if the files have errors."""
    if not sources:
        raise TypeError("no source is given")
    files: list[_File] = []
    for source in sources:
        file = _read_source(source, request, files, report)
        if file is None:
            return None
        files.append(file)
    sections = MYSVM.join([file.sections for file in files], report)
    MYSVM.check(sections, report)
    sets = _sets_of(files)
    if not sets:
        _report_no_set(files[-1], report)
        return None
    first, *further = sets
    training = _with_kernel_width(first, sections.kernel, report)
    for other in further:
        _check_width(other, training, report)
    if report.errors:
        return None
    return Inputs(
        settings=sections.settings,
        kernel=sections.kernel,
        training=training,
        further=tuple(further),
        parameter_files=_parameter_files(files),
        paths=tuple(path for source in sources for path in paths_of(source)),
    )


def _sets_of(files: Sequence[_File]) -> list[ExampleSet]:
    return [examples for file in files for examples in file.sets]


def _report_no_set(last: _File, report: Report) -> None:
    # A set with errors is no set either, and has been reported.
    if not report.errors:
        help = "name the training data too: ovoparse train param.dat train.dat"
        report.add(Code.TRAINING_DATA, last.sections.span, "there is no example set to train on", help=help)


def _parameter_files(files: Sequence[_File]) -> tuple[str, ...] | None:
    paths = []
    for file in files:
        if file.sections.settings is None and not file.sections.kernel:
            continue
        # Beside a model, a file with examples in it would make those the model.
        if file.path is None or file.sets:
            return None
        paths.append(file.path)
    return tuple(paths)


def paths_of(source: object) -> tuple[str, ...]:
    """The file behind a path or an open file, if any, by a name that holds in any working directory."""
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    if path == "-":
        return ("-",)
    if isinstance(path, str | os.PathLike) and os.path.isfile(path):
        return (os.path.abspath(path),)
    return ()


def _read_source(source: Readable, request: Request, earlier: Sequence[_File], report: Report) -> _File | None:
    request = replace(request, earlier=tuple(file.sections for file in earlier))
    if sets := _sets_of(earlier):
        request = _like(sets[0].data, request)
    with opened(source) as opened_file:
        request = _with_format(opened_file, request)
        loaded = load_file(opened_file, request, report)
    file = _read_file(loaded, request, report)
    is_path = isinstance(source, str | os.PathLike) and os.fspath(source) == opened_file.name
    if file and is_path and os.path.isfile(opened_file.name):
        return file._replace(path=opened_file.name)
    return file


def _like(training: Dataset, request: Request) -> Request:
    """A further set is read as the model will need it."""
    options = replace(
        request.options,
        nb_ins=training.shape[1],
        any_width=True,
        zero_based=request.options.zero_based or training.index_base == 0,
        feature_names=training.feature_names,
    )
    return replace(request, options=options)


def _with_format(file: Input, request: Request) -> Request:
    """A format that the user names is that of the data, and mySVM's row defaults are for mySVM's rows."""
    detected = detect(file.head)
    if detected is MYSVM:
        return replace(request, format=MYSVM)
    if detected is None:
        is_foreign = request.options.label_column is not None or bool(_CSV_NAME.search(file.name))
    else:
        # Sparse rows look the same in SVMlight's format and in mySVM's.
        is_foreign = inherited(request.earlier, RowKey.FORMAT) != SPARSE
    if is_foreign:
        return replace(request, earlier=())
    return replace(request, beside=MYSVM)


def _read_file(loaded: LoadedFile, request: Request, report: Report) -> _File | None:
    """A set that is there to be predicted lacks the label column of the training data, and is read without it."""
    options = request.options
    trial = report.copy()
    file = _sections_and_sets(loaded, request, trial)
    is_further_set = options.nb_ins is not None
    if trial.errors > report.errors and is_further_set and options.label_column is not None:
        second_trial = report.copy()
        without_label = replace(request, options=replace(options, label_column=None))
        unlabelled = _sections_and_sets(loaded, without_label, second_trial)
        if second_trial.errors == report.errors:
            report.replace_with(second_trial)
            return unlabelled
    report.replace_with(trial)
    return file


def _sections_and_sets(loaded: LoadedFile, request: Request, report: Report) -> _File | None:
    document = pipeline.parse([loaded], request, report)
    if document is None:
        return None
    tables = document.data
    if document.model and document.model.vectors:
        # Alphas make a set a model elsewhere. Here they are only left over from an earlier run.
        tables = (document.model.vectors, *tables)
    # The sections are checked later, once those of all the files have been joined.
    examples = replace(document, model=None, data=tables, settings=None, kernel=None)
    checked = pipeline.check(examples, loaded.format, request.options, report)
    reading = pipeline.lower(checked, loaded.format, request.options, report)
    # With errors there is no data, and so there are no sets.
    sets = [ExampleSet(data, table) for data, table in zip(reading.data, reading.document.data, strict=False)]
    return _File(replace(document, model=None, data=()), sets)


def _with_kernel_width(training: ExampleSet, kernel: KernelNode | None, report: Report) -> ExampleSet:
    """Check the kernel against the data. Sparse data without a dimension is as wide as the kernel's ranges."""
    if kernel is None:
        return training
    data = training.data
    width = max([data.shape[1], *(part.value[1] for part in kernel.ranges if data.width_is_inferred)])
    declared = training.table.nb_ins or Value(width, NOWHERE, "the number of features")
    check_kernel(kernel, replace(declared, value=width), (Convention.NEGATIVE_GAMMA_ALLOWED,), SPELLING, report)
    return replace(training, data=replace(data, features=widened(data.features, width)))


def _check_width(other: ExampleSet, training: ExampleSet, report: Report) -> None:
    found, due = other.data.shape[1], training.data.shape[1]
    if found < due and any(rows.parts for rows in other.table.blocks):
        message = f"these examples have {found:,} features, but those to train on have {due:,}"
        report.add(Code.INPUT_COUNT, other.row_span(0), message)
