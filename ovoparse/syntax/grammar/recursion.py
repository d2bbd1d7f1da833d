"""Turns a list that is written as a recursive rule into a repetition, which has no depth and can be a run.

This is Arden's rule: `a: x a | y` is `x* y`, and `a: a x | y` is `y x*`. Here `x` is called a step and `y` a base.
"""

from dataclasses import replace

from ovoparse.syntax.grammar.ebnf import Alt, Ebnf, Node, Ref, Repeat, Roles, Seq

Items = tuple[Node, ...]
"""One alternative of a rule."""

_MOST_ALTERNATIVES = 64
"""Each option in a sequence doubles them. A rule with more is left as it is."""


def without_list_recursion(ebnf: Ebnf, roles: Roles) -> Ebnf:
    for key, rule in ebnf.rules.items():
        # Each node of a row or a value means something, so these must keep their number.
        if rule.name in roles.titles or not ebnf.is_recursive(key):
            continue
        body = _as_repetition(ebnf, Ref(key))
        # A rule may also use itself in the middle, or through another.
        if body is not None and Ref(key) not in ebnf.walk(body):
            ebnf = replace(ebnf, rules={**ebnf.rules, key: replace(rule, body=body)})
    return ebnf


def _as_repetition(ebnf: Ebnf, itself: Ref) -> Node | None:
    """None unless the rule uses itself always last, or always first."""
    alternatives = _alternatives(ebnf, ebnf.rules[itself.key].body, itself)
    bases = [items for items in alternatives if itself not in items]
    recursive = [items for items in alternatives if itself in items]
    if not bases or not recursive or len(alternatives) > _MOST_ALTERNATIVES:
        return None
    return _solve(itself, recursive, bases)


def _solve(itself: Ref, recursive: list[Items], bases: list[Items]) -> Node | None:
    # An empty step would repeat without reading anything.
    if (itself,) in recursive:
        return None
    if all(items[-1] == itself for items in recursive):
        return _right_recursive([items[:-1] for items in recursive], bases)
    if all(items[0] == itself for items in recursive):
        return _left_recursive([items[1:] for items in recursive], bases)
    return None


def _right_recursive(steps: list[Items], bases: list[Items]) -> Node:
    if len(steps) == len(bases) == 1:
        step, base = steps[0], bases[0]
        if base and step[: len(base)] == base:
            # `item "," list | item` is `item ("," item)*`, which is the form that a run can have.
            separator = step[len(base) :]
            return _left_recursive([separator + base], bases)
    if set(steps) == set(bases):
        return Repeat(_either(steps), least=1, most=None)
    return _in_order((Repeat(_either(steps), least=0, most=None), _either(bases)))


def _left_recursive(steps: list[Items], bases: list[Items]) -> Node:
    if set(steps) == set(bases):
        return Repeat(_either(steps), least=1, most=None)
    return _in_order((_either(bases), Repeat(_either(steps), least=0, most=None)))


def _alternatives(ebnf: Ebnf, node: Node, itself: Ref) -> list[Items]:
    """A node's alternatives, with the choices and options that hold `itself` multiplied out."""
    if itself not in ebnf.walk(node, skipped=ebnf.rules):
        return [node.items] if isinstance(node, Seq) else [(node,)]
    match node:
        case Alt(choices):
            return [items for choice in choices for items in _alternatives(ebnf, choice, itself)]
        case Repeat(item, least=0, most=1):
            return [(), *_alternatives(ebnf, item, itself)]
        case Seq(parts):
            return _product([_alternatives(ebnf, part, itself) for part in parts])
    return [(node,)]


def _product(factors: list[list[Items]]) -> list[Items]:
    product: list[Items] = [()]
    for tails in factors:
        product = [head + tail for head in product for tail in tails]
        # One more than the limit is enough for the caller to give up.
        del product[_MOST_ALTERNATIVES + 1 :]
    return product


def _in_order(items: Items) -> Node:
    kept = tuple(item for item in items if item != Seq(()))
    if len(kept) == 1:
        return kept[0]
    return Seq(kept)


def _either(alternatives: list[Items]) -> Node:
    choices = tuple(map(_in_order, alternatives))
    if len(choices) == 1:
        return choices[0]
    return Alt(choices)
