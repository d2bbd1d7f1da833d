"""Writes an OVO model in the layout of SAVer's exporter."""

from collections.abc import Iterator

from ovoparse.formats.writers import text
from ovoparse.model import Model
from ovoparse.model.kernels import Kernel, Polynomial, Rbf


def model_file(model: Model, *, states_gamma: bool = True) -> Iterator[bytes]:
    """Of two classes the second must be the positive one. SAVer cannot read a polynomial's gamma."""
    assert model.coefficients is not None
    classes = [f"{name} {size}" for name, size in zip(model.classes, model.class_sizes, strict=True)]
    head = [f"ovo {model.nb_ins} {model.nb_classes}", _kernel(model.kernel, states_gamma)]
    yield "\n".join([*head, *(classes[::-1] if len(classes) == 2 else classes), ""]).encode()
    yield from text.long_line(model.coefficients.ravel())
    yield from text.dense_lines(model.vectors)
    yield from text.long_line(model.intercepts)


def _kernel(kernel: Kernel, states_gamma: bool) -> str:
    match kernel:
        case Rbf(gamma):
            return f"rbf {float(gamma)!r}"
        case Polynomial(degree, gamma, coef0):
            return "polynomial" + f" gamma {float(gamma)!r}" * states_gamma + f" {degree}.0 {float(coef0)!r}"
    return "linear"
