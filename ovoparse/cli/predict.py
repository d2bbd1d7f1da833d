"""`ovoparse predict`: evaluate a model on data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from ovoparse import api, overwriting
from ovoparse.cli import outputs, terminal
from ovoparse.cli.options import read_options, reading_options
from ovoparse.cli.scores import Scores
from ovoparse.diagnostics import Report, wording
from ovoparse.model import Dataset, Model
from ovoparse.model.kernels import UserKernel
from ovoparse.model.labels import cut

_FEW_VALUES = 50_000
_MOST_VALUES = 1 << 20
"""How many numbers are formatted at a time."""


def _classes(_context: click.Context, _option: click.Parameter, given: str | None) -> tuple[str, ...] | None:
    names = None if given is None else tuple(name.strip() for name in given.split(","))
    if names is not None and (len(set(names)) != 2 or len(names) != 2 or not all(names)):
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
def command(files: Sequence[str], scale: str | None, output: str | None, overwrite: bool, **given: Any) -> None:
    """Print a row for each example. If the data has targets, accuracy or error goes to standard error.

    MODEL is several files for mySVM: its parameters and the trained example set. DATA may be left out if
    that set is followed by others in its file.
    """
    if not (overwrite and overwriting.is_named_file(output)):
        overwriting.protect_inputs(output or "-", [*files, scale, *outputs.named_in_options(given)])
        overwriting.protect_model(output)
    report = Report()
    # --zero-based speaks of the data, and --model-base of the model.
    model_options = read_options({**given, "zero_based": False}, "model")
    checked = api.read_model(files[:-1] or files, api.request_for("model", model_options), report)
    terminal.raise_or_warn(report)
    assert checked is not None and checked.model is not None
    model, report = checked.model, Report()
    if len(files) == 1 and not checked.data:
        raise click.UsageError("give the data after the model")
    printer = _Printer.of(model, given)
    ranges = api.load_ranges(scale) if scale else None
    options = read_options(given, "data")
    request = api.request_for("data", {**options, "gamma": None, "model": model})
    if ranges:
        # Scaling drops and fills features, so the raw data need not have the model's width.
        width = int(ranges.indices.max(initial=0))
        request = replace(request, options=replace(request.options, nb_ins=width, any_width=True))
    batches: Iterable[Dataset] = api.read_batches(files[-1], request, report) if files[1:] else checked.data
    scores = Scores(printer.names, guesses_cut=model.task == "score")
    labels = outputs.labels_for(output, printer.names)
    with outputs.line_writer(output) as write:
        if printer.probability and model.classes:
            write(f"labels {' '.join(labels)}\n")
        step = max(1, _MOST_VALUES // printer.columns)
        for batch in batches:
            data = ranges.apply(batch) if ranges else batch
            for part in (data[start : start + step] for start in range(0, len(data), step)):
                text, predicted = printer.rows(part, labels)
                write(text)
                scores.add(part.y, predicted, part.label_texts)
        terminal.raise_or_warn(report)
    terminal.flush()
    terminal.say(scores.text(), err=True)


@dataclass(frozen=True)
class _Printer:
    """`names` are the labels that can be printed, and is empty for real values."""

    model: Model
    names: tuple[str, ...]
    decision: bool
    probability: bool
    cuts: bool
    threshold: float | None

    @staticmethod
    def of(model: Model, given: dict[str, Any]) -> "_Printer":
        cuts = given["classes"] is not None or given["threshold"] is not None
        if given["probability"] and (given["decision"] or cuts):
            raise click.UsageError("--probability cannot be combined with --decision, --classes or --threshold")
        if cuts and model.nb_classes not in (0, 2):
            raise click.UsageError(
                f"--classes and --threshold need a single value, and this model has {model.nb_classes} classes"
            )
        if given["probability"] and model.probability is None and "laplace_scale" not in model.parameters:
            raise click.UsageError("this model has no probabilities: it was trained without them")
        if any(isinstance(part, UserKernel) and not part.function for part in model.kernel.walk()):
            raise click.UsageError(
                "this model's kernel is the user's own code; give it with --user-kernel module:function"
            )
        names, threshold = model.classes, given["threshold"]
        if cuts:
            names = given["classes"] or ((names[1 - model.positive], names[model.positive]) if names else ("-1", "1"))
        return _Printer(model, names, given["decision"], given["probability"] and bool(model.classes), cuts, threshold)

    @property
    def columns(self) -> int:
        return max(1, len(self.model.intercepts) if self.decision else self.model.nb_classes if self.probability else 1)

    def rows(self, data: Dataset, labels: Sequence[str]) -> tuple[str, NDArray[Any]]:
        """The text, and each row's place among the names, or else its value. `labels` are the names as written."""
        model, numbers = self.model, None
        if self.probability:
            numbers = model.predict_proba(data)
            predicted = model.class_of(data, numbers)
        elif self.cuts or not self.names:
            values = model.decision_function(data)
            predicted = cut(values, self.names, self.threshold) if self.cuts else values
            numbers = values if self.decision or not self.names else None
        else:
            numbers = model.decision_function(data) if self.decision else None
            predicted = model.predict_class(data) if numbers is None else model.class_from(numbers)
        if numbers is not None and not self.probability:
            return _lines(numbers), predicted
        lines = np.array(labels, object)[predicted].tolist()
        if numbers is not None:
            lines = [f"{label} {line}" for label, line in zip(lines, _lines(numbers).splitlines(), strict=True)]
        return "\n".join(lines) + "\n", predicted


def _lines(numbers: NDArray[np.float64]) -> str:
    """Each number as the shortest text that reads back to it. For many, Arrow is worth its import."""
    rows = numbers.reshape(len(numbers), -1)
    if numbers.size < _FEW_VALUES:
        return "".join(" ".join(map(wording.number, row)) + "\n" for row in rows.tolist())
    from ovoparse.formats.writers.text import dense_lines

    return b"".join(dense_lines(rows)).decode()
