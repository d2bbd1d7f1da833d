"""The fault that keeps a table's layout from being told."""

from ovoparse.diagnostics import Span


class Refusal(Exception):
    def __init__(self, code: str, span: Span, message: str, help: str) -> None:
        super().__init__(message)
        self.code = code
        self.span = span
        self.message = message
        self.help = help
