"""One call of `convert`: its sources, its destination and its options, and what follows from those for any content."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ovoparse.checks.options import Options
from ovoparse.conversion import losses
from ovoparse.conversion.destination import Destination
from ovoparse.conversion.files import Reopener
from ovoparse.conversion.formats import AnyFormat, chosen_format, formats_for_name, output_format_of
from ovoparse.conversion.options import WriteOptions
from ovoparse.conversion.output_format import OutputFormat
from ovoparse.diagnostics import Report, Source
from ovoparse.formats import Format
from ovoparse.request import Request
from ovoparse.system.input import opened


@dataclass(frozen=True, kw_only=True)
class Job:
    sources: Sequence[Reopener]
    request: Request
    source_format: Format
    has_crlf: bool
    """Whether the first source's lines end in CRLF."""
    destination: Destination
    to: str | None
    options: WriteOptions
    reformat: bool
    report: Report
    """Collects the diagnostics of the sources."""

    def own_format(self, candidates: Sequence[AnyFormat]) -> AnyFormat | None:
        """The one among the formats for some content that the sources are in, if any."""
        return output_format_of(self.source_format, candidates)

    def output_format(self, candidates: Sequence[AnyFormat]) -> AnyFormat:
        """The one among the formats for some content that is to be written."""
        own = self.own_format(candidates)
        return chosen_format(
            candidates,
            asked=self.to,
            suggested=formats_for_name(self.destination.target),
            own=own.name if own else "",
            options=self.options,
        )

    def keeps_format(self, format: OutputFormat) -> bool:
        return self.own_format([format]) is not None

    def can_copy(self, format: OutputFormat) -> bool:
        """Whether the source is what is asked for already. Its spelling and comments then stay, byte for byte."""
        if self.reformat or not self.options.are_default:
            return False
        if len(self.sources) > 1 or not self.keeps_format(format) or self.report.diagnostics():
            return False
        # These options leave a file's meaning alone. With any other, the copy would need that option too.
        given = self.request.options
        return given == Options(allow_nan=given.allow_nan, deep=given.deep, user_kernel=given.user_kernel)

    def windows(self) -> Iterator[Source]:
        """The text of the sources, from the start, a window at a time."""
        for reopen in self.sources:
            with opened(reopen()) as file:
                for window, _ in file.windows():
                    yield window

    def copy(self) -> Iterator[bytes]:
        return (window.data for window in self.windows())

    def with_line_ends(self, chunks: Iterable[bytes], format: OutputFormat) -> Iterable[bytes]:
        """A file that keeps its format keeps its line ends."""
        if self.has_crlf and self.keeps_format(format) and not self.reformat:
            return (chunk.replace(b"\n", b"\r\n") for chunk in chunks)
        return chunks

    def skipped_comments(self, candidates: Sequence[OutputFormat], *, nb_kept: int = 0) -> list[str]:
        """The comments, as a part that is lost, if the reader skipped any. `nb_kept` were read with their rows."""
        own = self.own_format(candidates)
        if own and own.users_comment:
            has_comments = losses.has_comments_like(own.users_comment, self.windows())
        else:
            has_comments = losses.has_ignored_text(self.source_format, self.windows(), nb_kept=nb_kept)
        return [losses.COMMENTS] if has_comments else []
