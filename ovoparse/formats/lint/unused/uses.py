"""Which rules make something of their text, and which terminals are worth a remark outside those."""

from functools import lru_cache

from ovoparse.ast.vocabulary import (
    GAMMA_WORDS,
    INPUT_SCALING,
    MINUS,
    TARGET_SCALING,
    TASKS,
    UNSUPPORTED,
    Convention,
    Key,
    Role,
)
from ovoparse.formats import rules
from ovoparse.formats.lint.meaning.groups import VALUE_RULES
from ovoparse.syntax.grammar.ebnf import Ebnf, Ref
from ovoparse.syntax.grammar.terminals import Terminal

MINUS_SIGNS = (b"-", "\N{MINUS SIGN}".encode(), "\N{EN DASH}".encode())

SIGNED_RULES = frozenset(
    {Role.COEFFICIENT, Role.VALUE, Role.WEIGHT, Role.NUMBER, Role.INTERCEPT, Role.TARGET, Key.BIAS, "gamma", "coef0"}
    | {Role.PROBABILITY_A, Role.PROBABILITY_B, Role.LOW, Role.HIGH, Role.BOUND, Role.TARGET_BOUND}
    | {*INPUT_SCALING, *TARGET_SCALING}
)
"""Those whose numbers can be negative."""

STATING_RULES = frozenset({*rules.KERNELS, *TASKS, *GAMMA_WORDS, *Convention})
"""These say something by being there, so their words are used, though a number among them is not."""


@lru_cache(32)
def using_rules(ebnf: Ebnf) -> frozenset[str]:
    """The names of the rules that account for all their text."""
    unsupported = {name for name in ebnf.names if name.startswith(UNSUPPORTED)}
    counts = ebnf.counts_under(Ref(ebnf.start))
    return frozenset({*VALUE_RULES, *unsupported, *counts, MINUS})


def is_punctuation(terminal: Terminal) -> bool:
    return terminal.is_newline or (terminal.literal is not None and not terminal.is_keyword)


def is_free(terminal: Terminal) -> bool:
    """Whether its text varies, so that it can say something that the grammar does not."""
    is_one_text = terminal.literal is not None or terminal.is_newline
    return not is_one_text and not terminal.alphabet <= frozenset(b" \t\r\n")


def takes_numbers(terminal: Terminal) -> bool:
    """Unlike `is_number`, this holds for a terminal whose name starts with `_` too."""
    if terminal.literal is not None or terminal.takes_words:
        return False
    return terminal.is_number or terminal.takes(b"1") or terminal.takes(b"1.0")


def takes_minus(terminal: Terminal) -> bool:
    return any(_takes_sign(terminal, sign) for sign in MINUS_SIGNS)


def takes_plus(terminal: Terminal) -> bool:
    return _takes_sign(terminal, b"+")


def _takes_sign(terminal: Terminal, sign: bytes) -> bool:
    if terminal.string is not None:
        return terminal.string.strip() == sign
    return any(terminal.takes(padded % sign) for padded in (b"%b", b"%b ", b" %b", b" %b "))
