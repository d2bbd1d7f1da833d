"""Turns a list that is written as a recursive rule into a repetition, which has no depth and can be a run."""

from dataclasses import replace

from ovoparse.syntax.grammar.ebnf import Alt, Ebnf, Node, Ref, Repeat, Roles, Seq

Items = tuple[Node, ...]
"""One alternative of a rule."""

_MOST_ALTERNATIVES = 64


def without_list_recursion(ebnf: Ebnf, roles: Roles) -> Ebnf:
    """`a: x a | y` becomes `x* y`, and `a: a x | y` becomes `y x*`. A row or a value keeps its rule."""
    for key, rule in ebnf.rules.items():
        if rule.name not in roles.titles and ebnf.is_recursive(key) and (body := _as_repetition(ebnf, key)):
            ebnf = replace(ebnf, rules={**ebnf.rules, key: replace(rule, body=body)})
    return ebnf


def _as_repetition(ebnf: Ebnf, key: str) -> Node | None:
    itself = Ref(key)
    alternatives = _alternatives(ebnf.rules[key].body, itself, ebnf)
    ends = [items for items in alternatives if itself not in items]
    recursive = [items for items in alternatives if itself in items]
    if not ends or not recursive or len(alternatives) > _MOST_ALTERNATIVES:
        return None
    if all(items[-1] == itself and len(items) > 1 for items in recursive):
        body = _right([items[:-1] for items in recursive], ends)
    elif all(items[0] == itself and len(items) > 1 for items in recursive):
        body = _left([items[1:] for items in recursive], ends)
    else:
        return None
    return None if itself in ebnf.walk(body) else body


def _right(passes: list[Items], ends: list[Items]) -> Node:
    if len(passes) == len(ends) == 1 and ends[0] and passes[0][: len(ends[0])] == ends[0]:
        # `item "," list | item` is the same as `list "," item | item`.
        return _left([passes[0][len(ends[0]) :] + ends[0]], ends)
    if set(passes) == set(ends):
        return Repeat(_either(passes), 1, None)
    return _in_order((Repeat(_either(passes), 0, None), _either(ends)))


def _left(passes: list[Items], starts: list[Items]) -> Node:
    if set(passes) == set(starts):
        return Repeat(_either(passes), 1, None)
    return _in_order((_either(starts), Repeat(_either(passes), 0, None)))


def _alternatives(node: Node, itself: Ref, ebnf: Ebnf) -> list[Items]:
    """A node's alternatives, with the choices and options that hold `itself` multiplied out."""
    if itself not in ebnf.walk(node, ebnf.rules):
        return [node.items if isinstance(node, Seq) else (node,)]
    match node:
        case Alt(choices):
            return [items for choice in choices for items in _alternatives(choice, itself, ebnf)]
        case Repeat(item, 0, 1):
            return [(), *_alternatives(item, itself, ebnf)]
        case Seq(parts):
            found: list[Items] = [()]
            for part in parts:
                found = [head + tail for head in found for tail in _alternatives(part, itself, ebnf)]
                del found[_MOST_ALTERNATIVES + 1 :]
            return found
    return [(node,)]


def _in_order(items: Items) -> Node:
    kept = tuple(item for item in items if item != Seq(()))
    return kept[0] if len(kept) == 1 else Seq(kept)


def _either(alternatives: list[Items]) -> Node:
    choices = tuple(map(_in_order, alternatives))
    return choices[0] if len(choices) == 1 else Alt(choices)
