"""The lines of a table as cells, and the cells as numbers."""

import csv
import re

_HASH_CELL = re.compile(r"(?:#+|#[^\s0-9.+,;-][^\s,;]*)[,;\t][-+.]?[0-9]|#[A-Z][A-Z/0]*[A!?] +[-+.]?[0-9]")
_DATE_OR_RANGE = re.compile(r"[0-9]+(?:[-:/][0-9]+)+(?: [0-9:]+)?(?:\.[0-9]+)?|[0-9]{1,2}\.[0-9]{1,2}\.[0-9]{2,4}")


def cells(line: str, delimiter: str) -> list[str]:
    text = line.replace("\t", " ").strip() if delimiter == " " else line.strip("\r\n")
    try:
        return [cell.strip(" \t") for cell in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])]
    except csv.Error:
        return [text]


def number(cell: str, decimal: str | None) -> float | None:
    if not cell.isascii() or "_" in cell or (decimal == "," and "." in cell):
        return None
    try:
        return float(cell.replace(decimal or ".", "."))
    except ValueError:
        return None


def is_skipped(line: str, delimiter: str) -> bool:
    """An empty row or a comment. A row that opens with a spreadsheet's #N/A or #DIV/0! is neither."""
    if not (text := line.strip(f" \t\r\n{delimiter}")):
        return True
    return text.startswith("#") and not _HASH_CELL.match(text) and line.lstrip().startswith("#")


def is_numeric(cell: str) -> bool:
    """Also of a number with a slip in it, which must get its error and not pass for a word."""
    if number(cell.replace(",", "."), ".") is not None:
        return True
    return bool(re.fullmatch(r"[^A-NP-Za-df-np-z]*[0-9][^A-NP-Za-df-np-z]*", cell)) and not _DATE_OR_RANGE.fullmatch(
        cell
    )
