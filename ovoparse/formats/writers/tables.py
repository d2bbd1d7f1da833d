"""Writes data as rows of a label and every feature: CSV, and SAVer's data sets."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ovoparse.diagnostics.source import encode
from ovoparse.formats.csv_cells import is_numeric
from ovoparse.formats.csv_header import LABEL_NAMES
from ovoparse.formats.writers import text
from ovoparse.model import Dataset


def is_heading(name: str) -> bool:
    """Whether no reader would take a column name for the label's, for a number or for a formula."""
    return name[:1].isalpha() and name.isprintable() and name.lower() not in LABEL_NAMES and not is_numeric(name)


def csv_header(width: int, has_labels: bool, names: Sequence[str]) -> bytes:
    given = enumerate([*names[:width], *[""] * (width - len(names))], 1)
    cells = [_quoted(name) if is_heading(name) else f"x{place}" for place, name in given]
    return encode(",".join(["label"] * has_labels + cells) + "\n")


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
        cells = [encode(_quoted(name) if quotes else name) for name in names.tolist()]
        return text.lines(text.words([cells[code] for code in codes.tolist()]), values)

    return text.blocks(data.features, work, dense=True)


def _quoted(name: str) -> str:
    """Quotes go round more than a comma, since readers guess the separator and skip what opens with #."""
    return name if re.fullmatch(r"[\w.+-]+", name) else '"' + name.replace('"', '""') + '"'
