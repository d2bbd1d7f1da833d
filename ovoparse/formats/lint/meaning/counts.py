"""Counts that would be read and never checked. The files are still read rightly, so these are warnings."""

from collections.abc import Iterator

from ovoparse.ast.vocabulary import Count, Role
from ovoparse.formats.lint.meaning.fault import Fault
from ovoparse.formats.lint.meaning.groups import has_weights
from ovoparse.formats.subject import Subject, subject_of
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar.ebnf import Ebnf, Ref

_WHAT_IT_COUNTS: dict[str, str] = {
    Count.NB_INS: "the features of a model or of data",
    Count.NB_CLASSES: "the classes of a model",
    Count.NB_SVS: "support vectors",
    Role.CLASS_SIZE: "support vectors",
    Count.NB_SVS_PLUS_ONE: "support vectors, in a grammar without nb_svs",
    Count.HIGHEST_INDEX: "the features of a model with sparse rows, in a grammar without nb_ins",
    Count.NB_EXAMPLES: "the examples of a data file",
    Count.NB_LABELS: "the labels of multi-label data",
}


def unchecked_counts(grammar: Grammar) -> Iterator[Fault]:
    ebnf = grammar.written
    for name in sorted(map(grammar.roles.as_written, grammar.rewritten.lost_counts)):
        message = f"{name} cannot be checked, since nothing ends the numbers before those that it counts"
        yield Fault(name, message, "repeat those by a count too, or put a keyword between them")
    # The parser checks any count that something repeats by.
    checked = _checked_counts(ebnf) | ebnf.counts_under(Ref(ebnf.start))
    for name, what in _WHAT_IT_COUNTS.items():
        if name in ebnf.names and name not in checked:
            yield Fault(
                name, f"{name} would not be checked here: it counts only {what}", f"if that is meant, call it _{name}"
            )


def _checked_counts(ebnf: Ebnf) -> set[str]:
    """The counts that the checker holds against the content of such a file."""
    match subject_of(ebnf):
        case Subject.MODEL:
            return _checked_in_model(ebnf)
        case Subject.DATA:
            checked: set[str] = {Count.NB_INS, Count.NB_EXAMPLES}
            if Role.LABEL in ebnf.names:
                checked.add(Count.NB_LABELS)
            return checked
    return set()


def _checked_in_model(ebnf: Ebnf) -> set[str]:
    checked: set[str] = {Count.NB_INS, Count.NB_CLASSES}
    if Role.INDEX in ebnf.names and Count.NB_INS not in ebnf.names:
        checked.add(Count.HIGHEST_INDEX)
    if not has_weights(ebnf):
        checked |= {Count.NB_SVS, Role.CLASS_SIZE}
        if Count.NB_SVS not in ebnf.names:
            checked.add(Count.NB_SVS_PLUS_ONE)
    return checked
