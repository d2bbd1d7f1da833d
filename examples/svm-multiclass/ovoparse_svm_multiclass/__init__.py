"""Linear SVM-multiclass models as an ovoparse plug-in.

The file has one long sparse vector. With n base features, class c's weight for feature j is at index (c−1)·n + j.
The grammar reads it as a support vector, and `finish` cuts it into a weight vector for each class.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from lark import Token, v_args

from ovoparse import Format, FormatTransformer
from ovoparse.ast import (
    Column,
    Convention,
    Count,
    Document,
    Listing,
    ModelNode,
    Role,
    RowKind,
    Rows,
    Schema,
    Table,
    Task,
    Value,
)

# Each class gets a row, however short the file is, and classes·features must fit in 64 bits.
MAX_CLASSES = 1_000_000
MAX_FEATURES = 2**40
MAX_REPORTS = 20

SCHEMA = Schema(counts=frozenset([Count.NB_CLASSES]), roles=frozenset([Role.INDEX, Role.VALUE]), has_weights=True)
"""Describes the model that `finish` builds, which is not the one that the grammar reads."""


class MulticlassTransformer(FormatTransformer):
    base_features: Value[int] | None = None

    @v_args(inline=True)
    def nb_base_features(self, count: Token) -> None:
        self.base_features = self.value_of(count, "int", "the number of base features")

    def finish(self, document: Document) -> Document:
        node, width, report = document.model, self.base_features, self.context.report
        no_model = replace(document, model=None)
        # After a syntax error, any part may be absent.
        if report.errors or node is None or node.vectors is None or width is None:
            return no_model

        classes = node.counts[Count.NB_CLASSES]
        self._check_range(classes, least=1, most=MAX_CLASSES)
        self._check_range(width, least=0, most=MAX_FEATURES)
        self._check_one_vector(node.counts[Count.NB_SVS_PLUS_ONE], node.vectors)
        if report.errors:
            return no_model

        (long_vector,) = node.vectors.blocks
        self._check_indices(long_vector, highest=classes.value * width.value)
        if report.errors:
            return no_model

        weights = split_by_class(long_vector, classes.value, width.value)
        return replace(document, model=model_of(weights, classes, node.vectors))

    def _check_range(self, count: Value[int], least: int, most: int) -> None:
        if not least <= count.value <= most:
            self.context.report.add("out-of-range", count.span, f"{count.name} must be from {least} to {most:,}")

    def _check_one_vector(self, count_plus_one: Value[int], vectors: Table) -> None:
        if len(vectors) != 1 or count_plus_one.value != 2:
            message = f"a linear model needs 2 here and one line after the header, and has {len(vectors)}"
            self.context.report.add("support-vector-count", count_plus_one.span, message)

    def _check_indices(self, vector: Rows, highest: int) -> None:
        """The shared checker sees the indices only after the split, which needs them in order."""
        if Role.INDEX not in vector.columns:
            return
        indices = vector.columns[Role.INDEX].values.astype(np.int64)
        is_wrong = (np.diff(indices, prepend=0) <= 0) | (indices > highest)
        message = f"indices must rise from 1 to classes·features = {highest:,}"
        for place in np.flatnonzero(is_wrong)[:MAX_REPORTS].tolist():
            self.context.report.add("index-order", vector.span(Role.INDEX, place), message)


def split_by_class(vector: Rows, nb_classes: int, width: int) -> Rows:
    columns = {}
    # A vector of zeros has no fields, and so no columns.
    if Role.INDEX in vector.columns:
        indices = vector.columns[Role.INDEX].values.astype(np.int64)
        (factor,) = vector.columns[Role.COEFFICIENT].values
        offsets = np.searchsorted(indices, np.arange(nb_classes + 1) * width, "right")
        columns[Role.INDEX] = Column((indices - 1) % width + 1, offsets)
        columns[Role.VALUE] = Column(vector.columns[Role.VALUE].values * factor, offsets)
    return Rows(
        name=RowKind.WEIGHT_VECTOR,
        source=vector.source,
        starts=np.repeat(vector.starts, nb_classes),
        columns=columns,
        damaged=np.zeros(nb_classes, bool),
    )


def model_of(weights: Rows, classes: Value[int], as_read: Table) -> ModelNode:
    # The file names no classes: SVM-multiclass numbers them from 1.
    names = tuple(Value(str(number), classes.span) for number in range(1, classes.value + 1))
    return ModelNode(
        span=as_read.span,
        task=Value(Task.CLASSIFICATION),
        counts={Count.NB_CLASSES: classes},
        class_names=Listing(names, classes.span),
        vectors=replace(as_read, blocks=(weights,), noun="weight vector"),
        conventions={Convention.EMPTY_CLASSES_ALLOWED: as_read.span, Convention.HIGHEST_SCORE_WINS: as_read.span},
        schema=SCHEMA,
    )


FORMAT = Format(
    "svm-multiclass",
    Path(__file__).with_name("svm_multiclass.lark"),
    MulticlassTransformer,
    description="linear SVM-multiclass model",
    keywords=("SVM-multiclass",),
)
