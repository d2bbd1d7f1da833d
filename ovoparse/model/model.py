"""A checked, immutable SVM."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from types import MappingProxyType
from typing import Any, Literal

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.model.dataset import Dataset
from ovoparse.model.decision import DecisionRule, Platt, Probability
from ovoparse.model.evaluator import Evaluator
from ovoparse.model.expansion import Expansion
from ovoparse.model.feature_names import column_names, in_order_of
from ovoparse.model.index_base import Numbering
from ovoparse.model.kernels import Kernel
from ovoparse.model.labels import Labels, cut, typed
from ovoparse.model.matrix import (
    Booleans,
    Floats,
    Integers,
    Matrix,
    Sparse,
    as_matrix,
    copied,
    read_only,
    require_finite,
)
from ovoparse.model.pairs import class_pairs, vector_classes
from ovoparse.model.scaling import Output, Standardizing
from ovoparse.model.votes import Votes

_PLAIN_OUTPUT = Output()
_CLASSES_SHOWN = 5


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Its value is output(coefficients · K(scaling(vectors), scaling(x)) + intercepts).

    With three or more `class_sizes` there is one value for each pair of classes, and they vote. Without
    `coefficients` the vectors are weights, and of three or more classes the highest value wins. With two
    classes, a value above 0 means `classes[positive]`, and so does exactly 0 if `zero_is_positive`.

    Column j is the feature with index j + `index_base`. A model with `fixed_width` has no written indices:
    it takes exactly `nb_ins` inputs, in order. If both it and the data have `feature_names`, columns go by name.

    The constructor takes array-likes, SciPy matrices and DataFrames. It copies them, and raises a ValueError
    for parts that are unsound or do not fit together.
    """

    task: Task
    kernel: Kernel
    vectors: Matrix
    coefficients: Floats | None
    intercepts: Floats
    classes: tuple[str, ...] = ()
    class_sizes: tuple[int, ...] = ()
    positive: int = 0
    index_base: int = 1
    fixed_width: bool = False
    scaling: Standardizing | None = None
    output: Output = field(default_factory=Output)
    probability: Probability | None = None
    targets: Floats | None = None
    """Each vector's training target, if the file keeps it."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """What else the file says, by its own names: mySVM's `@parameters`, LIBSVM's `svm_type`, and so on."""
    format: str = ""
    feature_names: tuple[str, ...] = ()
    zero_is_positive: bool = False
    """Whether, of two classes, a value of exactly 0 means `classes[positive]`, as in SAVer and scikit-learn's SVC.

    LIBSVM, LIBLINEAR, mySVM and scikit-learn's LinearSVC give it to the other class.
    """
    stated_base: int | None = None
    """The index of the first feature of the training data, where the user or the trainer has said it."""
    gamma_place: Literal["kernel", "last_line", "none"] = "kernel"
    """Where an OVO file states its polynomial's gamma. Writing keeps to that: SAVer cannot read it in the kernel."""
    label_type: str | None = None
    """The NumPy type of the labels, such as "bool" or "str", where the spelling of `classes` would suggest another."""
    is_checked: bool = False
    """Set by the package's own code, whose parts need no second check and no copy. `replace` carries it along."""

    def __post_init__(self) -> None:
        if not self.is_checked:
            for name, part in self._sound_parts().items():
                self._set(name, copied(part))
            self._set("is_checked", True)
        for name in ("vectors", "coefficients", "intercepts", "targets"):
            self._set(name, read_only(getattr(self, name)))
        self._set("parameters", MappingProxyType(dict(self.parameters)))
        # Callers and pickles give the task as text. One that `replace` lets in unknown is for `rechecked` to refuse.
        if self.task in list(Task):
            self._set("task", Task(self.task))

    def _set(self, name: str, part: object) -> None:
        """The way for a frozen dataclass to finish its own fields."""
        object.__setattr__(self, name, part)

    def rechecked(self) -> "Model":
        """The model after the constructor's checks, which `dataclasses.replace` passes by."""
        return replace(self, **self._sound_parts())

    def _sound_parts(self) -> dict[str, Any]:
        # A model that comes from a file never needs this module, and is spared the import.
        from ovoparse.model.model_parts import sound_parts

        return sound_parts(self._parts())

    def _parts(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self)}

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles the fields alone, without the evaluator and whatever else is cached."""
        parts = self._parts()
        parts["parameters"] = dict(self.parameters)
        # As plain text, so that a pickle does not depend on where the enum is defined.
        parts["task"] = str(self.task)
        return partial(type(self), **parts), ()

    # ---- What it holds

    @property
    def nb_ins(self) -> int:
        return int(self.vectors.shape[1])

    @property
    def nb_classes(self) -> int:
        return len(self.classes)

    @property
    def nb_svs(self) -> int:
        return 0 if self.coefficients is None else len(self.vectors)

    @property
    def negative(self) -> int:
        """Of two classes, the number of the one that a value below 0 stands for."""
        return 1 - self.positive

    @property
    def pairs(self) -> tuple[Integers, Integers]:
        """For each pair of classes, the one that a value above 0 favours, and the other."""
        if self.nb_classes == 2:
            return np.array([self.positive]), np.array([self.negative])
        return class_pairs(self.nb_classes)

    @property
    def decision_rule(self) -> DecisionRule:
        match self.nb_classes:
            case 0:
                return DecisionRule.VALUE
            case 1:
                return DecisionRule.CONSTANT
            case 2:
                return DecisionRule.SIGN
        return DecisionRule.HIGHEST if self.coefficients is None else DecisionRule.VOTE

    @property
    def contests(self) -> list[tuple[str | None, str | None]]:
        """For each decision value, the name of the class that it favours and of the class that it is against."""
        if self.decision_rule == DecisionRule.VALUE:
            return [(None, None)]
        if self.decision_rule == DecisionRule.HIGHEST:
            return [(name, None) for name in self.classes]
        favoured, others = self.pairs
        return [(self.classes[one], self.classes[other]) for one, other in zip(favoured, others, strict=True)]

    def pairwise_values(self, values: Floats) -> Floats:
        """From what the model has for each decision value, along axis 0, what it has for each pair of classes.

        Where the highest value wins, the differences of the values would vote for the same class.
        """
        if self.decision_rule != DecisionRule.HIGHEST:
            return values
        low, high = self.pairs
        return values[low] - values[high]

    @property
    def vector_classes(self) -> Integers:
        """The class of each vector. Where the file does not say, the sign of its coefficient does."""
        if self.class_sizes:
            return vector_classes(self.class_sizes)
        if self.coefficients is None:
            return np.arange(len(self.vectors))
        return np.where(self.coefficients[0] < 0, self.negative, self.positive)

    @property
    def is_support_vector(self) -> Booleans:
        """For each of `vectors`. mySVM keeps the other training rows too, with a coefficient of 0."""
        if self.coefficients is None or self.class_sizes or self.targets is None:
            return np.ones(len(self.vectors), np.bool_)
        return np.asarray(self.coefficients[0] != 0)

    @property
    def can_evaluate_own_vectors(self) -> bool:
        """Not without a user's kernel function, nor where the vectors are only the numbers of training rows."""
        return self.kernel.can_evaluate and not any(part.is_lookup for part in self.kernel.walk())

    def class_name(self, number: int) -> str:
        if not 0 <= number < self.nb_classes:
            raise IndexError(f"there is no class {number}: the model has {self.nb_classes}, counted from 0")
        return self.classes[number]

    @cached_property
    def labels(self) -> Labels:
        """The classes as `predict` gives them: numbers if every name is one, else texts."""
        return typed(self.classes, self.label_type)

    # ---- Evaluation. X is a Dataset, or an array-like, SciPy matrix or DataFrame with a row for each example.

    def decision_function(self, X: object) -> Floats:
        """One value an example; or with three or more classes, one for each pair or for each class."""
        values = self._evaluator.map(self._examples(X), lambda block, _: self._final(block))
        return values[:, 0] if self._has_single_value else values

    def predict(self, X: object, *, classes: Sequence[Any] | None = None, threshold: float | None = None) -> Labels:
        """Each example's label, or its value if the model has no classes.

        `classes=(negative, positive)` cuts a single value at `threshold` instead.
        """
        if classes is not None or threshold is not None:
            return self._cut_in_two(X, classes, threshold)
        if not self.classes:
            return self.decision_function(X)
        return self.labels[self.predict_class(X)]

    def _cut_in_two(self, X: object, classes: Sequence[Any] | None, threshold: float | None) -> Labels:
        if not self._has_single_value:
            raise ValueError(f"only a single value can be cut in two, and this model has {self.nb_classes} classes")
        if classes is None:
            classes = [self.labels[self.negative], self.labels[self.positive]] if self.classes else [-1, 1]
        return np.take(np.asarray(classes), cut(self.decision_function(X), classes, threshold))

    def predict_class(self, X: object) -> Integers:
        """The number of each example's class."""
        if not self.classes:
            raise ValueError("this model gives real values, not classes")
        examples = self._examples(X)
        # The evaluator's short cuts know only a vote on the plain sums.
        if self.coefficients is None or self.output != _PLAIN_OUTPUT or self.nb_classes == 1:
            return self._evaluator.map(examples, lambda block, _: self.class_from(self._final(block)))
        return self._class_of_winner(self._evaluator.winners(examples, self._votes))

    def class_from(self, decisions: Floats) -> Integers:
        """The number of the class that each row of decision values stands for."""
        values = decisions[:, None] if decisions.ndim == 1 else decisions
        if self.coefficients is None and self.nb_classes != 2:
            return np.asarray(values.argmax(axis=1))
        return self._class_of_winner(self._votes.winners(values))

    def _class_of_winner(self, winners: Integers) -> Integers:
        """In a vote between two classes the positive one is number 0, wherever it stands in `classes`."""
        return 1 - winners if self.positive else winners

    def predict_proba(self, X: object) -> Floats:
        """A column for each of `classes`."""
        probability = self.probability
        if probability is None or not self.classes:
            raise ValueError("this model has no class probabilities: it was trained without them")
        examples = self._examples(X)
        if self.nb_classes == 1:
            return np.ones((len(examples), 1))
        shares = self._evaluator.map(examples, lambda block, _: probability(self._final(block), self.nb_classes))
        # Of two classes, they come with the positive one's first.
        return shares[:, ::-1] if self.positive else shares

    def class_of(self, X: object, probabilities: Floats) -> Integers:
        """The class that goes with probabilities: for pairwise ones the likeliest, which the vote may not be."""
        if isinstance(self.probability, Platt):
            return np.asarray(probabilities.argmax(axis=1))
        return self.predict_class(X)

    @property
    def _has_single_value(self) -> bool:
        return self.nb_classes in (0, 2)

    @cached_property
    def _evaluator(self) -> Evaluator:
        expansion = None if self.coefficients is None else Expansion(self.coefficients, self.class_sizes)
        return Evaluator(self.kernel, self.vectors, expansion, self.intercepts, scaling=self.scaling)

    @cached_property
    def _votes(self) -> Votes:
        return Votes(self.nb_classes, zero_is_first=self.zero_is_positive and self.nb_classes == 2)

    def _final(self, values: Floats) -> Floats:
        if self.nb_classes == 2:
            # LIBLINEAR's Crammer-Singer solver writes a second row of weights for two classes, and ignores it.
            values = values[:, :1]
        return self.output(values)

    def _examples(self, given: object) -> Matrix:
        """The rows of X, checked, and in the model's own columns."""
        rows = given.features if isinstance(given, Dataset) else as_matrix(given)
        if self.feature_names and (names := _names_in(given)):
            rows = in_order_of(self.feature_names, names, rows)
        if len(rows) and not self._takes_width_of(rows, is_dataset=isinstance(given, Dataset)):
            due = f"{self.nb_ins:,}" if self.fixed_width else f"at least {self.nb_ins:,}"
            raise ValueError(f"X has {rows.shape[1]:,} features, but the model takes {due}")
        require_finite(rows)
        if self.fixed_width:
            return rows
        return Numbering.of(self).columns_of(given, rows)

    def _takes_width_of(self, rows: Matrix, *, is_dataset: bool) -> bool:
        width = rows.shape[1]
        if width >= self.nb_ins:
            return width == self.nb_ins or not self.fixed_width
        # Sparse rows may just never mention the last features.
        if not isinstance(rows, Sparse):
            return False
        if self.fixed_width:
            # The width of a file is only its highest index, but that of a bare matrix is meant.
            return is_dataset
        # A row of a kernel matrix that is too short lacks values, which are not 0.
        return not self.kernel.is_lookup

    def __repr__(self) -> str:
        vectors = "weights" if self.coefficients is None else f"{self.nb_svs:,} support vectors"
        kernel = f"{self.kernel.kind} kernel {self.kernel.formula}"
        return f"<Model: {self._task_in_words()}, {kernel}, {self.nb_ins:,} inputs, {vectors}>"

    def _task_in_words(self) -> str:
        if self.task != Task.CLASSIFICATION:
            return self.task.replace("_", "-")
        names = [repr(name) for name in self.classes[:_CLASSES_SHOWN]]
        if self.nb_classes > _CLASSES_SHOWN:
            names.append("…")
        return f"{self.nb_classes:,} classes ({', '.join(names)})"


def _names_in(examples: object) -> tuple[str, ...]:
    return examples.feature_names if isinstance(examples, Dataset) else column_names(examples)
