"""Scalings that would be dropped, or that leave open what they apply to."""

from collections.abc import Iterator

from ovoparse.ast.vocabulary import CLIPPING, INPUT_SCALING, STATES_OF_VECTORS, TARGET_SCALING, Convention
from ovoparse.formats.lint.meaning.fault import Fault, or_rename
from ovoparse.formats.lint.meaning.groups import has_weights
from ovoparse.formats.subject import Subject, subject_of
from ovoparse.syntax.grammar.ebnf import Ebnf


def misused_scaling(ebnf: Ebnf) -> Iterator[Fault]:
    of_inputs = [role for role in INPUT_SCALING if role in ebnf.names]
    of_target = [role for role in (*TARGET_SCALING, *CLIPPING) if role in ebnf.names]
    states = [state for state in STATES_OF_VECTORS if state in ebnf.names]
    if subject_of(ebnf) != Subject.MODEL:
        for role in of_inputs + of_target:
            yield Fault(role, f"{role} means something only in a model", or_rename(None, role))
    elif states and not of_inputs:
        yield Fault(states[0], f"{states[0]} has no effect, since the grammar reads no scaling of the inputs")
    elif has_weights(ebnf):
        if Convention.VECTORS_ARE_UNSCALED in states:
            yield Fault(Convention.VECTORS_ARE_UNSCALED, "weights are always those of the scaled inputs")
    elif of_inputs and not states:
        advice = "use the convention vectors_are_scaled, as most tools need, or vectors_are_unscaled"
        yield Fault(of_inputs[0], "nothing says whether the stored support vectors are already scaled", advice)
