"""Notes on what a source holds and its conversion does not. Each note reaches the user as a warning."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ovoparse.conversion.output_format import OutputFormat
from ovoparse.diagnostics import Source
from ovoparse.diagnostics.wording import listed
from ovoparse.formats import Format
from ovoparse.formats.writers.tables import default_heading
from ovoparse.model import Model

COMMENTS = "the comments"
FEATURE_NAMES = "the feature names"

HASH_COMMENT = re.compile(rb"#(?! svm example set| Column indices are (?:zero|one)-based)[ \t]*[^\s#]")
"""A comment with some text, other than those that mySVM and scikit-learn write to say what the file is."""


class ConversionWarning(UserWarning):
    """What was written predicts the same, but something was dropped or deserves a look."""


def warn(notes: Iterable[str], *, stacklevel: int) -> None:
    """`stacklevel` counts from the caller, as that of `warnings.warn` does."""
    for note in notes:
        warnings.warn(note, ConversionWarning, stacklevel=stacklevel + 1)


def dropped(parts: Iterable[str], format: OutputFormat) -> list[str]:
    """The one note on parts such as "the title", if there are any."""
    distinct = list(dict.fromkeys(parts))
    if not distinct:
        return []
    is_plural = len(distinct) > 1 or distinct[0].endswith("s")
    verb = "are" if is_plural else "is"
    return [f"{listed(distinct, 'and')} {verb} dropped in writing {format.name}"]


def are_only_numbered(feature_names: Sequence[str]) -> bool:
    """Whether the names are x1, x2, …, which a table that we write gets anyway."""
    return all(name in ("", default_heading(place)) for place, name in enumerate(feature_names))


def names_of_model(model: Model, format: OutputFormat) -> list[str]:
    """No model file has feature names. Even x1, x2, … are a loss, since they put a table's columns in order."""
    if not model.feature_names:
        return []
    return [f"{FEATURE_NAMES} are dropped in writing {format.name}, so the saved model takes columns by position"]


def has_comments_like(pattern: re.Pattern[bytes], windows: Iterable[Source]) -> bool:
    """`pattern` is a format's `users_comment`."""
    # Looking for the one byte first is many times quicker than the pattern, and most files have none.
    return any(b"#" in window.data and pattern.search(window.data) for window in windows)


def has_ignored_text(format: Format, windows: Iterable[Source], *, nb_kept: int = 0) -> bool:
    """Whether the grammar skips more than blanks. `nb_kept` comments look the same, but were read with their rows."""
    if format.grammar is None:
        # A table's reader names its comments itself.
        return False
    past_the_kept = islice(_ignored_texts(format, windows), nb_kept, None)
    return next(past_the_kept, None) is not None


def _ignored_texts(format: Format, windows: Iterable[Source]) -> Iterator[bytes]:
    # The lexer leaves no token for what it skips, so that is looked up in the text.
    lexer = format.compiled_grammar().lexer
    comments = lexer.comments
    if not comments:
        return
    any_comment = re.compile(b"|".join(b"(?:%b)" % terminal.regex for terminal in comments))

    # A keyword may open like a comment, and is read in its place if it has a higher priority.
    comment_priority = max(terminal.priority for terminal in comments)
    rivals = [terminal for terminal in lexer.terminals.values() if terminal.priority > comment_priority]
    keywords = tuple(terminal.literal for terminal in rivals if terminal.literal)

    for window in windows:
        for found in any_comment.finditer(window.data):
            if not found[0].startswith(keywords):
                yield found[0]
