"""Rules whose names are not in the vocabulary, so that what they read is dropped."""

from ovoparse.ast.vocabulary import LISTS, UNSUPPORTED, Key
from ovoparse.diagnostics import Code, Repair, Report, Severity
from ovoparse.diagnostics.wording import nearest
from ovoparse.formats import rules
from ovoparse.formats.lint.meaning.groups import VALUE_RULES
from ovoparse.formats.lint.text import GrammarText
from ovoparse.syntax.grammar.ebnf import Ebnf, Ref

_SHORTEST_SUGGESTION = 5
"""Many unrelated words are close to a shorter name."""
_SHORTEST_SURE_SUGGESTION = 8
"""To come close to a name this long by chance is unlikely."""


def check_names(text: GrammarText, ebnf: Ebnf, report: Report) -> None:
    """Reports the names that look like typos for one of the vocabulary."""
    # `kernel` only stands around a choice, and nothing is lost if that has another name.
    unused = rules.NAMES - ebnf.names - {Key.KERNEL}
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
            help=f"if it is meant to have no meaning, call it _{name}",
            repair=Repair(f"write {meant} here and wherever it is used", text.span(name), meant),
        )


def _could_stand_for(ebnf: Ebnf, name: str, meant: str) -> bool:
    # The rule around a list is optional, and the items are there.
    if LISTS.get(meant) in ebnf.names:
        return False
    # A rule that is built from the vocabulary is no typo for a single value.
    return meant not in VALUE_RULES or ebnf.names_in(name).isdisjoint(rules.NAMES)


def ignored_rules(ebnf: Ebnf) -> list[str]:
    """The rules that read a number of which nothing is made."""
    parts_of_values = {inner for holder in ebnf.names & VALUE_RULES for inner in ebnf.names_in(holder)}
    in_use = rules.NAMES | ebnf.counts_under(Ref(ebnf.start)) | parts_of_values
    unknown = [name for name in sorted(ebnf.names - in_use) if not name.startswith(UNSUPPORTED)]
    return [name for name in unknown if _reads_number_itself(ebnf, name)]


def _reads_number_itself(ebnf: Ebnf, name: str) -> bool:
    return not ebnf.names_in(name) and any(terminal.is_number for terminal in ebnf.terminals_in(name))
