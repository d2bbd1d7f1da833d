"""mySVM has no model file: training writes its examples again, each with its alpha. This makes a ModelNode of them."""

from collections.abc import Mapping

import numpy as np

from ovoparse.ast import Block, KernelNode, ModelNode, Numbers, Rows, Schema, Table, Value
from ovoparse.ast.arrays import Stretch
from ovoparse.ast.vocabulary import Role, Task
from ovoparse.formats.mysvm.kernels import SPELLING
from ovoparse.formats.mysvm.settings import Settings, TaskWord, with_defaults
from ovoparse.model.matrix import Floats

_TASKS: Mapping[str, Task] = {
    TaskWord.PATTERN: Task.CLASSIFICATION,
    TaskWord.REGRESSION: Task.REGRESSION,
    TaskWord.DISTRIBUTION: Task.ONE_CLASS,
}


def is_trained(table: Table) -> bool:
    """Whether an example set is a model."""
    # Sparse rows leave out an alpha of 0, so there the intercept may be the only sign.
    is_sparse_with_intercept = table.intercept is not None and table.has(Role.INDEX)
    return table.has(Role.COEFFICIENT) or is_sparse_with_intercept


def model_node(examples: Table, kernel: KernelNode | None, settings: Settings | None) -> ModelNode:
    """`settings` is None if no file has an `@parameters` section."""
    parameters = with_defaults(settings or {})
    if settings is None:
        parameters["task"] = _task_by_targets(examples).value
    task_word = parameters["task"]

    blocks: dict[Role, Block] = {}
    if intercept := examples.intercept:
        numbers = Numbers(np.array([intercept.value]), [Stretch(0, intercept.span)])
        blocks[Role.INTERCEPT] = Block(numbers, intercept.span, intercept.name)

    return ModelNode(
        span=examples.span,
        task=Value(_TASKS[task_word], examples.span, task_word),
        kernel=kernel,
        blocks=blocks,
        vectors=examples,
        conventions=examples.conventions,
        schema=Schema(omits_zero_coefficients=True),
        spelling=SPELLING,
        parameters=parameters,
    )


def _task_by_targets(examples: Table) -> TaskWord:
    """Classification if every target is +1 or −1."""
    for rows in examples.blocks:
        if (abs(_targets(rows)) != 1).any():
            return TaskWord.REGRESSION
    return TaskWord.PATTERN


def _targets(rows: Rows) -> Floats:
    if Role.NUMBER in rows.columns and Role.TARGET in rows.parts:
        return _dense_targets(rows)
    if Role.TARGET in rows.columns:
        return np.asarray(rows.columns[Role.TARGET].values, np.float64)
    return np.zeros(len(rows))


def _dense_targets(rows: Rows) -> Floats:
    """The checker has not yet split dense rows into their parts, so the target is found by its place in the row."""
    numbers = rows.columns[Role.NUMBER]
    place = rows.parts.index(Role.TARGET)
    # The features are one part of any length, so what comes after them is counted from the row's end.
    if place > rows.parts.index(Role.VALUE):
        positions = numbers.offsets[1:] - len(rows.parts) + place
    else:
        positions = numbers.offsets[:-1] + place
    has_every_part = numbers.counts >= len(rows.parts)
    return np.asarray(numbers.values[positions[has_every_part]], np.float64)
