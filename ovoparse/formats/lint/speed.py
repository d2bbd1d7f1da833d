"""Says which parts of a grammar are read the fast way, and why the others are not."""

from collections.abc import Iterator

from ovoparse.syntax.bulk.rows import RowRun
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar.ebnf import Ebnf, Node, Ref, Repeat, Times
from ovoparse.syntax.grammar.rewrite import is_line


def paces(grammar: Grammar) -> Iterator[tuple[str, bool, str]]:
    """For each repeated row or number: its rule's name, whether it is fast, and a remark or the reason."""
    rewritten = grammar.rewritten
    for key, rule in rewritten.runs.items():
        run = grammar.run(key)
        if not isinstance(run, RowRun):
            yield ", ".join(rule.parts) or rule.name, not run.obstacle, run.obstacle or "free numbers"
        elif isinstance(run.plan, str) or run.obstacle:
            yield rule.name, False, str(run.obstacle)
        else:
            yield (
                rule.name,
                True,
                "; ".join(["rows", *(f"but for those in which {why}" for why in dict.fromkeys(run.plan.left_out))]),
            )
    in_runs = {name for rule in rewritten.runs.values() for name in (rule.name, *rule.parts)}
    yield from ((name, False, why) for name, why in _left_to_lark(grammar).items() if name not in in_runs)


def _left_to_lark(grammar: Grammar) -> dict[str, str]:
    """Each row and each repeated number, with the reason that holds if it is in no run."""
    ebnf = grammar.written
    lines = {key for key, rule in ebnf.rules.items() if rule.name in grammar.roles.rows and is_line(ebnf, key)}
    reasons = {}
    for node in ebnf.walk(Ref(ebnf.start), lines):
        if isinstance(node, Ref) and (name := ebnf.rules[node.key].name) in grammar.roles.rows:
            reasons[name] = (
                f"it is not repeated by itself, as in {name}+, or its fields do not show how often a count repeats"
                if node.key in lines
                else "it is not one line that ends in _NL, or it has a count of its own"
            )
        elif _repeats(ebnf, node):
            inside = (ebnf.rules[inner.key].name for inner in ebnf.walk(node, lines) if isinstance(inner, Ref))
            for name in (name for name in inside if name in ("value", "weight", "number", "coefficient")):
                reasons[name] = (
                    "what follows it starts as one more would"
                    if name in grammar.one_by_one
                    else f'it is not one terminal that repeats as in `{name}+` or `("," {name})*`'
                )
    # A row of several lines has one coefficient, or a few.
    has_rows = not reasons.keys().isdisjoint(grammar.roles.rows)
    return {name: why for name, why in reasons.items() if name != "coefficient" or not has_rows}


def _repeats(ebnf: Ebnf, node: Node) -> bool:
    if isinstance(node, Ref):
        return ebnf.is_recursive(node.key)
    return isinstance(node, Times) or (isinstance(node, Repeat) and node.most != 1)
