"""Holds the order of two classes against the signs of their coefficients."""

from dataclasses import replace

import numpy as np

from ovoparse.ast.vocabulary import Convention
from ovoparse.audit.objective import Objective
from ovoparse.audit.scope import has_laws
from ovoparse.audit.signs import LEAST_FOR_CLASS_ORDER, is_turned_by_nu
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.naming import class_title, is_listed_in_reverse
from ovoparse.checks.signs import sizes_from_signs
from ovoparse.diagnostics import Code, Report, Severity
from ovoparse.lowering.places import LoweredModel
from ovoparse.model.matrix import Floats

_SIDE_CONVENTIONS = (
    Convention.TWO_CLASSES_REVERSED,
    Convention.POSITIVE_FAVOURS_FIRST,
    Convention.POSITIVE_FAVOURS_SECOND,
)
"""A grammar with any of these has said which class a value above 0 means."""


def is_unreversed(lowered: LoweredModel) -> bool:
    """Whether two classes that should be listed in reverse are not, as SAVer's exporter wrote them until May 2021.

    It shows where their sizes differ: the negative coefficients come first, and are as many as the first line says.
    """
    model = lowered.model
    sizes_differ = len(set(model.class_sizes)) == 2
    if model.coefficients is None or not model.positive or not sizes_differ:
        return False
    if not is_listed_in_reverse(lowered.places.shape):
        return False
    listed_sizes = list(reversed(model.class_sizes))
    return sizes_from_signs(model.coefficients) == listed_sizes and bool(model.coefficients[0, 0] < 0)


def as_exporter_meant(shape: Shape, report: Report) -> Shape:
    """Warns of such a file, and gives its shape as that of scikit-learn's arrays, in scikit-learn's order."""
    node = shape.node
    listing = node.class_sizes or node
    conventions = dict(node.conventions)
    del conventions[Convention.TWO_CLASSES_REVERSED]
    conventions[Convention.POSITIVE_FAVOURS_SECOND] = listing.span
    meant = replace(shape, class_sizes=shape.class_sizes[::-1], node=replace(node, conventions=conventions))
    report.add(
        Code.CLASS_ORDER,
        listing.span,
        "two classes are listed in reverse, class 1 first, but the coefficients' signs show that these are not",
        severity=Severity.WARNING,
        help=f"exporters before May 2021 wrote this; as they meant, a value above 0 is {class_title(meant, 1)}, "
        "but other readers swap the labels: swap the two lines",
    )
    return meant


def check_favoured(lowered: LoweredModel, objective: Objective, report: Report) -> None:
    """Reports two classes of which the first is the positive one, and yet has the negative coefficients."""
    model = lowered.model
    shape = lowered.places.shape
    names = shape.node.class_names
    if names is None or model.nb_classes != 2 or model.positive or model.coefficients is None:
        return
    if not _negatives_come_first(model.coefficients[0]) or not has_laws(model, objective) or is_turned_by_nu(model):
        return
    first = class_title(shape, 0)
    second = class_title(shape, 1)
    if shape.node.conventions.keys() & _SIDE_CONVENTIONS:
        report.add(
            Code.CLASS_ORDER,
            names.span,
            f"in this format a value above 0 means {first}, but its vectors' coefficients are negative",
            severity=Severity.WARNING,
            help="the file is read as its own tool reads it; if it was written from scikit-learn's arrays, "
            "every label is swapped, and the coefficients and the intercept need the other sign",
        )
    else:
        # The grammar has not said, and the file gives two readings, so it is an error.
        report.add(
            Code.CLASS_ORDER,
            names.span,
            f"a value above 0 may mean {first}, which is listed first, or {second}, whose coefficients are positive",
            help="say which in the grammar: positive_favours_second, as for scikit-learn's arrays, "
            "or positive_favours_first",
        )


def _negatives_come_first(coefficients: Floats) -> bool:
    if len(coefficients) < LEAST_FOR_CLASS_ORDER:
        return False
    signs_never_fall = (np.diff(np.sign(coefficients)) >= 0).all()
    return bool(coefficients[0] < 0 < coefficients[-1] and signs_never_fall)
