"""A loaded grammar as plain data, so that a process need not have Lark load the shipped grammars again."""

from dataclasses import fields, is_dataclass
from pathlib import Path

import lark

from ovoparse.syntax.grammar import loading
from ovoparse.syntax.grammar.ebnf import Alt, Default, Ebnf, Ref, Repeat, Rule, Seq, Term, Times
from ovoparse.syntax.grammar.terminals import Terminal
from ovoparse.system.cache import Json, remembered

_CLASSES = {kind.__name__: kind for kind in (Ebnf, Rule, Terminal, Term, Ref, Seq, Alt, Repeat, Times, Default)}


def load_builtin(path: Path, text: str) -> Ebnf:
    """What `loading.load` gives for a shipped grammar."""
    # A shipped grammar imports only shipped ones. Those, and the code that reads them, are all that it depends on.
    sources = [*sorted(path.parent.glob("*.lark")), *sorted(Path(__file__).parent.glob("*.py"))]
    key = "\n".join([lark.__version__, path.name, *(source.read_text("utf-8") for source in sources)])
    ebnf: Ebnf = _decoded(remembered(path.stem, key, lambda: _encoded(loading.load(path, text))))
    return ebnf


def _encoded(value: object) -> Json:
    """What JSON has no type for becomes a list of the type's name and the value's parts."""
    if is_dataclass(value):
        return [type(value).__name__, *(_encoded(getattr(value, field.name)) for field in fields(value))]
    match value:
        case tuple():
            return ["tuple", *map(_encoded, value)]
        case bytes():
            return ["bytes", value.hex()]
        case dict():
            return {key: _encoded(item) for key, item in value.items()}
    return value


def _decoded(data: Json) -> Json:
    match data:
        case ["tuple", *items]:
            return tuple(map(_decoded, items))
        case ["bytes", digits]:
            return bytes.fromhex(digits)
        case [name, *parts]:
            return _CLASSES[name](*map(_decoded, parts))
        case dict():
            return {key: _decoded(item) for key, item in data.items()}
    return data
