"""Class names and labels: renamed as the user asks, and refused where a format cannot hold them."""

import re
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from ovoparse.diagnostics.wording import listed, printable, quote
from ovoparse.formats.writers.cells import is_formula
from ovoparse.model.labels import as_number

_SHOWN = 3
PLAIN_INTEGER = re.compile(r"[+-]?(?:0|[1-9][0-9]{0,14})(?:\.0*)?")
"""1, +1 and 1.0 are one label to everyone. 1.1 and 1.10, or 7 and 007, may be two codes."""


@dataclass(frozen=True)
class Rule:
    """`spell` gives a name as the format writes it, or None if it cannot. `numeric` shapes the advice."""

    demand: str
    spell: Callable[[str], str | None]
    numeric: bool = True


def _integer(name: str) -> str | None:
    value = as_number(name)
    if value is None or not value.is_integer() or not -(2**31) <= value < 2**31:
        return None
    return name if re.fullmatch(r"[+-]?[0-9]+", name) else str(int(value))


def _matching(pattern: str, *, takes_formulas: bool = True) -> Callable[[str], str | None]:
    def spell(name: str) -> str | None:
        if not (re.fullmatch(pattern, name) and name.isprintable()):
            return None
        return name if takes_formulas or not is_formula(name) else None

    return spell


INTEGER = Rule("a label is a 32-bit integer", _integer)
SIGN = Rule("the two classes are 1 and -1", lambda name: {1.0: "1", -1.0: "-1"}.get(as_number(name) or 0))
NUMBER = Rule("a target is a number", lambda name: None if as_number(name) is None else name.strip())
WORD = Rule("a class name is one printable word", _matching(r"\S+"), numeric=False)
CELL = Rule("a label is printable and has no blank at either end", _matching(r"\S(?:.*\S)?"), numeric=False)
# SAVer would take the apostrophe that keeps a formula from running for a part of the label.
BARE_CELL = Rule(
    "a label is one printable word without , ; : or #, and is no spreadsheet formula",
    _matching(r"[^\s,;:#]+", takes_formulas=False),
    numeric=False,
)


def new_name(name: str, rename: Mapping[str, str]) -> str | None:
    """What the user calls a class instead. Failing the same spelling, 1 stands for 1.0 and +1."""
    if name in rename or not rename or not PLAIN_INTEGER.fullmatch(name):
        return rename.get(name)
    return next((new for old, new in rename.items() if as_number(old) == float(name)), None)


def check_all_used(rename: Mapping[str, str], names: Collection[str]) -> None:
    for old in rename:
        if not any(new_name(name, {old: ""}) is not None for name in names):
            raise ValueError(f"there is no class {quote(old)} to rename")


def spelt(names: Sequence[str], rename: Mapping[str, str], rule: Rule, format: str) -> list[str]:
    """Each name after renaming, as the format writes it."""
    renamed = [name if (new := new_name(name, rename)) is None else new for name in names]
    result = [rule.spell(name) for name in renamed]
    wrong = [place for place, name in enumerate(result) if name is None]
    if not wrong:
        return [name or "" for name in result]
    shown = [quote(renamed[place]) for place in wrong[:_SHOWN]]
    shown += [f"{len(wrong) - _SHOWN:,} more"] * (len(wrong) > _SHOWN)
    advice = " ".join(
        "--rename " + shlex.quote(f"{printable(names[place][:40])}={_instead(names[place], place, rule)}")
        for place in (range(2) if rule is SIGN else wrong[:_SHOWN])
    )
    raise ValueError(
        f"{format} cannot hold {listed(shown, 'and')}, since there {rule.demand}; "
        f"give other names (rename=), as in {advice}"
    )


def _instead(name: str, place: int, rule: Rule) -> str:
    if rule is SIGN:
        return "-1" if place else "1"
    return str(place + 1) if rule.numeric else re.sub(r"\W+", "_", name[:40]) or "none"


def check_distinct(names: Sequence[str], result: Sequence[str], rule: Rule, format: str) -> None:
    first: dict[object, str] = {}
    for name, new in zip(names, result, strict=True):
        if (other := first.setdefault(float(new) if rule.numeric else new, name)) != name:
            raise ValueError(f"in {format} the classes {quote(other)} and {quote(name)} would both be {quote(new)}")
