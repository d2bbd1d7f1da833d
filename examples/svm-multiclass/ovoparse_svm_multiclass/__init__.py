"""Linear SVM-multiclass models as an ovoparse plug-in."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from lark import Token, v_args

from ovoparse import Format, FormatTransformer
from ovoparse.ast import Column, Document, Listing, ModelNode, Rows, Value

MAX_CLASSES = 1_000_000


class MulticlassTransformer(FormatTransformer):
    """The file has one long vector. With n base features, class c's weight for feature j is at index (c−1)·n + j."""

    base_features: Value[int] | None = None

    @v_args(inline=True)
    def nb_base_features(self, count: Token) -> None:
        self.base_features = self.value_of(count, "int", "the number of base features")

    def finish(self, document: Document) -> Document:
        node, report = document.model, self.context.report
        if node is None or node.vectors is None or report.errors or self.base_features is None:
            return replace(document, model=None)
        classes, width = node.counts["nb_classes"], self.base_features
        for count, least, most in ((classes, 1, MAX_CLASSES), (width, 0, 2**40)):
            if not least <= count.value <= most:
                report.add("out-of-range", count.span, f"{count.name} must be from {least} to {most:,}")
        declared = node.counts["nb_svs_plus_one"]
        if len(node.vectors) != 1 or declared.value != 2:
            message = f"a linear model needs 2 here and one line after the header, and has {len(node.vectors)}"
            report.add("support-vector-count", declared.span, message)
        return replace(document, model=None if report.errors else self._by_class(node, classes, width.value))

    def _by_class(self, node: ModelNode, classes: Value[int], width: int) -> ModelNode | None:
        (rows,) = node.vectors.blocks
        count, columns = classes.value, {}
        if "index" in rows.columns:
            indices, weights = rows.columns["index"].values.astype(np.int64), rows.columns["value"].values
            for place in np.flatnonzero((np.diff(indices, prepend=0) <= 0) | (indices > count * width))[:20]:
                message = f"indices must rise from 1 to classes·features = {count * width:,}"
                self.context.report.add("index-order", rows.span("index", int(place)), message)
            offsets = np.searchsorted(indices, np.arange(count + 1) * width, "right")
            weights = weights * rows.columns["coefficient"].values[0]
            columns = {"index": Column((indices - 1) % max(width, 1) + 1, offsets), "value": Column(weights, offsets)}
        if self.context.report.errors:
            return None
        split = Rows("weight_vector", rows.source, np.repeat(rows.starts, count), columns, np.zeros(count, bool))
        return ModelNode(
            node.span,
            Value("classification"),
            counts={"nb_classes": classes},
            class_names=Listing(tuple(Value(str(number + 1), classes.span) for number in range(count)), classes.span),
            vectors=replace(node.vectors, blocks=(split,), noun="weight vector"),
            conventions=dict.fromkeys(("empty_classes_allowed", "highest_score_wins"), node.span),
            spelling={"weight_vector": "weight vector"},
        )


FORMAT = Format(
    "svm-multiclass",
    Path(__file__).with_name("svm_multiclass.lark"),
    MulticlassTransformer,
    description="linear SVM-multiclass model",
    keywords=("SVM-multiclass",),
)
