"""How many of each thing a model has, and the wording of a count that is wrong."""

import math
from collections.abc import Iterable

import numpy as np

from ovoparse.ast import ModelNode, Value
from ovoparse.diagnostics import Repair, Report, Span
from ovoparse.diagnostics.wording import counted
from ovoparse.internal import internal
from ovoparse.model.decision import pair_count
from ovoparse.model.matrix import Floats
from ovoparse.vocabulary import NOUNS

DENSITY_MARKS = 10

STREAM = ("coefficient", "value", "intercept")
"""The parts of a model's free numbers, where nothing but the counts divides them."""


@internal
class Cardinality:
    """`count` numbers of one role, as `formula` gives from the `declared` counts.

    Where they are vectors, each has `width` of them.
    """

    role: str
    count: int
    formula: str = ""
    declared: tuple[Value[int], ...] = ()
    width: Value[int] | None = None

    @property
    def noun(self) -> str:
        return NOUNS[self.role]

    def __str__(self) -> str:
        return f"{self.formula} = " * bool(self.formula) + counted(self.count, self.noun)


@internal
class Shape:
    """A model's counts, once they agree. One that is unknown is None."""

    node: ModelNode
    nb_classes: int | None
    nb_svs: int | None
    nb_ins: int | None
    class_sizes: tuple[int, ...] = ()

    def name(self, count: str) -> str:
        return self.node.spelling.get(count, "nb_SVs" if count == "nb_svs" else count)

    @property
    def has_weights(self) -> bool:
        return "weight" in self.node.spelling or "weight_vector" in self.node.spelling

    @property
    def nb_outputs(self) -> int | None:
        """Decision values an example."""
        if (k := self.nb_classes) is None:
            return None
        if not self.has_weights:
            return pair_count(k)
        if self.node.task is None and k == 2:
            return None
        both = self.node.conventions.keys() & {"weights_for_both_classes", "highest_score_wins"}
        return 1 if k == 2 and not both else k

    @property
    def has_bias_row(self) -> bool:
        return self.node.bias is not None and self.node.bias.value >= 0

    def cardinality(self, role: str) -> Cardinality | None:
        """How many numbers of a role there must be, if the counts that say so are known."""
        k, n, d, outputs = self.nb_classes, self.nb_svs, self.nb_ins, self.nb_outputs
        classes, svs, ins = (self.name(count) for count in ("nb_classes", "nb_svs", "nb_ins"))
        is_classifier = self.node.task is not None and self.node.task.value == "classification"
        if role == "coefficient" and n is not None and k is not None:
            formula = f"{svs}·({classes}−1) = {n}·{k - 1}" if is_classifier else svs
            return Cardinality(role, n * (k - 1), formula, self._declared("nb_svs", "nb_classes"))
        if role == "value" and n is not None and d is not None:
            declared = self._declared("nb_ins", "nb_svs")
            return Cardinality(role, n * d, f"{svs}·{ins} = {n}·{d}", declared, self.node.counts.get("nb_ins"))
        if role in ("intercept", "probability_a", "probability_b") and k is not None and outputs is not None:
            if self.has_weights or not is_classifier:
                return Cardinality(role, outputs)
            formula = f"{classes}·({classes}−1)/2 = {k}·{k - 1}/2"
            return Cardinality(role, outputs, formula, self._declared("nb_classes"))
        knows_bias = math.isfinite(self.node.bias.value) if self.node.bias else "bias" not in self.node.spelling
        if role == "weight" and d is not None and outputs is not None and knows_bias:
            rows = d + self.has_bias_row
            formula = f"({ins}+1)·columns = {rows}·{outputs}" if self.has_bias_row else f"{ins}·columns = {d}·{outputs}"
            width = Value(rows, name=ins) if "weights_by_class" in self.node.conventions else Value(outputs)
            return Cardinality(role, rows * outputs, formula, self._declared("nb_ins"), width)
        return Cardinality(role, DENSITY_MARKS) if role == "density_mark" else None

    def _declared(self, *counts: str) -> tuple[Value[int], ...]:
        return tuple(self.node.counts[count] for count in counts if count in self.node.counts)


def declarations(counts: Iterable[Value[int] | None]) -> list[tuple[Span, str]]:
    return [(count.span, f"{count.name} is declared here") for count in counts if count and count.span.end]


def suggest_count(count: Value[int], right: int) -> Repair:
    """Never a safe repair: the content may be what was lost."""
    return Repair(f"if nothing was lost or added, write {right}", count.span, str(right))


def surplus(difference: int, noun: str = "value") -> str:
    """`found` less `expected`, in words."""
    amount = f"one {noun}" if abs(difference) == 1 else counted(abs(difference), noun)
    return f"{amount} too many" if difference > 0 else f"{amount} {'is' if difference == -1 else 'are'} missing"


def report_count(
    report: Report,
    code: str,
    count: Value[int],
    right: int,
    but: str,
    related: Iterable[tuple[Span, str]] = (),
    advisory: bool = False,
) -> None:
    """A declared count that the content disagrees with."""
    report.add(
        code,
        count.span,
        f"{count.name} is {count.value}, but {but}",
        severity="warning" if advisory else "error",
        related=related,
        repair=suggest_count(count, right),
    )


def coefficients_on_lines(shape: Shape) -> Floats | None:
    """The coefficients of sound rows, a row for each other class. In a row that has none they are 0."""
    table, width = shape.node.vectors, max((shape.nb_classes or 2) - 1, 0)
    if table is None or not table.has("coefficient"):
        return None
    pieces = []
    for rows in table.blocks:
        pieces.append(np.zeros((len(rows), width)))
        if "coefficient" in rows.columns:
            pieces[-1][rows.counts("coefficient") > 0] = rows.columns["coefficient"].values.reshape(-1, width)
    return np.ascontiguousarray(np.concatenate(pieces).T)
