"""Tells the titles and the header above a table from its first example."""

import re
from collections.abc import Sequence
from dataclasses import field
from typing import NamedTuple

from ovoparse.checks.columns.headings import Meaning, meanings
from ovoparse.checks.columns.index import Kind
from ovoparse.checks.columns.refusal import Refusal
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Code, Span
from ovoparse.diagnostics.wording import counted
from ovoparse.formats.csv import numbered_header
from ovoparse.formats.csv.cells import BLANKS, DELIMITERS, is_hashed
from ovoparse.formats.csv.formulas import unprotected
from ovoparse.formats.csv.numerals import Content
from ovoparse.formats.csv.sample import Line, Sample, filled_lines
from ovoparse.formats.csv.shape import column_kinds, fits
from ovoparse.light_dataclass import light_dataclass

HEADER_HELP = "say which with --header or --no-header (header=)"

_COMMENT_OPENER = re.compile(rb"\s*#+ *")
_QUOTED_ROW_NAME = re.compile(r'"[^"]*".(?!"[-+.0-9])')
"""R quotes a row's name, but not the numbers after it."""
_UNIT = re.compile(r"\(.*\)|\[.*\]|-*")
_NEVER_A_CLASS = ("label", "labels", "class", "target")


@light_dataclass
class Top:
    """What stands above the examples. `headings` has one name a column, or none."""

    headings: list[str] = field(default_factory=list)
    header: Line | None = None
    titles: list[Line] = field(default_factory=list)
    units: list[Line] = field(default_factory=list)

    @property
    def lines(self) -> list[Line]:
        return [*self.titles, *filter(None, [self.header]), *self.units]


def find_top(sample: Sample, width: int, options: Options) -> Top:
    return _TopFinder(sample, width, options).find()


class _Merit(NamedTuple):
    """How much a line is like a header, with the weightiest first. `rank` breaks a tie by the line's place."""

    is_tabular: bool
    has_known_heading: bool
    is_full: bool
    rank: int


class _TopFinder:
    def __init__(self, sample: Sample, width: int, options: Options) -> None:
        self._sample = sample
        self._width = width
        self._options = options
        self._rows = [line for line in sample.lines if line.has_number and fits(line, width)]
        # The first line with a number may be a header, so the others say what a row looks like.
        self._body = self._rows[1:] or self._rows
        kinds = column_kinds(self._body, width)
        self._text_columns = [column for column in range(width) if kinds[column] is Kind.TEXT]
        self._number_columns = [column for column in range(width) if kinds[column] is Kind.NUMBERS]

    def find(self) -> Top:
        """Tries each place where a header can be, from the plainest to the most doubtful."""
        lines = self._sample.lines
        first = next(filter(self._is_like_row, lines), self._rows[0])
        above = lines[: lines.index(first)]
        if self._options.header is False:
            return self._without_header(above)
        if header := self._header_among(above):
            return self._with_header(header, header.cells)
        if above and (headings := self._short_header(above[-1])):
            return self._with_header(above[-1], headings)
        if comment := self._commented_header(first):
            return self._with_commented_header(comment, above)
        self._refuse_misfit_for_given_header(above)
        if self._is_header_with_numbers(first):
            return self._with_header(first, first.cells)
        return self._without_header(above)

    def _refuse_misfit_for_given_header(self, above: list[Line]) -> None:
        """With --header, a line of names of the wrong width must not be passed over for the first example."""
        if not self._options.header or not above:
            return
        last = above[-1]
        if last.filled_width > 1 and not self._is_prose(last):
            raise self._misfit_header(last)

    # ---- What a line looks like

    def _is_like_row(self, line: Line) -> bool:
        """Whether a line has a number where the rows do, or nothing but missing values beside a row's label."""
        if not fits(line, self._width):
            return False
        contents = [line.contents[column] for column in self._number_columns]
        if Content.NUMBER in contents:
            return not self._is_note_above_header(line)
        if self._shares_label(line) and Meaning.LABEL not in meanings(line.cells):
            return True
        written = [column for column in self._number_columns if line.cells[column]]
        missing = [column for column in written if line.contents[column] is Content.MISSING]
        return 2 * len(missing) > len(written)

    def _is_row_with_other_delimiter(self, line: Line) -> bool:
        """Such as `1.5 2.5 cat` above rows with commas: by their delimiter it is one text, as a title is."""
        if not self._number_columns or line.filled_width == self._width:
            return False
        others = [Line(line.span, delimiter) for delimiter in DELIMITERS if delimiter != self._sample.delimiter]
        return any(
            all(other.contents[column] is Content.NUMBER for column in self._number_columns)
            for other in others
            if other.filled_width == self._width
        )

    def _is_note_above_header(self, line: Line) -> bool:
        """Such as `Year,2020,,` in a sheet: mostly padding, with a row of names to follow."""
        if line.filled_width == self._width or line.contents[0] is not Content.WORD or self._shares_label(line):
            return False
        later = self._sample.lines[self._sample.lines.index(line) + 1 :]
        following = next((other for other in later if other.filled_width == self._width), None)
        return following is not None and not following.has_number and not self._shares_label(following)

    def _shares_label(self, line: Line) -> bool:
        """Whether a text of the line recurs in its column, which a heading does not."""
        columns = [column for column in self._text_columns if column < len(line.cells) and line.cells[column]]
        others = [row for row in self._body if row is not line]
        return any(row.cells[column] == line.cells[column] for column in columns for row in others)

    def _has_known_heading(self, line: Line) -> bool:
        if any(meaning is not Meaning.NOTHING for meaning in meanings(line.cells)):
            return True
        return self._has_models_names(line)

    def _has_models_names(self, line: Line) -> bool:
        names = set(self._options.feature_names)
        return bool(names) and names <= set(map(unprotected, line.cells))

    def _is_prose(self, line: Line) -> bool:
        """Whether the line's separators may be those of a sentence."""
        if self._sample.delimiter == BLANKS:
            return True
        spaced = self._sample.delimiter + " "
        return spaced in line.text and spaced not in self._rows[0].text

    # ---- Where the header is

    def _header_among(self, lines: list[Line]) -> Line | None:
        """Of lines without numbers, the one that names the columns."""

        def merit(line: Line) -> _Merit:
            # The first heading may be empty, above row names.
            is_full = all(line.cells[1 : self._width])
            # Titles come before the header, and units after it.
            if self._is_prose(line):
                return _Merit(is_tabular=False, has_known_heading=False, is_full=is_full, rank=line.span.start)
            is_known = self._has_known_heading(line)
            return _Merit(is_tabular=True, has_known_heading=is_known, is_full=is_full, rank=-line.span.start)

        return max(filter(self._may_be_header, lines), key=merit, default=None)

    def _may_be_header(self, line: Line) -> bool:
        if len(line.cells) < self._width:
            return False
        if any(line.contents[column] is Content.NUMBER for column in self._number_columns):
            return False
        # A column that is empty in every row may still have its heading.
        if line.filled_width > max(len(row.cells) for row in self._rows):
            return False
        is_padded_title = line.filled_width == 1 and self._width > 1
        return not is_padded_title and not line.declares_delimiter

    def _short_header(self, line: Line) -> list[str] | None:
        """R, and pandas when it prints, put no heading above the row names."""
        if len(line.cells) == self._width - 1 and not line.has_number and self._has_row_names(line):
            return ["", *line.cells]
        return None

    def _has_row_names(self, header: Line) -> bool:
        """Whether the first column names the rows, so that a header may lack one heading."""
        names = [row.cells[0] for row in self._rows]
        if len(set(names)) < len(names):
            return False
        is_quoted_alone = _QUOTED_ROW_NAME.match(self._rows[0].text) is not None
        if self._options.header or (is_quoted_alone and header.text.startswith('"')):
            return True
        is_aligned = header.text.startswith(" ") or not self._is_prose(header) or self._has_known_heading(header)
        return is_aligned and numbered_header.counts_up(names)

    def _commented_header(self, first: Line) -> Line | None:
        """NumPy's `savetxt` writes the header as a comment."""
        line = self._comment_above(first)
        if line is None or line.filled_width != self._width or line.has_number:
            return None
        # In `#,a,b` the # is the heading of the row numbers.
        if not line.cells[0]:
            line.cells[0] = "#"
        is_sure = self._options.header or self._has_known_heading(line)
        is_tabular = self._width > 1 and not self._is_prose(line)
        return line if is_sure or is_tabular else None

    def _comment_above(self, row: Line) -> Line | None:
        """The line just above a row without its #, if it has one. The sample leaves such lines out."""
        source = self._sample.source
        before = list(filled_lines(source, source.start, row.span.start))
        if not before or not is_hashed(before[-1].text):
            return None
        span = before[-1]
        opener = _COMMENT_OPENER.match(source.data, span.start, span.end)
        assert opener is not None
        return Line(Span(source, opener.end(), span.end), self._sample.delimiter)

    def _is_header_with_numbers(self, line: Line) -> bool:
        """Whether a line that is like a row is the header all the same."""
        if self._options.header or self._has_models_names(line):
            return True
        if self._shares_label(line):
            return False
        below = [row for row in self._rows if row.span.start > line.span.start]
        if self._names_a_column(line, below):
            return True
        contents = [line.contents[column] for column in self._number_columns]
        if contents.count(Content.WORD) >= max(1, contents.count(Content.NUMBER)):
            message = "this row has words above columns of numbers: it may be the header, or a faulty example"
            raise Refusal(Code.HEADER_ROW, line.span.whole_line, message, HEADER_HELP)
        verdict = numbered_header.judge(line, below, self._number_columns)
        if verdict is numbered_header.Verdict.EITHER:
            message = "this row may be an example, or a header that names the columns by numbers"
            raise Refusal(Code.NUMBERED_HEADER, line.span.whole_line, message, HEADER_HELP)
        return verdict is numbered_header.Verdict.HEADER

    def _names_a_column(self, line: Line, below: Sequence[Line]) -> bool:
        """Whether `label`, `id` or the like stands above a column, where it cannot be a class of that column."""
        for column, meaning in enumerate(meanings(line.cells[: self._width])):
            if meaning is Meaning.NOTHING or not below:
                continue
            if column in self._number_columns or line.cells[column].lower() in _NEVER_A_CLASS:
                return True
        return False

    # ---- The titles and the units around it

    def _with_commented_header(self, comment: Line, above: list[Line]) -> Top:
        before = [line for line in above if line.span.start < comment.span.start]
        return Top(self._column_names(comment.cells), header=comment, titles=self._without_header(before).titles)

    def _with_header(self, header: Line, headings: list[str]) -> Top:
        lines = self._sample.lines
        place = lines.index(header)
        titles = lines[:place]
        for title in titles:
            if Content.WORD not in title.contents and title.filled_width > 1:
                message = "this row of values stands above the header"
                raise Refusal(Code.HEADER_ROW, title.span.whole_line, message, "move it down, or delete it")
        units = [line for line in lines[place + 1 : place + 2] if self._is_units(line)]
        return Top(self._column_names(headings), header=header, titles=titles, units=units)

    def _column_names(self, headings: list[str]) -> list[str]:
        """The names of the columns, less the empty cells that a spreadsheet pads the line with."""
        names = [unprotected(heading) for heading in headings]
        while len(names) > self._width and not names[-1]:
            names.pop()
        return names

    def _is_units(self, line: Line) -> bool:
        """Whether the line under the header cannot be an example: it has no number, and no label or only brackets."""
        if line.has_number or not fits(line, self._width):
            return False
        if all(_UNIT.fullmatch(cell) for cell in line.cells):
            return bool(re.search(r"[(\[]", line.text)) or self._lacks_label(line)
        return Content.WORD in line.contents and self._lacks_label(line)

    def _lacks_label(self, line: Line) -> bool:
        return bool(self._text_columns) and not any(line.cells[column] for column in self._text_columns)

    def _without_header(self, above: list[Line]) -> Top:
        """The titles end at the first line that can be taken for a row, which then gets its error."""
        titles = []
        for line in above:
            if not self._is_title(line):
                break
            titles.append(line)
        if titles and self._options.header is None and self._is_like_header(titles[-1]):
            raise self._misfit_header(titles[-1])
        return Top(titles=titles)

    def _is_title(self, line: Line) -> bool:
        if line.declares_delimiter:
            return True
        if self._is_row_with_other_delimiter(line):
            message = "this line has another separator than the rows below it: it may be an example, or a title"
            help = "give it the separator of the other rows, or make a title a comment with #"
            raise Refusal(Code.HEADER_ROW, line.span.whole_line, message, help)
        if self._shares_label(line) or line.filled_width == self._width or Content.WORD not in line.contents:
            return False
        numbers = line.contents.count(Content.NUMBER)
        # A sentence may mention a year or a count.
        if self._is_prose(line):
            return 2 * numbers < line.filled_width
        return not numbers

    def _is_like_header(self, line: Line) -> bool:
        """For a line that has more or fewer fields than the rows."""
        if line.filled_width < 2 or line.has_number:
            return False
        names_label = Meaning.LABEL in meanings(line.cells) and abs(line.filled_width - self._width) == 1
        return names_label or self._has_models_names(line) or not self._is_prose(line)

    def _misfit_header(self, line: Line) -> Refusal:
        message = (
            f"this line has {counted(line.filled_width, 'field')} and the rows have {self._width:,}: "
            "it may be a title, or a header that does not fit"
        )
        help = "give each column its heading, or make a title a comment with #"
        if not line.has_number and not self._options.header:
            help = "give each column its heading; --no-header (header=False) passes over a title"
        if line.filled_width == self._width - 1 and not self._options.header:
            help += ", and --header takes the first column for row names"
        return Refusal(Code.HEADER_ROW, line.span.whole_line, message, help)
