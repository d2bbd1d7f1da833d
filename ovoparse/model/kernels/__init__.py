"""The kernels. Each is one class, which says all that the rest of the package needs to know of it.

To add one, write its class in `standard.py`, and give a grammar a rule with the class's `rule` as its name:

    @dataclass(frozen=True)
    class Cauchy(Kernel):
        gamma: float = parameter(title="gamma", bounds=POSITIVE)

        kind = "cauchy"
        rule = "cauchy"

        def __call__(self, operands: Operands) -> Floats:
            return 1 / (1 - operands.exponent(self.gamma))

        @property
        def formula(self) -> str:
            return f"1 / (1 + {self.gamma:g}·‖x−s‖²)"

The class registers itself. Reading, checking, evaluation, the audits and the refusals of the writers follow from it.
`Kernel` lists the traits that a class may declare; the default of each is right for any kernel. Export it below.

A kernel with a term for each feature calls `Operands.sum_of` or `sum_of_pairs`, as those in `termwise.py` do.
To write a kernel in a format, add that format's `Tool` to its `tools`, and a case to its module in `formats/writers/`.

Users' grammars may have the names of its rule and of its parameters for their own ends, so put new ones in
`SINCE_VERSION_2`, in `ast/vocabulary.py`.
"""

from ovoparse.model.kernels.base import Argument, Kernel, Tool, Wrapping, kinds_known_to
from ovoparse.model.kernels.compound import Affine, Normalized, Product, Sum
from ovoparse.model.kernels.per_feature import Anova, Exponential, Fourier, RegularizedFourier, Zero
from ovoparse.model.kernels.standard import FractionalPolynomial, Linear, Polynomial, Precomputed, Rbf, Sigmoid
from ovoparse.model.kernels.termwise import ChiSquared, Intersection, Laplacian
from ovoparse.model.kernels.user import KernelFunction, UserKernel, kernel_class

__all__ = [
    "Affine", "Anova", "Argument", "ChiSquared", "Exponential", "Fourier", "FractionalPolynomial", "Intersection",
    "Kernel", "KernelFunction", "Laplacian", "Linear", "Normalized", "Polynomial", "Precomputed", "Product", "Rbf",
    "RegularizedFourier", "Sigmoid", "Sum", "Tool", "UserKernel", "Wrapping", "Zero", "kernel_class", "kinds_known_to",
]  # fmt: skip
