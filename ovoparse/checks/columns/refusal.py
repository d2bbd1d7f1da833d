"""The fault that keeps a table's layout from being told."""

from ovoparse.diagnostics import Code, Span


class Refusal(Exception):
    """The table has no reading, or two. The reader reports it as the file's one error."""

    def __init__(self, code: Code, span: Span, message: str, help: str) -> None:
        super().__init__(message)
        self.code = code
        self.span = span
        self.message = message
        self.help = help
