"""How many of each thing a model has, and the wording of a count that is wrong."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from ovoparse.ast import ModelNode, Value
from ovoparse.ast.vocabulary import NOUNS, Convention, Task
from ovoparse.diagnostics import Repair, Report, Span
from ovoparse.diagnostics.wording import counted
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model.decision import pair_count
from ovoparse.model.matrix import Floats

DENSITY_MARKS = 10
_MOST_SHOWN = 12

STREAM = ("coefficient", "value", "intercept")
"""The parts of a model's free numbers, where nothing but the counts divides them."""


@light_dataclass
class Cardinality:
    """`count` numbers of one role, as `formula` gives from the `declared` counts.

    Where they are vectors, each has `width` of them. `remarks` are on what else the formula rests on.
    """

    role: str
    count: int
    formula: str = ""
    declared: tuple[Value[int], ...] = ()
    width: Value[int] | None = None
    remarks: tuple[tuple[Span, str], ...] = ()

    @property
    def noun(self) -> str:
        return NOUNS[self.role]

    def __str__(self) -> str:
        amount = counted(self.count, self.noun)
        return f"{self.formula} = {amount}" if self.formula else amount


@light_dataclass
class Shape:
    """A model's counts, once they agree. One that is unknown is None."""

    node: ModelNode
    nb_classes: int | None
    nb_svs: int | None
    nb_ins: int | None
    class_sizes: tuple[int, ...] = ()

    @property
    def listed_order(self) -> list[int]:
        """For each class by its number, its place in the file's lists."""
        names = self.node.class_names
        nb_listed = len(self.class_sizes) or len(names.items if names else ())
        if nb_listed == 2 and Convention.TWO_CLASSES_REVERSED in self.node.conventions:
            return [1, 0]
        return list(range(nb_listed))

    @property
    def is_classifier(self) -> bool:
        return self.node.task is not None and self.node.task.value == Task.CLASSIFICATION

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
        both = self.node.conventions.keys() & {Convention.WEIGHTS_FOR_BOTH_CLASSES, Convention.HIGHEST_SCORE_WINS}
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
            return Cardinality(role, n * (k - 1), formula, (*self._declared("nb_classes"), *self.declared_vectors()))
        if role == "value" and n is not None and d is not None:
            declared = (*self._declared("nb_ins"), *self.declared_vectors())
            return Cardinality(role, n * d, f"{svs}·{ins} = {n}·{d}", declared, self.node.counts.get("nb_ins"))
        if role in ("intercept", "probability_a", "probability_b") and k is not None and outputs is not None:
            if self.has_weights or not is_classifier:
                return Cardinality(role, outputs, declared=self._declared("nb_classes") if is_classifier else ())
            formula = f"{classes}·({classes}−1)/2 = {k}·{k - 1}/2"
            return Cardinality(role, outputs, formula, self._declared("nb_classes"))
        knows_bias = math.isfinite(self.node.bias.value) if self.node.bias else "bias" not in self.node.spelling
        if role == "weight" and d is not None and outputs is not None and knows_bias:
            return self._weights(d, outputs)
        return Cardinality(role, DENSITY_MARKS) if role == "density_mark" else None

    def _weights(self, nb_ins: int, outputs: int) -> Cardinality:
        node, rows = self.node, nb_ins + self.has_bias_row
        inputs = f"({self.name('nb_ins')}+1)" if self.has_bias_row else self.name("nb_ins")
        columns = self.name("nb_classes") if outputs > 1 else "columns"
        remarks = []
        if node.bias:
            effect = "is 0 or above, which adds a row" if self.has_bias_row else "is below 0, so it has no row"
            remarks.append((node.bias.span, f"{node.bias.name} {effect} of weights"))
        if node.task and node.task.span.text and outputs > 1 and self.nb_classes == 2:
            remarks.append((node.task.span, "with this, two classes have weights each"))
        width = Value(rows, name=inputs) if Convention.WEIGHTS_BY_CLASS in node.conventions else Value(outputs)
        formula = f"{inputs}·{columns} = {rows}·{outputs}"
        declared = self._declared("nb_ins", "nb_classes")
        return Cardinality("weight", rows * outputs, formula, declared, width, tuple(remarks))

    def declared_vectors(self) -> tuple[Value[int], ...]:
        """What gives the number of support vectors: their total, and the class sizes."""
        sizes = self.node.class_sizes.items if self.node.class_sizes else ()
        return (*self._declared("nb_svs", "nb_svs_plus_one"), *filter(None, sizes))

    def _declared(self, *counts: str) -> tuple[Value[int], ...]:
        return tuple(self.node.counts[count] for count in counts if count in self.node.counts)


def declarations(counts: Iterable[Value[int] | None]) -> list[tuple[Span, str]]:
    """Of a long list of class sizes, the first few and the last stand for all."""
    placed = [count for count in dict.fromkeys(counts) if count and count.span.end]
    if len(placed) > _MOST_SHOWN:
        placed = [*placed[: _MOST_SHOWN - 1], placed[-1]]
    return [(count.span, f"{count.name} is declared here") for count in placed]


def grounds(parts: Sequence[Cardinality]) -> list[tuple[Span, str]]:
    """Every declaration that the formulas of these parts rest on."""
    remarks = [remark for part in parts for remark in part.remarks]
    return declarations(count for part in parts for count in part.declared) + remarks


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
    right: int | None,
    but: str,
    related: Iterable[tuple[Span, str]] = (),
    advisory: bool = False,
) -> None:
    """A declared count that the content disagrees with. `right` is None if no other value would put it right."""
    report.add(
        code,
        count.span,
        f"{count.name} is {count.value}, but {but}",
        severity="warning" if advisory else "error",
        related=related,
        repair=None if right is None else suggest_count(count, right),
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
