"""Writes data as rows of a label and every feature: CSV, and SAVer's data sets."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from ovoparse.diagnostics.source import encode
from ovoparse.formats.csv.headings import Meaning, is_feature_heading, meanings
from ovoparse.formats.writers import text
from ovoparse.formats.writers.cells import cell
from ovoparse.model import Dataset


def default_heading(column: int) -> str:
    return f"x{column + 1}"


def headings(names: Sequence[str], width: int, has_labels: bool) -> list[str]:
    """Each feature's name, or a default for one that would not be read back as the name of that feature alone."""
    given = [*names[:width], *[""] * (width - len(names))]
    counts = Counter(name.lower() for name in given)
    taken, result = set(counts), []
    # `y` or `outcome` is a feature beside a column that is plainly the label, and `y` beside `x` too.
    in_context = meanings(given)
    for column, name in enumerate(given):
        is_feature = is_feature_heading(name) or _is_feature_here(name, in_context[column], has_labels)
        if not (is_feature and counts[name.lower()] == 1):
            name = default_heading(column)
            while name in taken:
                name += "_"
            taken.add(name)
        result.append(name)
    return result


def _is_feature_here(name: str, meaning: Meaning, has_labels: bool) -> bool:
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
    def work(some: slice) -> bytes:
        values = text.fields(data.features[some], b",")
        if data.y is None:
            return text.lines(values, trim=True)
        if data.y.dtype.kind == "f":
            return text.lines(text.numbers(data.y[some]), values)
        names, codes = np.unique(data.y[some], return_inverse=True)
        cells = [encode(cell(name) if quotes else name) for name in names.tolist()]
        return text.lines(text.words([cells[code] for code in codes.tolist()]), values)

    return text.blocks(data.features, work, dense=True)
