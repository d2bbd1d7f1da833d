"""Words for what a source holds and its conversion does not."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ovoparse.diagnostics import Source
from ovoparse.diagnostics.wording import listed
from ovoparse.formats import Format, registry
from ovoparse.formats.writers.tables import default_heading
from ovoparse.model import Model

COMMENTS = "the comments"

_COMMENT = re.compile(rb"#(?! svm example set| Column indices are (?:zero|one)-based)[ \t]*[^\s#]")
_COMMENT_BY_FORMAT = {
    "svmlight": _COMMENT,
    "libsvm": _COMMENT,
    "liblinear": _COMMENT,
    "mysvm": _COMMENT,
    # The header's comments are part of the format. Those of the vectors come from the training data.
    "svmlight-model": re.compile(rb":[-+.0-9eE]+[ \t]*#[ \t]*\S"),
}
_SET_MARKER = re.compile(rb"^[ \t]*@examples\b", re.MULTILINE | re.IGNORECASE)


def dropped(parts: Iterable[str], format: str) -> list[str]:
    """The note on parts such as "the title", if there are any."""
    if not (distinct := list(dict.fromkeys(parts))):
        return []
    is_plural = len(distinct) > 1 or distinct[0].endswith("s")
    return [f"{listed(distinct, 'and')} {'are' if is_plural else 'is'} dropped in writing {format}"]


def comments_in(windows: Iterable[Source], format: Format, nb_kept: int = 0) -> list[str]:
    """The loss of the comments that a grammar skips, if there are any. `nb_kept` of them were read with their rows."""
    is_built_in = format in registry.builtin_formats().values()
    if is_built_in and (pattern := _COMMENT_BY_FORMAT.get(format.name)):
        has_comments = any(b"#" in window.data and pattern.search(window.data) for window in windows)
    elif format.grammar is None:
        # A table's reader names its comments itself.
        has_comments = False
    else:
        past_the_kept = islice(_ignored_texts(windows, format), nb_kept, None)
        has_comments = next(past_the_kept, None) is not None
    return [COMMENTS] if has_comments else []


def _ignored_texts(windows: Iterable[Source], format: Format) -> Iterator[bytes]:
    """What the grammar ignores, other than blanks. The lexer leaves no token for it, so it is looked up in the text."""
    lexer = registry.grammar_of(format).lexer
    if not lexer.remarks:
        return
    pattern = re.compile(b"|".join(b"(?:%b)" % terminal.regex for terminal in lexer.remarks))
    # A keyword may open like a comment, and is read in its place only if it has a higher priority.
    highest = max(terminal.priority for terminal in lexer.remarks)
    keywords = tuple(
        terminal.literal for terminal in lexer.terminals.values() if terminal.literal and terminal.priority > highest
    )
    for window in windows:
        for found in pattern.finditer(window.data):
            if not found[0].startswith(keywords):
                yield found[0]


def has_several_sets(windows: Iterable[Source]) -> bool:
    return sum(len(_SET_MARKER.findall(window.data)) for window in windows if b"@" in window.data) > 1


def feature_names(names: Sequence[str]) -> list[str]:
    """For a format without names. Those that only number the features are no loss."""
    if all(name in ("", default_heading(place)) for place, name in enumerate(names)):
        return []
    return ["the feature names"]


def names_of_model(model: Model, format: str) -> list[str]:
    """No model file has feature names. Even x1, x2, … are a loss, since they put a table's columns in order."""
    if not model.feature_names:
        return []
    return [f"the feature names are dropped in writing {format}, so the saved model takes columns by position"]
