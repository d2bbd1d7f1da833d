"""Writes models, data and ranges in any format that can hold them, and converts between files."""

from ovoparse.conversion.converting import Converted, convert
from ovoparse.conversion.dumping import dump, dumps
from ovoparse.conversion.options import FORMATS, TOOLS, ConversionWarning, formats_for_name

__all__ = ["FORMATS", "TOOLS", "ConversionWarning", "Converted", "convert", "dump", "dumps", "formats_for_name"]
