"""The Document of a file: a model, data or ranges, whichever its grammar describes."""

from collections.abc import Sequence
from dataclasses import replace

from ovoparse.ast import Document, RangesNode, Table
from ovoparse.ast.columns import ColumnNode
from ovoparse.ast.parts import Part, Unsupported
from ovoparse.ast.vocabulary import Convention, Count, Role, RowKind
from ovoparse.diagnostics import Code, Severity, Span
from ovoparse.diagnostics.wording import quote
from ovoparse.formats.assembly.columns import column_header
from ovoparse.formats.assembly.contents import Contents, contents_of
from ovoparse.formats.assembly.lists import numbers_of
from ovoparse.formats.assembly.models import model_node
from ovoparse.formats.assembly.tables import table_of
from ovoparse.formats.context import Context
from ovoparse.formats.subject import Subject, subject_of


def document(parts: Sequence[Part], context: Context) -> Document | None:
    """None for a variant of the format that cannot be read."""
    contents = contents_of(parts, context)
    variants = [part for part in parts if isinstance(part, Unsupported)]
    for variant in variants:
        _report_variant(variant, context)
    if variants:
        return None
    if Convention.NO_COMMENTS in contents.conventions:
        _warn_of_comment(context)
    empty = Document(context.format, context.start, repetitions=contents.repetitions)
    match subject_of(context.grammar.written):
        case Subject.RANGES:
            return replace(empty, ranges=_ranges(contents, context))
        case Subject.DATA:
            header = column_header([part for part in parts if isinstance(part, ColumnNode)], context)
            return replace(empty, data=(replace(_examples(contents, context), header=header),))
    return replace(empty, model=model_node(contents, context))


def _examples(contents: Contents, context: Context) -> Table:
    return replace(
        table_of(RowKind.EXAMPLE, contents, context),
        nb_rows=contents.count(Count.NB_EXAMPLES),
        nb_ins=contents.count(Count.NB_INS),
        nb_labels=contents.count(Count.NB_LABELS),
    )


def _ranges(contents: Contents, context: Context) -> RangesNode:
    return RangesNode(
        bounds=numbers_of(Role.BOUND, contents),
        target_bounds=numbers_of(Role.TARGET_BOUND, contents),
        table=table_of(RowKind.FEATURE_RANGE, contents, context),
    )


def _report_variant(found: Unsupported, context: Context) -> None:
    marker = quote(found.span.text)
    message = f"{marker} marks a variant of {context.format} ({found.variant}) that ovoparse cannot read"
    context.report.add(Code.UNSUPPORTED, found.span, message)


def _warn_of_comment(context: Context) -> None:
    """The lexer skips comments and leaves no token for them, so the first is looked up in the text."""
    source = context.source
    for terminal in context.grammar.lexer.comments:
        if not terminal.is_comment:
            continue
        start = source.data.find(min(terminal.first_bytes))
        if start >= 0:
            message = "comments are skipped here, but the format's own tool refuses or misreads them"
            context.report.add(Code.COMMENT, Span(source, start, start + 1), message, severity=Severity.WARNING)
