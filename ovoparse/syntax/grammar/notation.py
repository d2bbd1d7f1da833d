"""Writes plain nodes in Lark's notation, so that Lark can build their LALR tables."""

from collections.abc import Sequence

from ovoparse.syntax.grammar.ebnf import Alt, Ebnf, Node, Ref, Repeat, Seq, Term

_OPERATORS = {(0, 1): "?", (0, None): "*", (1, None): "+"}


def in_larks_notation(ebnf: Ebnf, starts: Sequence[str], extra_terminals: Sequence[str]) -> str:
    """Rules go by their keys, and have their names as aliases. Terminals are only declared: Lark does not lex."""
    symbols = {}
    for key, rule in ebnf.rules.items():
        # Lark leaves a rule out of the tree if its name starts with _, but a parse must give a node.
        is_inlined = not rule.name and key not in starts
        symbols[key] = f"_{key}" if is_inlined else key
    lines = []
    for key, rule in ebnf.rules.items():
        head = symbols[key]
        if rule.priority is not None:
            head += f".{rule.priority}"
        body = _spell(rule.body, symbols)
        if rule.name:
            body += f" -> {rule.name}"
        lines.append(f"{head}: {body}")
    if terminals := [*ebnf.terminals, *extra_terminals]:
        lines.append("%declare " + " ".join(terminals))
    return "\n".join(lines)


def _spell(node: Node, symbols: dict[str, str]) -> str:
    match node:
        case Term(key):
            return key
        case Ref(key):
            return symbols[key]
        case Seq(items):
            return "(" + " ".join(_spell(item, symbols) for item in items) + ")"
        case Alt(items):
            return "(" + " | ".join(_spell(item, symbols) for item in items) + ")"
        case Repeat(item, least, most):
            operator = _OPERATORS.get((least, most), f"~{least}..{most}")
            return f"({_spell(item, symbols)}){operator}"
    raise TypeError(f"Lark has no notation for {node}")
