"""Holds the order of two classes against the signs of their coefficients."""

from dataclasses import replace

import numpy as np

from ovoparse.ast.vocabulary import Convention
from ovoparse.audit import has_laws, is_turned_by_nu
from ovoparse.checks import signs
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.naming import class_title, listed_order
from ovoparse.diagnostics import Code, Report
from ovoparse.model import Model

_SIDE_CONVENTIONS = (
    Convention.TWO_CLASSES_REVERSED,
    Convention.POSITIVE_FAVOURS_FIRST,
    Convention.POSITIVE_FAVOURS_SECOND,
)
_LEAST_VECTORS = 4


def is_unreversed(model: Model, shape: Shape) -> bool:
    """Whether two classes that should be listed in reverse are not, as SAVer's exporter wrote them until May 2021.

    It shows where their sizes differ: the negative coefficients come first, and are as many as the first line says.
    """
    sizes, coefficients = model.class_sizes, model.coefficients
    if coefficients is None or listed_order(shape) != [1, 0] or not model.positive or len(set(sizes)) != 2:
        return False
    return signs.sizes_from_signs(coefficients) == list(sizes[::-1]) and bool(coefficients[0, 0] < 0)


def unreversed(shape: Shape, report: Report) -> Shape:
    """The shape of such a file as its exporter meant it: scikit-learn's arrays, in scikit-learn's order."""
    node = shape.node
    listing = node.class_sizes or node
    conventions = {name: span for name, span in node.conventions.items() if name != Convention.TWO_CLASSES_REVERSED}
    conventions[Convention.POSITIVE_FAVOURS_SECOND] = listing.span
    shape = replace(shape, class_sizes=shape.class_sizes[::-1], node=replace(node, conventions=conventions))
    report.add(
        Code.CLASS_ORDER,
        listing.span,
        "two classes are listed in reverse, class 1 first, but the coefficients' signs show that these are not",
        severity="warning",
        help=f"exporters before May 2021 wrote this; as they meant, a value above 0 is {class_title(shape, 1)}, "
        "but other readers swap the labels: swap the two lines",
    )
    return shape


def check_favoured(model: Model, shape: Shape, report: Report) -> None:
    """A trained vector's coefficient has the sign that favours its own class, and the first class's come first."""
    names = shape.node.class_names
    if names is None or model.nb_classes != 2 or model.positive or model.coefficients is None:
        return
    row = model.coefficients[0]
    negatives_come_first = len(row) >= _LEAST_VECTORS and row[0] < 0 < row[-1] and (np.diff(np.sign(row)) >= 0).all()
    if not negatives_come_first or not has_laws(model) or is_turned_by_nu(model):
        return
    first, second = class_title(shape, 0), class_title(shape, 1)
    if shape.node.conventions.keys() & _SIDE_CONVENTIONS:
        report.add(
            Code.CLASS_ORDER,
            names.span,
            f"in this format a value above 0 means {first}, but its vectors' coefficients are negative",
            severity="warning",
            help="the file is read as its own tool reads it; if it was written from scikit-learn's arrays, "
            "every label is swapped, and the coefficients and the intercept need the other sign",
        )
    else:
        report.add(
            Code.CLASS_ORDER,
            names.span,
            f"a value above 0 may mean {first}, which is listed first, or {second}, whose coefficients are positive",
            help="say which in the grammar: positive_favours_second, as for scikit-learn's arrays, "
            "or positive_favours_first",
        )
