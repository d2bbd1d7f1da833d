"""Ranges as LIBSVM's svm-scale saves them."""

from collections.abc import Iterator

from ovoparse.conversion.output_format import Content, OutputFormat
from ovoparse.formats.writers import svm_scale
from ovoparse.model import Ranges


class SvmScale(OutputFormat):
    name = "svm-scale"
    content = Content.RANGES
    suffixes = (".range",)

    def text(self, ranges: Ranges) -> Iterator[bytes]:
        return svm_scale.range_file(ranges)
