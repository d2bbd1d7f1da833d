"""A transformer and a writer for each format, detection, and the registry."""

from ovoparse.formats.base import Format
from ovoparse.formats.transformer import FormatTransformer

__all__ = ["Format", "FormatTransformer"]
