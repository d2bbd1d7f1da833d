"""A format: a grammar file, the transformer that goes with it, and what its files open with."""

import os
import re
from dataclasses import dataclass
from typing import Literal

from ovoparse.formats.transformer import FormatTransformer

FileKind = Literal["model", "data", "ranges", "any"]


@dataclass(frozen=True)
class Format:
    """A plug-in's entry point is one of these.

    A file is taken for this format if it opens with one of the `keywords`, which for a plug-in default to
    those of its grammar. `signature` is a second sign, found anywhere in the first lines, for a file whose
    first word is damaged.
    """

    name: str
    grammar: str | os.PathLike[str] | None
    transformer: type[FormatTransformer] = FormatTransformer
    description: str = ""
    kind: FileKind = "model"
    keywords: tuple[str, ...] = ()
    signature: re.Pattern[bytes] | None = None
