"""Chooses the label and the features among declared columns. It is as for any table, but the label is the last."""

from ovoparse.ast.columns import ColumnHeader, ColumnNode
from ovoparse.ast.vocabulary import ColumnKind
from ovoparse.checks.columns.choice import LABEL_HELP, SKIP_HELP, Choice, Chooser
from ovoparse.checks.columns.headings import Meaning
from ovoparse.checks.columns.index import ColumnIndex, Kind
from ovoparse.checks.columns.refusal import Refusal
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Code
from ovoparse.diagnostics.wording import counted
from ovoparse.model.labels import as_number


def choose_declared(header: ColumnHeader, options: Options) -> Choice:
    """Raises `Refusal`."""
    columns = header.columns
    headings = [column.name.text for column in columns]
    kinds = [Kind.NUMBERS if column.kind == ColumnKind.NUMERIC else Kind.TEXT for column in columns]
    table = ColumnIndex(headings if any(headings) else [], kinds, columns[-1].name.span, allow_nan=options.allow_nan)
    return _DeclaredChooser(table, options, columns).choose()


def has_numerals(column: ColumnNode) -> bool:
    """Whether it is nominal with values such as 0 and 1, which the user may take for numbers."""
    return column.kind == ColumnKind.NOMINAL and all(as_number(name.text) is not None for name in column.categories)


class _DeclaredChooser(Chooser):
    def __init__(self, table: ColumnIndex, options: Options, columns: tuple[ColumnNode, ...]) -> None:
        super().__init__(table, options)
        self._columns = columns

    def _given_features(self) -> list[int] | None:
        features = super()._given_features()
        texts = self._table.of_kind(features or [], Kind.TEXT)
        if words := [column for column in texts if not has_numerals(self._columns[column])]:
            raise self._not_numbers(words)
        return features

    def _find_label(self, free: list[int], *, features_are_known: bool) -> int | None:
        last = len(self._columns) - 1
        named = self._table.with_meaning(free, Meaning.LABEL)
        if last not in free:
            # The user or the model has another use for it.
            return named[0] if len(named) == 1 else None
        if not self._options.needs_numbers or last in named:
            return last
        name = self._table.name(last)
        if named:
            message = f"the label column is ambiguous: {name} is the last, but {self._table.name(named[0])} is named so"
            raise self._table.refusal(Code.LABEL_COLUMN, message, LABEL_HELP)
        if self._table.meanings[last] is Meaning.ID:
            message = f"the last column is usually the label, but {name} is named like an id"
            raise self._table.refusal(Code.LABEL_COLUMN, message, LABEL_HELP)
        return last

    def _remaining_features(self, rest: list[int], label: int | None) -> list[int]:
        ids = set(self._table.with_meaning(rest, Meaning.ID))
        others = [column for column in rest if column not in ids]
        if not self._options.needs_numbers:
            return self._table.of_kind(others, Kind.NUMBERS)
        texts = [column for column in self._table.of_kind(others, Kind.TEXT) if not self._only_describes(column)]
        if texts:
            raise self._not_numbers(texts)
        return super()._remaining_features(rest, label)

    def _only_describes(self, column: int) -> bool:
        is_free_text = self._columns[column].kind == ColumnKind.TEXT
        return is_free_text and self._table.meanings[column] in (Meaning.NAME, Meaning.NOTE)

    def _not_numbers(self, columns: list[int]) -> Refusal:
        verb = "is" if len(columns) == 1 else "are"
        message = f"features must be numbers, but {self._table.names(columns)} {verb} declared nominal or as text"
        help = f"{SKIP_HELP}; --label-column names the label"
        if any(has_numerals(self._columns[column]) for column in columns):
            help += "; a nominal column that --columns names is read as numbers, if its values are numbers"
        return Refusal(Code.TABLE_COLUMNS, self._columns[columns[0]].name.span, message, help)

    def _too_few_features(self, found: int, due: int, withheld: list[int], *, has_label: bool) -> Refusal:
        refusal = super()._too_few_features(found, due, withheld, has_label=has_label)
        if has_label and len(withheld) == 1:
            label = self._table.name(withheld[0])
            takes = counted(due, "feature")
            refusal.message = f"the model takes {takes}, but there are {found:,} besides {label}, taken for the label"
        return refusal
