"""Finds the formats that other packages offer through entry points."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from ovoparse.diagnostics import InvalidFile
from ovoparse.formats.base import FileKind, Format
from ovoparse.formats.transformer import FormatTransformer
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.grammar.first_sets import opening_keywords

ENTRY_POINTS = "ovoparse.formats"


@light_dataclass
class Plugins:
    formats: dict[str, Format]
    broken: dict[str, str]
    """Why each of the others could not be loaded."""


def load_plugins(builtin_names: Collection[str]) -> Plugins:
    """A broken plug-in is set aside, so that it cannot keep the other formats from working."""
    from importlib.metadata import entry_points

    found = Plugins(formats={}, broken={})
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            format = entry.load()
            if not isinstance(format, Format):
                raise TypeError(f"{entry.value} is not an ovoparse.Format")
            _validate(format)
            if format.name in builtin_names or format.name in found.formats:
                raise ValueError(f"there is a format named {format.name} already")
            found.formats[format.name] = _with_default_keywords(format)
        except InvalidFile as error:
            found.broken[entry.name] = str(error.diagnostics[0])
        except (Exception, SystemExit) as error:
            # Importing a plug-in runs its code, which may raise anything, or even call `sys.exit`.
            found.broken[entry.name] = f"{type(error).__name__}: {error}"
    return found


def _validate(format: Format) -> None:
    """Detection and listing read these fields of every plug-in, so a wrong one must not get that far."""
    if not isinstance(format.name, str) or len(format.name.split()) != 1:
        raise ValueError("its name must be a word")
    if format.grammar is None or not Path(format.grammar).is_file():
        raise ValueError("its grammar must be the path of a file")
    if not isinstance(format.transformer, type) or not issubclass(format.transformer, FormatTransformer):
        raise ValueError("its transformer must be a subclass of FormatTransformer")
    if not isinstance(format.description, str):
        raise ValueError("its description must be a string")
    if format.kind not in list(FileKind):
        raise ValueError("its kind must be model, data, ranges or any")
    if isinstance(format.keywords, str) or not all(map(_is_word, format.keywords)):
        raise ValueError("its keywords must be a tuple of words")
    if format.signature is not None and not _is_pattern_of_bytes(format.signature):
        raise ValueError("its signature must be a compiled pattern of bytes")


def _is_word(word: object) -> bool:
    return isinstance(word, str) and bool(word.strip())


def _is_pattern_of_bytes(pattern: object) -> bool:
    return isinstance(pattern, re.Pattern) and isinstance(pattern.pattern, bytes)


def _with_default_keywords(format: Format) -> Format:
    """A plug-in that gives no sign of its files is known by the words that its grammar can open with."""
    if format.keywords or format.signature:
        return format
    ebnf = format.compiled_grammar().written
    return replace(format, keywords=tuple(opening_keywords(ebnf, ebnf.start)))
