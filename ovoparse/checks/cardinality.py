"""A model's counts, and how many numbers of each role they call for."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ovoparse.ast import Block, Convention, Count, Key, ModelNode, Role, Task, Value
from ovoparse.ast.vocabulary import CLIPPING, INPUT_SCALING, NOUNS, TARGET_SCALING
from ovoparse.checks.grids import weight_grid
from ovoparse.checks.miscounts import Note, declarations
from ovoparse.diagnostics.wording import counted
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model.pairs import pair_count

if TYPE_CHECKING:
    from ovoparse.checks.machines.layout import Layout

DENSITY_MARKS = 10
"""How many marks LIBSVM stores for the probabilities of a one-class model."""

STREAM = (Role.COEFFICIENT, Role.VALUE, Role.INTERCEPT)
"""The parts of a model's free numbers, where nothing but the counts divides them."""


@light_dataclass
class Cardinality:
    """How many numbers of one role a model must have, and why."""

    role: Role
    count: int
    formula: str = ""
    """How `count` follows from the declared counts, in the file's words."""
    declared: tuple[Value[int], ...] = ()
    """The counts in that formula."""
    width: Value[int] | None = None
    """Where the numbers form vectors, how many each has."""
    notes: tuple[Note, ...] = ()
    """On what else the formula rests on."""

    @property
    def noun(self) -> str:
        return NOUNS[self.role]

    def __str__(self) -> str:
        amount = counted(self.count, self.noun)
        if self.formula:
            return f"{self.formula} = {amount}"
        return amount


@light_dataclass
class DeclaredTotal:
    """The count in a header that gives the number of support vectors."""

    count: Value[int]
    offset: int
    """What the format adds to that number: SVMlight counts one more than there are."""

    @property
    def nb_svs(self) -> int:
        return self.count.value - self.offset


def declared_total(node: ModelNode) -> DeclaredTotal | None:
    if count := node.counts.get(Count.NB_SVS):
        return DeclaredTotal(count, offset=0)
    if count := node.counts.get(Count.NB_SVS_PLUS_ONE):
        return DeclaredTotal(count, offset=1)
    return None


@light_dataclass
class Shape:
    """A model's node, with the counts that the file agrees on. One that it leaves in doubt is None."""

    node: ModelNode
    nb_classes: int | None
    """2 for a model that is no classifier, since it has one decision value too."""
    nb_svs: int | None
    nb_ins: int | None
    class_sizes: tuple[int, ...] = ()
    """In the order in which the support vectors stand. Empty if the file has none, or none that are sound."""
    layout: "Layout | None" = None
    """How sound machines make a model. `class_sizes` are then the model's, while `nb_svs` counts the file's rows."""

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

    @property
    def has_weights(self) -> bool:
        return self.node.schema.has_weights

    @property
    def has_bias_row(self) -> bool:
        """Whether the weights go on for a constant feature after the last real one."""
        return self.node.bias is not None and self.node.bias.value >= 0

    @property
    def nb_outputs(self) -> int | None:
        """How many decision values the file defines for an example: one a pair of classes, or one a class."""
        if self.nb_classes is None:
            return None
        if not self.has_weights:
            return pair_count(self.nb_classes)
        if self.nb_classes != 2:
            return self.nb_classes
        # Two classes share their weights or have their own, and it is the task's keyword that says which.
        if self.node.task is None:
            return None
        conventions = self.node.conventions
        if Convention.WEIGHTS_FOR_BOTH_CLASSES in conventions or Convention.HIGHEST_SCORE_WINS in conventions:
            return 2
        return 1

    def word_for(self, name: Count | Key | Role) -> str:
        """What messages call a name of the vocabulary: the format's own word, if it has one."""
        usual = "nb_SVs" if name == Count.NB_SVS else str(name)
        return self.node.spelling.get(name, usual)

    def declared(self, *counts: Count) -> tuple[Value[int], ...]:
        """Those of these counts that the file declares."""
        return tuple(self.node.counts[count] for count in counts if count in self.node.counts)

    def declared_vectors(self) -> tuple[Value[int], ...]:
        """What gives the number of support vectors: their total, and the class sizes."""
        sizes = self.node.class_sizes.items if self.node.class_sizes else ()
        return (*self.declared(Count.NB_SVS, Count.NB_SVS_PLUS_ONE), *filter(None, sizes))

    def cardinality(self, role: Role) -> Cardinality | None:
        """How many numbers of a role there must be, or None if a count that says so is in doubt."""
        match role:
            case Role.COEFFICIENT:
                return _coefficients(self)
            case Role.VALUE:
                return _values(self)
            case Role.WEIGHT:
                return _weights(self)
            case Role.INTERCEPT | Role.PROBABILITY_A | Role.PROBABILITY_B:
                return _one_for_each_output(self, role)
            case Role.DENSITY_MARK:
                return Cardinality(role, DENSITY_MARKS)
        return _of_scaling(self, role)


def _of_scaling(shape: Shape, role: Role) -> Cardinality | None:
    if role in (*TARGET_SCALING, *CLIPPING):
        return Cardinality(role, 1)
    if role not in INPUT_SCALING or shape.nb_ins is None:
        return None
    declared = shape.declared(Count.NB_INS, Count.HIGHEST_INDEX)
    formula = declared[0].name if declared else "one for each input"
    return Cardinality(role, shape.nb_ins, formula, declared)


def _coefficients(shape: Shape) -> Cardinality | None:
    """A support vector has one against each class but its own."""
    if shape.nb_svs is None or shape.nb_classes is None:
        return None
    nb_others = shape.nb_classes - 1
    formula = shape.word_for(Count.NB_SVS)
    if shape.is_classifier:
        formula += f"·({shape.word_for(Count.NB_CLASSES)}−1) = {shape.nb_svs}·{nb_others}"
    declared = (*shape.declared(Count.NB_CLASSES), *shape.declared_vectors())
    return Cardinality(Role.COEFFICIENT, shape.nb_svs * nb_others, formula, declared)


def _values(shape: Shape) -> Cardinality | None:
    if shape.nb_svs is None or shape.nb_ins is None:
        return None
    return Cardinality(
        Role.VALUE,
        shape.nb_svs * shape.nb_ins,
        formula=f"{shape.word_for(Count.NB_SVS)}·{shape.word_for(Count.NB_INS)} = {shape.nb_svs}·{shape.nb_ins}",
        declared=(*shape.declared(Count.NB_INS), *shape.declared_vectors()),
        width=shape.node.counts.get(Count.NB_INS),
    )


def _one_for_each_output(shape: Shape, role: Role) -> Cardinality | None:
    if shape.nb_classes is None or shape.nb_outputs is None:
        return None
    if not shape.is_classifier:
        return Cardinality(role, shape.nb_outputs)
    declared = shape.declared(Count.NB_CLASSES)
    if shape.has_weights:
        return Cardinality(role, shape.nb_outputs, declared=declared)
    classes = shape.word_for(Count.NB_CLASSES)
    formula = f"{classes}·({classes}−1)/2 = {shape.nb_classes}·{shape.nb_classes - 1}/2"
    return Cardinality(role, shape.nb_outputs, formula, declared)


def _weights(shape: Shape) -> Cardinality | None:
    """Each output has a weight for each feature, and one for the bias if there is one."""
    if shape.nb_ins is None or shape.nb_outputs is None or not _knows_bias(shape.node):
        return None
    grid = weight_grid(shape)
    inputs = shape.word_for(Count.NB_INS)
    if shape.has_bias_row:
        inputs = f"({inputs}+1)"
    outputs = shape.word_for(Count.NB_CLASSES) if shape.nb_outputs > 1 else "columns"
    return Cardinality(
        Role.WEIGHT,
        grid.size,
        formula=f"{inputs}·{outputs} = {grid.nb_columns}·{grid.nb_rows}",
        declared=shape.declared(Count.NB_INS, Count.NB_CLASSES),
        width=Value(grid.run_length, name=inputs if grid.is_listed_by_rows else ""),
        notes=_notes_on_weights(shape),
    )


def _knows_bias(node: ModelNode) -> bool:
    """A bias that is missing or is no number leaves it open whether the weights have a row for it."""
    if node.bias is None:
        return Key.BIAS not in node.schema.keys
    return math.isfinite(node.bias.value)


def _notes_on_weights(shape: Shape) -> tuple[Note, ...]:
    bias, task = shape.node.bias, shape.node.task
    notes = []
    if bias and shape.has_bias_row:
        notes.append((bias.span, f"{bias.name} is 0 or above, which adds a row of weights"))
    elif bias:
        notes.append((bias.span, f"{bias.name} is below 0, so it has no row of weights"))
    if task and task.span.text and shape.nb_classes == shape.nb_outputs == 2:
        notes.append((task.span, "with this, two classes have weights each"))
    return tuple(notes)


def roles_in(role: Role, block: Block) -> tuple[Role, ...]:
    """The roles that a block's numbers have, in order. Several may stand side by side under `Role.NUMBER`."""
    if block.numbers.parts:
        return tuple(map(Role, block.numbers.parts))
    return STREAM if role == Role.NUMBER else (role,)


def grounds(parts: Sequence[Cardinality]) -> list[Note]:
    """A note on everything in the file that the formulas of these parts rest on."""
    notes = declarations(count for part in parts for count in part.declared)
    return notes + [note for part in parts for note in part.notes]
