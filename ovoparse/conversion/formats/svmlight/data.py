"""Data as SVMlight's sparse rows."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ovoparse.conversion import losses, names, sizes
from ovoparse.conversion.data.survey import Extra, Survey
from ovoparse.conversion.data.writing import DataFormat, Plan
from ovoparse.conversion.formats.svmlight.comments import comment_lines, with_comments
from ovoparse.conversion.options import WriteOptions
from ovoparse.diagnostics import Source
from ovoparse.formats.writers import svmlight, text
from ovoparse.model import Dataset
from ovoparse.model.matrix import values_of, widened

_OPENING_ROWS = 100
"""A reader knows the format by an index:value pair in the first rows, so one must stand within this many."""


class SvmlightData(DataFormat):
    name = "svmlight"
    suffixes = (".svmlight", ".libsvm", ".svm")
    takes_index_zero = True
    users_comment = losses.HASH_COMMENT
    label_rule = names.NUMBER
    takes_label_lists = True
    extras = (Extra.QID, Extra.SID, Extra.COST, Extra.COMMENT)
    keeps_comment_lines = True

    def index_base(self, survey: Survey, options: WriteOptions) -> int:
        return sizes.chosen_base(survey.index_base, options, self)

    def header(self, plan: Plan) -> bytes:
        lines = []
        if plan.index_base == 0:
            lines.append(svmlight.ZERO_BASED)
        if not plan.survey.nb_rows:
            lines.append(b"# no examples\n")
        return b"".join(lines)

    def rows(self, batch: Dataset, plan: Plan, *, is_first: bool) -> Iterator[bytes]:
        assert plan.index_base is not None
        batch = replace(batch, index_base=plan.index_base)
        if batch.qid is None and Extra.QID in plan.survey.extras:
            # As in a file that is read whole, rows without a qid among rows with one have the qid 0.
            batch = replace(batch, qid=np.zeros(len(batch), np.int64))
        if is_first and _must_show_width(batch, plan):
            yield from svmlight.rows(_first_row_showing_width(batch))
            batch = batch[1:]
        yield from svmlight.rows(batch)

    def with_comment_lines(self, rows: Iterable[bytes], source: Iterable[Source]) -> Iterator[bytes]:
        return with_comments(rows, comment_lines(source))


def _must_show_width(first_batch: Dataset, plan: Plan) -> bool:
    """Readers infer the width from the highest index, and the format from a pair in the first rows."""
    is_width_shown = plan.width == plan.survey.width and plan.survey.uses_last_column
    return not (is_width_shown and values_of(first_batch.features[:_OPENING_ROWS]).any())


def _first_row_showing_width(batch: Dataset) -> Dataset:
    """The first example, with a pair for the last feature even if its value is 0."""
    row = widened(text.stored(batch.features[:1]), max(batch.shape[1], 1))
    return replace(batch[:1], features=text.showing_width(text.stored(row)))
