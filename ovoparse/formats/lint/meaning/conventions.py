"""Conventions that could have no effect, and a `bias` that is likely meant as an intercept."""

from collections.abc import Iterator

from ovoparse.ast.vocabulary import SINCE_VERSION_2, TASKS, Convention, Key, Role
from ovoparse.formats.lint.meaning.fault import Fault
from ovoparse.formats.lint.meaning.groups import has_weights
from ovoparse.formats.lint.text import GrammarText
from ovoparse.syntax.grammar.ebnf import Ebnf

_FOR_ANY_WEIGHTS = (Convention.WEIGHTS_FOR_BOTH_CLASSES, Convention.HIGHEST_SCORE_WINS, Convention.LOGISTIC)
_ADDED_NUMBER = "a number that is added is an intercept"


def misused_for_weights(ebnf: Ebnf) -> Iterator[Fault]:
    if Key.BIAS in ebnf.names:
        yield from _check_bias(ebnf)
    # Rows of weights are by class already.
    if Convention.WEIGHTS_BY_CLASS in ebnf.names and Role.WEIGHT not in ebnf.names:
        yield _needs_weights(Convention.WEIGHTS_BY_CLASS)
    if not has_weights(ebnf):
        yield from (_needs_weights(name) for name in _FOR_ANY_WEIGHTS if name in ebnf.names)


def _check_bias(ebnf: Ebnf) -> Iterator[Fault]:
    """Most people say bias for the intercept. In the vocabulary it has LIBLINEAR's meaning."""
    if not has_weights(ebnf):
        yield _needs_weights(Key.BIAS, advice=_ADDED_NUMBER)
    elif ebnf.names.isdisjoint({Role.INTERCEPT, Convention.BIAS_IS_AN_INPUT}):
        advice = f"{_ADDED_NUMBER}; if an input is meant, use the convention bias_is_an_input"
        yield Fault(Key.BIAS, "bias is the value of one more input, which has weights of its own", advice)


def _needs_weights(name: str, advice: str | None = None) -> Fault:
    return Fault(name, f"{name} belongs to a model of weight numbers", advice)


def unreached(text: GrammarText, ebnf: Ebnf) -> Iterator[Fault]:
    """To import a convention or a task is not enough: a rule must use it."""
    for name in (*Convention, *TASKS):
        if name in ebnf.names or not text.mentions(name):
            continue
        if name in SINCE_VERSION_2 and f"{name}_" in ebnf.names:
            # With text of its own, it is a rule of the grammar's that only gives structure.
            if not ebnf.terminals_under(ebnf.body_of(f"{name}_")):
                yield Fault(name, f"{name} has no effect without vocabulary_2", "import that, and put it in start")
            continue
        # A dialect may well leave out what the grammar that it imports has.
        if text.span(name).source is text.source:
            yield Fault(name, f"{name} has no effect, since start does not lead to it", "put it in start, or remove it")
