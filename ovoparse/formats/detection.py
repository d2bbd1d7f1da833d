"""Tells a file's format from its first lines."""

import re
from collections.abc import Iterable

from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import nearest
from ovoparse.formats.format import Format
from ovoparse.formats.registry import builtin_formats, plugins

_FIRST_LINES = 14
_COMMENT_LINES = re.compile(rb"(?:[ \t\r]*(?:#[^\n]*)?\n)*+")
_SAVER = re.compile(rb"\s*#(?:[ \t]*[^\s,]?[0-9][0-9OlI]*+[^\s,]{0,3}+){1,3}+[ \t\r,]*\n\s*[^\n:;]*,[^\n:;]*(?:\n|\Z)")
_PAIR = re.compile(
    rb"^(?:[^\n#;\"]{0,200}?[ \t\x80-\xff])?(?:[-+]?[0-9.]+|qid):(?![0-9]+:[0-9]|[0-9]{2}[,;][^\n]*[,;])", re.MULTILINE
)
_PAIR_ROW = re.compile(rb"[-+]?[0-9.]+ (?:[0-9]+|qid):[-+]?[0-9.]")
_COUNTS_ONLY = re.compile(rb"\s*#[ \t]*[0-9]+[ \t]+[0-9]+[ \t\r,]*\s*\Z")


def detect(head: bytes) -> Format | None:
    """The format of a file that starts so, or None for plain rows of fields."""
    text = head.removeprefix(b"\xef\xbb\xbf")
    comments = _COMMENT_LINES.match(text)
    body = text[comments.end() if comments else 0 :]
    first = decode(b"".join(body[:200].split()[:1]))
    known = builtin_formats()
    # Before a number, a keyword in another letter case is no column name.
    spelt = first.lower() if re.match(rb"\s*\S+[ \t]+[0-9]", body) else first
    if exact := _by_keyword(known.values(), spelt, exactly=True):
        return exact
    lines = b"\n".join(line[:300] for line in text.split(b"\n", 4 * _FIRST_LINES)[: 4 * _FIRST_LINES] if line.strip())
    lines = b"\n".join(lines.split(b"\n")[:_FIRST_LINES])
    if _PAIR_ROW.match(text):
        # Settled without a look for plug-ins, which takes longer than checking a small file does.
        return known["svmlight"]
    formats = [*plugins().formats.values(), *known.values()]
    if found := _by_keyword(formats, first, exactly=True) or _by_signature(formats, lines):
        return found
    if _SAVER.match(text) or _COUNTS_ONLY.match(text):
        return known["saver-data"]
    if re.match(rb"\s*\S+[ \t]+(?:[-+0-9]|Version)|\s*@", body) and (
        near := _by_keyword(formats, first, exactly=False)
    ):
        return near
    return known["svmlight"] if (b":" in body and _PAIR.search(body)) or not body.strip() else None


def _by_keyword(formats: Iterable[Format], word: str, exactly: bool) -> Format | None:
    owners = {keyword.split()[0]: format for format in reversed(list(formats)) for keyword in format.keywords}
    return owners.get(word if exactly else nearest(word, owners) or "")


def _by_signature(formats: Iterable[Format], lines: bytes) -> Format | None:
    return next((format for format in formats if format.signature and format.signature.search(lines)), None)
