"""Checks that a model has the keys that it needs, and none that belong to another task."""

from collections.abc import Iterable

from ovoparse.ast import Block, ModelNode
from ovoparse.ast.vocabulary import Convention
from ovoparse.checks import signs
from ovoparse.checks.cardinality import STREAM, Shape, coefficients_on_lines
from ovoparse.diagnostics import Code, Repair, Report, Span
from ovoparse.syntax.grammar.ebnf import JOINED


def check_keys(shape: Shape, counts: Iterable[str], report: Report) -> None:
    """`counts` has the names of those that the file states, soundly or not."""
    node = shape.node
    if node.vectors is None and not node.blocks and node.spelling.get("value") == "value":
        source = node.span.source
        end = source.text_end(len(source.data))
        report.add(
            Code.TRUNCATED_FILE,
            Span(source, end, end),
            "the file ends where its numbers are due",
            help="it looks cut short",
        )
    else:
        _check_needs(shape, counts, report)
    _check_foreign_keys(node, report)


def _check_needs(shape: Shape, counts: Iterable[str], report: Report) -> None:
    """A format that can state something, and whose model needs it, must state it."""
    node = shape.node
    task = node.task.value if node.task else None
    has = {*counts, *node.blocks, *(role for block in node.blocks.values() for role in block.numbers.parts)}
    has |= {*STREAM} if JOINED in node.blocks else set()
    present = (
        ("task", node.task),
        ("kernel", node.kernel),
        ("bias", node.bias),
        ("class_name", node.class_names),
        ("class_size", node.class_sizes),
    )
    has |= {name for name, part in present if part is not None}
    needs = {"task": "a model", "kernel": "a model"}
    if Convention.COUNTS_REQUIRED in node.conventions:
        needs |= dict.fromkeys(("nb_classes", "nb_svs", "nb_ins", "bias"), "a model")
    if node.vectors is None:
        needs |= dict.fromkeys(("nb_ins", "nb_svs", "nb_svs_plus_one", "weight", "value"), "a model")
    if node.vectors is None or (len(node.vectors) and not node.vectors.has("coefficient") and not report.errors):
        needs["coefficient"] = "a model"
    if task == "classification":
        needs |= {"class_name": "a classifier", "class_size": "a classifier"}
        if has & {"probability_a", "probability_b"}:
            needs |= dict.fromkeys(("probability_a", "probability_b"), "a classifier with probabilities")
    if task == "one_class" or not shape.has_weights:
        needs["intercept"] = "a model"
    for name, who in needs.items():
        if name in node.spelling and name not in has:
            repair = _sizes_repair(shape, report) if name == "class_size" else None
            report.add(
                Code.MISSING_KEY,
                node.span,
                f"{who} needs {node.spelling[name]}, and there is none before this",
                repair=repair,
            )
    if (
        task == "classification"
        and (shape.nb_classes or 0) > 2
        and not shape.has_weights
        and not node.class_sizes
        and "class_size" not in node.spelling
    ):
        report.add(
            Code.MISSING_KEY, node.span, "a model of three or more classes must say how many support vectors each has"
        )


def _check_foreign_keys(node: ModelNode, report: Report) -> None:
    if node.task is None:
        return
    related = [(node.task.span, "declared here")]
    for listing in (node.class_names, node.class_sizes) if node.task.value in ("regression", "one_class") else ():
        if listing is not None:
            message = f"{listing.name or 'a list of classes'} belongs to a classifier, which this model is not"
            report.add(Code.KEY_MISMATCH, listing.span, message, related=related)
    if block := foreign_intercept(node):
        message = f"{block.name or 'an intercept'} belongs to a one-class model, which this is not"
        report.add(Code.KEY_MISMATCH, block.span, message, related=related)


def foreign_intercept(node: ModelNode) -> Block | None:
    """Where a row of weights holds the bias, an intercept besides it is for the one-class task alone."""
    is_foreign = {"bias", "one_class"} <= node.spelling.keys() and node.task and node.task.value != "one_class"
    return node.blocks.get("intercept") if is_foreign else None


def _sizes_repair(shape: Shape, report: Report) -> Repair | None:
    coefficients = None if report.errors else coefficients_on_lines(shape)
    if coefficients is None or not (sizes := signs.sizes_from_signs(coefficients)):
        return None
    line, span = f"{shape.node.spelling['class_size']} {' '.join(map(str, sizes))}", shape.node.span
    return Repair(
        f"add the line `{line}`, which the coefficients' signs give",
        Span(span.source, span.start, span.start),
        f"{line}\n",
    )
