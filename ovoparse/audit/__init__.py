"""Audits a trained classifier against three laws that need no training data: signs, balance and margins.

They are the Karush-Kuhn-Tucker conditions, as far as a model's own vectors show them. Where one number explains a
breach, that number is named. What no one number explains is reported as a misfit of the model.
"""

from dataclasses import replace

import numpy as np

from ovoparse.audit import balance, coefficient, intercept, margin_law, margins, messages, midway, signs
from ovoparse.audit.gamma import GammaSearch, Tunable
from ovoparse.audit.margins import Margins
from ovoparse.audit.rounding import Rounding
from ovoparse.audit.scope import has_laws, is_audited
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.signs import sizes_from_signs
from ovoparse.diagnostics import Report
from ovoparse.model import Model
from ovoparse.model.matrix import Floats

__all__ = ["audit", "has_laws", "is_turned_by_nu"]

_MOST_CULPRITS = 10
"""More unbalanced pairs than this are not the work of a few edits."""
_LEAST_GAMMA_CHANGE = 2e-3
"""The margins give gamma to about three digits."""


def audit(model: Model, shape: Shape, deep: bool, report: Report) -> None:
    """Warn of each breach of the laws. With `deep` every vector is measured, and not only a sample."""
    coefficients = model.coefficients
    if coefficients is None or not is_audited(model):
        return
    try:
        _Audit(model, coefficients, shape, deep, report).run()
    except OverflowError:
        messages.overflow(shape, report)


def is_turned_by_nu(model: Model) -> bool:
    """Whether nu-SVC may have given every coefficient the other sign, so that the signs show no fault."""
    if model.coefficients is None:
        return False
    return not len(signs.without_turned_pairs(model, margins.members_of(model, model.coefficients)))


class _Audit:
    """One model's audit. Each step names what it can, and takes the pairs that it explains out of `_members`."""

    def __init__(self, model: Model, coefficients: Floats, shape: Shape, deep: bool, report: Report) -> None:
        self._model = model
        self._coefficients = coefficients
        self._shape = shape
        self._deep = deep
        self._report = report
        self._rounding = Rounding.of(coefficients, model.intercepts)
        self._members = signs.without_turned_pairs(model, margins.members_of(model, coefficients))

    def run(self) -> None:
        if self._name_class_sizes():
            return
        self._name_coefficients()
        model, members, rounding = self._model, self._members, self._rounding
        wrong_signs = signs.breaches(model, members)
        surplus = balance.surplus(model, members, rounding)
        coefficients_are_sound = not len(wrong_signs) and not surplus.any()

        if found := margin_law.first_look(model, members, rounding, deep=self._deep):
            if not surplus.any() and margin_law.is_least_squares(found):
                return
            if coefficients_are_sound:
                found = self._name_margin_culprits(found)
            missed = margin_law.breaches(model, members, found, rounding)
        else:
            missed = midway.breaches(model, members, rounding)

        if missed or not coefficients_are_sound:
            misfit = messages.Misfit(wrong_signs=wrong_signs, surplus=surplus, missed=missed)
            messages.misfit(model, self._shape, misfit, self._report)

    def _name_class_sizes(self) -> bool:
        """Whether the signs divide the vectors into other classes, under which every pair balances."""
        sizes = sizes_from_signs(self._coefficients) if self._shape.node.class_sizes else None
        if not sizes or tuple(sizes) == self._model.class_sizes:
            return False
        resized = replace(self._model, class_sizes=tuple(sizes))
        if balance.surplus(resized, margins.members_of(resized, self._coefficients), self._rounding).any():
            return False
        messages.class_sizes(self._shape, sizes, self._report)
        return True

    def _name_coefficients(self) -> None:
        surplus = balance.surplus(self._model, self._members, self._rounding)
        unbalanced = np.flatnonzero(surplus).tolist()
        if len(unbalanced) > _MOST_CULPRITS:
            return
        for pair in unbalanced:
            own = self._members[self._members.pair == pair]
            if edit := coefficient.find_edit(self._model, own, float(surplus[pair]), self._rounding):
                messages.coefficient(self._shape, edit, self._report)
                self._members = self._members[self._members.pair != pair]

    def _name_margin_culprits(self, found: Margins) -> Margins:
        """Name an edited gamma, vector or intercepts. Gives the margins that these leave unexplained."""
        broken = np.unique(found.members.pair[found.wrong])
        shifts = intercept.find_shifts(self._model, found, broken)
        if len(shifts) < len(broken) and (self._name_gamma(found) or self._name_vector(found)):
            return found[np.zeros(len(found.members), np.bool_)]
        # Where most broken pairs have no such shift, those that do have it by chance.
        if 2 * len(shifts) < len(broken):
            return found
        for pair, shift in shifts.items():
            messages.intercept(self._model, self._shape, pair, shift, self._report)
        return found[~np.isin(found.members.pair, list(shifts))]

    def _name_gamma(self, found: Margins) -> bool:
        kernel, node = self._model.kernel, self._shape.node.kernel
        stated = node.parameters.get("gamma") if node else None
        if not isinstance(kernel, Tunable) or not stated or found.proves(3):
            return False
        if not margin_law.is_broken(self._model, self._members, found, self._rounding):
            return False
        gamma = GammaSearch(self._model, kernel, self._members).proven()
        if gamma is None or abs(gamma - kernel.gamma) < _LEAST_GAMMA_CHANGE * gamma:
            return False
        messages.gamma(stated, kernel.gamma, gamma, self._report)
        return True

    def _name_vector(self, found: Margins) -> bool:
        # The search needs the margins of all vectors.
        if not self._deep:
            return False
        from ovoparse.audit.vector import find_edit

        edit = find_edit(self._model, self._members, found)
        if edit is None:
            return False
        messages.vector(self._model, self._shape, edit, self._report)
        return True
