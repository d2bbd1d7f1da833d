"""The steps of `diff`: the settings, the pairing of the classes, the numbers, and what the models predict."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Unpack, cast

from numpy.typing import ArrayLike

from ovoparse import api
from ovoparse.formats import registry
from ovoparse.inspection.comparison import classes
from ovoparse.inspection.comparison.changes import LIMIT, TOLERANCE, Diff
from ovoparse.inspection.comparison.drift import usual_size
from ovoparse.inspection.comparison.findings import Findings
from ovoparse.inspection.comparison.numbers import compare_numbers, compare_values
from ovoparse.inspection.comparison.pairing import Pairing, pairings
from ovoparse.inspection.comparison.predictions import changed_labels, changed_values
from ovoparse.inspection.comparison.probabilities import compare_probabilities
from ovoparse.inspection.comparison.settings import compare_settings
from ovoparse.inspection.comparison.sides import Comparable, Side, aligned
from ovoparse.model import Dataset, Model
from ovoparse.model.matrix import Matrix
from ovoparse.system.input import Readable

Examples = Dataset | Readable | ArrayLike | Matrix


class _Trial(NamedTuple):
    """How the models' numbers differ under one pairing of their classes."""

    pairing: Pairing
    findings: Findings


def diff(
    a: Comparable,
    b: Comparable,
    data: Examples | None = None,
    *,
    tolerance: float = TOLERANCE,
    ignore_names: bool = False,
    limit: int = LIMIT,
    **options: Unpack[api.ReadOptions],
) -> Diff:
    """Compare two models, each a Model, a file or a list of files. `data` is a file, a Dataset or an array.

    Numbers agree if they differ by at most the share `tolerance`. Of each kind of change, `limit` are spelt out.
    """
    # Where there is data, `zero_based` speaks of that alone. `format` and `grammar` speak of the models.
    for_models: api.ReadOptions = options if data is None else {**options, "zero_based": False}
    side_a = Side.read(a, for_models)
    side_b = Side.read(b, for_models)
    batches = None
    if data is not None:
        batches = batches_for(side_a, side_b, data, {**options, "format": None, "grammar": None})
    return compare(side_a, side_b, batches, tolerance=tolerance, ignore_names=ignore_names, limit=limit)


def batches_for(a: Side, b: Side, data: Examples, options: api.ReadOptions) -> Iterator[Dataset]:
    """The data as the more particular of the two models needs it read."""
    model = max(a.model, b.model, key=_demands_on_data)
    if isinstance(data, Dataset):
        yield data
    elif isinstance(data, list | tuple) or hasattr(data, "shape"):
        # The constructor takes any array-like.
        yield Dataset(cast(Matrix, data), index_base=model.index_base)
    else:
        for_data: api.ReadOptions = {**options, "gamma": None, "model": model}
        yield from api.iter_data(cast(Readable, data), **for_data)


def _demands_on_data(model: Model) -> tuple[bool, bool, int]:
    """Ranks a model by how much it says of its data: the syntax of the rows, their exact width, or a least width."""
    states_syntax = any(format.defaults_for_data(model) for format in registry.builtin_formats().values())
    return states_syntax, model.fixed_width, model.nb_ins


def compare(
    a: Side, b: Side, batches: Iterable[Dataset] | None, *, tolerance: float, ignore_names: bool, limit: int
) -> Diff:
    """`diff`, for models that are read already."""
    if not 0 <= tolerance < 1:
        raise ValueError(f"the tolerance is a share of a number, from 0 to below 1, and cannot be {tolerance}")
    a, b = aligned(a, b)
    findings = Findings(tolerance, limit)
    compare_settings(a, b, findings)

    pairing = None
    if trial := _best_trial(a, b, tolerance=tolerance, limit=limit, ignore_names=ignore_names):
        pairing = trial.pairing
        _compare_paired(a, b, trial, findings, ignore_names=ignore_names)
    elif a.model.classes and b.model.classes:
        classes.report_other_number(a, b, findings)

    predictions = None
    if batches is not None and (a.model.classes or b.model.classes):
        predictions = changed_labels(a.model, b.model, pairing, batches)
    elif batches is not None:
        least_size = usual_size(a, b, pairing)
        predictions = changed_values(a.model, b.model, batches, findings.value_tolerance, least_size)
    predicts_otherwise = predictions is not None and predictions.changed > 0
    if predicts_otherwise and not findings.nb_changes:
        findings.note("the models' numbers agree, but on this data a rounding or a tie decides")

    return Diff(
        equivalent=not findings.nb_changes and not predicts_otherwise,
        changes=tuple(findings.changes),
        counts=findings.counts,
        notes=tuple(findings.notes),
        predictions=predictions,
    )


def _best_trial(a: Side, b: Side, *, tolerance: float, limit: int, ignore_names: bool) -> _Trial | None:
    """The pairing of the classes under which the fewest numbers differ. None if they cannot be paired."""
    trials = []
    for pairing in pairings(a.model, b.model, ignore_names=ignore_names):
        trial = _Trial(pairing, compare_numbers(a, b, pairing, tolerance=tolerance, limit=limit))
        if not trial.findings.nb_changes:
            return trial
        trials.append(trial)
    return min(trials, key=lambda trial: trial.findings.nb_changes, default=None)


def _compare_paired(a: Side, b: Side, trial: _Trial, findings: Findings, *, ignore_names: bool) -> None:
    pairing = trial.pairing
    classes.compare_classes(a, b, pairing, findings, ignore_names=ignore_names)
    findings.extend(trial.findings)
    classes.compare_class_of_zero(a, b, pairing, findings)
    compare_probabilities(a, b, pairing, findings)

    numbers_agree = not trial.findings.nb_changes
    # Identical numbers give identical values, so nothing needs evaluating.
    if not (numbers_agree and findings.is_exact):
        compare_values(a, b, pairing, findings, numbers_agree=numbers_agree)
