"""Tables as data: comma-separated values, and their relatives with semicolons, tabs or blanks."""

from ovoparse.formats.csv.reader import CsvReader
from ovoparse.formats.csv.sample import holds_sample

__all__ = ["CsvReader", "holds_sample"]
