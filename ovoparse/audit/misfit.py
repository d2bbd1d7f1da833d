"""Words the one warning for a model whose breaches no one number explains."""

from typing import NamedTuple

import numpy as np

from ovoparse.audit.margin_law import Breach, Missed
from ovoparse.audit.margins import Members
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.naming import pair_title
from ovoparse.diagnostics import Code, Report, Severity, Span
from ovoparse.diagnostics.wording import counted, listed
from ovoparse.light_dataclass import light_dataclass
from ovoparse.lowering.places import Places
from ovoparse.model import Model
from ovoparse.model.matrix import Floats, Integers
from ovoparse.model.pairs import pair_count

_NB_LAWS = 3
_PAIRS_NAMED = 3
_WRECKED_FROM = 1.0
"""A miss as wide as the margin itself takes a vector from its margin to the boundary."""
_MISSES = {
    Breach.BEYOND: "vectors lie up to {:.3g} beyond their margin",
    Breach.ADRIFT: "no vector reaches its margin, and the nearest fall short by up to {:.3g}",
    Breach.OFF_CENTRE: "the boundary is up to {:.3g} off the middle between the outermost vectors",
}


@light_dataclass
class Misfit:
    """What is left of each law's breaches once the edited numbers are named."""

    wrong_signs: Members
    surplus: Floats
    missed: Missed | None


class _FailedLaw(NamedTuple):
    name: str
    pairs: Integers
    damage: str


def report_misfit(model: Model, places: Places, misfit: Misfit, report: Report) -> None:
    """One warning for all the laws, in words that grow with the damage."""
    failed = _failed_laws(misfit)
    pairs = np.unique(np.concatenate([law.pairs for law in failed]))
    message = f"the model does not fit its own support vectors: {_say_which_fail(failed)}"
    if len(model.intercepts) > 1:
        message += f" in {len(pairs):,} of {counted(len(model.intercepts), 'pair')} of classes"
    if len(failed) == _NB_LAWS or (misfit.missed and misfit.missed.worst >= _WRECKED_FROM):
        message += "; do not trust its predictions"

    details = _details(places.shape, failed, pairs)
    if len(misfit.wrong_signs):
        span = places.coefficient_span(int(misfit.wrong_signs.row[0]), int(misfit.wrong_signs.vector[0]))
        label = "the first with the wrong sign"
    elif misfit.surplus.any():
        span = places.first_coefficient_span(int(np.flatnonzero(misfit.surplus)[0]))
        label = "the coefficients start here"
    else:
        span = _kernel_span(places)
        label = ""
        details.append("the kernel, the vectors or the intercepts are not those that go with the coefficients")
    report.add(Code.MODEL_MISFIT, span, message, severity=Severity.WARNING, label=label, help="; ".join(details))


def report_overflow(places: Places, report: Report) -> None:
    message = "the kernel overflows on the model's own support vectors"
    report.add(Code.KERNEL_OVERFLOW, _kernel_span(places), message, severity=Severity.WARNING)


def _failed_laws(misfit: Misfit) -> list[_FailedLaw]:
    failed = []
    if len(misfit.wrong_signs):
        damage = f"the wrong class is favoured by {counted(len(misfit.wrong_signs), 'coefficient')}"
        failed.append(_FailedLaw("signs", np.unique(misfit.wrong_signs.pair), damage))
    if misfit.surplus.any():
        unbalanced = np.flatnonzero(misfit.surplus)
        worst = misfit.surplus[abs(misfit.surplus).argmax()]
        qualifier = "as much as " if len(unbalanced) > 1 else ""
        failed.append(_FailedLaw("balance", unbalanced, f"coefficients sum to {qualifier}{worst:.6g} and not to 0"))
    if missed := misfit.missed:
        failed.append(_FailedLaw("margins", missed.pairs, _MISSES[missed.breach].format(missed.worst)))
    return failed


def _say_which_fail(failed: list[_FailedLaw]) -> str:
    names = listed([law.name for law in failed], "and")
    if len(failed) == 1:
        return f"the law of {names} fails"
    return f"the laws of {names} fail"


def _details(shape: Shape, failed: list[_FailedLaw], pairs: Integers) -> list[str]:
    """A clause for each law. The pairs are named only once where all the laws fail in the same ones."""
    if any(len(law.pairs) != len(pairs) for law in failed):
        return [f"{law.name}: {law.damage}{_in_pairs(shape, law.pairs)}" for law in failed]
    details = [f"{law.name}: {law.damage}" for law in failed]
    details[-1] += _in_pairs(shape, pairs)
    return details


def _in_pairs(shape: Shape, pairs: Integers) -> str:
    nb_classes = len(shape.class_sizes)
    if nb_classes < 3:
        return ""
    if len(pairs) == pair_count(nb_classes):
        return " (every pair)"
    titles = [pair_title(shape, pair) for pair in pairs[:_PAIRS_NAMED].tolist()]
    if len(pairs) > _PAIRS_NAMED:
        titles.append(counted(len(pairs) - _PAIRS_NAMED, "more pair"))
    return f" ({listed(titles, 'and')})"


def _kernel_span(places: Places) -> Span:
    node = places.shape.node
    return (node.kernel or node).span
