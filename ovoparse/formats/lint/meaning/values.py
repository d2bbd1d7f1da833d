"""Rules that read more or fewer values than their names stand for."""

from collections.abc import Iterator

from ovoparse.ast.vocabulary import LISTS, MINUS, Convention, Role, RowKind
from ovoparse.formats import rules
from ovoparse.formats.lint.meaning.fault import Fault, or_rename
from ovoparse.formats.lint.meaning.groups import EVERYDAY_WORDS, VALUE_RULES, names_in_rows
from ovoparse.formats.lint.meaning.tally import token_counts
from ovoparse.syntax.grammar.ebnf import Ebnf, Kind, Term
from ovoparse.syntax.grammar.terminals import Terminal

_KINDS = {**rules.ROLES.fields, **{name: rule.kind for name, rule in rules.KERNEL_PARAMETERS.items()}}
_TEXTS = frozenset(name for name, kind in _KINDS.items() if kind == Kind.TEXT)
_LITERALS_HAVE_NO_VALUE = 'a "quoted" text or a terminal that starts with _ has no value'


# ---- One value to a rule


def misread_values(ebnf: Ebnf) -> Iterator[Fault]:
    """A rule for a value gives its last token that is no literal, so it must have just one such."""
    for name in sorted(ebnf.names & (VALUE_RULES - EVERYDAY_WORDS)):
        check = _check_text if name in _TEXTS else _check_number
        if fault := _check_nesting(ebnf, name) or check(ebnf, name):
            yield fault


def _check_nesting(ebnf: Ebnf, name: str) -> Fault | None:
    inner = min(ebnf.names_in(name) & VALUE_RULES, default=None)
    if inner is None:
        return None
    message = f"{inner} has a meaning of its own, and cannot be a part of {name}"
    return Fault(inner, message, f"use a terminal there, or call the inner rule _{inner}", inside=name)


def _check_text(ebnf: Ebnf, name: str) -> Fault | None:
    counts = token_counts(ebnf, name, lambda terminal: not terminal.is_literal)
    if max(counts) > 1:
        return _several_values(name)
    if 0 in counts and name in names_in_rows(ebnf):
        return Fault(name, f"in a row, {name} must be a terminal with a value", "a choice of words is /cat|dog/")
    return None


def _check_number(ebnf: Ebnf, name: str) -> Fault | None:
    outside_signs = ebnf.walk(ebnf.body_of(name), skipped=ebnf.keys_of([MINUS]))
    terminals = [ebnf.terminals[node.key] for node in outside_signs if isinstance(node, Term)]
    counts = token_counts(ebnf, name, _can_be_the_number)
    if max(counts) > 1:
        return _several_values(name)
    if any(terminal.takes(b"-") for terminal in terminals if not _can_be_the_number(terminal)):
        return Fault(name, f"the minus sign is not a part of the number that {name} reads", "ovoparse's NUMBER has one")
    if 0 in counts:
        return _no_number(name, f"{_LITERALS_HAVE_NO_VALUE}; a choice of numbers is /0|1/")
    if any(terminal.is_number and terminal.takes(b"1,000.5") for terminal in terminals):
        return Fault(name, f"{name} can have a comma and a point, but a comma in a number is its decimal mark")
    return None


def _can_be_the_number(terminal: Terminal) -> bool:
    return not terminal.is_literal and terminal.takes_digits


def _several_values(name: str) -> Fault:
    advice = f"repeat the rule, as in {name}+, or make the pieces one terminal; and put other text outside it"
    return Fault(name, f"{name} is one value, but this rule can read several", advice)


def _no_number(name: str, advice: str) -> Fault:
    return Fault(name, f"{name} is a number, but this rule can end without reading one", advice)


# ---- The everyday words, which have a meaning only in a row


def optional_fields(ebnf: Ebnf) -> frozenset[str]:
    """The fields like `cost: NUMBER?`, which a row may leave without their number."""
    numbers = names_in_rows(ebnf) & (EVERYDAY_WORDS - _TEXTS)
    return frozenset(name for name in numbers if 0 in _value_counts(ebnf, name))


def fields_without_one_number(ebnf: Ebnf) -> Iterator[Fault]:
    """The optional fields that cannot be read as a number that is either there or not."""
    for name in sorted(optional_fields(ebnf)):
        most = max(_value_counts(ebnf, name))
        is_required = name in (Role.LOW, Role.HIGH) and RowKind.FEATURE_RANGE in ebnf.names
        if most > 1 or (most == 0 and is_required):
            yield _no_number(name, or_rename(_LITERALS_HAVE_NO_VALUE, name))


def omissible_fields(ebnf: Ebnf) -> Iterator[Fault]:
    for name in sorted(optional_fields(ebnf)):
        yield Fault(name, f"this rule can end without reading a number; such a row has no {name}")


def _value_counts(ebnf: Ebnf, name: str) -> set[int]:
    return token_counts(ebnf, name, lambda terminal: terminal.has_value)


# ---- Rules that take no value


def misread_signs(ebnf: Ebnf) -> Iterator[Fault]:
    """`minus` negates whatever it reads, so it must read a minus and nothing else."""
    if MINUS not in ebnf.names:
        return
    terminals = ebnf.terminals_under(ebnf.body_of(MINUS))
    takes_more = any(terminal.takes(b"+") or terminal.is_number for terminal in terminals)
    if takes_more or 0 in token_counts(ebnf, MINUS, lambda terminal: True):
        advice = 'let it read only the sign, and choose outside it: ("+" | minus)?'
        yield Fault(MINUS, "minus negates the next number, whatever it reads", advice)


def lost_values(ebnf: Ebnf) -> Iterator[Fault]:
    """Lists and conventions make nothing of a token that stands directly in them."""
    for name in sorted(ebnf.names & {*LISTS, *Convention}):
        if ebnf.names_in(name) & VALUE_RULES:
            continue
        terminals = [terminal for terminal in ebnf.terminals_in(name) if not terminal.is_comment]
        if name in LISTS and terminals:
            item = LISTS[name]
            yield Fault(name, f"{name} only heads a list, and has no {item} in it", f"give each item the rule {item}")
        elif any(map(_reads_a_switch, terminals)):
            advice = f'choose by the text, as in `("0" | "1" {name})`'
            yield Fault(name, f"{name} would hold whatever value this rule reads", advice)


def _reads_a_switch(terminal: Terminal) -> bool:
    return terminal.takes(b"0") and terminal.takes(b"1")
