"""The audit itself: tests the three laws, and looks for the one number that explains a breach.

What no one number explains is reported as a misfit of the model.
"""

from dataclasses import replace

import numpy as np

from ovoparse.audit import balance, coefficient, intercept, margin_law, margins, midway, signs, stopping, suspects
from ovoparse.audit.gamma import LEAST_SPARE, GammaSearch, gamma_of
from ovoparse.audit.margins import Margins, Members
from ovoparse.audit.misfit import Misfit, report_misfit, report_overflow
from ovoparse.audit.objective import Objective
from ovoparse.audit.one_class import obeys_one_class_law
from ovoparse.audit.rounding import Rounding
from ovoparse.audit.scope import is_audited
from ovoparse.checks.signs import sizes_from_signs
from ovoparse.diagnostics import Report
from ovoparse.lowering.places import LoweredModel
from ovoparse.model import Model
from ovoparse.model.matrix import Floats

_MOST_CULPRITS = 10
"""More unbalanced pairs than this are not the work of a few edits."""
_LEAST_GAMMA_CHANGE = 2e-3
"""The margins give gamma to about three digits."""


def audit(lowered: LoweredModel, objective: Objective, *, deep: bool, report: Report) -> None:
    """Warn of each breach of the laws. With `deep` every vector is measured, and not only a sample."""
    if not is_audited(lowered.model, objective):
        return
    try:
        if not obeys_one_class_law(lowered.model):
            _Audit(lowered, objective, deep=deep, report=report).run()
    except OverflowError:
        report_overflow(lowered.places, report)


class _Audit:
    """One model's audit. Each step names what it can, and takes the pairs that it explains out of `_members`."""

    def __init__(self, lowered: LoweredModel, objective: Objective, *, deep: bool, report: Report) -> None:
        model = lowered.model
        assert model.coefficients is not None
        self._model = model
        self._coefficients = model.coefficients
        self._places = lowered.places
        self._objective = objective
        self._deep = deep
        self._report = report
        self._rounding = Rounding.of(model.coefficients, model.intercepts)
        self._members = signs.without_turned_pairs(model, margins.members_of(model, model.coefficients))

    def run(self) -> None:
        # Wrong class sizes break every law at once, so nothing else is worth saying then.
        if self._name_class_sizes():
            return
        self._name_coefficients()

        model, members, rounding = self._model, self._members, self._rounding
        wrong_signs = signs.breaches(model, members, self._objective)
        surplus = self._surplus(model, members)
        coefficients_are_sound = not len(wrong_signs) and not surplus.any()

        if self._places.shape.layout:
            # Most models of machines are OpenCV's, which by default stops after 1,000 steps, converged or not.
            members = stopping.in_testable_pairs(members)
        if measured := margin_law.first_look(model, members, rounding, deep=self._deep):
            if not surplus.any() and margin_law.is_least_squares(measured):
                return
            # The other suspects are tested against the coefficients, which must be right for that.
            if coefficients_are_sound:
                measured = self._name_margin_culprits(measured)
            missed = margin_law.breaches(model, members, measured, rounding)
        else:
            missed = midway.breaches(model, members, rounding)

        if missed or not coefficients_are_sound:
            misfit = Misfit(wrong_signs=wrong_signs, surplus=surplus, missed=missed)
            report_misfit(model, self._places, misfit, self._report)

    def _surplus(self, model: Model, members: Members) -> Floats:
        return balance.surplus(model, members, self._rounding, self._objective)

    def _name_class_sizes(self) -> bool:
        """Whether the signs divide the vectors into other classes, under which every pair balances."""
        if not self._places.shape.node.class_sizes:
            return False
        sizes = sizes_from_signs(self._coefficients)
        if not sizes or tuple(sizes) == self._model.class_sizes:
            return False
        resized = replace(self._model, class_sizes=tuple(sizes))
        if self._surplus(resized, margins.members_of(resized, self._coefficients)).any():
            return False
        suspects.report_class_sizes(self._places, sizes, self._report)
        return True

    def _name_coefficients(self) -> None:
        surplus = self._surplus(self._model, self._members)
        unbalanced = np.flatnonzero(surplus).tolist()
        if len(unbalanced) > _MOST_CULPRITS:
            return
        # A machine lists only the vectors that it uses.
        has_zeros = self._places.shape.layout is None
        for pair in unbalanced:
            own = self._members.of_pair(pair)
            edit = coefficient.find_edit(self._model, own, float(surplus[pair]), self._rounding, has_zeros=has_zeros)
            if edit:
                suspects.report_coefficient(self._places, edit, self._report)
                self._members = self._members[self._members.pair != pair]

    def _name_margin_culprits(self, measured: Margins) -> Margins:
        """Name an edited gamma, vector or intercepts. Gives the margins that these leave unexplained."""
        broken = np.unique(measured.members.pair[measured.wrong])
        shifts = intercept.find_shifts(self._model, measured, broken)
        # Intercepts are the cheapest to test, so the others are searched only where those leave a pair broken.
        if len(shifts) < len(broken) and (self._name_gamma(measured) or self._name_vector(measured)):
            return measured.emptied()
        # Where most broken pairs have no such shift, those that do have it by chance.
        if 2 * len(shifts) < len(broken):
            return measured
        for pair, shift in shifts.items():
            suspects.report_intercept(self._model, self._places, pair, shift, self._report)
        return measured[~np.isin(measured.members.pair, list(shifts))]

    def _name_gamma(self, measured: Margins) -> bool:
        kernel = self._model.kernel
        node = self._places.shape.node.kernel
        parameters = node.parameters if node else {}
        width = kernel.width if "sigma" in parameters else None
        stated = parameters.get("sigma" if width else "gamma")
        if not kernel.has_tunable_gamma or not stated or measured.proves(spare=LEAST_SPARE):
            return False
        if not margin_law.is_broken(self._model, self._members, measured, self._rounding):
            return False
        used = gamma_of(kernel)
        right = GammaSearch(self._model, self._members).proven()
        if right is None or abs(right - used) < _LEAST_GAMMA_CHANGE * right:
            return False
        if width:
            used, right = width.sigma(used), float(f"{width.sigma(right):.4g}")
        suspects.report_gamma(stated, used=used, right=right, report=self._report)
        return True

    def _name_vector(self, measured: Margins) -> bool:
        # The search needs the margins of all vectors.
        if not self._deep:
            return False
        from ovoparse.audit.vector import find_edit

        edit = find_edit(self._model, self._members, measured)
        if edit is None:
            return False
        suspects.report_vector(self._places, edit, self._report)
        return True
