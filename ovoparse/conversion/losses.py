"""Words for what a source holds and its conversion does not."""

import re
from collections.abc import Iterable, Sequence

from ovoparse.diagnostics import Source
from ovoparse.diagnostics.wording import listed
from ovoparse.formats.writers.tables import default_heading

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


def comments_in(windows: Iterable[Source], format: str) -> list[str]:
    """A table's reader names its comments itself, but these formats' grammars skip them."""
    pattern = _COMMENT_BY_FORMAT.get(format)
    if pattern and any(b"#" in window.data and pattern.search(window.data) for window in windows):
        return [COMMENTS]
    return []


def has_several_sets(windows: Iterable[Source]) -> bool:
    return sum(len(_SET_MARKER.findall(window.data)) for window in windows if b"@" in window.data) > 1


def feature_names(names: Sequence[str]) -> list[str]:
    """For a format without names. Those that only number the features are no loss."""
    if all(name in ("", default_heading(place)) for place, name in enumerate(names)):
        return []
    return ["the feature names"]
