"""The vocabulary as the parser needs it: which rules are fields and rows, and what to call each in a message."""

from collections.abc import Mapping

from ovoparse.ast.vocabulary import COUNTS, GAMMA_WORDS, LISTS, NOUNS, ROWS, TASKS, Convention, Key, Role
from ovoparse.syntax.grammar.ebnf import Kind, Roles

KERNELS = ("linear", "rbf", "polynomial", "sigmoid", "precomputed", "user_kernel")

KERNEL_PARAMETERS: Mapping[str, tuple[Kind, str]] = {
    "gamma": ("float", "gamma"),
    "degree": ("float", "the degree"),
    "coef0": ("float", "the kernel's constant"),
    "factor": ("float", "the kernel's factor"),
    "custom": ("text", "the custom kernel's text"),
}
"""The kind of value and the title of each."""

_ROW_FIELDS: Mapping[str, tuple[Kind, str]] = {
    Role.INDEX: ("int", "an index"),
    Role.TARGET: ("float", "a target"),
    Role.LABEL: ("int", "a label"),
    Role.CLASS_NAME: ("text", "a class name"),
    Role.QID: ("int", "a qid"),
    Role.SID: ("int", "a sid"),
    Role.COST: ("float", "a cost"),
    Role.COMMENT: ("text", "a comment"),
    Role.KERNEL_ID: ("int", "a kernel id"),
    Role.LOW: ("float", "the least value"),
    Role.HIGH: ("float", "the greatest value"),
}


def _with_article(noun: str) -> str:
    article = "an" if noun[0] in "aei" else "a"
    return f"{article} {noun}"


ROLES = Roles(
    fields={**dict.fromkeys(NOUNS, "float"), **{role: kind for role, (kind, _) in _ROW_FIELDS.items()}},
    rows=frozenset(ROWS),
    titles={
        **{role: _with_article(noun) for role, noun in {**NOUNS, **ROWS}.items()},
        **{name: title for name, (_, title) in {**_ROW_FIELDS, **KERNEL_PARAMETERS}.items()},
        **COUNTS,
        Role.CLASS_SIZE: "the class's number of support vectors",
        Key.BIAS: "the bias",
    },
)

NAMES = frozenset({*ROLES.titles, *TASKS, *KERNELS, *GAMMA_WORDS, *LISTS, *Convention, *Key})
"""Every rule name that means something."""
