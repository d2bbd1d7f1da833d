"""Writes models, data and ranges in any format that can hold them, and converts between files."""

from ovoparse.conversion.converting import Converted, convert
from ovoparse.conversion.dumping import dump, dumps
from ovoparse.conversion.options import ConversionWarning

__all__ = ["ConversionWarning", "Converted", "convert", "dump", "dumps"]
