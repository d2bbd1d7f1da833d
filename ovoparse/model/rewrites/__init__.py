"""Exact rewrites: each gives a model in another shape that has the same values, exactly or up to rounding."""

from ovoparse.model.rewrites.classes import (
    grouped_by_class,
    negated,
    nudged_up,
    off_zero,
    with_class_order,
    with_positive,
    with_zero_rule,
    without_empty_classes,
)
from ovoparse.model.rewrites.factors import (
    as_product,
    normal_form,
    unwrapped,
    with_plain_kernel,
    with_plain_output,
    with_unit_gamma,
    without_negative_gamma,
)
from ovoparse.model.rewrites.vectors import coefficients_of, with_first_feature, with_only_vectors
from ovoparse.model.rewrites.weights import MOST_WEIGHTS, as_expansion, as_weights, hyperplanes, linear_form

__all__ = [
    "MOST_WEIGHTS", "as_expansion", "as_product", "as_weights", "coefficients_of", "grouped_by_class", "hyperplanes",
    "linear_form", "negated", "normal_form", "nudged_up", "off_zero", "unwrapped", "with_class_order",
    "with_first_feature", "with_only_vectors", "with_plain_kernel", "with_plain_output", "with_positive",
    "with_unit_gamma", "with_zero_rule", "without_empty_classes", "without_negative_gamma",
]  # fmt: skip
