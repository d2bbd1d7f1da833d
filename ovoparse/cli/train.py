"""`ovoparse train`: carry out mySVM's parameter files."""

import os
import shlex
from collections.abc import Sequence
from functools import partial
from typing import Unpack

import click
import numpy as np

from ovoparse import api, overwriting
from ovoparse.cli import outputs, terminal
from ovoparse.cli.options import ReadingArguments, read_options, reading_options
from ovoparse.cli.scores import scores_for
from ovoparse.cli.status import Status
from ovoparse.diagnostics import Report
from ovoparse.diagnostics.wording import printable, printable_lines
from ovoparse.formats import registry
from ovoparse.formats.base import FileKind
from ovoparse.model import Model
from ovoparse.system.output import require_writable
from ovoparse.training import results, run, saving
from ovoparse.training.inputs import Inputs
from ovoparse.training.outcome import Prediction, Training
from ovoparse.training.problem import Problem


@click.command("train")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="MODEL", help="Save the model to this file.")
@click.option("--to", metavar="FORMAT", default="mysvm", show_default=True, help="The format of the model.")
@click.option("--width", type=click.IntRange(min=1), metavar="N", help="With --to ovo: the number of inputs.")
@click.option("--predictions", metavar="FILE", help="Write predictions to this file instead of standard output.")
@click.option(
    "--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Shuffles the rows for cross-validation."
)
@outputs.overwrite_option
@reading_options
def command(
    *,
    files: Sequence[str],
    output: str | None,
    to: str,
    width: int | None,
    predictions: str | None,
    seed: int,
    overwrite: bool,
    **reading: Unpack[ReadingArguments],
) -> None:
    """Train as mySVM's @parameters and @kernel say, with cross-validation or a search for C if they ask for it.

    The first example set, in any data format, is trained on. Each further set is tested if it has targets, and
    predicted if not.

    \b
        ovoparse train param.dat train.dat test.dat -o model.svm
    """
    if predictions == "-":
        predictions = None
    _refuse_idle_options(reading["gamma"], to, width)
    _check_format(to, output)
    written = [path for path in (output, predictions) if path is not None and path != "-"]
    _check_outputs(written, [*files, *outputs.named_in_options(reading)])
    if not overwrite:
        _protect_others(output, predictions)

    inputs, problem = _read_problem(files, reading)
    if predictions and all(further.data.y is not None for further in inputs.further):
        raise click.UsageError("--predictions needs a further example set without targets")
    if output:
        saving.check_format(inputs, problem, to, width)
    report = Report()
    training = run.carry_out(inputs, problem, seed, report)
    terminal.raise_or_warn(report)

    # Where the model takes standard output, all that is said about it goes to standard error.
    say = partial(terminal.say, err=output == "-")
    say(results.results(training))
    if output:
        training.save(output, to, width=width)
    if output != "-":
        say(_how_to_use(training.model, inputs, output, to))
    say(_further_sets(training, with_predictions=predictions is None))
    if predictions:
        _write_predictions(training, predictions)


def _refuse_idle_options(gamma: float | None, format: str, width: int | None) -> None:
    if gamma is not None:
        raise click.UsageError("training takes gamma from the @kernel section, not from --gamma")
    if width and format != "ovo":
        raise click.UsageError("--width goes with --to ovo")


def _read_problem(files: Sequence[str], reading: ReadingArguments) -> tuple[Inputs, Problem]:
    report = Report()
    request = api.request_for(FileKind.DATA, read_options(reading, FileKind.DATA))
    inputs, problem = run.read_problem(files, request, report)
    terminal.raise_or_warn(report)
    return inputs, problem


def _check_format(name: str, output: str | None) -> None:
    try:
        kind = registry.format_named(name).kind
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--to") from None
    if kind not in (FileKind.MODEL, FileKind.ANY):
        raise click.BadParameter(f"{name} is not a format for models", param_hint="--to")
    if name != "mysvm" and not output:
        raise click.UsageError("--to needs -o MODEL")


def _check_outputs(paths: Sequence[str], files: Sequence[str]) -> None:
    """Before the work, which may take hours."""
    if len({os.path.realpath(path) for path in paths}) < len(paths):
        raise click.UsageError("the model and the predictions need a file each")
    for path in paths:
        if overwriting.is_input(path, files):
            raise click.UsageError(f"{printable(path)} is an input, and is not overwritten")
        if os.path.isdir(path) or not (os.path.exists(path) or os.access(os.path.dirname(path) or ".", os.W_OK)):
            raise terminal.failure(f"cannot write to {path}", Status.MISUSE)
        require_writable(path)


def _protect_others(output: str | None, predictions: str | None) -> None:
    """A model is plainly meant to replace a model, and nothing else is: `-o *.dat` would name a data set."""
    overwriting.protect_model(predictions)
    if (old := overwriting.content_of(output)) and not old.is_model:
        raise overwriting.refusal(output, f"holds no model, but {old.format} data")


def _how_to_use(model: Model, inputs: Inputs, output: str | None, format: str) -> str:
    if output is None:
        return "the model is not saved; -o MODEL does that\n"
    lines = []
    arguments = [output, "DATA"]
    if format == "mysvm":
        arguments = [*(saving.companions(model, inputs) or ()), *arguments]
    if model.index_base == 0:
        arguments += ["--model-base", "0"]
    if format == "mysvm" and saving.renames_classes(model):
        positive, negative = model.classes
        lines.append(f"mySVM's format has no labels: +1 stands for {positive}, and -1 for {negative}")
        # --classes has no way to spell a label with a comma in it.
        if "," not in positive + negative:
            arguments += [f"--classes={negative},{positive}", "--threshold=0"]
    lines.append(f"saved; use it with: ovoparse predict {shlex.join(arguments)}")
    return "".join(f"{printable(line)}\n" for line in lines)


def _further_sets(training: Training, with_predictions: bool) -> str:
    """The scores of the sets that have targets, and the predictions for the others."""
    texts = []
    for further in training.predictions:
        title = _title(further, training)
        if further.data.y is not None:
            texts.append(f"\ntest on {title}\n{_scores(further, training.model)}")
        elif with_predictions:
            texts.append(f"\npredictions for {title}\n{printable_lines(_lines(further, None))}")
    return "".join(texts)


def _write_predictions(training: Training, path: str) -> None:
    with outputs.line_writer(path) as write:
        for further in training.predictions:
            if further.data.y is None:
                write(_lines(further, path))


def _title(further: Prediction, training: Training) -> str:
    """Its file, and its line too if the file has other sets."""
    files = [training.inputs.training.file, *(other.file for other in training.predictions)]
    if files.count(further.file) > 1:
        return f"{printable(further.file)}, from line {further.line}"
    return printable(further.file)


def _scores(further: Prediction, model: Model) -> str:
    scores = scores_for(model.classes)
    if model.classes:
        # A trained model has two classes, so a label that is not the first has place 1.
        scores.add(further.data, (further.predicted != model.labels[0]).astype(np.int64))
    else:
        scores.add(further.data, further.predicted.astype(np.float64))
    return scores.text() or "its targets cannot be compared with the model's values\n"


def _lines(further: Prediction, path: str | None) -> str:
    labels = outputs.labels_for(path, [str(value) for value in further.predicted.tolist()])
    return "".join(f"{label}\n" for label in labels)
