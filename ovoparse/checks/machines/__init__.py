"""Checks a model that has a block for each decision function, a *machine*, and lays it out as every other model is.

A machine is an intercept and some *terms*. A term is a coefficient and the support vector that it multiplies. All the
file's support vectors, wherever they stand, are the *pool*.
"""

from collections.abc import Sequence
from dataclasses import replace

from ovoparse.ast import Machine, Table
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.machines.layout import lay_out
from ovoparse.checks.machines.pairs import check_pairs
from ovoparse.checks.machines.references import Pool
from ovoparse.checks.machines.terms import check_terms
from ovoparse.diagnostics import Report


def check_machines(shape: Shape, machines: Sequence[Machine], table: Table, report: Report) -> Shape:
    """Returns the shape with its layout, if every machine is sound."""
    pairs = check_pairs(shape, machines, report)
    pool = Pool(shape, table, report)
    checked = [check_terms(machine, pool, shape, report) for machine in machines]
    functions = [function for function in checked if function is not None]
    if pairs is None or len(functions) < len(machines):
        return shape
    layout = lay_out(shape, functions, pairs, pool_size=len(table))
    return replace(shape, layout=layout, class_sizes=layout.class_sizes)
