"""Writes data as rows of a label and every feature: CSV, and SAVer's data sets."""

import re
from collections.abc import Iterator

import numpy as np

from ovoparse.diagnostics.source import encode
from ovoparse.formats.writers import text
from ovoparse.model import Dataset


def csv_header(width: int, has_labels: bool) -> bytes:
    return ",".join(["label"] * has_labels + [f"x{column + 1}" for column in range(width)]).encode() + b"\n"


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
