"""Takes files that are held whole through the four stages: parse, check, lower and audit.

    text ─parse─► Document ─check─► Checked ─lower─► Dataset, Ranges ─audit─► Model

What is particular to a format is behind its `Format`. `streaming/` does the same for data, a window at a time.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from ovoparse.ast import Document, Key
from ovoparse.checks.document import Checked, check_document, check_last_counts
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Code, Report, Severity, Source
from ovoparse.formats.base import FileKind, Format
from ovoparse.loading import LoadedFile
from ovoparse.lowering.datasets import build_dataset
from ovoparse.lowering.models import build_ranges
from ovoparse.reading import Reading
from ovoparse.request import Request
from ovoparse.syntax.parser.budget import can_explain
from ovoparse.syntax.parser.errors import ParseError
from ovoparse.syntax.parser.header_lines import HeaderLines, edited
from ovoparse.system.suffixes import promised_kind

_MAX_ECHOES = 12
"""One slip in a header is not taken to be the cause of more errors than this."""
_MAX_REREADINGS = 3
"""Each slip that is tried costs a reading of the whole file."""


def run(files: Sequence[LoadedFile], request: Request, report: Report) -> Reading | None:
    """Read files as one set. Faults go to `report`. None if there is not even an AST."""
    _, format = files[0]
    checked = _parse_and_check(files, request, report)
    if checked is None:
        return None
    reading = lower(checked, format, request.options, report)
    reading = audit(reading, request.options, report)
    _check_promised_model(files, reading, request, report)
    return reading


def parse(
    files: Sequence[LoadedFile], request: Request, report: Report, use_line_breaks: bool = False
) -> Document | None:
    """The one AST of the files. `use_line_breaks` takes line ends as evidence, even where the grammar skips them."""
    documents: list[Document] = []
    for source, format in files:
        reader = format.reader(
            request.options, report, earlier=[*request.earlier, *documents], use_line_breaks=use_line_breaks
        )
        document = reader.read(source)
        if document is None:
            return None
        documents.append(document)
    _, first_format = files[0]
    return first_format.join(documents, report)


def check(document: Document, format: Format, options: Options, report: Report) -> Checked:
    """Report all that is wrong with what the files say."""
    format.check(document, report)
    checked = check_document(document, options, report)
    if not report.errors:
        check_last_counts(document, report)
    return checked


def lower(checked: Checked, format: Format, options: Options, report: Report) -> Reading:
    """Build the data sets and the ranges of a document without errors."""
    document = checked.document
    reading = Reading(format=format, document=document, shape=checked.shape, base=checked.base)
    if report.errors:
        return reading
    tables = zip(document.data, checked.table_checks, strict=True)
    data = [build_dataset(table, table_check, options, document.format) for table, table_check in tables]
    ranges = build_ranges(document.ranges) if document.ranges else None
    return replace(reading, data=data, ranges=ranges)


def audit(reading: Reading, options: Options, report: Report) -> Reading:
    """Add the model of a document without errors, and hold its numbers to the laws of a trained SVM.

    The model is lowered at this stage, since a gamma or a class order that its file leaves open is settled by
    lowering and evaluating candidates.
    """
    if report.errors or reading.shape is None:
        return reading
    # Data has no use for the audits, and starts up sooner without them.
    from ovoparse.audit.settling import settle_and_audit

    node = reading.shape.node
    may_have_kernel = Key.KERNEL in node.schema.keys or reading.format.lacks_kernel(reading.document)
    lowered = settle_and_audit(
        reading.shape,
        index_base=reading.base,
        options=options,
        format=reading.document.format,
        objective=reading.format.objective(node.parameters),
        kernel_is_known=node.kernel is not None or not may_have_kernel,
        report=report,
    )
    if lowered is None:
        return reading
    return replace(reading, shape=lowered.places.shape, model=lowered.model, places=lowered.places)


def _parse_and_check(files: Sequence[LoadedFile], request: Request, report: Report) -> Checked | None:
    """Where line breaks mean nothing, one lost token shifts all the others, and the errors point far from it.

    So such a file is read again by its lines, and that reading is kept if it explains the file with no more errors.
    """
    source, format = files[0]

    def attempt(use_line_breaks: bool) -> tuple[Checked | None, Report]:
        trial = report.copy()
        document = parse(files, request, trial, use_line_breaks=use_line_breaks)
        if document is None:
            return None, trial
        return check(document, format, request.options, trial), trial

    checked, outcome = attempt(use_line_breaks=False)
    has_errors = outcome.errors > report.errors
    if has_errors and can_explain(outcome) and _lines_tell_more(source, format):
        checked_by_line, outcome_by_line = attempt(use_line_breaks=True)
        # The grammar has the last word on whether the file is faulty, so a reading with no error does not count.
        if 0 < outcome_by_line.errors <= outcome.errors:
            checked, outcome = checked_by_line, outcome_by_line
    if has_errors and len(files) == 1 and (slip := _slip_in_header(files[0], request, outcome)):
        slip.report(report)
    else:
        report.replace_with(outcome)
    return checked


def _slip_in_header(file: LoadedFile, request: Request, outcome: Report) -> ParseError | None:
    """The doubled or joined header line that is all that is wrong with a file, if its errors do not point at it."""
    source, format = file
    if format.kind == FileKind.DATA or format.grammar is None or outcome.errors > _MAX_ECHOES:
        return None
    errors = [found for found in outcome.unfolded(source.name) if found.severity == Severity.ERROR]
    has_typo = any(error.fix and error.fix.safe for error in errors)
    if not errors or has_typo or format.compiled_grammar().lexer.is_nested:
        return None

    header = HeaderLines(source, format.parser)
    slips = header.slips([error.line for error in errors], has_syntax_error=outcome.syntax_errors > 0)
    for slip in islice(slips, _MAX_REREADINGS):
        trial = Report()
        document = parse([LoadedFile(Source(source.name, edited(slip)), format)], request, trial)
        if document is not None:
            check(document, format, request.options, trial)
            if not trial.errors:
                return slip
    return None


def _lines_tell_more(source: Source, format: Format) -> bool:
    """Whether reading by lines changes the header. If not, a second pass over the whole file would be wasted."""
    # A nested file has a recovery of its own, which goes by the layout already.
    if not format.ignores_line_breaks() or format.compiled_grammar().lexer.is_nested:
        return False
    header = format.parser(Report()).opening(source)
    header_by_line = format.parser(Report(), use_line_breaks=True).opening(source)
    return header != header_by_line


def _check_promised_model(files: Sequence[LoadedFile], reading: Reading, request: Request, report: Report) -> None:
    """A suffix such as `.model` promises a model. In a format of both kinds, only the content can break that."""
    if report.errors or len(files) > 1 or reading.document.model is not None:
        return
    source, _ = files[0]
    only_name_tells = request.format is None and request.kind == FileKind.ANY
    if only_name_tells and promised_kind(source.name) == FileKind.MODEL:
        message = "the name says that this is a model, but it has no examples with alphas"
        report.add(Code.WRONG_KIND, reading.document.span, message, help="rename it, or name its format with --format")
