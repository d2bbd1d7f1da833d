"""How the server reads files: the command's options, and over them the editor's initialization options."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from ovoparse.api import ReadOptions
from ovoparse.diagnostics.wording import listed, quote

_OPTIONS: Mapping[str, tuple[tuple[type, ...], str]] = {
    "format": ((str,), "a format's name"),
    "grammar": ((str,), "a path"),
    "zero_based": ((bool,), "true or false"),
    "allow_nan": ((bool,), "true or false"),
    "deep": ((bool,), "true or false"),
    "gamma": ((int, float), "a number"),
    "label_column": ((str, int), "a name or a number"),
    "ignore": ((list,), "a list of codes"),
}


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
    faults = {name: _fault(name, value) for name, value in given.items() if value is not None}
    taken: dict[str, Any] = {name: given[name] for name, fault in faults.items() if not fault}
    ignore = settings.ignore.union(taken.pop("ignore", ()))
    if "grammar" in taken:
        taken["grammar"] = Path(root or "", Path(taken["grammar"]).expanduser())
    replaced = ("format", "grammar") if taken.keys() & {"format", "grammar"} else ()
    kept = {name: value for name, value in settings.options.items() if name not in replaced}
    return Settings(cast(ReadOptions, kept | taken), ignore), [fault for fault in faults.values() if fault]


def _fault(name: str, value: Any) -> str | None:
    if name not in _OPTIONS:
        return f"there is no option {quote(name)}; the options are {listed(list(_OPTIONS), 'and')}"
    types, wanted = _OPTIONS[name]
    fits = type(value) in types and (name != "ignore" or all(isinstance(code, str) for code in value))
    return None if fits else f"the option {name} must be {wanted}"
