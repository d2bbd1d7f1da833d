"""Writes models, data and ranges in any format that can hold them, and converts between files.

`formats/` has all that is particular to each output format. `models/` and `data/` have the steps that they share.
"""

from ovoparse.conversion.converting import Converted, convert
from ovoparse.conversion.dumping import dump, dumps
from ovoparse.conversion.formats import FORMATS, formats_for_name
from ovoparse.conversion.losses import ConversionWarning
from ovoparse.conversion.options import TOOLS

__all__ = ["FORMATS", "TOOLS", "ConversionWarning", "Converted", "convert", "dump", "dumps", "formats_for_name"]
