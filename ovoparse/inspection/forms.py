"""Standard forms, in which the different ways to write one function look the same."""

from dataclasses import replace

import numpy as np

from ovoparse.interop.folding import is_bilinear, unwrapped
from ovoparse.model import Model
from ovoparse.model.kernels import Polynomial, Sigmoid
from ovoparse.model.matrix import Sparse


def _plain(model: Model) -> Model:
    with np.errstate(all="ignore"):
        return unwrapped(model)


def linear_form(model: Model) -> Model | None:
    """The model as `hyperplanes` takes it, if its values are linear in the inputs."""
    model = _plain(model)
    return model if is_bilinear(model.kernel) else None


def normal_form(model: Model) -> Model:
    """Every factor moved out of the kernel and the output."""
    model = _plain(model)
    kernel, vectors = model.kernel, model.vectors
    if not isinstance(kernel, Polynomial | Sigmoid) or model.scaling or model.coefficients is None:
        return model
    with np.errstate(all="ignore"):
        if isinstance(kernel, Sigmoid):
            inner, outer, kernel = kernel.gamma, np.float64(1), Sigmoid(1, kernel.coef0)
        else:
            inner = kernel.gamma / kernel.coef0 if kernel.coef0 else 1
            outer = np.float64(kernel.coef0 or kernel.gamma) ** kernel.degree
            kernel = Polynomial(kernel.degree, 1, float(bool(kernel.coef0)))
        if not (0 < abs(outer) < np.inf and 0 < abs(inner) < np.inf):
            return model
        vectors = replace(vectors, data=inner * vectors.data) if isinstance(vectors, Sparse) else inner * vectors
        return replace(model, kernel=kernel, vectors=vectors, coefficients=outer * model.coefficients)
