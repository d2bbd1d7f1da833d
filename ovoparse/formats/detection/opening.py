"""The first lines of a file, which are all that detection looks at."""

from codecs import BOM_UTF8
from functools import cached_property
from itertools import islice

from ovoparse.diagnostics.source import decode, encode
from ovoparse.system.input import CONTENT_LINE, FIRST_LINES, comment_header_end

_SIGNATURE_WIDTH = 300


class Opening:
    """A file's head, as its `comments` at the top and the `body` after them."""

    def __init__(self, head: bytes) -> None:
        self.text = head.removeprefix(BOM_UTF8)
        end = comment_header_end(self.text)
        self.comments, self.body = self.text[:end], self.text[end:]

    @cached_property
    def lines(self) -> list[bytes]:
        """The first lines that are neither empty nor a comment."""
        return [found[0].rstrip() for found in islice(CONTENT_LINE.finditer(self.body), FIRST_LINES)]

    @cached_property
    def first_words(self) -> list[bytes]:
        """Split as a reader sees them, so also at no-break spaces."""
        first = decode(self.lines[0][:_SIGNATURE_WIDTH]) if self.lines else ""
        return [encode(word) for word in first.split()]

    @cached_property
    def outer_comments(self) -> list[bytes]:
        """Both ends of the comment header, where a format may have a line that only looks like a comment."""
        lines = self.comments.strip().split(b"\n", FIRST_LINES)
        if len(lines) > FIRST_LINES:
            lines[FIRST_LINES:] = lines[FIRST_LINES].rsplit(b"\n", FIRST_LINES)[-FIRST_LINES:]
        return [line.rstrip() for line in lines if line.strip()]

    @cached_property
    def excerpts(self) -> tuple[bytes, ...]:
        """The texts in which to look for a signature: the first lines, without the comment header and with it."""
        lines = b"".join(line[:_SIGNATURE_WIDTH] + b"\n" for line in self.lines)
        if not self.comments:
            return (lines,)
        return lines, b"".join(line[:_SIGNATURE_WIDTH] + b"\n" for line in self.outer_comments) + lines
