"""Tables as data: comma-separated values, and their relatives with semicolons, tabs or blanks.

Here is how they differ from the formats that have a grammar. Their reader is imported only when a table is read.
"""

from collections.abc import Sequence

from ovoparse.ast import Document
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Report, Source
from ovoparse.formats.base import FileKind, Format, Reader
from ovoparse.system.input import Input


class CsvFormat(Format):
    """No grammar can describe a table, since its delimiter, header and label column are inferred from its rows."""

    # Spreadsheets write byte-order marks and every kind of line end.
    has_own_tool = False
    may_list_labels = False

    def reader(
        self,
        options: Options,
        report: Report,
        *,
        earlier: Sequence[Document] = (),
        use_line_breaks: bool = False,
        streamed: Input | None = None,
    ) -> Reader:
        from ovoparse.formats.csv.reader import CsvReader

        return CsvReader(options, report, streamed)

    def ignores_line_breaks(self) -> bool:
        return False

    def has_rows(self) -> bool:
        return True

    def can_stream(self, file: Input, earlier: Sequence[Document]) -> bool:
        return True

    def shows_layout(self, opening: Source) -> bool:
        from ovoparse.formats.csv.sample import holds_sample

        return holds_sample(opening)


CSV = CsvFormat(
    name="csv",
    grammar=None,
    description="table with commas, semicolons, tabs or blanks",
    kind=FileKind.DATA,
)
