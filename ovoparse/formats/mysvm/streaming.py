"""Tells a large file of examples, which can be read in windows, from one that has a kernel, parameters or a model."""

import re

import numpy as np

from ovoparse.ast import Document, Table
from ovoparse.ast.vocabulary import Role
from ovoparse.diagnostics import Code, Report, Span
from ovoparse.formats import lookahead
from ovoparse.formats.mysvm.models import is_trained
from ovoparse.system.input import Input

_COMMENT_OR_SIGN = re.compile(
    rb"#[^\n]*"
    rb"|(?P<sign>@[ \t]*[kp]"  # @kernel, @parameters
    rb"|\b(?:a|alpha):"  # the alpha of a sparse row
    rb"|\bb[ \t]"  # the intercept
    rb"|\bformat[ \t]+[xy]*a)",  # dense rows with alphas
    re.IGNORECASE,
)
"""A comment is matched too, so that a sign inside it is passed over."""
_LETTERS_OF_SIGNS = (b"@", b"a", b"A", b"b", b"B")
"""Every sign has one of these and a row of numbers has none. `bytes.find` is much faster than the pattern."""


def has_only_examples(document: Document) -> bool:
    if not document.data or document.kernel or document.settings is not None:
        return False
    return not is_trained(document.data[0])


def may_have_more_than_examples(file: Input) -> bool:
    """A quick scan of the whole file, of the kind that `formats/lookahead.py` describes. A pipe shows nothing."""
    return any(_has_sign(window.data) for window in lookahead.windows_again(file))


def _has_sign(text: bytes) -> bool:
    for letter in _LETTERS_OF_SIGNS:
        position = text.find(letter)
        while position >= 0:
            line_start = text.rfind(b"\n", 0, position) + 1
            line_end = text.find(b"\n", position) + 1 or len(text)
            if any(found["sign"] for found in _COMMENT_OR_SIGN.finditer(text, line_start, line_end)):
                return True
            position = text.find(letter, line_end)
    return False


def check_no_model(document: Document, report: Report) -> bool:
    """Only in a pipe can alphas come as a surprise, after rows that are gone."""
    if not document.data or not is_trained(document.data[0]):
        return True
    # A tally is reported once, however many windows add to it.
    report.tally(
        Code.UNSUPPORTED,
        1,
        lambda: _first_sign_of_model(document.data[0]),
        lambda _: "this makes a model of the examples before it, which a pipe cannot give again",
        help="save the text as a file, and give that",
    )
    return False


def _first_sign_of_model(table: Table) -> Span:
    if table.intercept:
        return table.intercept.span
    rows = next(rows for rows in table.blocks if Role.COEFFICIENT in (*rows.columns, *rows.parts))
    has_alpha = rows.counts(Role.COEFFICIENT) > 0
    return rows.row_span(int(np.argmax(has_alpha)))
