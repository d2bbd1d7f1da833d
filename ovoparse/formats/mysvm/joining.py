"""The one document that mySVM's sections make together, from however many files."""

from collections.abc import Sequence
from dataclasses import replace

from ovoparse.ast import Document
from ovoparse.diagnostics import Code, Report, Span
from ovoparse.formats.mysvm.kernels import SPELLING
from ovoparse.formats.mysvm.models import is_trained, model_node
from ovoparse.formats.mysvm.sections import SectionKind


def join(documents: Sequence[Document], report: Report) -> Document:
    """If the first example set has alphas, it is the model, and only the sets after it are data."""
    for document in documents:
        # No file of mySVM's has a model before it is joined. Data of any format is welcome.
        if document.model or document.ranges:
            message = f"this {document.format} file does not belong with mySVM's files"
            report.add(Code.WRONG_KIND, document.span, message)
    joined = _merged(documents, report)
    if not joined.data or not is_trained(joined.data[0]):
        return joined
    trained, *other_sets = joined.data
    model = model_node(trained, joined.kernel, joined.settings)
    return replace(joined, model=model, data=tuple(other_sets))


def _merged(documents: Sequence[Document], report: Report) -> Document:
    """All the example sets in their order, with the first parameters and the first kernel."""
    sections = [section for document in documents for section in document.sections]
    tables = [table for document in documents for table in document.data]
    settings = [document.settings for document in documents if document.settings is not None]
    kernels = [document.kernel for document in documents if document.kernel]

    parameter_spans = [section.span for section in sections if section.value == SectionKind.PARAMETERS]
    _report_repeats(SectionKind.PARAMETERS, parameter_spans, report)
    # The parts of a kernel are @kernel sections too, so it is whole kernels that must not repeat.
    _report_repeats(SectionKind.KERNEL, [kernel.span for kernel in kernels], report)

    return replace(
        documents[0],
        data=tuple(tables),
        settings=next(iter(settings), None),
        kernel=next(iter(kernels), None),
        sections=tuple(sections),
        spelling=SPELLING,
    )


def _report_repeats(kind: SectionKind, spans: Sequence[Span], report: Report) -> None:
    for span in spans[1:]:
        message = f"there is a second @{kind} section here"
        report.add(Code.REPEATED_SECTION, span, message, related=[(spans[0], "the first")])
