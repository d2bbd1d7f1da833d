"""Says which parts of a grammar are read on the bulk path, and why the others are not."""

from collections.abc import Iterator
from typing import NamedTuple

from ovoparse.ast.vocabulary import Role
from ovoparse.formats.transformer import has_meaning
from ovoparse.syntax.bulk.rows import RowRun
from ovoparse.syntax.compiled import Grammar, Run
from ovoparse.syntax.grammar.ebnf import Alt, Ebnf, Node, Ref, Repeat, Term, Times, can_repeat
from ovoparse.syntax.grammar.lines import is_line

_NUMEROUS_ROLES = frozenset({Role.VALUE, Role.WEIGHT, Role.NUMBER, Role.COEFFICIENT})
"""A file can have enough of these for their speed to matter."""


class Speed(NamedTuple):
    """Of a row or a number that repeats."""

    name: str
    is_fast: bool
    remark: str
    """What it is if it is fast, and otherwise the reason."""


def speeds(grammar: Grammar, *, has_code: bool = False) -> Iterator[Speed]:
    """A grammar that `has_code` has only its runs read in bulk, since its transformer gets every other token."""
    in_runs: set[str] = set()
    for key, rule in grammar.rewritten.runs.items():
        in_runs |= {rule.name, *rule.parts}
        yield _speed_of(grammar.run(key))
    in_rounds = set() if has_code else _names_in_rounds(grammar)
    for name, reason in _reasons_for_token_path(grammar).items():
        if name in in_runs:
            continue
        if name in in_rounds:
            noun = "rows" if name in grammar.roles.rows else "free numbers"
            yield Speed(name, is_fast=True, remark=f"{noun}, as long as they differ only in their numbers")
        else:
            yield Speed(name, is_fast=False, remark=reason)


def _names_in_rounds(grammar: Grammar) -> set[str]:
    """The rules in repetitions whose rounds can be alike. `syntax/bulk/rounds` decides it for each file."""
    ebnf = grammar.written
    repetitions = [node for node in ebnf.walk(Ref(ebnf.start)) if isinstance(node, Repeat | Times) and can_repeat(node)]
    items = [item for node in repetitions for item in _choices(ebnf, node.item)]
    return {name for item in items if _can_be_alike(grammar, item) for name in ebnf.names_under(item)}


def _choices(ebnf: Ebnf, node: Node) -> Iterator[Node]:
    match node:
        case Ref(key) if not ebnf.rules[key].name and not ebnf.is_recursive(key):
            yield from _choices(ebnf, ebnf.rules[key].body)
        case Alt(items):
            for item in items:
                yield from _choices(ebnf, item)
        case _:
            yield node


def _can_be_alike(grammar: Grammar, item: Node) -> bool:
    ebnf, roles = grammar.written, grammar.roles
    names = ebnf.names_under(item)
    if any(has_meaning(grammar, name) for name in names - roles.rows - roles.fields.keys()):
        return False
    # Sparse rows differ in their lengths.
    if Role.INDEX in names:
        return False
    outside_rows = ebnf.names_under(item, skipped=ebnf.keys_of(roles.rows))
    if names & roles.rows and outside_rows & roles.fields.keys():
        return False
    # A word may differ from one round to the next, but a class's name in a row stays for many.
    class_names = ebnf.keys_of([Role.CLASS_NAME]) if names & roles.rows else []
    terminals = [ebnf.terminals[node.key] for node in ebnf.walk(item, class_names) if isinstance(node, Term)]
    return all(terminal.is_number and not terminal.looks_around for terminal in terminals if terminal.has_value)


def _speed_of(run: Run) -> Speed:
    if not isinstance(run, RowRun):
        name = ", ".join(run.rule.parts) or run.rule.name
        return Speed(name, is_fast=not run.obstacle, remark=run.obstacle or "free numbers")
    if isinstance(run.plan, str) or run.obstacle:
        return Speed(run.rule.name, is_fast=False, remark=str(run.obstacle))
    exceptions = [f"but for those in which {reason}" for reason in dict.fromkeys(run.plan.left_out)]
    return Speed(run.rule.name, is_fast=True, remark="; ".join(["rows", *exceptions]))


def _reasons_for_token_path(grammar: Grammar) -> dict[str, str]:
    """Each row and each repeated number, with the reason that holds if it is in no run."""
    ebnf = grammar.written
    rows = ebnf.keys_of(grammar.roles.rows)
    lines = [key for key in rows if is_line(ebnf, key)]
    reasons = {}
    for node in ebnf.walk(Ref(ebnf.start), skipped=lines):
        if isinstance(node, Ref) and node.key in rows:
            name = ebnf.rules[node.key].name
            reasons[name] = _reason_for_row(name, is_one_line=node.key in lines)
        elif _repeats(ebnf, node):
            for name in _numerous_roles_under(ebnf, node, skipped=lines):
                reasons[name] = _reason_for_number(name, grammar)
    # A row of several lines has one coefficient, or a few.
    if not reasons.keys().isdisjoint(grammar.roles.rows):
        reasons.pop(Role.COEFFICIENT, None)
    return reasons


def _repeats(ebnf: Ebnf, node: Node) -> bool:
    return can_repeat(node) or (isinstance(node, Ref) and ebnf.is_recursive(node.key))


def _numerous_roles_under(ebnf: Ebnf, node: Node, skipped: list[str]) -> list[str]:
    """In the grammar's order."""
    names = (ebnf.rules[inner.key].name for inner in ebnf.walk(node, skipped) if isinstance(inner, Ref))
    return [name for name in names if name in _NUMEROUS_ROLES]


def _reason_for_row(name: str, *, is_one_line: bool) -> str:
    if is_one_line:
        return f"it is not repeated by itself, as in {name}+, or its fields do not show how often a count repeats"
    return "it is not one line that ends in _NL, nor a dense row of numbers and fixed text that repeats by itself"


def _reason_for_number(name: str, grammar: Grammar) -> str:
    if name in grammar.rewrites.one_by_one:
        return "what follows it starts as one more would"
    return f'it is not one terminal that repeats as in `{name}+` or `("," {name})*`'
