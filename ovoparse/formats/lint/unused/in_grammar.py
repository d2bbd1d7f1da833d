"""What a grammar can read without using it, whatever its files have."""

from collections.abc import Iterator

from ovoparse.ast.vocabulary import Convention, Role
from ovoparse.diagnostics import Code, Report, Severity
from ovoparse.formats.lint.text import GrammarText
from ovoparse.formats.lint.unused import signs
from ovoparse.formats.lint.unused.succession import State, next_after, states_of
from ovoparse.formats.lint.unused.uses import STATING_RULES, is_free, is_punctuation, takes_numbers, using_rules
from ovoparse.syntax.grammar.ebnf import Alt, Ebnf, Node, Ref, Repeat, Term
from ovoparse.syntax.grammar.terminals import Terminal

_LIST_ADVICE = (
    "give the numbers their rule, such as vector_number for places among the vectors, or input_mean for a scaling; "
    "if the model needs none of them, read each as `ignored`; all these need the convention vocabulary_2"
)


def unused_terminals(ebnf: Ebnf) -> dict[str, list[Terminal]]:
    """For each rule as its author calls it, the terminals that can tell something and are not listened to."""
    idle_words = idle_keywords(ebnf)
    unused: dict[str, dict[Terminal, None]] = {}
    # The states were built from the end of the grammar to its start.
    for state in reversed(states_of(ebnf)):
        if state.terminal and is_unused(state.terminal, state.owner, idle_words):
            unused.setdefault(state.owner, {})[state.terminal] = None
    return {owner: list(terminals) for owner, terminals in unused.items()}


def is_unused(terminal: Terminal, owner: str, idle_words: frozenset[Terminal]) -> bool:
    """For a terminal outside the rules that use all their text."""
    if owner in STATING_RULES:
        return takes_numbers(terminal)
    return is_free(terminal) or terminal in idle_words


def idle_keywords(ebnf: Ebnf) -> frozenset[Terminal]:
    """Those that a file can choose or leave out to no effect, as in `("scaled" | "raw")`."""
    with_effect = ebnf.keys_of(using_rules(ebnf) | STATING_RULES)
    idle: set[Terminal] = set()
    for node in ebnf.walk(Ref(ebnf.start), skipped=with_effect):
        ways: tuple[Node, ...] = ()
        if isinstance(node, Alt):
            ways = node.items
        elif isinstance(node, Repeat) and node.least == 0:
            ways = (node.item,)
        idle.update(ebnf.terminals[way.key] for way in ways if isinstance(way, Term))
    return frozenset(terminal for terminal in idle if terminal.is_keyword)


def check_signs(text: GrammarText, ebnf: Ebnf, report: Report) -> None:
    for sign in signs.dropped_signs(ebnf):
        # A word that could be a dash is no sign yet, and `("+" | "-" intercept_subtracted)` does apply one.
        may_be_applied = sign.number == Role.INTERCEPT and Convention.INTERCEPT_SUBTRACTED in ebnf.names
        if not sign.terminal.takes_words and not may_be_applied:
            message = f"{sign.owner} reads a minus sign before {sign.number}, and drops it"
            report.add(Code.GRAMMAR_DROPS, text.span(sign.owner), message, help=signs.ADVICE)


def check_lists(text: GrammarText, ebnf: Ebnf, report: Report, severity: Severity) -> None:
    for owner in dict.fromkeys(_owners_of_lists(ebnf)):
        # A dialect's author does not answer for the shipped grammar that it imports.
        if text.mentions(owner):
            message = f"{owner} reads a list of numbers, and drops it"
            report.add(Code.GRAMMAR_DROPS, text.span(owner), message, severity=severity, help=_LIST_ADVICE)


def _owners_of_lists(ebnf: Ebnf) -> Iterator[str]:
    """A list is a number that can come again with only punctuation and other numbers between."""
    for state in states_of(ebnf):
        if state.terminal and takes_numbers(state.terminal) and _recurs(state):
            yield state.owner


def _recurs(number: State) -> bool:
    reached: set[State] = set()
    waiting = [number]
    while waiting:
        following = next_after(waiting.pop(), passing=is_punctuation) - reached
        reached |= following
        waiting += [state for state in following if state.terminal and takes_numbers(state.terminal)]
    return number in reached
