"""`ovoparse predict`: evaluate a model on data."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Unpack

import click

from ovoparse import api, overwriting
from ovoparse.ast.vocabulary import Task
from ovoparse.cli import outputs, terminal
from ovoparse.cli.options import ReadingArguments, read_options, reading_options
from ovoparse.cli.predictions import Asked, Printer
from ovoparse.cli.scores import scores_for
from ovoparse.diagnostics import Report
from ovoparse.formats.base import FileKind
from ovoparse.model import Dataset, Model, Ranges
from ovoparse.request import Request

_MOST_VALUES = 1 << 20
"""How many numbers are formatted at a time, which bounds the memory that their text takes."""


def _classes(_context: click.Context, _option: click.Parameter, given: str | None) -> tuple[str, ...] | None:
    if given is None:
        return None
    names = tuple(name.strip() for name in given.split(","))
    if len(names) != 2 or names[0] == names[1] or not all(names):
        raise click.BadParameter("give two different labels, the negative one first: --classes=-1,1")
    return names


@click.command("predict")
@click.argument("files", metavar="MODEL... DATA", nargs=-1, required=True)
@click.option("--decision", is_flag=True, help="Print decision values instead of labels.")
@click.option("--probability", is_flag=True, help="Print each label with the probability of each class.")
@click.option(
    "--classes", metavar="NEG,POS", callback=_classes, help="Turn a single real value into one of two labels."
)
@click.option("--threshold", type=float, help="POS from this value upward. Default: the labels' midpoint, else 0.")
@click.option("--scale", metavar="RANGE", help="Scale the data by an svm-scale range file first.")
@click.option("-o", "--output", metavar="FILE", help="Write to this file instead of standard output.")
@outputs.overwrite_option
@reading_options
def command(
    *,
    files: Sequence[str],
    decision: bool,
    probability: bool,
    classes: tuple[str, ...] | None,
    threshold: float | None,
    scale: str | None,
    output: str | None,
    overwrite: bool,
    **reading: Unpack[ReadingArguments],
) -> None:
    """Print a row for each example. If the data has targets, accuracy or error goes to standard error.

    MODEL is several files for mySVM: its parameters and the trained example set. DATA may be left out if
    that set is followed by others in its file.
    """
    if not (overwrite and overwriting.is_named_file(output)):
        overwriting.protect_inputs(output or "-", [*files, scale, *outputs.named_in_options(reading)])
        overwriting.protect_model(output)
    model, own_sets = _read_model(files, reading)
    printer = Printer(model, Asked(decision, probability, classes, threshold))
    ranges = api.load_ranges(scale) if scale else None
    request = _data_request(model, ranges, reading)
    report = Report()
    batches: Iterable[Dataset] = own_sets
    if len(files) > 1:
        batches = api.read_batches(files[-1], request, report)
    if ranges:
        batches = map(ranges.apply, batches)
    scores = scores_for(printer.names, may_be_scores=model.task == Task.SCORE)
    labels = outputs.labels_for(output, printer.names)
    with outputs.line_writer(output) as write:
        if printer.has_probabilities:
            write(f"labels {' '.join(labels)}\n")
        for data in _in_parts(batches, most_rows=max(1, _MOST_VALUES // printer.nb_columns)):
            predicted = printer.predict(data, labels)
            write(predicted.text)
            scores.add(data, predicted.answers)
        # Within the block, so that an error late in the data leaves an output file as it was.
        terminal.raise_or_warn(report)
    terminal.flush()
    terminal.say(scores.text(), err=True)


def _read_model(files: Sequence[str], reading: ReadingArguments) -> tuple[Model, Sequence[Dataset]]:
    """The model, and the example sets that follow it in its own file."""
    report = Report()
    # --zero-based speaks of the data, and --model-base of the model.
    options = read_options({**reading, "zero_based": False}, FileKind.MODEL)
    checked = api.read_model(files[:-1] or files, api.request_for(FileKind.MODEL, options), report)
    terminal.raise_or_warn(report)
    assert checked is not None and checked.model is not None
    if len(files) == 1 and not checked.data:
        raise click.UsageError("give the data after the model")
    return checked.model, checked.data


def _data_request(model: Model, ranges: Ranges | None, reading: ReadingArguments) -> Request:
    options = read_options(reading, FileKind.DATA)
    request = api.request_for(FileKind.DATA, {**options, "gamma": None, "model": model})
    if ranges is None:
        return request
    # Scaling drops and fills features, so the raw data need not have the model's width.
    width = int(ranges.indices.max(initial=0))
    return replace(request, options=replace(request.options, nb_ins=width, any_width=True))


def _in_parts(batches: Iterable[Dataset], most_rows: int) -> Iterator[Dataset]:
    for batch in batches:
        for start in range(0, len(batch), most_rows):
            yield batch[start : start + most_rows]
