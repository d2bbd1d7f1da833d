"""What every format that can be written declares. `formats/` has one class for each."""

import re
from enum import StrEnum, auto
from typing import ClassVar

from ovoparse.conversion.options import TargetTool


class Content(StrEnum):
    """What a written file holds."""

    MODEL = auto()
    DATA = auto()
    RANGES = auto()

    @property
    def noun(self) -> str:
        return "a model" if self == Content.MODEL else self.value


class OutputFormat:
    """A format, as a place to write one kind of content to. mySVM's files hold two kinds, so it has two of these."""

    name: ClassVar[str]
    content: ClassVar[Content]
    suffixes: ClassVar[tuple[str, ...]] = ()
    """Those of the file names that suggest this format."""
    tools: ClassVar[tuple[TargetTool, ...]] = ()
    """The programs that `tool=` can write this format for."""
    takes_index_zero: ClassVar[bool] = False
    """Whether its indices may count from 0."""
    widest_dense_row: ClassVar[int] = 1 << 22
    """The most features that a sparse row is filled up to with zeros, in a format that writes every zero."""
    users_comment: ClassVar[re.Pattern[bytes] | None] = None
    """Finds a user's comment, in a format whose tool writes comments too. Otherwise the grammar says what one is."""
