"""Chooses a table's label column and its features, by the options, the model's names and the headings."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ovoparse.checks.options import Options
from ovoparse.diagnostics import Code, Span
from ovoparse.diagnostics.wording import counted, listed, nearest, quote
from ovoparse.formats.csv.headings import Meaning, meanings
from ovoparse.formats.csv.refusal import Refusal
from ovoparse.formats.csv.shape import Kind
from ovoparse.light_dataclass import light_dataclass

NO_LABEL = "none"
_LABEL_HELP = "name it with --label-column NAME, NUMBER or none (label_column=)"
_SKIP_HELP = "leave columns out with --skip-columns (skip_columns=), or name the features with --columns (columns=)"
_NUMBER = re.compile(r"-?[0-9]{1,9}")
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_MOST_LISTED = 8


@light_dataclass
class Choice:
    """Columns count from 0. `skipped` has the words for each column that is neither a feature nor the label."""

    features: tuple[int, ...]
    label: int | None
    skipped: dict[int, str]


def choose_columns(headings: list[str], kinds: list[Kind], options: Options, span: Span) -> Choice:
    """`span` is the header or the first row, where a refusal points."""
    return _Chooser(headings, kinds, options, span).choose()


class _Chooser:
    def __init__(self, headings: list[str], kinds: list[Kind], options: Options, span: Span) -> None:
        self._has_header = bool(headings)
        self._headings = headings or [""] * len(kinds)
        self._kinds = kinds
        self._options = options
        self._span = span
        self._by_heading = defaultdict(list)
        self._by_folded_heading = defaultdict(list)
        for column, heading in enumerate(self._headings):
            self._by_heading[heading].append(column)
            self._by_folded_heading[heading.casefold()].append(column)
        # A margin left of the table, or a gap in it, is no column.
        self._columns = [
            column for column, kind in enumerate(kinds) if kind is not Kind.EMPTY or not self._is_margin(column)
        ]
        self._meanings = [Meaning.NOTHING] * len(kinds)
        for column, meaning in zip(self._columns, meanings([self._headings[c] for c in self._columns]), strict=True):
            self._meanings[column] = meaning
        self._has_row_names = self._has_header and not headings[0] and kinds[0] is not Kind.EMPTY and len(kinds) > 1
        if self._has_row_names:
            self._meanings[0] = Meaning.ID

    def _is_margin(self, column: int) -> bool:
        if self._has_header:
            return not self._headings[column]
        return not self._options.allow_nan and all(kind is Kind.EMPTY for kind in self._kinds[:column])

    def choose(self) -> Choice:
        options = self._options
        unwanted = set(self._resolve_all(options.skip_columns, "--skip-columns"))
        label = self._given_label()
        features = self._given_features()
        self._refuse_overlap(features or [], label, unwanted)
        taken = {*unwanted, label, *(features or ())}
        free = [column for column in self._columns if column not in taken]
        if options.label_column is None:
            label = self._find_label(free, features_are_known=features is not None)
        if features is None:
            features = self._remaining_features([column for column in free if column != label], label)
        used = {*features, label}
        skipped = {column: self._in_words(column) for column in self._columns if column not in used}
        return Choice(tuple(features), label, skipped)

    def _given_label(self) -> int | None:
        wanted = self._options.label_column
        if wanted is None or (wanted == NO_LABEL and wanted not in self._by_heading):
            return None
        column = self._resolve(wanted, "--label-column", code=Code.LABEL_COLUMN)
        is_counted_from_left = not self._named(wanted) and int(wanted) > 0
        if self._has_row_names and is_counted_from_left:
            return self._label_beside_row_names(column)
        return column

    def _label_beside_row_names(self, column: int) -> int:
        """The file has one column more than the data frame that it came from, so a number has two readings."""
        readings = [reading for reading in (column, column + 1) if 0 < reading < len(self._kinds)]
        if column == 0 and self._kinds[0] is Kind.TEXT:
            message = f"column 1 may be the row names, or {self._name(1)}"
            raise self._refusal(Code.LABEL_COLUMN, message, "give --label-column a name, or count from the end: -1")
        likely = [reading for reading in readings if self._is_label_like(reading)] or readings
        if len(likely) == 1:
            return likely[0]
        with_names, without_names = map(self._name, readings)
        message = f"column {column + 1} is {with_names} if the row names count, and {without_names} if not"
        raise self._refusal(Code.LABEL_COLUMN, message, "give --label-column its name, or count from the end: -1")

    def _is_label_like(self, column: int) -> bool:
        return self._kinds[column] is Kind.TEXT or self._meanings[column] in (Meaning.LABEL, Meaning.LIKELY_LABEL)

    def _given_features(self) -> list[int] | None:
        """The features that the options or the model name, in the model's order."""
        names = self._options.feature_names if self._has_header else ()
        if self._options.columns is not None:
            chosen = self._resolve_all(self._options.columns, "--columns")
            by_heading = {self._headings[column]: column for column in chosen}
            if len(by_heading) == len(chosen) == len(names) and by_heading.keys() == set(names):
                return [by_heading[name] for name in names]
            return chosen
        if not names:
            return None
        if len(set(names)) < len(names):
            return self._repeated_names(names)
        if missing := [name for name in names if not self._named(name)]:
            raise self._missing_names(missing)
        return [self._resolve(name, "the model") for name in names]

    def _repeated_names(self, names: Sequence[str]) -> list[int]:
        """Names that repeat can only be matched in their order."""
        wanted = set(names)
        columns = [column for column in self._columns if self._headings[column] in wanted]
        if [self._headings[column] for column in columns] != list(names):
            raise self._refusal(Code.TABLE_COLUMNS, "the header does not have the model's names in order", _SKIP_HELP)
        return columns

    def _missing_names(self, missing: list[str]) -> Refusal:
        names = _some([quote(name) for name in missing])
        message = f"the header lacks {counted(len(missing), 'feature')} of the model: {names}"
        help = "rename the columns, or list them in the model's order with --columns (columns=)"
        return self._refusal(Code.TABLE_COLUMNS, message, help)

    def _refuse_overlap(self, features: list[int], label: int | None, unwanted: set[int]) -> None:
        seen: dict[int, str] = dict.fromkeys(unwanted, "skipped")
        uses = [(column, "a feature") for column in features]
        if label is not None:
            uses.append((label, "the label"))
        for column, use in uses:
            if column in seen:
                message = f"column {self._name(column)} is both {seen[column]} and {use}"
                if seen[column] == use:
                    message = f"column {self._name(column)} is listed twice"
                help = "give it to only one of --columns, --skip-columns and --label-column, and only once"
                raise self._refusal(Code.TABLE_COLUMNS, message, help)
            seen[column] = use

    def _find_label(self, free: list[int], *, features_are_known: bool) -> int | None:
        texts = [column for column in free if self._kinds[column] is Kind.TEXT]
        plain = self._meaning(free, Meaning.LABEL)
        likely = sorted({*self._meaning(free, Meaning.LIKELY_LABEL), *self._meaning(texts, Meaning.NOTHING)})
        candidates = plain or likely or self._meaning(texts, Meaning.NAME)
        if len(candidates) > 1 and not features_are_known:
            candidates = self._narrowed(candidates, free)
        if len(candidates) > 1:
            which = _some([self._name(column) for column in candidates])
            message = f"the label column is ambiguous: columns {which} could each be it"
            raise self._refusal(Code.LABEL_COLUMN, message, f"{_LABEL_HELP}; --skip-columns leaves others out")
        return candidates[0] if candidates else None

    def _narrowed(self, candidates: list[int], free: list[int]) -> list[int]:
        """A `y` beside a column of class names is a feature if the model needs it as one."""
        numbers = [c for c in free if self._kinds[c] is not Kind.TEXT and self._meanings[c] is not Meaning.ID]
        texts = [column for column in candidates if self._kinds[column] is Kind.TEXT]
        if texts and self._fits_model(len(numbers)) and not self._meaning(numbers, Meaning.LABEL):
            return texts
        return candidates

    def _remaining_features(self, rest: list[int], label: int | None) -> list[int]:
        ids = self._meaning(rest, Meaning.ID)
        described = [*self._meaning(rest, Meaning.NAME), *self._meaning(rest, Meaning.NOTE)]
        left_out = {*ids, *(column for column in described if self._kinds[column] is not Kind.NUMBERS)}
        others = [column for column in rest if column not in left_out]
        texts = [column for column in others if self._kinds[column] is Kind.TEXT]
        features = [column for column in others if self._kinds[column] is not Kind.TEXT]
        if self._options.label_column != NO_LABEL and not self._fits_model(len(features)):
            self._refuse_second_label(features)
        # Other text may be a feature that was never encoded, unless the model has no room for it.
        if texts and not self._fits_model(len(features)):
            which = _some([self._name(column) for column in texts])
            message = f"features must be numbers, but there is text in column {which}"
            raise self._refusal(Code.TABLE_COLUMNS, message, f"{_SKIP_HELP}; --label-column names the label")
        self._check_against_model(features, label, ids)
        if not features:
            raise self._refusal(Code.TABLE_COLUMNS, "no column is left to be a feature", _SKIP_HELP)
        return features

    def _refuse_second_label(self, features: list[int]) -> None:
        named = self._meaning(features, Meaning.LABEL)
        if named:
            message = f"column {self._name(named[0])} is named like a label, but another column is the label"
            raise self._refusal(Code.TABLE_COLUMNS, message, _SKIP_HELP)

    def _check_against_model(self, features: list[int], label: int | None, ids: list[int]) -> None:
        """Explains the wrong widths that turn on the label or an id. The table's checker reports the others."""
        due = self._options.nb_ins
        if due is None:
            return
        is_label_found = self._options.label_column is None
        if is_label_found and label is None and len(features) == due + 1:
            message = f"the label column is ambiguous: all {len(features):,} are numeric, and the model takes {due:,}"
            raise self._refusal(Code.LABEL_COLUMN, message, f"{_LABEL_HELP}, or leave an id out with --skip-columns")
        withheld = [*ids, label] if is_label_found and label is not None else ids
        withheld = [column for column in withheld if self._kinds[column] is Kind.NUMBERS]
        if len(features) < due <= len(features) + len(withheld):
            which = _some([self._name(column) for column in sorted(withheld)])
            message = (
                f"the model takes {counted(due, 'feature')}, but the table has {len(features):,} besides {which}, "
                "by its heading a label or an id"
            )
            help = "if no column is missing, name the features with --columns (columns=)"
            if label in withheld:
                help += ", or give --label-column none"
            raise self._refusal(Code.LABEL_COLUMN, message, help)

    def _fits_model(self, count: int) -> bool:
        return count == self._options.nb_ins

    def _meaning(self, columns: list[int], meaning: Meaning) -> list[int]:
        return [column for column in columns if self._meanings[column] is meaning]

    def _named(self, wanted: str | int) -> list[int]:
        if not isinstance(wanted, str) or not wanted:
            return []
        return self._by_heading.get(wanted) or self._by_folded_heading.get(wanted.casefold(), [])

    def _resolve_all(self, wanted: Sequence[str | int], option: str) -> list[int]:
        columns: list[int] = []
        for item in wanted:
            ends = None if self._named(item) else _RANGE.fullmatch(str(item))
            if ends and int(ends[1]) <= int(ends[2]):
                first, last = (self._resolve(int(end), option) for end in ends.groups())
                columns += range(first, last + 1)
            else:
                columns.append(self._resolve(item, option))
        return columns

    def _resolve(self, wanted: str | int, option: str, code: str = Code.TABLE_COLUMNS) -> int:
        """The column with that heading, or else with that number."""
        named = self._named(wanted)
        if len(named) > 1:
            numbers = _some([str(column + 1) for column in named])
            message = f"{option} names {quote(str(wanted))}, which heads columns {numbers}"
            raise self._refusal(code, message, "give --columns, --skip-columns or --label-column a column's number")
        if named:
            return named[0]
        width = len(self._kinds)
        number = int(wanted) if _NUMBER.fullmatch(str(wanted)) else 0
        if 0 < number <= width:
            return number - 1
        if -width <= number < 0:
            return width + number
        raise self._no_such_column(str(wanted), option, code)

    def _no_such_column(self, wanted: str, option: str, code: str) -> Refusal:
        has = "there is no header"
        if self._has_header:
            has = f"the header has {_some([quote(heading) for heading in self._headings])}"
        message = f"there is no column {quote(wanted)}: {has}, and columns count from 1 to {len(self._kinds):,}"
        help = f"give {option} a heading or a column's number"
        if close := nearest(wanted, filter(None, self._headings)):
            help += f"; did you mean {quote(close)}?"
        return self._refusal(code, message, help)

    def _name(self, column: int) -> str:
        heading = self._headings[column]
        return quote(heading) if heading else str(column + 1)

    def _in_words(self, column: int) -> str:
        if column == 0 and self._has_row_names:
            return "the row names"
        return f"the column {self._name(column)}"

    def _refusal(self, code: str, message: str, help: str) -> Refusal:
        return Refusal(code, self._span, message, help)


def _some(names: list[str]) -> str:
    if len(names) > _MOST_LISTED:
        names = [*names[:_MOST_LISTED], f"{len(names) - _MOST_LISTED:,} more"]
    return listed(names, "and")
