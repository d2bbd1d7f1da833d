"""Reports the conflicts of a grammar's LALR tables in the names that its author wrote."""

import re
from collections.abc import Sequence

from ovoparse.diagnostics import Code, Report, Severity
from ovoparse.diagnostics.wording import listed, quote
from ovoparse.formats.lint.text import GrammarText
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar import loading
from ovoparse.syntax.grammar.ebnf import Ebnf

_MOST_RELATED = 3


def warn_of_shift_reduce(text: GrammarText, grammar: Grammar, report: Report) -> None:
    """Lark settles these in silence, by shifting."""
    for symbol, lookahead in sorted(grammar.automaton.conflicts()):
        if terminal := grammar.written.terminals.get(lookahead):
            ahead = quote(terminal.name)
        else:
            ahead = grammar.titles.get(lookahead, "the next part")
        rule = _written_name(grammar.written, symbol)
        report.add(
            Code.GRAMMAR_CONFLICT,
            text.span(rule),
            f"before {ahead}, {rule} could either end or go on; it will always go on",
            severity=Severity.WARNING,
            help="a keyword or a count between the two settles it",
        )


def report_reduce_reduce(text: GrammarText, symbols: Sequence[str], report: Report) -> None:
    ebnf = loading.load(text.path, loading.read_grammar(text.path))
    first, *others = sorted({_written_name(ebnf, symbol) for symbol in symbols})
    if others:
        message = f"the same text can be {listed([first, *others])}, and nothing tells which"
    else:
        message = f"{first} can match the same text in two ways"
    report.add(
        Code.GRAMMAR_CONFLICT,
        text.span(first),
        message,
        help="put a keyword or a mark between them, or repeat by a count with times{item, count}",
        related=[(text.span(other), "the other") for other in others[:_MOST_RELATED]],
    )


def _written_name(ebnf: Ebnf, symbol: str) -> str:
    """A symbol holds the key of the rule that it comes from: `r3x` is a copy, and `__r3_star_0` a repetition in it."""
    key = re.search(r"r[0-9]+", symbol)
    if key and key[0] in ebnf.rules:
        return ebnf.rules[key[0]].written
    return symbol
