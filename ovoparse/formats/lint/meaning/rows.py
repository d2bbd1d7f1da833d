"""Rows whose fields could not be put together as they were meant, and numbers that should be in a row."""

from collections.abc import Iterator

from ovoparse.ast.vocabulary import Convention, Role, RowKind
from ovoparse.formats.lint.meaning.fault import Fault
from ovoparse.formats.lint.meaning.groups import FIELDS_OF_ROW, VALUE_RULES
from ovoparse.formats.lint.meaning.tally import occurrences, rule_sums
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar.ebnf import Alt, Ebnf, Node, Ref, Repeat, Times, can_repeat
from ovoparse.syntax.grammar.terminals import Terminal

_ROWS_OF_VECTORS = (RowKind.EXAMPLE, RowKind.SUPPORT_VECTOR, RowKind.WEIGHT_VECTOR)
_SEPARATORS = (b",", b";", b" ", b"\t")


def malformed_rows(grammar: Grammar) -> Iterator[Fault]:
    ebnf = grammar.written
    for row in _ROWS_OF_VECTORS:
        if row in ebnf.names:
            yield from _check_values(ebnf, row)
            yield from _check_targets(ebnf, row)
    yield from _check_any_order(ebnf)
    yield from _check_joined_fields(grammar)


def _check_values(ebnf: Ebnf, row: str) -> Iterator[Fault]:
    inside = ebnf.names_in(row)
    # Rows of cells may be dense or sparse, so the checker holds each to its indices.
    if Role.INDEX in inside and Role.CELL not in inside:
        surplus_indices = rule_sums(ebnf, ebnf.body_of(row), {Role.INDEX: 1, Role.VALUE: -1})
        if surplus_indices != {0} or Role.NUMBER in inside:
            yield Fault(row, f"in a {row} with indices, each index needs one value and each value one index")
            return
    if Role.NUMBER in inside and (other := min(inside & {Role.VALUE, Role.COEFFICIENT}, default=None)):
        yield Fault(other, f"number stands for all the numbers of a {row}, so it can have no {other} too", inside=row)


def _check_targets(ebnf: Ebnf, row: str) -> Iterator[Fault]:
    for name in (Role.CLASS_NAME, Role.TARGET, Role.INTERCEPT):
        if max(occurrences(ebnf, name, inside=row)) > 1:
            yield Fault(name, f"a {row} has one {name}, but this rule can read several", inside=row)
    if max(occurrences(ebnf, Role.LABEL, inside=row)) == 1:
        message = "label is one of a list of labels, but this rule reads just one"
        yield Fault(Role.LABEL, message, "a single number is a target, and a word is a class_name", inside=row)


def _check_any_order(ebnf: Ebnf) -> Iterator[Fault]:
    row = RowKind.SUPPORT_VECTOR
    if Convention.INDICES_IN_ANY_ORDER not in ebnf.names or row not in ebnf.names:
        return
    if Role.NUMBER in ebnf.names_in(row) or max(occurrences(ebnf, Role.COEFFICIENT, inside=row)) > 1:
        yield Fault(Convention.INDICES_IN_ANY_ORDER, "indices_in_any_order needs rows with one coefficient")


def _check_joined_fields(grammar: Grammar) -> Iterator[Fault]:
    """The counts say how many numbers each role has, but not how to share them between two places."""
    in_rows = grammar.rewritten.parts.values()
    in_runs = [run.parts for run in grammar.rewritten.runs.values()]
    for parts in (*in_rows, *in_runs):
        if len(set(parts)) < len(parts):
            message = f"nothing tells {' from '.join(parts)} where they stand side by side"
            yield Fault(parts[0], message, "join equal ones")
        elif Role.IGNORED in parts:
            message = f"nothing tells {' from '.join(parts)} where they stand side by side"
            yield Fault(Role.IGNORED, message, "no count says how many numbers are ignored, so a mark must part them")


def placeholders(ebnf: Ebnf) -> Iterator[Fault]:
    """A dense row's values are known by their place, which a field such as `?` would shift."""
    if Role.INDEX in ebnf.names:
        return
    for row in FIELDS_OF_ROW:
        if any(_can_be_placeholder(ebnf, item) for item in _repeated_items(ebnf, ebnf.body_of(row))):
            message = f"a field of this {row} can be without a value, which would shift the others"
            yield Fault(row, message, "every value must be written out; or give each its index")


def _can_be_placeholder(ebnf: Ebnf, item: Node) -> bool:
    if all(map(_is_filler, ebnf.terminals_under(item))):
        return False
    return 0 in rule_sums(ebnf, item, dict.fromkeys(VALUE_RULES, 1))


def _is_filler(terminal: Terminal) -> bool:
    return terminal.is_newline or terminal.is_comment or terminal.literal in _SEPARATORS


def turns_outside_rows(grammar: Grammar) -> Iterator[Fault]:
    """The free numbers of one role are taken as one block, so which of them stood together would be lost."""
    ebnf = grammar.written
    if not ebnf.names.isdisjoint(FIELDS_OF_ROW):
        return
    row = "weight_vector, with a value for each weight" if Role.WEIGHT in ebnf.names else "support_vector"
    repeated = [ebnf.names_under(item) for item in _repeated_items(ebnf, Ref(ebnf.start))]
    for one, other in _rival_roles(grammar):
        if any({one, other} <= names for names in repeated):
            yield Fault(one, f"{one} takes turns with {other} here, but outside a row", f"call what repeats a {row}")


def _rival_roles(grammar: Grammar) -> list[tuple[str, ...]]:
    """The pairs of roles that must not take turns."""
    pairs: list[tuple[str, ...]] = [(Role.COEFFICIENT, Role.VALUE)]
    pairs += [run.parts[:2] for run in grammar.rewritten.runs.values() if run.parts]
    # Without the convention, free weights go feature by feature, and not class by class.
    if Convention.WEIGHTS_BY_CLASS not in grammar.written.names:
        pairs.append((Role.WEIGHT, Role.CLASS_NAME))
    return list(dict.fromkeys(pairs))


def _repeated_items(ebnf: Ebnf, node: Node) -> Iterator[Node]:
    """What each repetition in a node repeats, with a choice taken apart."""
    for inner in ebnf.walk(node):
        if isinstance(inner, Repeat | Times) and can_repeat(inner):
            yield from _choices(ebnf, inner.item)


def _choices(ebnf: Ebnf, node: Node) -> Iterator[Node]:
    match node:
        case Ref(key) if ebnf.rules[key].name not in VALUE_RULES and not ebnf.is_recursive(key):
            yield from _choices(ebnf, ebnf.rules[key].body)
        case Alt(items):
            for item in items:
                yield from _choices(ebnf, item)
        case _:
            yield node
