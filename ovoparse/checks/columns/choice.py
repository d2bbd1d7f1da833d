"""Chooses a table's label column and its features, by the options, the model's names and the headings."""

from collections.abc import Sequence

from ovoparse.checks.columns.headings import Meaning
from ovoparse.checks.columns.index import ColumnIndex, Kind, listed_briefly
from ovoparse.checks.columns.refusal import Refusal
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Code, Span
from ovoparse.diagnostics.wording import counted, quote
from ovoparse.light_dataclass import light_dataclass

NO_LABEL = "none"
LABEL_HELP = "name it with --label-column NAME, NUMBER or none (label_column=)"
SKIP_HELP = "leave columns out with --skip-columns (skip_columns=), or name the features with --columns (columns=)"


@light_dataclass
class Choice:
    """Columns count from 0. `skipped` has the words for each column that is neither a feature nor the label."""

    features: tuple[int, ...]
    label: int | None
    skipped: dict[int, str]


def choose_columns(headings: list[str], kinds: list[Kind], options: Options, span: Span) -> Choice:
    """`span` is the header or the first row, where a refusal points."""
    table = ColumnIndex(headings, kinds, span, allow_nan=options.allow_nan)
    return Chooser(table, options).choose()


class Chooser:
    def __init__(self, table: ColumnIndex, options: Options) -> None:
        self._table = table
        self._options = options

    def choose(self) -> Choice:
        """What the options and the model say comes first. The headings and the contents settle the rest."""
        options = self._options
        unwanted = set(self._table.resolve_all(options.skip_columns, "--skip-columns"))
        label = self._given_label()
        features = self._given_features()
        self._refuse_overlap(features or [], label, unwanted)
        taken = {*unwanted, label, *(features or ())}
        free = [column for column in self._table.columns if column not in taken]
        if options.label_column is None:
            label = self._find_label(free, features_are_known=features is not None)
        if features is None:
            features = self._remaining_features([column for column in free if column != label], label)
        return Choice(tuple(features), label, skipped=self._skipped(used={*features, label}))

    def _skipped(self, used: set[int | None]) -> dict[int, str]:
        return {column: self._table.in_words(column) for column in self._table.columns if column not in used}

    # ---- What the options and the model say

    def _given_label(self) -> int | None:
        wanted = self._options.label_column
        # A column may really be headed "none".
        if wanted is None or (wanted == NO_LABEL and wanted not in self._table.headings):
            return None
        column = self._table.resolve(wanted, "--label-column", code=Code.LABEL_COLUMN)
        is_counted_from_left = not self._table.named(wanted) and int(wanted) > 0
        if self._table.has_row_names and is_counted_from_left:
            return self._label_beside_row_names(column)
        return column

    def _label_beside_row_names(self, column: int) -> int:
        """The file has one column more than the data frame that it came from, so a number has two readings."""
        readings = [reading for reading in (column, column + 1) if 0 < reading < len(self._table.kinds)]
        if column == 0 and self._table.kinds[0] is Kind.TEXT:
            message = f"column 1 may be the row names, or {self._table.name(1)}"
            raise self._table.refusal(
                Code.LABEL_COLUMN, message, "give --label-column a name, or count from the end: -1"
            )
        likely = [reading for reading in readings if self._is_label_like(reading)] or readings
        if len(likely) == 1:
            return likely[0]
        with_names, without_names = map(self._table.name, readings)
        message = f"column {column + 1} is {with_names} if the row names count, and {without_names} if not"
        raise self._table.refusal(Code.LABEL_COLUMN, message, "give --label-column its name, or count from the end: -1")

    def _is_label_like(self, column: int) -> bool:
        return self._table.kinds[column] is Kind.TEXT or self._table.meanings[column] in (
            Meaning.LABEL,
            Meaning.LIKELY_LABEL,
        )

    def _given_features(self) -> list[int] | None:
        """The features that the options or the model name, in the model's order."""
        names = self._options.feature_names if self._table.has_header else ()
        if self._options.columns is not None:
            chosen = self._table.resolve_all(self._options.columns, "--columns")
            return self._in_models_order(chosen, names)
        if not names:
            return None
        if len(set(names)) < len(names):
            return self._repeated_names(names)
        if missing := [name for name in names if not self._table.named(name)]:
            raise self._missing_names(missing)
        return [self._table.resolve(name, "the model") for name in names]

    def _in_models_order(self, chosen: list[int], names: Sequence[str]) -> list[int]:
        """Columns that have just the model's names are matched by name. Any others keep the user's order."""
        by_heading = {self._table.headings[column]: column for column in chosen}
        if len(by_heading) == len(chosen) == len(names) and by_heading.keys() == set(names):
            return [by_heading[name] for name in names]
        return chosen

    def _repeated_names(self, names: Sequence[str]) -> list[int]:
        """Names that repeat can only be matched in their order."""
        wanted = set(names)
        columns = [column for column in self._table.columns if self._table.headings[column] in wanted]
        if [self._table.headings[column] for column in columns] != list(names):
            raise self._table.refusal(
                Code.TABLE_COLUMNS, "the header does not have the model's names in order", SKIP_HELP
            )
        return columns

    def _missing_names(self, missing: list[str]) -> Refusal:
        names = listed_briefly([quote(name) for name in missing])
        message = f"the header lacks {counted(len(missing), 'feature')} of the model: {names}"
        help = "rename the columns, or list them in the model's order with --columns (columns=)"
        return self._table.refusal(Code.TABLE_COLUMNS, message, help)

    def _refuse_overlap(self, features: list[int], label: int | None, unwanted: set[int]) -> None:
        seen: dict[int, str] = dict.fromkeys(unwanted, "skipped")
        uses = [(column, "a feature") for column in features]
        if label is not None:
            uses.append((label, "the label"))
        for column, use in uses:
            if column in seen:
                message = f"column {self._table.name(column)} is both {seen[column]} and {use}"
                if seen[column] == use:
                    message = f"column {self._table.name(column)} is listed twice"
                help = "give it to only one of --columns, --skip-columns and --label-column, and only once"
                raise self._table.refusal(Code.TABLE_COLUMNS, message, help)
            seen[column] = use

    # ---- What the table itself says

    def _find_label(self, free: list[int], *, features_are_known: bool) -> int | None:
        texts = self._table.of_kind(free, Kind.TEXT)
        plain = self._table.with_meaning(free, Meaning.LABEL)
        likely = sorted(
            {*self._table.with_meaning(free, Meaning.LIKELY_LABEL), *self._table.with_meaning(texts, Meaning.NOTHING)}
        )
        # The strongest evidence that there is decides. A column of names may be of the examples, so it comes last.
        candidates = plain or likely or self._table.with_meaning(texts, Meaning.NAME)
        if len(candidates) > 1 and not features_are_known:
            candidates = self._narrowed(candidates, free)
        if len(candidates) > 1:
            which = self._table.names(candidates)
            message = f"the label column is ambiguous: columns {which} could each be it"
            raise self._table.refusal(Code.LABEL_COLUMN, message, f"{LABEL_HELP}; --skip-columns leaves others out")
        return candidates[0] if candidates else None

    def _narrowed(self, candidates: list[int], free: list[int]) -> list[int]:
        """A `y` beside a column of class names is a feature if the model needs it as one."""
        no_ids = [column for column in free if self._table.meanings[column] is not Meaning.ID]
        numbers = self._table.other_than(no_ids, Kind.TEXT)
        texts = self._table.of_kind(candidates, Kind.TEXT)
        if texts and self._fits_model(len(numbers)) and not self._table.with_meaning(numbers, Meaning.LABEL):
            return texts
        return candidates

    def _remaining_features(self, rest: list[int], label: int | None) -> list[int]:
        ids = self._table.with_meaning(rest, Meaning.ID)
        described = [*self._table.with_meaning(rest, Meaning.NAME), *self._table.with_meaning(rest, Meaning.NOTE)]
        # Numbers under a heading such as `name` or `note` may well be a feature.
        left_out = {*ids, *self._table.other_than(described, Kind.NUMBERS)}
        others = [column for column in rest if column not in left_out]
        texts = self._table.of_kind(others, Kind.TEXT)
        features = self._table.other_than(others, Kind.TEXT)
        if self._options.label_column != NO_LABEL and not self._fits_model(len(features)):
            self._refuse_second_label(features)
        # Other text may be a feature that was never encoded, unless the model has no room for it.
        if texts and not self._fits_model(len(features)):
            which = self._table.names(texts)
            message = f"features must be numbers, but there is text in column {which}"
            raise self._table.refusal(Code.TABLE_COLUMNS, message, f"{SKIP_HELP}; --label-column names the label")
        self._check_against_model(features, label, ids)
        if not features:
            raise self._table.refusal(Code.TABLE_COLUMNS, "no column is left to be a feature", SKIP_HELP)
        return features

    def _refuse_second_label(self, features: list[int]) -> None:
        named = self._table.with_meaning(features, Meaning.LABEL)
        if named:
            message = f"column {self._table.name(named[0])} is named like a label, but another column is the label"
            raise self._table.refusal(Code.TABLE_COLUMNS, message, SKIP_HELP)

    def _check_against_model(self, features: list[int], label: int | None, ids: list[int]) -> None:
        """Explains the wrong widths that turn on the label or an id. The table's checker reports the others."""
        due = self._options.nb_ins
        if due is None:
            return
        is_label_found = self._options.label_column is None
        if is_label_found and label is None and len(features) == due + 1:
            message = f"the label column is ambiguous: all {len(features):,} are numeric, and the model takes {due:,}"
            help = f"{LABEL_HELP}, or leave an id out with --skip-columns"
            raise self._table.refusal(Code.LABEL_COLUMN, message, help)
        # These were kept from the features for their headings alone.
        withheld = list(ids)
        if is_label_found and label is not None:
            withheld.append(label)
        withheld = self._table.of_kind(withheld, Kind.NUMBERS)
        if len(features) < due <= len(features) + len(withheld):
            raise self._too_few_features(len(features), due, withheld, has_label=label in withheld)

    def _too_few_features(self, found: int, due: int, withheld: list[int], *, has_label: bool) -> Refusal:
        which = self._table.names(sorted(withheld))
        message = (
            f"the model takes {counted(due, 'feature')}, but the table has {found:,} besides {which}, "
            "by its heading a label or an id"
        )
        help = "if no column is missing, name the features with --columns (columns=)"
        if has_label:
            help += ", or give --label-column none"
        return self._table.refusal(Code.LABEL_COLUMN, message, help)

    def _fits_model(self, count: int) -> bool:
        return count == self._options.nb_ins
