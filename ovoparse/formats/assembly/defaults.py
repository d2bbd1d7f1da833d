"""Fills in what a model's file leaves out, from the `default{rule, "text"}`s that its parse went through.

A gamma that the file gives only by its sigma is filled in too.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ovoparse.ast import Block, KernelNode, Key, Listing, ModelNode, Numbers, Role, Task, Value
from ovoparse.ast.arrays import Stretch
from ovoparse.ast.parts import Scalar
from ovoparse.formats.assembly.contents import Contents
from ovoparse.formats.rules import KERNEL_PARAMETERS
from ovoparse.model.kernels import kernel_class
from ovoparse.model.kernels.parameters import SIGMA


def with_defaults(node: ModelNode, contents: Contents) -> ModelNode:
    """Of several defaults for a single value the last holds. Those of a list are its items."""
    defaults = contents.defaults
    if node.kernel:
        node = replace(node, kernel=_kernel(node.kernel, contents))
    if node.bias is None and Key.BIAS in defaults:
        bias = defaults[Key.BIAS][-1]
        node = replace(node, bias=Value(float(bias.value), bias.span, bias.name))
    has_classes = node.task is not None and node.task.value != Task.REGRESSION
    if has_classes and node.class_names is None and Role.CLASS_NAME in defaults:
        names = [Value(str(name.value), name.span) for name in defaults[Role.CLASS_NAME]]
        node = replace(node, class_names=Listing(tuple(names), names[0].span))
    if Role.INTERCEPT in defaults:
        node = _with_intercepts(node, defaults[Role.INTERCEPT])
    return node


def _with_intercepts(node: ModelNode, given: Sequence[Value[Scalar]]) -> ModelNode:
    if node.machines is None:
        return replace(node, blocks={Role.INTERCEPT: _intercepts(given), **node.blocks})
    # A machine has a single intercept.
    fallback = {Role.INTERCEPT: _intercepts(given[-1:])}
    machines = tuple(replace(machine, blocks={**fallback, **machine.blocks}) for machine in node.machines)
    return replace(node, machines=machines)


def _kernel(kernel: KernelNode, contents: Contents) -> KernelNode:
    given = {name: values[-1].value for name, values in contents.defaults.items() if name in KERNEL_PARAMETERS}
    width = kernel_class(kernel.kind).width
    stated = kernel.parameters.get("sigma")
    sigma = stated.value if stated else given.get("sigma")
    if width and sigma is not None:
        # The checker reports a sigma that is out of range, and then this gamma is never used.
        given["gamma"] = width.gamma(float(sigma)) if SIGMA.bounds.contains(float(sigma)) else math.nan
    return replace(kernel, defaults={**kernel.defaults, **given})


def _intercepts(given: Sequence[Value[Scalar]]) -> Block:
    stretches = [Stretch(place, intercept.span) for place, intercept in enumerate(given)]
    values = np.array([float(intercept.value) for intercept in given])
    return Block(Numbers(values, stretches), given[0].span)
