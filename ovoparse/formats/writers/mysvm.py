"""Writes mySVM's sections and example sets."""

from collections.abc import Iterator

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.diagnostics import wording
from ovoparse.formats.mysvm.kernels import SPELLING, TYPES
from ovoparse.formats.mysvm.settings import DEFAULTS
from ovoparse.formats.writers import text
from ovoparse.formats.writers.text import key_line
from ovoparse.model import Dataset, Model, kernels
from ovoparse.model.matrix import Sparse

_TASKS = {Task.CLASSIFICATION: "pattern", Task.ONE_CLASS: "distribution"}
_WHEN_OFF = {"biased": "unbiased"}
"""The word that turns off a switch which is on by default."""
_SPARSE = "sparse"
_TYPE_OF = {entry.kind: name for name, entry in TYPES.items()} | {kernels.Affine.kind: "lintransform"}
"""mySVM's type for each kind of kernel. Of its two affine types, this is the one that takes any inner kernel."""


def model_file(model: Model) -> Iterator[bytes]:
    """A complete model in one file. Without the marker, mySVM would read the examples as keys of the kernel."""
    yield sections(model) + b"@examples\n"
    yield from example_set(model)


def sections(model: Model) -> bytes:
    """`@parameters`, with what differs from mySVM's defaults, and `@kernel`."""
    return "".join([*_parameters(model), *_kernel(model.kernel)]).encode()


def _parameters(model: Model) -> Iterator[str]:
    yield "@parameters\n"
    yield _TASKS.get(Task(model.task), "regression") + "\n"
    yield "scale\n" if model.parameters.get("scale", False) else "no_scale\n"
    for name, default in DEFAULTS.items():
        value = model.parameters.get(name, default)
        if name in ("task", "scale") or value == default:
            continue
        if value is True:
            yield key_line(name, ())
        elif value is False:
            yield key_line(_WHEN_OFF[name], ())
        elif name == "delimiter":
            yield key_line(name, [f"'{value}'"])
        else:
            yield key_line(name, [value])


def _kernel(kernel: kernels.Kernel) -> Iterator[str]:
    """A section for the kernel, and then those of the kernels inside it."""
    type_name = _TYPE_OF[kernel.kind]
    inner_kernels = kernel.children
    if isinstance(kernel, kernels.UserKernel):
        type_name = kernel.name.lower()
    elif isinstance(kernel, kernels.Affine) and kernel.inner == kernels.Linear():
        # This type has the dot product built in.
        type_name = "lin_dot"
        inner_kernels = ()
    yield f"@kernel\ntype {type_name}\n"
    yield from _kernel_keys(kernel, type_name)
    for inner in inner_kernels:
        yield from _kernel(inner)


def _kernel_keys(kernel: kernels.Kernel, type_name: str) -> Iterator[str]:
    if isinstance(kernel, kernels.UserKernel):
        for name, value in kernel.parameters.items():
            # The parameters of `user2` have a slot's number after their key, which is a word of its own.
            key = " ".join(name.rsplit("_", 1)) if type_name == "user2" else name
            yield key_line(key, [value])
    elif isinstance(kernel, kernels.Sum):
        yield key_line("number_parts", [len(kernel.parts)])
        for first, last, _ in kernel.parts:
            yield key_line("range", [first, last])
    else:
        for key, name in TYPES[type_name].parameters.items():
            yield key_line(SPELLING.get(name, key), [getattr(kernel, name)])


def example_set(model: Model, order: str | None = None, delimiter: str = " ") -> Iterator[bytes]:
    """The bare `.svm` file. `order` is `sparse` or the training set's letters, to which the alphas are appended."""
    assert model.coefficients is not None
    data = Dataset(model.vectors, model.targets, alpha=model.coefficients[0], is_checked=True)
    if not order:
        order = _SPARSE if isinstance(model.vectors, Sparse) else "xy"
    order = order_for(order, model.nb_ins, has_targets=model.targets is not None, has_alphas=True)
    header = [
        "# svm example set",
        f"dimension {model.nb_ins}",
        f"number {len(data)}",
        f"b {wording.number(model.intercepts[0])}",
    ]
    # A set that names no delimiter inherits that of the parameters.
    if delimiter != " " or model.parameters.get("delimiter", " ") != " ":
        header.append(f"delimiter '{delimiter}'")
    header.append(f"format {order}")
    yield "".join(f"{line}\n" for line in header).encode()
    # A dot that separates fields leaves the comma as the decimal mark.
    decimal_mark = b"," if delimiter == "." else b"."
    translation = bytes.maketrans(b" .", delimiter.encode() + decimal_mark)
    for block in rows(data, order):
        yield block.translate(translation)


def order_for(order: str, width: int, has_targets: bool, has_alphas: bool) -> str:
    """The order with a letter for each thing that the rows have, and for no other."""
    if order == _SPARSE or not width:
        return _SPARSE
    is_present = {"x": True, "y": has_targets, "a": has_alphas}
    return "".join(letter for letter in dict.fromkeys(order + "a") if is_present.get(letter))


def data_header(nb_rows: int, width: int, order: str) -> bytes:
    return f"@examples\ndimension {width}\nnumber {nb_rows}\nformat {order}\n".encode()


def rows(data: Dataset, order: str) -> Iterator[bytes]:
    """A line for each example. `order` is `sparse`, or letters: x the features, y the target and a the alpha."""
    if order == _SPARSE:
        return text.blocks(data.features, lambda block: _sparse_lines(data[block]), dense=False)
    return text.blocks(data.features, lambda block: _dense_lines(data[block], order), dense=True)


def _dense_lines(data: Dataset, order: str) -> bytes:
    columns = {"y": data.y, "a": data.alpha}
    parts = []
    for letter in order:
        if (values := columns.get(letter)) is not None:
            parts.append(text.tagged(b" ", values))
        else:
            parts.append(text.fields(data.features))
    return text.lines(*parts, trim=True)


def _sparse_lines(data: Dataset) -> bytes:
    features = text.stored(data.features)
    tails = []
    if data.y is not None:
        tails.append(text.tagged(b" y:", data.y))
    if data.alpha is not None:
        # mySVM leaves out an alpha of 0, but a row must not come to nothing, nor a model to targets alone.
        writes_all = data.y is None or not len(features.data)
        # Compared by its bits, so that -0.0 is written and keeps its sign.
        is_nonzero = data.alpha.view(np.int64) != 0
        tails.append(text.tagged(b" a:", data.alpha, wanted=is_nonzero | writes_all))
    if not tails:
        # A row of nothing would be an empty line, which readers skip.
        empty_rows = np.flatnonzero(np.diff(features.indptr) == 0)
        features = text.with_zeros(features, empty_rows, column=0)
    return text.lines(text.pairs(features, base=1), *tails, trim=True)
