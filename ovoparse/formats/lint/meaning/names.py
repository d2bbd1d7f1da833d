"""Rules whose names are not in the vocabulary, so that what they read is dropped."""

from collections.abc import Iterator

from ovoparse.ast.vocabulary import LISTS, SINCE_VERSION_2, Convention, Key
from ovoparse.diagnostics import Code, Repair, Report, Severity
from ovoparse.diagnostics.wording import listed, nearest
from ovoparse.formats import rules
from ovoparse.formats.lint.meaning.fault import Fault
from ovoparse.formats.lint.meaning.groups import VALUE_RULES
from ovoparse.formats.lint.text import GrammarText
from ovoparse.syntax.grammar.ebnf import Ebnf

_SHORTEST_SUGGESTION = 5
"""Many unrelated words are close to a shorter name."""
_SHORTEST_SURE_SUGGESTION = 8
"""To come close to a name this long by chance is unlikely."""
_OPT_IN = "import vocabulary_2 from ovoparse, and put it in start"


def check_names(text: GrammarText, ebnf: Ebnf, report: Report) -> None:
    """Reports the names that look like typos for one of the vocabulary."""
    # `kernel` only stands around a choice, and nothing is lost if that has another name.
    unused = rules.NAMES - ebnf.names - {Key.KERNEL}
    if Convention.VOCABULARY_2 not in ebnf.names:
        # A grammar that has not opted in is free to have any name near these.
        unused -= {*SINCE_VERSION_2, Convention.VOCABULARY_2}
    candidates = [name for name in unused if len(name) >= _SHORTEST_SUGGESTION]
    for name in sorted(ebnf.names - rules.NAMES):
        meant = nearest(name, candidates)
        if not meant or not text.mentions(name) or not _could_stand_for(ebnf, name, meant):
            continue
        is_sure = len(meant) >= _SHORTEST_SURE_SUGGESTION
        report.add(
            Code.GRAMMAR_NAME,
            text.span(name),
            f"{name} means nothing to ovoparse; did you mean {meant}?",
            severity=Severity.ERROR if is_sure else Severity.WARNING,
            help=f"only if no result depends on its text, call it _{name}",
            repair=Repair(f"write {meant} here and wherever it is used", text.span(name), meant),
        )


def _could_stand_for(ebnf: Ebnf, name: str, meant: str) -> bool:
    # The rule around a list is optional, and the items are there.
    if LISTS.get(meant) in ebnf.names:
        return False
    # A rule that is built from the vocabulary is no typo for a single value.
    return meant not in VALUE_RULES or ebnf.names_in(name).isdisjoint(rules.NAMES)


def dormant_names(ebnf: Ebnf) -> Iterator[Fault]:
    """The rules that would mean something in a grammar with `vocabulary_2`."""
    for name in _dormant(ebnf):
        advice = f"if that meaning is wanted, {_OPT_IN}; otherwise give the rule another name"
        yield Fault(name, f"{name} only gives structure here, but would mean something with vocabulary_2", advice)


def advice_on_dormant_names(ebnf: Ebnf) -> str | None:
    """For a grammar that seems incomplete."""
    if names := _dormant(ebnf):
        return f"without vocabulary_2, {listed(names, 'and')} can only give structure; {_OPT_IN}"
    return None


def _dormant(ebnf: Ebnf) -> list[str]:
    renamed = (rule.written for rule in ebnf.rules.values() if rule.name == f"{rule.written}_")
    return sorted(SINCE_VERSION_2.intersection(renamed))
