"""The parts of a Model that was made by hand, checked and in the types that a reader would have given them."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.diagnostics.wording import counted, listed, quote
from ovoparse.model import kernels
from ovoparse.model.decision import Density, Logistic, Platt, Probability
from ovoparse.model.feature_names import named_columns
from ovoparse.model.intake import as_choice, as_finite, as_integers, as_sequence
from ovoparse.model.kernels import Kernel
from ovoparse.model.labels import named
from ovoparse.model.matrix import Floats, Matrix, as_sound_matrix, require_finite, to_sparse
from ovoparse.model.pairs import pair_count
from ovoparse.model.scaling import Output, Standardizing

_NB_DENSITY_MARKS = 10
_EACH_PAIR = "one for each pair of classes"


def sound_parts(given: dict[str, Any]) -> dict[str, Any]:
    """From a Model's fields by name. Raises a ValueError that names the first part that is unsound."""
    vectors = as_sound_matrix(given["vectors"], "vectors")
    require_finite(vectors, "vectors")
    classes, label_type = _classes(given["task"], given["classes"])
    kernel = _kernel(given["kernel"])
    if kernel.is_lookup:
        vectors = _unit_vectors(vectors)
    if given["coefficients"] is None:
        parts = _of_weights(given, len(vectors), len(classes))
    else:
        parts = _of_expansion(given, len(vectors), len(classes))
    if as_choice(given["positive"], "positive") and len(classes) != 2:
        raise ValueError("positive chooses one of two classes, and this model does not have two")
    if given["targets"] is not None:
        parts["targets"] = _numbers(given["targets"], "targets", (len(vectors),), "one for each vector")
    if given["stated_base"] is not None:
        parts["stated_base"] = as_choice(given["stated_base"], "stated_base")
    return parts | {
        "kernel": kernel,
        "vectors": vectors,
        "classes": classes,
        "label_type": given["label_type"] or label_type,
        "positive": int(given["positive"]),
        "index_base": as_choice(given["index_base"], "index_base"),
        "scaling": _scaling(given["scaling"], vectors.shape[1]),
        "output": _output(given["output"]),
        "probability": _probability(given, len(classes)),
        "feature_names": named_columns(given["vectors"], vectors, given["feature_names"]),
    }


def _numbers(given: object, name: str, shape: tuple[int, ...], reason: str) -> Floats:
    """Finite numbers of that shape. A single row, or a single number, needs no brackets around it."""
    array = as_finite(given.toarray() if hasattr(given, "toarray") else given, name)
    left_out = (1,) * (len(shape) - array.ndim)
    if left_out + array.shape != shape:
        raise ValueError(f"{name} must have the shape {shape} ({reason}), but has {array.shape}")
    return array.reshape(shape)


def _number(given: object, name: str) -> float:
    return float(_numbers(given, name, (), "a single number"))


def _classes(task: str, given: object) -> tuple[tuple[str, ...], str | None]:
    if task not in list(Task):
        raise ValueError(f"task must be {listed([repr(str(known)) for known in Task])}, not {task!r}")
    classes, label_type = named(as_sequence(given, "classes"))
    if repeated := [name for name, count in Counter(classes).items() if count > 1]:
        raise ValueError(f"class {quote(repeated[0])} is listed more than once")
    if task == Task.ONE_CLASS and not classes:
        classes = ("1", "-1")
    _require_classes_for(task, len(classes))
    return classes, label_type


def _require_classes_for(task: str, count: int) -> None:
    if task == Task.CLASSIFICATION:
        if not count:
            raise ValueError("a classifier needs classes")
    elif task == Task.ONE_CLASS:
        if count != 2:
            raise ValueError(f"a one-class model has two labels, for inside and outside, not {count:,}")
    elif count:
        raise ValueError(f"a model with the task {str(task)!r} has no classes")


def _of_weights(given: dict[str, Any], nb_rows: int, nb_classes: int) -> dict[str, Any]:
    is_plain = given["kernel"] == kernels.Linear() and given["scaling"] is None and given["output"] == Output()
    if not is_plain or len(given["class_sizes"]):
        raise ValueError(
            "without coefficients the vectors are weights, which take the linear kernel "
            "and no class_sizes, scaling or output"
        )
    due = nb_classes if nb_classes > 2 else 1
    # LIBLINEAR's Crammer-Singer solver writes a second row for two classes, and ignores it.
    has_spare_row = nb_rows == nb_classes == 2 and bool(given["format"])
    if nb_rows != due and not has_spare_row:
        raise ValueError(
            f"without coefficients the vectors are weights, and must be {counted(due, 'row')}, not {nb_rows:,}"
        )
    intercepts = _numbers(given["intercepts"], "intercepts", (nb_rows,), "one for each row of weights")
    return {"intercepts": intercepts, "class_sizes": ()}


def _of_expansion(given: dict[str, Any], nb_vectors: int, nb_classes: int) -> dict[str, Any]:
    sizes = _class_sizes(given["class_sizes"], nb_vectors, nb_classes)
    if nb_classes > 2:
        of_coefficients, of_intercepts = "a row for each class but one, a column for each vector", _EACH_PAIR
    else:
        of_coefficients, of_intercepts = "one for each vector", "one for each value"
    # A single real value has the layout of two classes.
    sides = nb_classes or 2
    return {
        "coefficients": _numbers(given["coefficients"], "coefficients", (sides - 1, nb_vectors), of_coefficients),
        "intercepts": _numbers(given["intercepts"], "intercepts", (pair_count(sides),), of_intercepts),
        "class_sizes": sizes,
    }


def _class_sizes(given: object, nb_vectors: int, nb_classes: int) -> tuple[int, ...]:
    """Two classes can do without them, since they have only the one pair."""
    sizes = as_integers(as_sequence(given, "class_sizes"), "class_sizes").ravel().tolist()
    if (sizes or nb_classes > 2) and len(sizes) != nb_classes:
        raise ValueError(f"class_sizes must have a count for each of the {nb_classes:,} classes, not {len(sizes):,}")
    if sizes and (min(sizes) < 0 or sum(sizes) != nb_vectors):
        raise ValueError(f"class_sizes must be counts that add up to the {counted(nb_vectors, 'vector')}")
    return tuple(sizes)


def _kernel(kernel: object) -> Kernel:
    if not isinstance(kernel, Kernel):
        raise ValueError(f"kernel must be one from ovoparse.model.kernels, such as Rbf(gamma=0.5), not {kernel!r}")
    if isinstance(kernel, kernels.UserKernel):
        return kernel
    if isinstance(kernel, kernels.Sum):
        return replace(kernel, parts=_kernel_parts(kernel))
    sound: dict[str, Any] = {}
    if kernel.wrapping == kernels.Wrapping.ONE:
        sound["inner"] = _kernel(kernel.children[0])
    for name, given in kernel.parameter_values.items():
        sound[name] = _kernel_parameter(kernel, name, given)
    return replace(kernel, **sound)


def _kernel_parts(kernel: kernels.Sum) -> tuple[tuple[int, int, Kernel], ...]:
    if not kernel.parts:
        raise ValueError(f"a {kernel.kind} kernel needs at least one part")
    parts = []
    for *ends, part in kernel.parts:
        first, last = as_integers(ends, "the ends of a kernel's range").tolist()
        # Sparse vectors may leave the last features out, so a range can end past their width.
        if not 1 <= first <= last:
            raise ValueError(f"a kernel's range runs from 1 or higher up to its end, and {first}..{last} does not")
        parts.append((first, last, _kernel(part)))
    return tuple(parts)


def _kernel_parameter(kernel: Kernel, name: str, given: object) -> float:
    declared = kernel.declared_parameters()[name]
    title = f"the {kernel.kind} kernel's {name}"
    value = _number(given, title)
    if declared.is_whole and not value.is_integer():
        raise ValueError(f"{title} must be a whole number, but is {value:g}")
    if not declared.bounds.contains(value):
        raise ValueError(f"{title} must be {declared.bounds.in_words}, but is {value:g}")
    return declared.typed(value)


def _unit_vectors(vectors: Matrix) -> Matrix:
    rows = to_sparse(vectors)
    if (np.diff(rows.indptr) != 1).any() or (rows.data != 1).any():
        raise ValueError("with a precomputed kernel each vector is a single 1, in the column of its training row")
    return rows


def _scaling(scaling: object, nb_ins: int) -> Standardizing | None:
    if scaling is None:
        return None
    if not isinstance(scaling, Standardizing):
        raise ValueError(f"scaling must be a Standardizing or None, not {type(scaling).__name__}")
    columns = as_integers(scaling.columns, "the scaling's columns").ravel()
    steps = np.diff(columns, prepend=np.int64(-1), append=np.int64(nb_ins))
    if (steps <= 0).any():
        raise ValueError(f"the scaling's columns must rise, and lie among the {counted(nb_ins, 'input')}")
    mean = _numbers(scaling.mean, "the scaling's mean", columns.shape, "one for each column")
    deviation = _numbers(scaling.deviation, "the scaling's deviation", columns.shape, "one for each column")
    if not deviation.all():
        raise ValueError("the scaling's deviations must not be 0")
    return Standardizing(columns.copy(), mean.copy(), deviation.copy())


def _output(output: object) -> Output:
    if not isinstance(output, Output):
        raise ValueError(f"output must be an Output, not {type(output).__name__}")
    floor = None if output.floor is None else _number(output.floor, "the output's floor")
    ceiling = None if output.ceiling is None else _number(output.ceiling, "the output's ceiling")
    factor, shift = _number(output.factor, "the output's factor"), _number(output.shift, "the output's shift")
    return Output(factor, shift, floor, ceiling)


def _probability(given: dict[str, Any], nb_classes: int) -> Probability | None:
    probability, task = given["probability"], given["task"]
    has_pairs = nb_classes <= 2 or given["coefficients"] is not None
    has_scores = nb_classes <= 2 or given["coefficients"] is None
    if probability is None or (isinstance(probability, Logistic) and has_scores):
        return probability
    if isinstance(probability, Platt) and task == Task.CLASSIFICATION and has_pairs:
        shape = (pair_count(nb_classes),)
        slopes = _numbers(probability.a, "the probability's a", shape, _EACH_PAIR)
        offsets = _numbers(probability.b, "the probability's b", shape, _EACH_PAIR)
        return replace(probability, a=slopes.copy(), b=offsets.copy())
    if isinstance(probability, Density) and task == Task.ONE_CLASS:
        marks = _numbers(probability.marks, "the probability's marks", (_NB_DENSITY_MARKS,), "the deciles")
        return Density(marks.copy())
    raise ValueError(
        "probability must be Platt for pairs of classes, Logistic for a score of each class, "
        "Density for a one-class model, or None"
    )
