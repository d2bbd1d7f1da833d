"""Writes an OVO model in the layout of SAVer's exporter."""

from collections.abc import Iterator

from ovoparse.formats.writers import text
from ovoparse.model import Model
from ovoparse.model.kernels import FractionalPolynomial, Kernel, Linear, Polynomial, Rbf


def model_file(model: Model) -> Iterator[bytes]:
    """Of two classes the second must be the positive one. A polynomial's gamma goes to its `gamma_place`."""
    assert model.coefficients is not None
    classes = [f"{name} {size}" for name, size in zip(model.classes, model.class_sizes, strict=True)]
    if len(classes) == 2:
        # The exporter lists two classes in reverse, the positive one first.
        classes.reverse()
    kernel = _kernel_line(model.kernel, states_gamma=model.gamma_place == "kernel")
    header = [f"ovo {model.nb_ins} {model.nb_classes}", kernel, *classes]
    yield "".join(f"{line}\n" for line in header).encode()
    yield from text.long_line(model.coefficients.ravel())
    yield from text.dense_lines(model.vectors)
    yield from text.long_line(model.intercepts)
    if isinstance(model.kernel, Polynomial) and model.gamma_place == "last_line":
        gamma = repr(float(model.kernel.gamma)).removesuffix(".0")
        yield f"gamma {gamma}\n".encode()


def _kernel_line(kernel: Kernel, *, states_gamma: bool) -> str:
    match kernel:
        case Linear():
            return "linear"
        case Rbf(gamma):
            return f"rbf {float(gamma)!r}"
        case Polynomial(degree, gamma, coef0):
            opening = f"polynomial gamma {float(gamma)!r}" if states_gamma else "polynomial"
            return f"{opening} {degree}.0 {float(coef0)!r}"
        case FractionalPolynomial(degree, gamma, coef0):
            return f"polynomial gamma {float(gamma)!r} {float(degree)!r} {float(coef0)!r}"
    raise ValueError(f"an OVO file cannot hold the kernel {kernel.kind}")
