"""Checks that a grammar uses the vocabulary as the shared transformer understands it.

An error is for a grammar that would lose or misread a part of its files. One that reads them rightly gets at most a
warning, which only `ovoparse grammar` shows.
"""

from collections.abc import Iterable
from itertools import chain

from ovoparse.diagnostics import Code, Report, Severity
from ovoparse.formats.lint.meaning import (
    columns,
    completeness,
    conventions,
    counts,
    defaults,
    kernels,
    machines,
    places,
    rows,
    scaling,
    values,
)
from ovoparse.formats.lint.meaning.fault import Fault
from ovoparse.formats.lint.meaning.names import advice_on_dormant_names, check_names, dormant_names
from ovoparse.formats.lint.text import GrammarText
from ovoparse.syntax.compiled import Grammar

__all__ = ["check_meaning", "check_names"]


def check_meaning(text: GrammarText, grammar: Grammar, report: Report) -> None:
    ebnf = grammar.written

    def add(faults: Iterable[Fault], code: Code, severity: Severity = Severity.ERROR) -> None:
        # Each kind of fault can follow from those before it, so only the first kind that occurs is looked for.
        if report.errors:
            return
        for fault in faults:
            span = text.span(fault.name, inside=fault.inside)
            report.add(code, span, fault.message, severity=severity, help=fault.advice)

    check_names(text, ebnf, report)
    misuses = (
        values.fields_without_one_number(ebnf),
        values.misread_values(ebnf),
        values.lost_values(ebnf),
        values.misread_signs(ebnf),
        defaults.misused_defaults(ebnf),
        machines.misused_machines(ebnf),
        columns.misused_columns(ebnf),
        places.misplaced_names(ebnf),
        scaling.misused_scaling(ebnf),
        rows.malformed_rows(grammar),
        rows.placeholders(ebnf),
        rows.turns_outside_rows(grammar),
        chain(kernels.unnamed_choices(ebnf), kernels.misused_kernels(ebnf), conventions.misused_for_weights(ebnf)),
        conventions.unreached(text, ebnf),
    )
    for faults in misuses:
        add(faults, Code.GRAMMAR_MISUSE)
    opt_in = advice_on_dormant_names(ebnf)
    lacks = (lack._replace(advice=lack.advice or opt_in) for lack in completeness.lacks(grammar))
    add(lacks, Code.GRAMMAR_INCOMPLETE)
    doubts = chain(counts.unchecked_counts(grammar), values.omissible_fields(ebnf), dormant_names(ebnf))
    add(doubts, Code.GRAMMAR_MISUSE, Severity.WARNING)
