"""Class names and labels: renamed as the user asks, and refused where a format cannot hold them."""

import re
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from ovoparse.diagnostics.wording import listed, printable, quote
from ovoparse.model.labels import as_number

PLAIN_INTEGER = re.compile(r"[+-]?(?:0|[1-9][0-9]{0,14})(?:\.0*)?")
"""1, +1 and 1.0 are one label to everyone. 1.1 and 1.10, or 7 and 007, may be two codes."""
SIGNS = ("1", "-1")
"""The positive and the negative class, where a value's sign is its class."""

_MOST_NAMES_SHOWN = 3
_MOST_CHARACTERS_SHOWN = 40


@dataclass(frozen=True)
class NameRule:
    """What a format accepts as the name of a class."""

    demand: str
    """The rule in words, for a refusal."""
    spell: Callable[[str], str | None]
    """Gives a name as the format writes it, or None if the format cannot hold it."""
    is_numeric: bool = True
    """Whether the format's tool reads names as numbers, so that 1 and 1.0 are the same to it."""
    only_names: tuple[str, ...] = ()
    """The names that the classes must have, in order, if there is no choice."""


def printable_matching(pattern: str) -> Callable[[str], str | None]:
    """A `NameRule.spell` that takes a name as it is, if it is printable and matches the pattern."""

    def spell(name: str) -> str | None:
        if re.fullmatch(pattern, name) and name.isprintable():
            return name
        return None

    return spell


def _as_c_int(name: str) -> str | None:
    value = as_number(name)
    if value is None or not value.is_integer() or not -(2**31) <= value < 2**31:
        return None
    # C reads +1 and 007 as integers, but not 1.0 or 1e3.
    if re.fullmatch(r"[+-]?[0-9]+", name):
        return name
    return str(int(value))


def _as_sign(name: str) -> str | None:
    value = as_number(name)
    return next((sign for sign in SIGNS if float(sign) == value), None)


def _as_numeral(name: str) -> str | None:
    if as_number(name) is None:
        return None
    return name.strip()


INTEGER = NameRule("a label is a 32-bit integer", _as_c_int)
SIGN = NameRule("the two classes are 1 and -1", _as_sign, only_names=SIGNS)
NUMBER = NameRule("a target is a number", _as_numeral)


def new_name(name: str, rename: Mapping[str, str]) -> str | None:
    """What the user calls a class instead, if anything. Failing the same spelling, 1 stands for 1.0 and +1."""
    if name in rename:
        return rename[name]
    if not rename or not PLAIN_INTEGER.fullmatch(name):
        return None
    return next((new for old, new in rename.items() if as_number(old) == float(name)), None)


def check_all_used(rename: Mapping[str, str], names: Collection[str]) -> None:
    """Refuse to rename a class that there is not, which is most likely a typo."""
    for old, new in rename.items():
        if all(new_name(name, {old: new}) is None for name in names):
            raise ValueError(f"there is no class {quote(old)} to rename")


def written_names(names: Sequence[str], rename: Mapping[str, str], rule: NameRule, format: str) -> list[str]:
    """Each name after renaming, as the format writes it. A name that it cannot hold is a ValueError."""
    written = []
    refused: dict[int, str] = {}
    for place, name in enumerate(names):
        renamed = new_name(name, rename)
        if renamed is None:
            renamed = name
        spelling = rule.spell(renamed)
        if spelling is None:
            refused[place] = renamed
        else:
            written.append(spelling)
    if refused:
        raise _refusal(names, refused, rule, format)
    return written


def _refusal(names: Sequence[str], refused: Mapping[int, str], rule: NameRule, format: str) -> ValueError:
    """`refused` has the names that the rule does not take, by their place among `names`."""
    places = list(refused)[:_MOST_NAMES_SHOWN]
    shown = [quote(refused[place]) for place in places]
    if len(refused) > len(places):
        shown.append(f"{len(refused) - len(places):,} more")

    if rule.only_names:
        # One class may have the very name that the other must get, so the advice covers both.
        places = list(range(len(rule.only_names)))
    advice = " ".join(_rename_option(names[place], place, rule) for place in places)
    return ValueError(
        f"{format} cannot hold {listed(shown, 'and')}, since there {rule.demand}; "
        f"give other names (rename=), as in {advice}"
    )


def _rename_option(name: str, place: int, rule: NameRule) -> str:
    """An option, ready for the shell, that gives the class a name which the rule takes."""
    old = name[:_MOST_CHARACTERS_SHOWN]
    if rule.only_names:
        new = rule.only_names[place]
    elif rule.is_numeric:
        new = str(place + 1)
    else:
        new = re.sub(r"\W+", "_", old) or "none"
    return "--rename " + shlex.quote(f"{printable(old)}={new}")


def check_distinct(names: Sequence[str], written: Sequence[str], rule: NameRule, format: str) -> None:
    """Refuse names by which the format's tool could not tell two classes apart."""
    owners: dict[float | str, str] = {}
    for name, spelling in zip(names, written, strict=True):
        as_read = float(spelling) if rule.is_numeric else spelling
        owner = owners.setdefault(as_read, name)
        if owner != name:
            raise ValueError(
                f"in {format} the classes {quote(owner)} and {quote(name)} would both be {quote(spelling)}"
            )
