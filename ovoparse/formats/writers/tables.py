"""Writes data as rows of a label and every feature: CSV, and SAVer's data sets."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from ovoparse.checks.columns.headings import Meaning, meanings
from ovoparse.diagnostics.source import encode
from ovoparse.formats.csv.numerals import Content, content_of
from ovoparse.formats.writers import text
from ovoparse.formats.writers.cells import cell
from ovoparse.model import Dataset


def default_heading(column: int) -> str:
    """The heading of a feature that has no name. Columns count from 0, and headings from 1."""
    return f"x{column + 1}"


def headings(names: Sequence[str], width: int, has_labels: bool) -> list[str]:
    """Each feature's name, or a default for one that would not be read back as the name of that feature alone."""
    given = list(names[:width])
    given += [""] * (width - len(given))
    counts = Counter(name.lower() for name in given)
    taken = set(counts)
    result = []
    for column, (name, meaning) in enumerate(zip(given, meanings(given), strict=True)):
        is_feature = _is_feature_heading(name) or _is_feature_here(name, meaning, has_labels)
        if is_feature and counts[name.lower()] == 1:
            result.append(name)
            continue
        default = default_heading(column)
        while default in taken:
            default += "_"
        taken.add(default)
        result.append(default)
    return result


def _is_feature_here(name: str, meaning: Meaning, has_labels: bool) -> bool:
    """`y` or `outcome` is a feature beside a column that is plainly the label, and `y` beside `x` too."""
    if meaning is Meaning.LIKELY_LABEL:
        return has_labels and name.isalpha()
    return meaning is Meaning.NOTHING and name.lower() == "y"


def csv_header(width: int, has_labels: bool, names: Sequence[str]) -> bytes:
    cells = [cell(name) for name in headings(names, width, has_labels)]
    if has_labels:
        cells.insert(0, "label")
    return encode(",".join(cells) + "\n")


def saver_header(nb_rows: int, width: int) -> bytes:
    return f"# {nb_rows} {width}\n".encode()


def rows(data: Dataset, *, quotes: bool) -> Iterator[bytes]:
    """A line for each example, with its label first. With `quotes`, labels that are text are CSV cells."""

    def write(block: slice) -> bytes:
        values = text.fields(data.features[block], separator=b",")
        if data.y is None:
            return text.lines(values, trim=True)
        if data.y.dtype.kind == "f":
            return text.lines(text.numbers(data.y[block]), values)
        # Labels are few, so each is quoted once.
        names, name_of_row = np.unique(data.y[block], return_inverse=True)
        cells = [encode(cell(name) if quotes else name) for name in names.tolist()]
        return text.lines(text.words([cells[name] for name in name_of_row.tolist()]), values)

    return text.blocks(data.features, write, dense=True)


def _is_feature_heading(name: str) -> bool:
    """Whether a column of numbers under this heading reads as a feature of that name, wherever it stands."""
    is_plain = name.isprintable() and name == name.strip() and content_of(name) is Content.WORD
    return is_plain and meanings([name])[0] in (Meaning.NOTHING, Meaning.NAME, Meaning.NOTE)
