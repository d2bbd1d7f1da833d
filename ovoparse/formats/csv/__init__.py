"""Tables as data: comma-separated values, and their relatives with semicolons, tabs or blanks."""

from ovoparse.formats.csv.reader import CsvReader

__all__ = ["CsvReader"]
