"""How the server reads files: the command's options, and over them the editor's initialization options."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, cast

from ovoparse.api import ReadOptions
from ovoparse.diagnostics.wording import listed, quote


class _Expected(NamedTuple):
    """The JSON values that an option takes."""

    types: tuple[type, ...]
    in_words: str


_FLAG = _Expected((bool,), "true or false")
_OPTIONS: Mapping[str, _Expected] = {
    "format": _Expected((str,), "a format's name"),
    "grammar": _Expected((str,), "a path"),
    "zero_based": _FLAG,
    "allow_nan": _FLAG,
    "deep": _FLAG,
    "gamma": _Expected((int, float), "a number"),
    "label_column": _Expected((str, int), "a name or a number"),
    "ignore": _Expected((list,), "a list of codes"),
}
_FORMAT_OPTIONS = ("format", "grammar")


@dataclass(frozen=True)
class Settings:
    """Diagnostics with a code in `ignore` are left out, and not repaired."""

    options: ReadOptions = field(default_factory=lambda: ReadOptions())
    ignore: frozenset[str] = frozenset()


def with_initialization(settings: Settings, given: object, root: str | None) -> tuple[Settings, list[str]]:
    """The new settings, and a complaint for each option that is not used. A grammar's path starts at `root`."""
    # Lua has one empty table, which may arrive as a list.
    if not given:
        return settings, []
    if not isinstance(given, dict):
        return settings, ["the initialization options must be an object"]
    accepted = {}
    complaints = []
    for name, value in given.items():
        if value is None:
            continue
        if complaint := _complaint(name, value):
            complaints.append(complaint)
        else:
            accepted[name] = value
    return _overridden(settings, accepted, root), complaints


def _complaint(name: str, value: object) -> str | None:
    if name not in _OPTIONS:
        return f"there is no option {quote(name)}; the options are {listed(list(_OPTIONS), 'and')}"
    expected = _OPTIONS[name]
    # Not `isinstance`, to which true is a number.
    has_type = type(value) in expected.types
    has_only_strings = not isinstance(value, list) or all(isinstance(item, str) for item in value)
    if has_type and has_only_strings:
        return None
    return f"the option {name} must be {expected.in_words}"


def _overridden(settings: Settings, accepted: Mapping[str, Any], root: str | None) -> Settings:
    options = dict(settings.options)
    # A format and a grammar exclude each other, so either of the editor's replaces both of the command's.
    if accepted.keys() & _FORMAT_OPTIONS:
        for name in _FORMAT_OPTIONS:
            options.pop(name, None)
    options.update(accepted)
    options.pop("ignore", None)
    if "grammar" in accepted:
        options["grammar"] = Path(root or "", Path(accepted["grammar"]).expanduser())
    return Settings(options=cast(ReadOptions, options), ignore=settings.ignore.union(accepted.get("ignore", ())))
