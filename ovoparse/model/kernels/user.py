"""The kernel whose code a file cannot hold, which is also what any kind of kernel that we do not know is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

# Imported first, so that messages list the standard kernels before this one.
from ovoparse.model.kernels import standard  # noqa: F401
from ovoparse.model.kernels.base import REGISTER, Kernel, Tool
from ovoparse.model.kernels.parameters import Parameter
from ovoparse.model.matrix import Floats
from ovoparse.model.operands import Operands

KernelFunction = Callable[[Floats, Floats, Mapping[str, Any]], Any]
"""A user's kernel: (examples n×d, vectors m×d, parameters) gives the n×m values."""


@dataclass(frozen=True)
class UserKernel(Kernel):
    """Code that was compiled into the training program. `name` is the file's word for it."""

    name: str
    parameters: Mapping[str, Any] = field(hash=False)
    function: KernelFunction | None = field(default=None, compare=False)

    kind = "user"
    rule = "user_kernel"
    # SVMlight has one too, but each of the two can hold only the parameters of its own.
    tools = frozenset({Tool.MYSVM})

    @classmethod
    def rule_parameters(cls) -> Mapping[str, Parameter]:
        """It takes those of every other kernel too."""
        return {
            "factor": Parameter("the kernel's factor"),
            "custom": Parameter("the custom kernel's text", is_text=True),
        }

    def __call__(self, operands: Operands) -> Floats:
        if self.function is None:
            raise ValueError(
                "this model's kernel is code that was compiled into its training program; "
                "pass it as user_kernel=, or --user-kernel module:function"
            )
        examples, vectors = operands.dense()
        try:
            values = np.array(self.function(examples, vectors, dict(self.parameters)), np.float64)
        except Exception as error:
            raise ValueError(f"the user kernel failed: {error!r}") from error
        if values.shape != operands.shape:
            raise ValueError(f"the user kernel gave shape {values.shape}, not examples × vectors = {operands.shape}")
        return values

    @property
    def formula(self) -> str:
        return "the user's function"

    @property
    def can_evaluate(self) -> bool:
        return self.function is not None


def kernel_class(name: str) -> type[Kernel]:
    """The class for the `kind` of a KernelNode, which is a kernel's kind or the name of its rule."""
    if name in REGISTER.by_kind:
        return REGISTER.by_kind[name]
    with_that_rule = (kernel for kernel in REGISTER.by_kind.values() if kernel.rule == name)
    return next(with_that_rule, UserKernel)
