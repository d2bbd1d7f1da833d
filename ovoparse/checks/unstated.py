"""Settles what a file leaves out by the model's own numbers: gamma, the order of two classes, the kernel."""

from dataclasses import replace

import numpy as np

from ovoparse.ast import KernelNode, Value
from ovoparse.checks import margins, signs
from ovoparse.checks.audit import has_laws
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.gamma import GammaSearch, Tunable
from ovoparse.checks.naming import listed_order
from ovoparse.diagnostics import Repair, Report
from ovoparse.model import Model

_BY_HAND = "--gamma (gamma=) gives it by hand"


def unstated_gamma(node: KernelNode | None) -> str | None:
    """`auto`, `scale`, or `omitted` for one that the format's default stands in for."""
    if node is None:
        return None
    if "gamma" in node.parameters:
        word = node.parameters["gamma"].value
        return word if isinstance(word, str) else None
    return "omitted" if node.defaults.get("gamma") == "auto" else None


def with_gamma(shape: Shape, gamma: float) -> Shape:
    node = shape.node.kernel
    assert node is not None
    if given := node.parameters.get("gamma"):
        node = replace(node, parameters={**node.parameters, "gamma": Value(gamma, given.span, given.name)})
    return replace(shape, node=replace(shape.node, kernel=replace(node, defaults={**node.defaults, "gamma": gamma})))


def prove_gamma(model: Model, shape: Shape, how: str, report: Report) -> Model:
    """`model` has 1/nb_ins, which stays unless the margins prove another value."""
    kernel, node = model.kernel, shape.node.kernel
    if not isinstance(kernel, Tunable) or node is None or model.coefficients is None:
        return model
    gamma, default, fits = None, kernel.gamma, True
    if has_laws(model):
        search = GammaSearch(model, kernel, margins.members_of(model, model.coefficients))
        found = search.at(default)
        fits = not found.wrong.any()
        gamma = default if found.proves(2) else 1.0 if search.at(1.0).proves(2) else search.proven()
    given = node.parameters.get("gamma")
    span = given.span if given else node.span
    if how == "scale" and gamma is None:
        message = "gamma is `scale`, which depends on the training data, and the model's numbers do not prove its value"
        report.add("gamma-unknown", span, message, help=f"write the estimator's _gamma here; {_BY_HAND}")
    elif gamma is None and not fits:
        message = f"gamma is left out and taken as 1/nb_ins = {default:g}, though the vectors then miss their margin"
        report.add("gamma-unknown", span, message, severity="warning", help=_BY_HAND)
    elif gamma is not None and (how == "scale" or gamma != default):
        text = repr(gamma) if given else f" {shape.node.spelling.get('gamma', 'gamma')} {gamma!r}"
        said = (
            "`scale`, which depends on the training data"
            if given
            else f"left out, which the specification takes as 1/nb_ins = {default:g}"
        )
        report.add(
            "gamma-inferred",
            span,
            f"gamma is {said}; the model's own margins prove {gamma:g}, so that is used",
            severity="warning",
            help=f"other readers may take another value; {_BY_HAND}",
            repair=Repair(f"write {text.strip()}", span if given else span.after, text, safe=True),
        )
    return replace(model, kernel=replace(kernel, gamma=gamma or default))


def unreverse(model: Model, shape: Shape, report: Report) -> tuple[Model, Shape]:
    """Read a two-class file whose class lines the signs show not to be reversed, as old exporters wrote it."""
    sizes, coefficients, listing = model.class_sizes, model.coefficients, shape.node.class_sizes
    if coefficients is None or listing is None or len(set(sizes)) != 2 or listed_order(shape) != [1, 0]:
        return model, shape
    if signs.sizes_from_signs(coefficients) != list(sizes[::-1]) or coefficients[0, 0] >= 0:
        return model, shape
    report.add(
        "class-order",
        listing.span,
        "two classes are listed in reverse, class 1 first, but the coefficients' signs show that these are not",
        severity="warning",
        help="exporters before May 2021 wrote this; it is read as meant, "
        "but other readers swap the labels: swap the two lines",
    )
    conventions = {name: span for name, span in shape.node.conventions.items() if name != "two_classes_reversed"}
    shape = replace(
        shape,
        class_sizes=sizes[::-1],
        node=replace(shape.node, conventions={**conventions, "intercept_subtracted": listing.span}),
    )
    flipped = replace(model, classes=model.classes[::-1], class_sizes=sizes[::-1], positive=0)
    return replace(flipped, coefficients=-coefficients, intercepts=-model.intercepts), shape


def check_favoured(model: Model, shape: Shape, report: Report) -> None:
    """A trained vector's coefficient has the sign that favours its own class, and the first class's come first."""
    names = shape.node.class_names
    if names and model.nb_classes == 2 and not model.positive and model.coefficients is not None and has_laws(model):
        row = model.coefficients[0]
        if len(row) > 3 and row[0] < 0 < row[-1] and (np.diff(np.sign(row)) >= 0).all():
            report.add(
                "class-order",
                names.span,
                "a value above 0 is read as the first class, but the first vectors' coefficients are negative",
                severity="warning",
                help="scikit-learn's arrays favour the second class; a grammar says that with positive_favours_second",
            )


def default_kernel_is_wrong(model: Model) -> bool:
    """Whether the vectors below their bounds miss what training would have put them on."""
    settings, coefficients = model.parameters, model.coefficients
    if coefficients is None or any(settings.get(key) for key in ("nu", "quadraticLoss+", "quadraticLoss-")):
        return False
    if not margins.looks_trained(coefficients) or model.task == "one_class":
        return False
    members = margins.members_of(model, coefficients)
    members = margins.sample(model, members[members.free])
    if len(members) < 2:
        return False
    values = margins.measure(model, members).miss + members.side
    targets = members.side if model.targets is None else model.targets[members.vector]
    zone = max(settings.get("epsilon+", 0), settings.get("epsilon-", 0))
    off = abs(replace(model.output, floor=None)(values) - targets) - zone
    spread = 1.0 if model.targets is None or model.task != "regression" else float(model.targets.std()) or 1.0
    return bool(np.median(off) > 0.05 * spread)
