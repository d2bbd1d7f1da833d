"""Writes mySVM's sections and example sets."""

from collections.abc import Iterator

import numpy as np

from ovoparse.checks.settings import DEFAULTS
from ovoparse.diagnostics import wording
from ovoparse.formats.mysvm.kernels import SPELLING, TYPES
from ovoparse.formats.writers import text
from ovoparse.formats.writers.text import key_line
from ovoparse.model import Dataset, Model, kernels
from ovoparse.model.matrix import Sparse

_TASKS = {"classification": "pattern", "one_class": "distribution"}
_WHEN_OFF = {"biased": "unbiased"}
_TYPE_OF = {kind: type for type, (kind, _, _) in reversed(list(TYPES.items()))} | {"affine": "lintransform"}


def model_file(model: Model) -> Iterator[bytes]:
    """A complete model in one file. Without the marker, mySVM would read the examples as keys of the kernel."""
    yield sections(model) + b"@examples\n"
    yield from example_set(model)


def sections(model: Model) -> bytes:
    """`@parameters`, with what differs from mySVM's defaults, and `@kernel`."""
    scales = model.parameters.get("scale", False)
    lines = ["@parameters\n", _TASKS.get(model.task, "regression") + "\n", "scale\n" if scales else "no_scale\n"]
    for name, default in DEFAULTS.items():
        if name not in ("task", "scale") and (value := model.parameters.get(name, default)) != default:
            if isinstance(value, bool):
                lines.append(key_line(name if value else _WHEN_OFF[name], ()))
            else:
                lines.append(key_line(name, [f"'{value}'" if name == "delimiter" else value]))
    return "".join([*lines, *_kernel(model.kernel)]).encode()


def _kernel(kernel: kernels.Kernel) -> Iterator[str]:
    type, parts = _TYPE_OF[kernel.kind], kernel.children
    if isinstance(kernel, kernels.UserKernel):
        type = kernel.name.lower()
    elif isinstance(kernel, kernels.Affine) and kernel.inner == kernels.Linear():
        type, parts = "lin_dot", ()
    yield f"@kernel\ntype {type}\n"
    if isinstance(kernel, kernels.UserKernel):
        for name, value in kernel.parameters.items():
            yield key_line(" ".join(name.rsplit("_", 1)) if type == "user2" else name, [value])
    elif isinstance(kernel, kernels.Sum):
        yield key_line("number_parts", [len(parts)])
        yield from (key_line("range", part[:2]) for part in kernel.parts)
    else:
        for key, name in TYPES[type][1].items():
            yield key_line(SPELLING.get(name, key), [getattr(kernel, name)])
    for part in parts:
        yield from _kernel(part)


def example_set(model: Model, order: str | None = None, delimiter: str = " ") -> Iterator[bytes]:
    """The bare `.svm` file. `order` is `sparse` or the training set's letters, to which the alphas are appended."""
    assert model.coefficients is not None
    data = Dataset(model.vectors, model.targets, alpha=model.coefficients[0], is_checked=True)
    order = order or ("sparse" if isinstance(model.vectors, Sparse) else "xy")
    order = order_for(order, model.nb_ins, model.targets is not None, True)
    head = f"# svm example set\ndimension {model.nb_ins}\nnumber {len(data)}\nb {wording.number(model.intercepts[0])}\n"
    if delimiter != " " or model.parameters.get("delimiter", " ") != " ":
        head += f"delimiter '{delimiter}'\n"
    yield f"{head}format {order}\n".encode()
    # A dot that separates fields leaves the comma as the decimal mark.
    marks = bytes.maketrans(b" .", delimiter.encode() + (b"," if delimiter == "." else b"."))
    yield from (block.translate(marks) for block in rows(data, order))


def order_for(order: str, width: int, has_targets: bool, has_alphas: bool) -> str:
    """The order with a letter for each thing that the rows have, and for no other."""
    if order == "sparse" or not width:
        return "sparse"
    has = "x" + "y" * has_targets + "a" * has_alphas
    return "".join(letter for letter in dict.fromkeys(order + "a") if letter in has)


def data_header(nb_rows: int, width: int, order: str) -> bytes:
    return f"@examples\ndimension {width}\nnumber {nb_rows}\nformat {order}\n".encode()


def rows(data: Dataset, order: str) -> Iterator[bytes]:
    def dense(some: slice) -> bytes:
        part = data[some]
        columns = {"y": part.y, "a": part.alpha}
        texts = (
            text.fields(part.features) if (values := columns.get(letter)) is None else text.tagged(b" ", values)
            for letter in order
        )
        return text.lines(*texts, trim=True)

    def sparse(some: slice) -> bytes:
        part = data[some]
        features, tails = text.stored(part.features), []
        if part.y is not None:
            tails.append(text.tagged(b" y:", part.y))
        if part.alpha is not None:
            # mySVM leaves out an alpha of 0, but a row must not come to nothing, nor a model to targets alone.
            always = part.y is None or not len(features.data)
            tails.append(text.tagged(b" a:", part.alpha, (part.alpha.view(np.int64) != 0) | always))
        if not tails:
            features = text.with_zeros(features, np.flatnonzero(np.diff(features.indptr) == 0), 0)
        return text.lines(text.pairs(features, 1), *tails, trim=True)

    return text.blocks(data.features, sparse if order == "sparse" else dense, dense=order != "sparse")
