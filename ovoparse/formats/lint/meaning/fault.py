"""What each check of the vocabulary yields."""

from typing import NamedTuple

from ovoparse.formats import rules
from ovoparse.formats.lint.meaning.groups import VALUE_RULES
from ovoparse.syntax.grammar.ebnf import Kind


class Fault(NamedTuple):
    """It is shown at the definition of the rule `name`, or where the rule `inside` uses that name."""

    name: str
    message: str
    advice: str | None = None
    inside: str = ""


def or_rename(advice: str | None, name: str) -> str:
    """The advice, and the way out for an author who did not mean the vocabulary's name.

    To rename a rule silences the fault and drops the text, so the way out must say when that is right.
    """
    is_number = name in VALUE_RULES and rules.ROLES.fields.get(name) != Kind.TEXT
    way_out = "read it as `ignored`, under the convention vocabulary_2" if is_number else "give it another name"
    way_out = f"only if no result depends on it, {way_out}"
    if advice:
        return f"{advice}; {way_out}"
    return way_out
