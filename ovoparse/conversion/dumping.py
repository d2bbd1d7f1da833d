"""Writes what is in memory: `dump` and `dumps`."""

import io
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Unpack

from ovoparse import overwriting
from ovoparse.conversion import data, files, losses, models
from ovoparse.conversion.bases import with_first_feature
from ovoparse.conversion.files import Writable
from ovoparse.conversion.options import ConversionWarning, WriteKeywords, chosen_format, formats_for_name, wishes_from
from ovoparse.formats.writers import svm_scale
from ovoparse.model import Dataset, Model, Ranges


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
    files.write(_text(content, format, formats_for_name(target), options), target)


def dumps(content: Model | Dataset | Ranges, format: str | None = None, **options: Unpack[WriteKeywords]) -> str:
    """Like `dump`, but gives the text."""
    file = io.StringIO(newline="")
    files.write(_text(content, format, (), options), file)
    return file.getvalue()


def _text(content: object, asked: str | None, suggested: tuple[str, ...], options: WriteKeywords) -> Iterator[bytes]:
    wishes = wishes_from(options)
    if isinstance(content, Model):
        fitting = models.Fitting(chosen_format("model", asked, suggested, content.format, wishes), wishes)
        model = models.fitted(with_first_feature(content.rechecked()), fitting)
        warn(fitting.notes + losses.names_of_model(content, fitting.format), 3)
        return models.model_text(model, fitting)
    if isinstance(content, Dataset):
        format = chosen_format("data", asked, suggested, content.format, wishes)
        # What its file held besides is no part of a Dataset, so that is not lost here.
        content, notes = data.in_order(replace(content.rechecked(), passed_over=()))
        survey = data.surveyed([content], format, wishes)
        data.check_fit(survey, format, wishes)
        warn(notes + data.data_losses(survey, format) + data.data_notes(survey, format, wishes), 3)
        return chain([data.header(survey, format, wishes)], data.rows([content], survey, format, wishes))
    if isinstance(content, Ranges):
        chosen_format("ranges", asked, suggested, "", wishes)
        return svm_scale.range_file(content)
    advice = (
        "ovoparse.from_sklearn(estimator) makes a Model" if hasattr(content, "fit") else "Dataset(X, y) holds arrays"
    )
    raise TypeError(f"expected a Model, a Dataset or Ranges, not {type(content).__name__}; {advice}")


def warn(notes: Iterable[str], depth: int) -> None:
    for note in notes:
        warnings.warn(note, ConversionWarning, stacklevel=depth + 1)
