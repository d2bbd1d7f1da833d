"""The words by which messages call the parts of a format: its own keywords, wherever it has them."""

from functools import lru_cache

from ovoparse.ast.vocabulary import COUNTS, LISTS, TASKS, Count, Key
from ovoparse.formats import rules
from ovoparse.syntax.grammar.ebnf import Ebnf
from ovoparse.syntax.grammar.first_sets import opening_keywords

_COUNTS_IN_WORDS = (Count.NB_SVS_PLUS_ONE, Count.HIGHEST_INDEX, Count.NB_EXAMPLES, Count.NB_LABELS)
_WITHOUT_KEYWORD: dict[str, str] = {Count.NB_SVS: "nb_SVs", **{count: COUNTS[count] for count in _COUNTS_IN_WORDS}}
"""For a rule that opens with no keyword. Any other goes by its name."""


@lru_cache(32)
def spelling(ebnf: Ebnf) -> dict[str, str]:
    """Each vocabulary name in a grammar, with its keyword if its rule opens with just one."""
    words = {name: _WITHOUT_KEYWORD.get(name, name) for name in ebnf.names & rules.NAMES}
    for choice, members in ((Key.TASK, TASKS), (Key.KERNEL, rules.KERNELS)):
        # Only where a file has a choice can a message ask for one.
        if len(ebnf.names.intersection(members)) > 1:
            words[choice] = f"a {choice}"
        else:
            words.pop(choice, None)
    found: dict[str, list[str]] = {}
    for key, rule in ebnf.rules.items():
        # With `intercepts: "rho" intercept+`, an intercept is called rho.
        name = LISTS.get(rule.name, rule.name)
        if name in words:
            keywords = opening_keywords(ebnf, key)
            if len(keywords) == 1:
                found.setdefault(name, []).append(keywords[0])
    return words | {name: _common_word(keywords) for name, keywords in found.items()}


def _common_word(keywords: list[str]) -> str:
    """A format with two syntaxes has a rule for each, and calls both `<rho>` and `rho:` by the bare word."""
    bare = {keyword.strip("<>:=") for keyword in keywords}
    if len(set(keywords)) > 1 and len(bare) == 1:
        return bare.pop()
    return keywords[-1]
