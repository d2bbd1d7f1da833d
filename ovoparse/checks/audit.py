"""Audits: warns when one identified change would restore a law that the rest of a classifier obeys."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ovoparse.checks import margins, signs
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.gamma import GammaSearch, Tunable
from ovoparse.checks.margins import Margins, Members
from ovoparse.checks.naming import class_of, class_title, listed_order, vector_title
from ovoparse.checks.places import coefficient_span, intercept_span, value_span
from ovoparse.diagnostics import Repair, Report, Span
from ovoparse.model import Model
from ovoparse.model.kernels import Precomputed, UserKernel
from ovoparse.model.matrix import Floats, values_of

_BALANCE = 2e-5
"""The share of a pair's absolute sum that six printed digits, or a solver in float32, may leave over."""
_MOST_PAIRS = 10
_PROBE_FROM = 1 << 17
_MOST_VALUES = 1 << 23


def has_laws(model: Model) -> bool:
    """Whether the model may be a classifier with a margin of 1 that we can evaluate."""
    settings = model.parameters
    other_loss = any(settings.get(key) for key in ("nu", "epsilon+", "epsilon-", "quadraticLoss+", "quadraticLoss-"))
    return (
        model.coefficients is not None
        and model.task in ("classification", "score")
        and not other_loss
        and margins.looks_trained(model.coefficients)
    )


def audit(model: Model, shape: Shape, deep: bool, report: Report) -> None:
    if model.coefficients is None or not has_laws(model) or _wrong_sizes(model, model.coefficients, shape, report):
        return
    try:
        _Audit(model, model.coefficients, shape, deep, report).run()
    except OverflowError:
        message = "the kernel overflows on the model's own support vectors"
        report.add(
            "kernel-overflow",
            shape.node.kernel.span if shape.node.kernel else shape.node.span,
            message,
            severity="warning",
        )


def _wrong_sizes(model: Model, coefficients: Floats, shape: Shape, report: Report) -> bool:
    listing = shape.node.class_sizes
    right = signs.sizes_from_signs(coefficients) if listing else None
    if not listing or not right or tuple(right) == model.class_sizes:
        return False
    if _unbalanced(
        margins.members_of(replace(model, class_sizes=tuple(right)), coefficients), len(model.intercepts)
    ).any():
        return False
    order = listed_order(shape)
    wrong = [
        (number, size)
        for number, place in enumerate(order)
        if (size := listing.items[place]) and size.value != right[number]
    ]
    notes = [(size.span, f"the signs give {class_title(shape, number)} {right[number]:,}") for number, size in wrong]
    message = "the class sizes have the right sum, but the coefficients' signs divide the vectors otherwise"
    report.add("suspect-class-size", notes[0][0], message, severity="warning", label=notes[0][1], related=notes[1:6])
    return True


def _unbalanced(members: Members, pairs: int) -> Floats:
    """Each pair's sum of coefficients, or 0 where that is only rounding."""
    sums, sizes = (np.bincount(members.pair, weights, pairs) for weights in (members.weight, abs(members.weight)))
    counts = np.bincount(members.pair, minlength=pairs)
    decimals = next((d for d in range(3, 10) if (members.weight[:2000].round(d) == members.weight[:2000]).all()), 30)
    return np.where(
        abs(sums) > _BALANCE * sizes / np.sqrt(np.maximum(counts / 10, 1)) + counts * 0.5 * 10.0**-decimals, sums, 0
    )


class _Audit:
    def __init__(self, model: Model, coefficients: Floats, shape: Shape, deep: bool, report: Report) -> None:
        self._model, self._shape, self._deep, self._report = model, shape, deep, report
        self._members = margins.members_of(model, coefficients)
        self._opaque = any(
            isinstance(part, Precomputed) or (isinstance(part, UserKernel) and not part.function)
            for part in model.kernel.walk()
        )

    def run(self) -> None:
        model, members = self._model, self._members
        sums = _unbalanced(members, len(model.intercepts))
        named = [pair for pair in np.flatnonzero(sums)[:_MOST_PAIRS] if self._coefficient(int(pair), sums)]
        if self._opaque:
            return
        members = members[~np.isin(members.pair, named)] if named else members
        if not len(members):
            return
        audited = members if self._deep else margins.sample(model, members)
        # In a large model, a wrong intercept or gamma shows in a few vectors as well as in the whole sample.
        few = audited if self._deep or values_of(model.vectors).size < _PROBE_FROM else margins.probe(audited)
        if len(few) < len(audited) and not margins.measure(model, few).wrong.any():
            return
        found = margins.measure(model, audited)
        if not found.wrong.any():
            return
        broken = np.unique(found.members.pair[found.wrong])
        shifts = dict(self._shifts(found, broken))
        if len(shifts) < len(broken) and self._gamma(found):
            return
        if len(shifts) < len(broken) and self._deep and not named and self._vector(found):
            return
        # Most pairs off at once, each by its own amount, is not the work of a few edits.
        for pair, shift in shifts.items() if 2 * len(shifts) >= len(broken) else ():
            self._intercept(pair, shift)

    def _pair_title(self, pair: int) -> str:
        if len(self._model.class_sizes) < 3:
            return ""
        low, high = (int(side[pair]) for side in np.triu_indices(len(self._model.class_sizes), 1))
        return f" of {class_title(self._shape, low)} against {class_title(self._shape, high)}"

    def _warn(self, code: str, span: Span, message: str, help: str, right: str) -> None:
        repair = Repair(f"write {right}", span, right) if span.text and " " not in span.text else None
        self._report.add(code, span, message, severity="warning", help=help, repair=repair)

    def _coefficient(self, pair: int, sums: Floats) -> bool:
        """Name the coefficient that takes a pair's sum away from 0."""
        members, surplus = self._members[self._members.pair == pair], float(sums[pair])
        suspects = self._suspects(pair, members)
        place = None if self._opaque else self._by_margins(members, suspects, surplus)
        place = _by_bounds(members, surplus) if place is None else place
        if place is None:
            return self._unnamed_coefficient(pair, members, sums)
        vector, row, weight = (int(suspects.vector[place]), int(suspects.row[place]), float(suspects.weight[place]))
        own = class_of(self._shape, vector)
        against = (
            f" against {class_title(self._shape, row + (row >= own))}" if own is not None and len(sums) > 1 else ""
        )
        right = weight - surplus
        right_text = "0" if abs(right) < 1e-9 * abs(surplus) else f"{right:.12g}"
        self._warn(
            "suspect-coefficient",
            coefficient_span(self._shape, row, vector),
            f"the dual coefficient of {vector_title(self._shape, vector)}{against} looks edited",
            f"the coefficients of a pair of classes sum to 0, and these sum to {surplus:.6g}; "
            f"with {right_text} here the model is sound",
            right_text,
        )
        return True

    def _suspects(self, pair: int, members: Members) -> Members:
        """The pair's members, and then the vectors of its classes whose coefficient may have been set to 0."""
        sizes = self._model.class_sizes
        if len(sizes) > 2:
            low, high = (int(side[pair]) for side in np.triu_indices(len(sizes), 1))
            own = np.repeat(np.arange(len(sizes)), sizes)
            others = np.setdiff1d(np.flatnonzero((own == low) | (own == high)), members.vector)
            rows = np.where(own[others] == low, high - 1, low)
        else:
            others = np.setdiff1d(np.arange(len(self._model.vectors)), members.vector)
            rows = np.zeros(len(others), np.int64)
        zeros = np.zeros(len(others))
        more = (others, rows, zeros.astype(np.int64) + pair, zeros, zeros > 0, zeros)
        known = (members.vector, members.row, members.pair, members.side, members.free, members.weight)
        return Members(*(np.concatenate(parts) for parts in zip(known, more, strict=True)))

    def _by_margins(self, members: Members, suspects: Members, surplus: float) -> int | None:
        model = self._model
        found = margins.measure(model, members)
        worst = np.argsort(-(found.wrong * abs(found.miss) + 1e-9 * members.free), kind="stable")
        room = max(8, min(400, _MOST_VALUES // len(model.vectors)))
        places = np.sort(worst[:room])
        found = found[places]
        changes = -surplus * margins.gram(model, model.kernel, found.members.vector)[:, suspects.vector]
        miss = found.miss[:, None] + changes
        off = np.where(found.members.free[:, None], abs(miss), np.maximum(found.members.side[:, None] * miss, 0))
        # The suspect itself may have been at its bound, or have had the other sign.
        off[np.arange(len(places)), places] = 0
        errors = np.log1p(off / found.slack[:, None]).mean(axis=0)
        best = int(errors.argmin())
        others = places != best
        before, after = found[others], found.moved(changes[:, best])[others]
        rivals = np.delete(errors, best).min(initial=np.inf)
        restores = after.error < 0.5 * before.error and before.wrong.any() and not after.beyond.any()
        if restores and np.count_nonzero(after.on_margin) >= 2 and rivals > 1.05 * errors[best]:
            return best
        # With a narrow kernel, an edit moves only its own vector off the margin.
        alone = np.flatnonzero(found.wrong & (abs(found.miss + changes[np.arange(len(places)), places]) <= found.slack))
        return int(places[alone[0]]) if len(alone) == 1 and np.count_nonzero(found.wrong) <= 0.3 * len(places) else None

    def _unnamed_coefficient(self, pair: int, members: Members, sums: Floats) -> bool:
        if len(sums) < 3 or np.count_nonzero(sums) > len(sums) // 3:
            return False
        self._report.add(
            "suspect-coefficient",
            coefficient_span(self._shape, int(members.row[0]), int(members.vector[0])),
            f"one of the dual coefficients{self._pair_title(pair)} looks edited",
            severity="warning",
            label="they start here",
            help=f"those of the other pairs sum to 0, as they must, but these sum to {sums[pair]:.6g}",
        )
        return True

    def _shifts(self, found: Margins, broken: np.ndarray) -> Iterator[tuple[int, float]]:
        """The pairs whose margins are all off by one amount."""
        for pair in broken[: 20 * _MOST_PAIRS]:
            own = found[found.members.pair == pair]
            # The intercept can be no higher than what the positive side allows, nor lower than the negative.
            tops = [sign * (sign * own.miss[own.members.side == sign]).max(initial=-np.inf) for sign in (1, -1)]
            for shift in filter(np.isfinite, tops):
                near = abs(own.miss - shift) <= 2 * own.slack
                after = own.moved(-(shift := float(np.median(own.miss[near]))))
                on = after.on_margin
                enough = self._model.task == "classification" and np.count_nonzero(on & own.members.free) >= 3
                one_side = enough and own.beyond.any() and not after.wrong.any()
                if abs(shift) > 10 * own.slack.max() and (after.proves(1) or one_side):
                    yield int(pair), shift
                    break

    def _intercept(self, pair: int, shift: float) -> None:
        right = float(self._model.intercepts[pair]) - shift
        text = f"{round(-right if 'intercept_subtracted' in self._shape.node.conventions else right, 4) + 0:g}"
        help = f"the support vectors all miss their margin by {shift:.3g}; with about {text} here they lie on it"
        self._warn(
            "suspect-intercept",
            intercept_span(self._shape, pair),
            f"the intercept{self._pair_title(pair)} looks edited",
            help,
            text,
        )

    def _gamma(self, found: Margins) -> bool:
        kernel, node = self._model.kernel, self._shape.node.kernel
        if (
            not isinstance(kernel, Tunable)
            or not node
            or not (given := node.parameters.get("gamma"))
            or found.proves(3)
        ):
            return False
        if (gamma := GammaSearch(self._model, kernel, self._members).proven()) is None or abs(
            gamma - kernel.gamma
        ) < 2e-3 * gamma:
            return False
        help = f"the support vectors miss their margin with {kernel.gamma:g}, and lie on it with {gamma:g}"
        self._warn("suspect-gamma", given.span, f"{given.name} looks edited", help, repr(gamma))
        return True

    def _vector(self, found: Margins) -> bool:
        from ovoparse.checks.edited_vector import find_edit

        if (edit := find_edit(self._model, self._members, found)) is None:
            return False
        vector, column, right = edit
        base = self._model.index_base
        self._warn(
            "suspect-vector",
            value_span(self._shape, vector, column, base),
            f"feature {column + base} of {vector_title(self._shape, vector)} looks edited",
            f"other support vectors miss their margin; with about {right:.4g} here they lie on it",
            f"{right:.4g}",
        )
        return True


def _by_bounds(members: Members, surplus: float) -> int | None:
    """The one coefficient that the pair's surplus has taken off a bound that others share, or to the wrong sign."""
    magnitudes, times = np.unique(abs(members.weight), return_counts=True)
    shared, restored = magnitudes[times > 1], members.weight - surplus
    flipped = (members.side * members.weight < 0) & np.isclose(restored, -members.weight, rtol=1e-5, atol=0)
    at_bound = np.isclose(members.side[:, None] * restored[:, None], shared[-8:], rtol=1e-7, atol=0).any(axis=1)
    found = np.flatnonzero(flipped | (at_bound & ~np.isin(abs(members.weight), shared)))
    return int(found[0]) if len(found) == 1 else None
