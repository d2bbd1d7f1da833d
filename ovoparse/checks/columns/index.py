"""A table's columns: what each holds, what its heading means, and which one a name or a number stands for."""

import re
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto

from ovoparse.checks.columns.headings import Meaning, meanings
from ovoparse.checks.columns.refusal import Refusal
from ovoparse.diagnostics import Code, Span
from ovoparse.diagnostics.wording import listed, nearest, quote

_NUMBER = re.compile(r"-?[0-9]{1,9}")
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_MOST_LISTED = 8
"""A message names no more columns than this, since a table can have thousands."""


class Kind(Enum):
    NUMBERS = auto()
    TEXT = auto()
    EMPTY = auto()


class ColumnIndex:
    """Columns count from 0 here. Users count them from 1, or from the end with negative numbers."""

    def __init__(self, headings: list[str], kinds: list[Kind], span: Span, *, allow_nan: bool) -> None:
        self.has_header = bool(headings)
        self.headings = headings or [""] * len(kinds)
        self.kinds = kinds
        self._span = span
        self._by_heading: dict[str, list[int]] = defaultdict(list)
        self._by_folded_heading: dict[str, list[int]] = defaultdict(list)
        for column, heading in enumerate(self.headings):
            self._by_heading[heading].append(column)
            self._by_folded_heading[heading.casefold()].append(column)
        self.columns = [column for column in range(len(kinds)) if not self._is_margin(column, allow_nan=allow_nan)]
        """All but the margins."""
        # pandas and R leave the heading above the row names empty.
        self.has_row_names = self.has_header and not headings[0] and kinds[0] is not Kind.EMPTY and len(kinds) > 1
        self.meanings = self._find_meanings()

    def _is_margin(self, column: int, *, allow_nan: bool) -> bool:
        """Whether it is only the space left of the table, or a gap in it."""
        if self.kinds[column] is not Kind.EMPTY:
            return False
        if self.has_header:
            return not self.headings[column]
        # Where values may be missing, an empty column can be a feature.
        return not allow_nan and all(kind is Kind.EMPTY for kind in self.kinds[:column])

    def _find_meanings(self) -> list[Meaning]:
        found = [Meaning.NOTHING] * len(self.kinds)
        headings = [self.headings[column] for column in self.columns]
        for column, meaning in zip(self.columns, meanings(headings), strict=True):
            found[column] = meaning
        if self.has_row_names:
            found[0] = Meaning.ID
        return found

    def with_meaning(self, columns: list[int], meaning: Meaning) -> list[int]:
        return [column for column in columns if self.meanings[column] is meaning]

    def of_kind(self, columns: list[int], kind: Kind) -> list[int]:
        return [column for column in columns if self.kinds[column] is kind]

    def other_than(self, columns: list[int], kind: Kind) -> list[int]:
        return [column for column in columns if self.kinds[column] is not kind]

    # ---- From the user's words to columns

    def named(self, wanted: str | int) -> list[int]:
        """The columns with this heading, or else with it in another letter case."""
        if not isinstance(wanted, str) or not wanted:
            return []
        return self._by_heading.get(wanted) or self._by_folded_heading.get(wanted.casefold(), [])

    def resolve_all(self, wanted: Sequence[str | int], option: str) -> list[int]:
        """The columns of headings, numbers and ranges such as `2-5`. A heading comes before a range."""
        columns: list[int] = []
        for item in wanted:
            ends = None if self.named(item) else _RANGE.fullmatch(str(item))
            if ends and int(ends[1]) <= int(ends[2]):
                first, last = (self.resolve(int(end), option) for end in ends.groups())
                columns += range(first, last + 1)
            else:
                columns.append(self.resolve(item, option))
        return columns

    def resolve(self, wanted: str | int, option: str, code: Code = Code.TABLE_COLUMNS) -> int:
        """The column with that heading, or else with that number."""
        named = self.named(wanted)
        if len(named) > 1:
            numbers = listed_briefly([str(column + 1) for column in named])
            message = f"{option} names {quote(str(wanted))}, which heads columns {numbers}"
            raise self.refusal(code, message, "give --columns, --skip-columns or --label-column a column's number")
        if named:
            return named[0]
        width = len(self.kinds)
        number = int(wanted) if _NUMBER.fullmatch(str(wanted)) else 0
        if 0 < number <= width:
            return number - 1
        if -width <= number < 0:
            return width + number
        raise self._no_such_column(str(wanted), option, code)

    def _no_such_column(self, wanted: str, option: str, code: Code) -> Refusal:
        has = "there is no header"
        if self.has_header:
            has = f"the header has {listed_briefly([quote(heading) for heading in self.headings])}"
        message = f"there is no column {quote(wanted)}: {has}, and columns count from 1 to {len(self.kinds):,}"
        help = f"give {option} a heading or a column's number"
        if close := nearest(wanted, filter(None, self.headings)):
            help += f"; did you mean {quote(close)}?"
        return self.refusal(code, message, help)

    # ---- From columns to words

    def names(self, columns: Sequence[int]) -> str:
        return listed_briefly([self.name(column) for column in columns])

    def name(self, column: int) -> str:
        heading = self.headings[column]
        return quote(heading) if heading else str(column + 1)

    def in_words(self, column: int) -> str:
        if column == 0 and self.has_row_names:
            return "the row names"
        return f"the column {self.name(column)}"

    def refusal(self, code: Code, message: str, help: str) -> Refusal:
        return Refusal(code, self._span, message, help)


def listed_briefly(names: list[str]) -> str:
    if len(names) > _MOST_LISTED:
        names = [*names[:_MOST_LISTED], f"{len(names) - _MOST_LISTED:,} more"]
    return listed(names, "and")
