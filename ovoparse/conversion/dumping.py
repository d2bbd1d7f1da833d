"""Writes what is in memory: `dump` and `dumps`."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple, Unpack

from ovoparse import overwriting
from ovoparse.conversion import files, losses
from ovoparse.conversion.data.normalizing import has_broken_comments, normalized
from ovoparse.conversion.data.survey import surveyed
from ovoparse.conversion.data.writing import DataFormat, plan_for
from ovoparse.conversion.files import Writable
from ovoparse.conversion.formats import DATA_FORMATS, MODEL_FORMATS, RANGE_FORMATS, chosen_format, formats_for_name
from ovoparse.conversion.models.fitting import Fitting, ModelFormat
from ovoparse.conversion.options import WriteKeywords, WriteOptions, write_options
from ovoparse.model import Dataset, Model, Ranges
from ovoparse.model.rewrites import with_first_feature


class _Text(NamedTuple):
    """The chunks are made as they are written, so the notes can stop the writing where warnings are errors."""

    chunks: Iterable[bytes]
    notes: list[str]


def dump(
    content: Model | Dataset | Ranges,
    target: Writable,
    format: str | None = None,
    *,
    overwrite: bool = False,
    **options: Unpack[WriteKeywords],
) -> None:
    """Write to a path or an open file. Without `format`, the suffix decides, or else the content's own format.

    What the format cannot express is a ValueError, and what it only drops is a ConversionWarning. Only a
    model takes the place of a model's file, unless `overwrite` is given.
    """
    if not overwrite and isinstance(content, Dataset | Ranges):
        overwriting.protect_model(target)
    text = _text(content, write_options(options), asked=format, suggested=formats_for_name(target))
    losses.warn(text.notes, stacklevel=2)
    files.write(text.chunks, target)


def dumps(content: Model | Dataset | Ranges, format: str | None = None, **options: Unpack[WriteKeywords]) -> str:
    """Like `dump`, but gives the text."""
    text = _text(content, write_options(options), asked=format, suggested=())
    losses.warn(text.notes, stacklevel=2)
    file = io.StringIO(newline="")
    files.write(text.chunks, file)
    return file.getvalue()


def _text(content: object, options: WriteOptions, *, asked: str | None, suggested: Sequence[str]) -> _Text:
    choose = partial(chosen_format, asked=asked, suggested=suggested, options=options)
    if isinstance(content, Model):
        return _model_text(content, choose(MODEL_FORMATS, own=content.format), options)
    if isinstance(content, Dataset):
        return _data_text(content, choose(DATA_FORMATS, own=content.format), options)
    if isinstance(content, Ranges):
        return _Text(choose(RANGE_FORMATS, own="").text(content), notes=[])

    advice = "Dataset(X, y) holds arrays"
    if hasattr(content, "fit"):
        advice = "ovoparse.from_sklearn(estimator) makes a Model"
    raise TypeError(f"expected a Model, a Dataset or Ranges, not {type(content).__name__}; {advice}")


def _model_text(model: Model, format: ModelFormat, options: WriteOptions) -> _Text:
    fitting = Fitting(format, options)
    fitted = fitting.fit(with_first_feature(model.rechecked()))
    return _Text(format.text(fitted), fitting.notes + losses.names_of_model(model, format))


def _data_text(given: Dataset, format: DataFormat, options: WriteOptions) -> _Text:
    # What its file held besides is no part of a Dataset, so that is not lost here.
    given = replace(given.rechecked(), passed_over=())
    data = normalized(given)
    plan = plan_for(surveyed([data], format.labels(options)), format, options)

    notes = plan.losses() + plan.notes()
    if has_broken_comments(given):
        notes.insert(0, "line breaks in comments are written as blanks")
    return _Text(chain([plan.header()], plan.rows([data])), notes)
