"""How often a rule or a terminal can occur in one text of a part of a grammar.

This is abstract interpretation. Each rule or terminal of interest has a weight, and each node is evaluated to the set
of the sums that its texts can have.
"""

from collections.abc import Callable, Mapping

from ovoparse.syntax.grammar.ebnf import Alt, Ebnf, Node, Ref, Repeat, Seq, Term, Times
from ovoparse.syntax.grammar.terminals import Terminal

Sums = set[int]

_MANY = 6
"""Sums stop here, either way, so that the sets are finite. No check asks about more than four of anything."""


def rule_sums(ebnf: Ebnf, node: Node, weights: Mapping[str, int]) -> Sums:
    """What the weights of the rules can add up to. What is inside a rule with a weight does not count."""

    def weigh(symbol: Ref | Term) -> int:
        if isinstance(symbol, Term):
            return 0
        return weights.get(ebnf.rules[symbol.key].name, 0)

    return _Evaluator(ebnf, weigh).sums(node)


def occurrences(ebnf: Ebnf, name: str, *, inside: str) -> Sums:
    """How often one rule can occur in another."""
    return rule_sums(ebnf, ebnf.body_of(inside), {name: 1})


def token_counts(ebnf: Ebnf, name: str, is_counted: Callable[[Terminal], bool]) -> Sums:
    """How many tokens of some sort a rule can read."""

    def weigh(symbol: Ref | Term) -> int:
        return int(isinstance(symbol, Term) and is_counted(ebnf.terminals[symbol.key]))

    return _Evaluator(ebnf, weigh).sums(ebnf.body_of(name))


class _Evaluator:
    def __init__(self, ebnf: Ebnf, weigh: Callable[[Ref | Term], int]) -> None:
        self._ebnf = ebnf
        self._weigh = weigh
        self._of_rules: dict[str, Sums] = {}

    def sums(self, node: Node) -> Sums:
        match node:
            case Term():
                return {self._weigh(node)}
            case Ref():
                return self._of_rule(node)
            case Alt(items):
                return set().union(*map(self.sums, items))
            case Seq(items):
                total = {0}
                for item in items:
                    total = _add(total, self.sums(item))
                return total
            case Repeat(item, least, most):
                return _repeated(self.sums(item), least, most)
            case Times(item):
                return _repeated(self.sums(item), least=0, most=None)

    def _of_rule(self, rule: Ref) -> Sums:
        if weight := self._weigh(rule):
            return {weight}
        if rule.key not in self._of_rules:
            # A rule's use of itself counts for nothing, which ends the recursion.
            self._of_rules[rule.key] = {0}
            self._of_rules[rule.key] = self.sums(self._ebnf.rules[rule.key].body)
        return self._of_rules[rule.key]


def _repeated(once: Sums, least: int, most: int | None) -> Sums:
    nb_turns = _MANY if most is None else min(most, _MANY)
    total = {0}
    for turn in range(nb_turns):
        is_optional = turn >= least
        total = _add(total, once | {0} if is_optional else once)
    return total


def _add(left: Sums, right: Sums) -> Sums:
    return {max(-_MANY, min(_MANY, one + other)) for one in left for other in right}
