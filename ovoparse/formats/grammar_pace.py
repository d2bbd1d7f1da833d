"""Says which parts of a grammar are read the fast way, and why the others are not."""

from collections.abc import Iterator

from ovoparse.syntax.ebnf import Ref, Repeat
from ovoparse.syntax.grammar import Grammar
from ovoparse.syntax.rewrite import is_line
from ovoparse.syntax.rows import RowRun


def paces(grammar: Grammar) -> Iterator[tuple[str, bool, str]]:
    """For each repeated row or number: its rule's name, whether it is fast, and a remark or the reason."""
    rewritten, roles = grammar.rewritten, grammar.roles
    for key, rule in rewritten.runs.items():
        run = grammar.run(key)
        if not isinstance(run, RowRun):
            name = ", ".join(rule.parts) or rule.name
            yield (name, isinstance(run.plan, str), "free numbers" if isinstance(run.plan, str) else str(run.plan))
        elif isinstance(run.plan, str):
            yield rule.name, False, run.plan
        else:
            yield (
                rule.name,
                True,
                "; ".join(["rows", *(f"but for those in which {why}" for why in dict.fromkeys(run.plan.left_out))]),
            )
    ebnf = rewritten.ebnf
    rows = {key for key, rule in ebnf.rules.items() if rule.name in roles.rows}
    outside = list(ebnf.walk(Ref(ebnf.start), rows))
    for key in dict.fromkeys(node.key for node in outside if isinstance(node, Ref) and node.key in rows):
        one_line = is_line(ebnf, key)
        why = (
            f"it is not repeated by itself, as in {ebnf.rules[key].name}+"
            if one_line
            else "it is not one line that ends in _NL"
        )
        yield ebnf.rules[key].name, False, why
    repeated = (
        inner
        for node in outside
        if isinstance(node, Repeat) and node.most is None
        for inner in ebnf.walk(node.item, rows)
    )
    names = (ebnf.rules[node.key].name for node in repeated if isinstance(node, Ref))
    for name in dict.fromkeys(name for name in names if name in ("value", "weight", "number", "coefficient")):
        yield (
            name,
            False,
            f'it repeats together with other things; `{name}+` and `("," {name})*` are fast, and so are rows',
        )
