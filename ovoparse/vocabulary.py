"""The rule names that mean something in a grammar. docs/vocabulary.md explains each."""

from collections.abc import Mapping

from ovoparse.syntax.ebnf import Kind, Roles

COUNTS = {
    "nb_ins": "the number of inputs",
    "nb_classes": "the number of classes",
    "nb_svs": "the number of support vectors",
    "nb_svs_plus_one": "the number of support vectors plus 1",
    "highest_index": "the highest feature index",
    "nb_examples": "the number of examples",
    "nb_labels": "the number of labels",
}
TASKS = ("classification", "regression", "one_class")
KERNELS = ("linear", "rbf", "polynomial", "sigmoid", "precomputed", "user_kernel")
KERNEL_PARAMETERS = ("gamma", "degree", "coef0", "factor", "custom")
GAMMA_WORDS = {"gamma_auto": "auto", "gamma_scale": "scale"}

NOUNS = {
    "coefficient": "dual coefficient",
    "value": "value",
    "intercept": "intercept",
    "weight": "weight",
    "probability_a": "probability slope",
    "probability_b": "probability offset",
    "density_mark": "density mark",
    "number": "number",
    "bound": "bound",
    "target_bound": "target bound",
}
"""The roles of numbers that may stand free, outside rows."""

LISTS = {
    "class_names": "class_name",
    "class_sizes": "class_size",
    "coefficients": "coefficient",
    "intercepts": "intercept",
    "weights": "weight",
    "probabilities_a": "probability_a",
    "probabilities_b": "probability_b",
    "density_marks": "density_mark",
    "support_vectors": "support_vector",
}
"""Optional rules around a list and its keyword, which messages then use."""

ROWS = {
    "support_vector": "support vector",
    "weight_vector": "weight vector",
    "example": "example",
    "feature_range": "range",
    "dense_row": "example",
    "sparse_row": "example",
    "delimited_dense_row": "example",
    "delimited_sparse_row": "example",
}

CONVENTIONS = (
    "intercept_subtracted",
    "zero_based",
    "index_zero_allowed",
    "indices_in_any_order",
    "coefficients_by_vector",
    "weights_by_class",
    "weights_for_both_classes",
    "highest_score_wins",
    "logistic",
    "two_classes_reversed",
    "positive_favours_first",
    "positive_favours_second",
    "zero_favours_positive",
    "gamma_defaults_to_auto",
    "gamma_may_default_to_one",
    "negative_gamma_allowed",
    "empty_classes_allowed",
    "at_least_two_inputs",
    "numeric_class_names",
    "bias_is_an_input",
    "counts_required",
    "counts_are_advisory",
    "extra_features_allowed",
    "no_empty_lines",
    "no_comments",
)

UNSUPPORTED = "unsupported_"
"""A rule whose name starts so gives one error, which names the rest."""

_ROW_FIELDS: Mapping[str, tuple[Kind, str]] = {
    "index": ("int", "an index"),
    "target": ("float", "a target"),
    "label": ("int", "a label"),
    "class_name": ("text", "a class name"),
    "qid": ("int", "a qid"),
    "sid": ("int", "a sid"),
    "cost": ("float", "a cost"),
    "comment": ("text", "a comment"),
    "kernel_id": ("int", "a kernel id"),
    "low": ("float", "the least value"),
    "high": ("float", "the greatest value"),
}

ROLES = Roles(
    fields={**dict.fromkeys(NOUNS, "float"), **{role: kind for role, (kind, _) in _ROW_FIELDS.items()}},
    rows=frozenset(ROWS),
    titles={
        **{role: f"{'an' if noun[0] in 'aei' else 'a'} {noun}" for role, noun in (NOUNS | ROWS).items()},
        **{role: title for role, (_, title) in _ROW_FIELDS.items()},
        **COUNTS,
        "class_size": "the class's number of support vectors",
        "gamma": "gamma",
        "degree": "the degree",
        "coef0": "the kernel's constant",
        "factor": "the kernel's factor",
        "custom": "the custom kernel's text",
        "bias": "the bias",
    },
)

NAMES = frozenset({*ROLES.titles, *TASKS, *KERNELS, *GAMMA_WORDS, *LISTS, *CONVENTIONS, "task", "kernel"})
