"""The first lines of a file, which are all that detection looks at."""

from codecs import BOM_UTF8
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from ovoparse.diagnostics.source import decode, encode
from ovoparse.system.input import CONTENT_LINE, FIRST_LINES, comment_header_end

# A line may be megabytes long, and its start says as much as all of it.
_SIGNATURE_WIDTH = 300
"""The bytes of a line in which a signature is looked for."""
WORDS_WIDTH = 200
"""The bytes of a line whose words are counted."""


class Opening:
    """A file's head, as its `comments` at the top and the `body` after them. `text` is both."""

    def __init__(self, head: bytes) -> None:
        self.text = head.removeprefix(BOM_UTF8)
        end = comment_header_end(self.text)
        self.comments = self.text[:end]
        self.body = self.text[end:]

    @cached_property
    def lines(self) -> list[bytes]:
        """The first lines that are neither empty nor a comment."""
        matches = islice(CONTENT_LINE.finditer(self.body), FIRST_LINES)
        return [match[0].rstrip() for match in matches]

    @cached_property
    def first_words(self) -> list[bytes]:
        """The words of the first of `lines`, split as a person sees them, so also at no-break spaces."""
        if not self.lines:
            return []
        first_line = decode(self.lines[0][:_SIGNATURE_WIDTH])
        return [encode(word) for word in first_line.split()]

    @property
    def first_word(self) -> str:
        return decode(self.first_words[0]) if self.first_words else ""

    @cached_property
    def outer_comments(self) -> list[bytes]:
        """Both ends of the comment header, where a format may have a line that only looks like a comment."""
        pieces = self.comments.strip().split(b"\n", FIRST_LINES)
        lines, rest = pieces[:FIRST_LINES], pieces[FIRST_LINES:]
        if rest:
            lines += rest[0].rsplit(b"\n", FIRST_LINES)[-FIRST_LINES:]
        return [line.rstrip() for line in lines if line.strip()]

    @cached_property
    def excerpt(self) -> bytes:
        """The starts of `lines`, as one text."""
        return _starts(self.lines)

    @cached_property
    def excerpts(self) -> tuple[bytes, ...]:
        """The texts in which to look for a signature: `excerpt`, and the same below the comments if there are any."""
        if not self.comments:
            return (self.excerpt,)
        return self.excerpt, _starts(self.outer_comments) + self.excerpt


def _starts(lines: Iterable[bytes]) -> bytes:
    return b"".join(line[:_SIGNATURE_WIDTH] + b"\n" for line in lines)
