"""Compares the parameters by which two models turn their values into probabilities."""

from typing import NamedTuple

import numpy as np

from ovoparse.ast.vocabulary import Role
from ovoparse.inspection.comparison.changes import Change, ChangeKind
from ovoparse.inspection.comparison.findings import Findings
from ovoparse.inspection.comparison.pairing import Pairing
from ovoparse.inspection.comparison.sides import Side
from ovoparse.model.decision import Density, Platt
from ovoparse.model.matrix import Floats, Integers


class _ParameterList(NamedTuple):
    """One list of both models, in A's order."""

    role: Role
    title: str
    old: Floats
    new: Floats
    positions_in_b: Integers


def compare_probabilities(a: Side, b: Side, pairing: Pairing, findings: Findings) -> None:
    old, new = a.model.probability, b.model.probability
    if old is None or new is None:
        # One model may lack them and still be equivalent, since formats drop them.
        if old is not new:
            findings.note(f"only {'A' if new is None else 'B'} gives probabilities")
    elif isinstance(old, Platt) and isinstance(new, Platt):
        pairs = pairing.values
        # 1 / (1 + exp(a·f + b)) becomes its complement, for the negated value, if only b changes its sign.
        slopes = _ParameterList(Role.PROBABILITY_A, "probA", old.a, new.a[pairs], pairs)
        offsets = _ParameterList(Role.PROBABILITY_B, "probB", old.b, pairing.signs * new.b[pairs], pairs)
        _compare_list(a, b, slopes, findings)
        _compare_list(a, b, offsets, findings)
    elif isinstance(old, Density) and isinstance(new, Density):
        marks = _ParameterList(Role.DENSITY_MARK, "density mark", old.marks, new.marks, np.arange(len(old.marks)))
        _compare_list(a, b, marks, findings)
    elif type(old) is not type(new):
        what = "the method of the probabilities"
        findings.add(Change(ChangeKind.PROBABILITY, what, type(old).__name__, type(new).__name__))


def _compare_list(a: Side, b: Side, parameters: _ParameterList, findings: Findings) -> None:
    def change(position: int) -> Change:
        return Change(
            ChangeKind.PROBABILITY,
            f"{parameters.title} {position + 1}",
            float(parameters.old[position]),
            float(parameters.new[position]),
            a_at=a.number_at(parameters.role, position),
            b_at=b.number_at(parameters.role, int(parameters.positions_in_b[position])),
        )

    changed = np.flatnonzero(findings.differ(parameters.old, parameters.new))
    findings.add_many(ChangeKind.PROBABILITY, len(changed), map(change, changed.tolist()))
