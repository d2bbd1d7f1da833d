"""What each check of the vocabulary yields."""

from typing import NamedTuple


class Fault(NamedTuple):
    """It is shown at the definition of the rule `name`, or where the rule `inside` uses that name."""

    name: str
    message: str
    advice: str | None = None
    inside: str = ""


def or_rename(advice: str | None, name: str) -> str:
    """The advice, and the way out for an author who did not mean the vocabulary's name."""
    rename = f"to read it without that meaning, call it _{name}"
    if advice:
        return f"{advice}; {rename}"
    return rename
