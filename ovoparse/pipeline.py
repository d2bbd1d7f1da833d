"""Takes files through the pipeline: grammar, transformer and checker."""

from collections.abc import Sequence
from dataclasses import replace

from ovoparse.ast import Document
from ovoparse.checks.document import Checked, check_structure, finish
from ovoparse.diagnostics import Code, Repair, Report, Source, Span
from ovoparse.formats import Format, registry
from ovoparse.formats.context import Context
from ovoparse.formats.detection import is_certain
from ovoparse.model import Dataset
from ovoparse.request import Request, format_for
from ovoparse.syntax.parser.parser import Parser
from ovoparse.system.input import Input, Readable, opened
from ovoparse.system.suffixes import promised_kind


def check_encoding(file: Input, source: Source, format: Format, report: Report) -> None:
    """Check the file as a whole. Unless it is certainly of the format, none of its fixes is safe."""
    if not is_certain(format, file.head, file.name):
        report.distrust()
    # Spreadsheets write both of these into CSV, which has no tool of its own to mind.
    if format.grammar is None:
        return
    if source.start:
        message = "the file opens with a byte-order mark, which the format's own tool would not skip"
        repair = Repair("remove it", Span(source, 0, source.start), "", safe=True)
        report.add(Code.BYTE_ORDER_MARK, Span(source, 0, 0), message, severity="warning", repair=repair)
    if file.old_mac:
        message = "lines end in a carriage return alone, which the format's own tool would not take for a line end"
        report.add(Code.LINE_ENDS, Span(source, source.start, source.start), message, severity="warning")


def parser_for(format: Format, earlier: Sequence[Document], report: Report, by_line: bool = False) -> Parser:
    return Parser(registry.grammar_of(format), report, format.transformer.run_selector(earlier), by_line)


def transform(
    parser: Parser, source: Source, format: Format, earlier: Sequence[Document], report: Report, last: bool = True
) -> Document | None:
    if (tree := parser.read(source, last)) is None:
        return None
    context = Context(format.name, parser.grammar, source, report, parser.guessed, earlier)
    try:
        return format.transformer(context).build(tree)
    except Exception as error:
        if format.transformer.__module__.startswith("ovoparse."):
            raise
        if parser.guessed:
            # The plug-in has met a token that recovery inserted. The syntax error behind that is reported already.
            return None
        report.add(
            Code.PLUGIN_FAILED, Span(source, source.start, source.start), f"the {format.name} plug-in failed: {error!r}"
        )
        return None


def parse_sources(
    files: Sequence[tuple[Source, Format]], request: Request, report: Report, by_line: bool = False
) -> Document | None:
    """The one document of the files, unchecked."""
    documents: list[Document] = []
    for source, format in files:
        earlier = [*request.earlier, *documents]
        if format.grammar is None:
            from ovoparse.formats.csv import CsvReader

            document = CsvReader(request.options, report).read(source)
        else:
            document = transform(parser_for(format, earlier, report, by_line), source, format, earlier, report)
        if document is None:
            return None
        documents.append(document)
    return files[0][1].transformer.join(documents, report)


def load_sources(sources: Sequence[Readable], request: Request, report: Report) -> list[tuple[Source, Format]]:
    files: list[tuple[Source, Format]] = []
    for source in sources:
        with opened(source) as file:
            if files and files[0][1].kind == "any":
                # The files of a set have no header of their own that would tell their format.
                head = parse_sources(files[:1], request, Report()) if len(files[0][0].data) < 1 << 16 else None
                request = replace(request, beside=files[0][1], kind="any", earlier=[head] if head else ())
            files.append(load(file, request, report))
    return files


def load(file: Input, request: Request, report: Report) -> tuple[Source, Format]:
    format = format_for(file, request)
    source = file.whole()
    check_encoding(file, source, format, report)
    return source, format


def examine(files: Sequence[tuple[Source, Format]], request: Request, report: Report) -> Checked | None:
    """Parse and check. Where line breaks mean nothing and there are errors, see if the lines explain them better."""

    def attempt(by_line: bool) -> tuple[Checked | None, Report]:
        trial = report.fork()
        document = parse_sources(files, request, trial, by_line)
        return check_structure(document, request.options, trial) if document else None, trial

    checked, outcome = attempt(by_line=False)
    if outcome.errors > report.errors and outcome.explains and _lines_tell_more(*files[0]):
        other, other_outcome = attempt(by_line=True)
        if 0 < other_outcome.errors <= outcome.errors:
            checked, outcome = other, other_outcome
    report.adopt(outcome)
    if checked:
        finish(checked, request.options, report)
    if checked and not report.errors and len(files) == 1 and _lacks_promised_model(checked, files[0][0], request):
        message = "the name says that this is a model, but it has no examples with alphas"
        report.add(Code.WRONG_KIND, checked.document.span, message, help="rename it, or name its format with --format")
    return checked


def _lacks_promised_model(checked: Checked, source: Source, request: Request) -> bool:
    """A mySVM file shows only when it has been read whether it is a model."""
    is_open = request.format is None and request.kind == "any"
    return is_open and promised_kind(source.name) == "model" and checked.document.model is None


def _lines_tell_more(source: Source, format: Format) -> bool:
    if format.grammar is None or not registry.grammar_of(format).lexer.skips_newlines:
        return False
    plain, by_line = (parser_for(format, (), Report(), mode).opening(source) for mode in (False, True))
    return plain != by_line


def require_model(checked: Checked, report: Report) -> None:
    document, model = checked.document, checked.model
    if model is None:
        what = "examples without alphas, which are data" if document.data else "no example set"
        help = (
            "a mySVM model is its parameter file and the .svm file that training wrote" if document.sections else None
        )
        report.add(Code.WRONG_KIND, document.span, f"this is not a model: it has {what}", help=help)
    elif document.sections and document.kernel is None and document.model:
        from ovoparse.audit.unstated import default_kernel_is_wrong

        wrong = default_kernel_is_wrong(model)
        report.add(
            Code.MISSING_KERNEL,
            document.model.span,
            "no @kernel section is given, "
            + ("and the model's own margin shows that it is not dot" if wrong else "so the kernel is taken to be dot"),
            severity="error" if wrong else "warning",
            help="give the parameter file too: ovoparse predict param.dat train.dat.svm new.dat",
        )


def require_data(checked: Checked, report: Report) -> list[Dataset]:
    """A file's example sets. The one of a mySVM model counts if there is no other."""
    model = checked.model
    if not checked.data and model and checked.document.sections and model.coefficients is not None:
        return [
            Dataset(model.vectors, model.targets, alpha=model.coefficients[0], format=model.format, is_checked=True)
        ]
    if not checked.data:
        report.add(Code.WRONG_KIND, checked.document.span, "this is not a data file: it has no examples")
    return checked.data
