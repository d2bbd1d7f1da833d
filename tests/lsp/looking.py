"""Hover and outline of a text, without a server."""

import re

from ovoparse.lsp.analysis import analyse
from ovoparse.lsp.meaning import meaning_at
from ovoparse.lsp.settings import Settings
from ovoparse.lsp.text import Text


def analysed(text, **options):
    return analyse(Text.of(text.encode(), "utf-16"), Settings(options))


def words(text, **options):
    """For each line, the meaning of each of its words."""
    analysis = analysed(text, **options)
    return [
        [meaning_at(analysis.survey, start + word.start()) for word in re.finditer(rb"[^\s,;]+", line)]
        for start, line in zip(analysis.text.starts.tolist(), analysis.text.data.splitlines(), strict=False)
    ]


def said(text, **options):
    return [[found and found.text for found in line] for line in words(text, **options)]
