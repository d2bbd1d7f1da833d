"""Reads the files of a training run, each as what it is: parameters, a kernel, and example sets of any format."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ovoparse import pipeline
from ovoparse.ast import Document, KernelNode, Table, Value
from ovoparse.ast.vocabulary import Convention
from ovoparse.checks.document import check_headers, check_structure
from ovoparse.checks.kernels import check_kernel
from ovoparse.diagnostics import NOWHERE, Code, Report, Source, Span
from ovoparse.formats import Format, registry
from ovoparse.formats.detection import detect
from ovoparse.formats.mysvm.kernels import SPELLING
from ovoparse.formats.mysvm.rows import inherited
from ovoparse.formats.mysvm.transformer import MySvmTransformer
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

    settings: Mapping[str, Value[Any]] | None
    kernel: KernelNode | None
    training: ExampleSet
    further: tuple[ExampleSet, ...]
    parameter_files: tuple[str, ...] | None
    paths: tuple[str, ...]


def read_inputs(sources: Sequence[Readable], request: Request, report: Report) -> Inputs | None:
    """None if the files have errors."""
    if not sources:
        raise TypeError("no source is given")
    heads: list[Document] = []
    sets: list[ExampleSet] = []
    parameter_files: list[str | None] = []
    paths: list[str] = []
    for source in sources:
        with opened(source) as file:
            own = _request_for(file, replace(request, earlier=tuple(heads)), sets)
            text = pipeline.load(file, own, report)
        is_path = isinstance(source, str | os.PathLike) and os.fspath(source) == file.name
        paths += paths_of(source)
        if (found := _read_file(text, own, report)) is None:
            return None
        head, more = found
        heads.append(head)
        sets += more
        if head.settings is not None or head.kernel:
            parameter_files.append(file.name if is_path and os.path.isfile(file.name) and not more else None)
    joined = MySvmTransformer.join(heads, report)
    check_headers(joined, report)
    if not sets:
        if not report.errors:
            help = "name the training data too: ovoparse train param.dat train.dat"
            report.add(Code.TRAINING_DATA, heads[-1].span, "there is no example set to train on", help=help)
        return None
    training = _with_kernel_width(sets[0], joined.kernel, report)
    for other in sets[1:]:
        _check_width(other, training, report)
    if report.errors:
        return None
    reusable = None if None in parameter_files else tuple(filter(None, parameter_files))
    return Inputs(joined.settings, joined.kernel, training, tuple(sets[1:]), reusable, tuple(paths))


def paths_of(source: object) -> tuple[str, ...]:
    """The file behind a path or an open file, if any, by a name that holds in any working directory."""
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    if path == "-":
        return ("-",)
    if isinstance(path, str | os.PathLike) and os.path.isfile(path):
        return (os.path.abspath(path),)
    return ()


def _request_for(file: Input, request: Request, sets: Sequence[ExampleSet]) -> Request:
    """A format that the user names is that of the data, and mySVM's row defaults are for mySVM's rows."""
    mysvm, detected, options = registry.format_named("mysvm"), detect(file.head), request.options
    if sets:
        first = sets[0].data
        zero_based = options.zero_based or first.index_base == 0
        options = replace(
            options, nb_ins=first.shape[1], any_width=True, zero_based=zero_based, feature_names=first.feature_names
        )
    request = replace(request, options=options)
    if detected is mysvm:
        return replace(request, format=mysvm)
    if detected is None:
        is_foreign = options.label_column is not None or bool(_CSV_NAME.search(file.name))
    else:
        is_foreign = inherited(request.earlier, "format") != "sparse"
    return replace(request, earlier=()) if is_foreign else replace(request, beside=mysvm)


def _read_file(
    text: tuple[Source, Format], request: Request, report: Report
) -> tuple[Document, list[ExampleSet]] | None:
    """The file's sections, and its example sets."""
    trial = report.copy()
    found = _parts(text, request, trial)
    options = request.options
    if trial.errors > report.errors and options.nb_ins is not None and options.label_column is not None:
        # The label column of the training data is missing from a set that is there to be predicted.
        other = report.copy()
        unlabelled = _parts(text, replace(request, options=replace(options, label_column=None)), other)
        if other.errors == report.errors:
            found, trial = unlabelled, other
    report.replace_with(trial)
    return found


def _parts(text: tuple[Source, Format], request: Request, report: Report) -> tuple[Document, list[ExampleSet]] | None:
    if (document := pipeline.parse_sources([text], request, report)) is None:
        return None
    # Alphas make a set a model elsewhere. Here they are only left over from an earlier run.
    trained = (document.model.vectors,) if document.model and document.model.vectors else ()
    rows = replace(document, model=None, data=(*trained, *document.data), settings=None, kernel=None)
    checked = check_structure(rows, request.options, report)
    sets = [ExampleSet(*pair) for pair in zip(checked.data, checked.document.data, strict=False)]
    return replace(document, model=None, data=()), sets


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
