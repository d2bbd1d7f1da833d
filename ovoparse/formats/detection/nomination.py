"""Names the formats that a file's first lines hint at. Each one's grammar then has to read those lines."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ovoparse.diagnostics.wording import nearest
from ovoparse.formats import registry
from ovoparse.formats.base import Format
from ovoparse.formats.detection import arff_header, sparse_rows
from ovoparse.formats.detection.opening import Opening

_SAVER_HEADER_AND_ROW = re.compile(
    # `#` and up to three counts, which may have a typo, such as a letter for a digit.
    rb"\s*#(?:[ \t]*[^\s,]?[0-9][0-9OlI]*+[^\s,]{0,3}+){1,3}+[ \t\r,]*\n"
    # A row of cells between commas.
    rb"\s*[^\n:;]*,[^\n:;]*(?:\n|\Z)"
)
_SAVER_HEADER_ALONE = re.compile(rb"\s*#[ \t]*[0-9]+[ \t]+[0-9]+[ \t\r,]*\s*\Z")
_BARE_COUNTS = re.compile(rb"\W{0,5}[0-9]+ +(?P<nb_features>[0-9]+)")


def nominated(opening: Opening) -> Iterator[Format]:
    """The formats worth a try, the likeliest first. A caller that stops early saves the later searches."""
    builtins = list(registry.builtin_formats().values())
    first_word = opening.first_word
    if _opens_with_word_and_number(opening):
        # Before a number, a keyword in another letter case is no column name.
        yield from _by_keyword(builtins, first_word.lower())
    else:
        yield from _by_keyword(builtins, first_word)
    # This much is settled without a look for plug-ins, which takes longer than checking a small file does.
    if sparse_rows.opens_with_plain_row(opening):
        yield registry.SVMLIGHT

    plugins = list(registry.plugins().formats.values())
    yield from _by_keyword(plugins, first_word)
    yield from _by_signature(plugins, opening)
    # Before mySVM's signature, which also takes lines that open with @.
    if arff_header.is_present(opening):
        yield registry.ARFF
    yield from _by_signature(builtins, opening)
    if _has_saver_header(opening):
        yield registry.SAVER_DATA
    yield from _by_misspelt_keyword([*plugins, *builtins], opening)
    if sparse_rows.has_any_pair(opening):
        yield registry.SVMLIGHT


def opens_with_keyword(format: Format, opening: Opening) -> bool:
    return opening.first_word in _first_words(format)


def _first_words(format: Format) -> list[str]:
    """A keyword may be several words, of which only the first is compared."""
    return [keyword.split()[0] for keyword in format.keywords]


def _by_keyword(formats: Iterable[Format], word: str) -> list[Format]:
    return [format for format in formats if word in _first_words(format)]


def _by_signature(formats: Iterable[Format], opening: Opening) -> Iterator[Format]:
    for format in formats:
        if format.signature and any(map(format.signature.search, opening.excerpts)):
            yield format


def _by_misspelt_keyword(formats: Sequence[Format], opening: Opening) -> list[Format]:
    """Many words are near some keyword, so the first line must also have the look of a header."""
    has_version = opening.first_words[1:2] == [b"Version"]
    if not (_opens_with_word_and_number(opening) or has_version or opening.first_word.startswith("@")):
        return []
    keywords = [word for format in formats for word in _first_words(format)]
    meant = nearest(opening.first_word, keywords)
    return _by_keyword(formats, meant or "")


def _opens_with_word_and_number(opening: Opening) -> bool:
    words = opening.first_words
    return len(words) > 1 and words[1][:1] in b"+-0123456789"


def _has_saver_header(opening: Opening) -> bool:
    """SAVer's data opens with `# rows features`, which to every other format is a comment."""
    if _SAVER_HEADER_AND_ROW.match(opening.text) or _SAVER_HEADER_ALONE.match(opening.text):
        return True
    # The # may be lost. Then two counts stand above a row with as many features as they say.
    counts = _BARE_COUNTS.fullmatch(opening.lines[0]) if len(opening.lines) > 1 else None
    if counts is None:
        return False
    row = opening.lines[1]
    nb_commas = row.count(b",")
    return b" " not in row and nb_commas > 0 and b"%d" % nb_commas == counts["nb_features"]
