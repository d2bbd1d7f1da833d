"""Rewrites that move a factor between the kernel, the vectors, the coefficients and the output."""

from dataclasses import replace

import numpy as np

from ovoparse.model.expansion import Expansion
from ovoparse.model.kernels import Affine, Kernel, Linear, Polynomial, Product, Sigmoid
from ovoparse.model.matrix import Matrix, Sparse, times, to_sparse
from ovoparse.model.model import Model
from ovoparse.model.rewrites.vectors import coefficients_of
from ovoparse.model.scaling import Output


def unwrapped(model: Model) -> Model:
    """The plainest kernel and output that give the same values."""
    model = with_plain_kernel(model)
    kernel = model.kernel
    if isinstance(kernel, Polynomial) and kernel.degree == 1:
        line = Affine(Linear(), kernel.gamma, kernel.coef0)
        model = with_plain_kernel(replace(model, kernel=line))
    return with_plain_output(model)


def with_plain_output(model: Model) -> Model:
    """The scaling of the targets goes into the coefficients. A floor and a ceiling stay."""
    output = model.output
    plain = Output(floor=output.floor, ceiling=output.ceiling)
    if output == plain:
        return model
    return replace(
        model,
        coefficients=coefficients_of(model) * output.factor,
        intercepts=output.shift + output.factor * model.intercepts,
        output=plain,
    )


def with_plain_kernel(model: Model) -> Model:
    """mySVM's compound kernels as simple ones, where they are: a·K + b, products of lines, and weighted dots."""
    kernel = model.kernel
    if isinstance(kernel, Affine):
        return with_plain_kernel(_without_affine(model, kernel))
    if isinstance(kernel, Product) and (polynomial := _as_polynomial(kernel, model.nb_ins)):
        return replace(model, kernel=polynomial)
    # The vectors are stored unscaled, so with a scaling the factors would go into the wrong values.
    if kernel.is_bilinear and kernel != Linear() and model.scaling is None:
        vectors = to_sparse(model.vectors)
        weighted = replace(vectors, data=vectors.data * kernel.column_factors(vectors.indices))
        return replace(model, kernel=Linear(), vectors=weighted)
    return model


def _without_affine(model: Model, kernel: Affine) -> Model:
    """Σ c·(gamma·K + coef0) is Σ (c·gamma)·K + coef0·Σ c."""
    coefficients = coefficients_of(model)
    totals = Expansion(coefficients, model.class_sizes).coefficient_sums()
    return replace(
        model,
        kernel=kernel.inner,
        coefficients=coefficients * kernel.gamma,
        intercepts=model.intercepts + kernel.coef0 * totals,
    )


def _as_polynomial(product: Product, nb_ins: int) -> Polynomial | None:
    """The inverse of `as_product`, for a product of equal lines over all the features."""
    if len(set(product.parts)) != 1:
        return None
    first, last, factor = product.parts[0]
    line = factor if isinstance(factor, Affine) else Affine(factor)
    if line.inner != Linear() or first != 1 or last < nb_ins:
        return None
    return Polynomial(degree=len(product.parts), gamma=line.gamma, coef0=line.coef0)


def as_product(kernel: Polynomial, width: int) -> Kernel:
    """mySVM's own polynomial has neither gamma nor coef0, but a product of equal lines has both."""
    line: Kernel = Linear()
    if kernel.gamma != 1 or kernel.coef0 != 0:
        line = Affine(line, kernel.gamma, kernel.coef0)
    if kernel.degree == 1:
        return line
    over_all_features = (1, max(width, 1), line)
    return Product((over_all_features,) * kernel.degree)


def without_negative_gamma(model: Model) -> Model:
    """gamma·x·s is (−gamma)·x·(−s)."""
    kernel = model.kernel
    if isinstance(kernel, Polynomial | Sigmoid) and kernel.gamma < 0:
        return replace(model, kernel=replace(kernel, gamma=-kernel.gamma), vectors=_scaled(model.vectors, -1))
    return model


def with_unit_gamma(model: Model) -> Model:
    """(gamma·x·s + c)^d is gamma^d·(x·s + c/gamma)^d."""
    kernel = model.kernel
    if not isinstance(kernel, Polynomial) or kernel.gamma == 1:
        return model
    if not kernel.gamma:
        return replace(model, kernel=replace(kernel, gamma=1.0), vectors=_scaled(model.vectors, 0))
    return replace(
        model,
        kernel=Polynomial(kernel.degree, gamma=1.0, coef0=kernel.coef0 / kernel.gamma),
        coefficients=coefficients_of(model) * np.float64(kernel.gamma) ** kernel.degree,
    )


def _scaled(vectors: Matrix, factor: float) -> Matrix:
    scaled = times(vectors, factor)
    # Adding 0 turns −0.0, which a writer would print with its sign, into 0.0.
    return scaled if isinstance(scaled, Sparse) else scaled + 0.0


@np.errstate(all="ignore")
def normal_form(model: Model) -> Model:
    """Every factor moved out of the kernel and the output, so that the ways to write one function look the same."""
    model = unwrapped(model)
    kernel = model.kernel
    if not isinstance(kernel, Polynomial | Sigmoid) or model.scaling or model.coefficients is None:
        return model
    normal, into_vectors, into_coefficients = _factored(kernel)
    if not (0 < abs(into_vectors) < np.inf and 0 < abs(into_coefficients) < np.inf):
        return model
    return replace(
        model,
        kernel=normal,
        vectors=times(model.vectors, into_vectors),
        coefficients=into_coefficients * model.coefficients,
    )


def _factored(kernel: Polynomial | Sigmoid) -> tuple[Kernel, float, float]:
    """A kernel N, and factors a and b such that K(x, s) is b·N(x, a·s)."""
    if isinstance(kernel, Sigmoid):
        return Sigmoid(gamma=1, coef0=kernel.coef0), kernel.gamma, 1.0
    # NumPy's power overflows to infinity, where Python's would raise.
    if kernel.coef0:
        outer = np.float64(kernel.coef0) ** kernel.degree
        return Polynomial(kernel.degree, gamma=1, coef0=1.0), kernel.gamma / kernel.coef0, float(outer)
    outer = np.float64(kernel.gamma) ** kernel.degree
    return Polynomial(kernel.degree, gamma=1, coef0=0.0), 1, float(outer)
