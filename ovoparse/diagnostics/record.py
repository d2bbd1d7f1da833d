"""The diagnostic record, and the exception and warning that carry it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from ovoparse.diagnostics.wording import printable

Excerpt = tuple[str, str, str]
"""The text of a line before a fault, in it, and after it."""


class Severity(StrEnum):
    """An error stops a file from being loaded, and a warning does not. Each equals its string."""

    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True, slots=True)
class Related:
    """Another place that explains a diagnostic, such as the count that the values disagree with."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    message: str
    excerpt: Excerpt = field(repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class Edit:
    """Put `text` in place of a range."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str


@dataclass(frozen=True, slots=True)
class Fix:
    """A repair. It is `safe` if it is the only possible one; otherwise it is a suggestion."""

    message: str
    safe: bool
    edits: tuple[Edit, ...]


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One fault. Lines and columns count from 1, columns in characters, and the end is exclusive."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    severity: str
    code: str
    message: str
    help: str | None = None
    related: tuple[Related, ...] = ()
    fix: Fix | None = None
    label: str = field(default="", repr=False, compare=False)
    excerpt: Excerpt = field(default=("", "", ""), repr=False, compare=False)
    nb_unlisted: int = field(default=0, repr=False, compare=False)
    """How many more faults of its kind there are, which its message only counts."""

    def __str__(self) -> str:
        return printable(f"{self.file}:{self.line}:{self.column}: {self.severity}[{self.code}]: {self.message}")


class InvalidFile(ValueError):
    """A file has errors. `diagnostics` holds them all, with its warnings."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = list(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(str(found) for found in self.diagnostics if found.severity == Severity.ERROR)


class FileWarning(UserWarning):
    """A file was read as meant, but something in it deserves a look. See `diagnostic`."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        self.diagnostic = diagnostic
        super().__init__(diagnostic)
