"""Takes files through the pipeline: detection, grammar, transformer and checker."""

import os
from collections.abc import Sequence
from dataclasses import field, replace

from ovoparse.ast import Document, Value
from ovoparse.checks.document import Checked, check_structure, finish
from ovoparse.checks.options import Options
from ovoparse.checks.settings import DEFAULTS
from ovoparse.diagnostics import NOWHERE, InvalidFile, Repair, Report, Source, Span
from ovoparse.diagnostics.source import decode
from ovoparse.formats import Format, registry
from ovoparse.formats.detection import detect
from ovoparse.formats.format import FileKind
from ovoparse.formats.transformer import Context
from ovoparse.internal import internal
from ovoparse.model import Dataset, Model
from ovoparse.syntax.driver import Driver
from ovoparse.system.input import Input, Readable, opened

GrammarPath = str | os.PathLike[str]

_KINDS = {"model": "a model", "data": "a data file", "ranges": "a range file"}


@internal
class Request:
    """How to read: as which `format` (None detects it), as which `kind` of file, and after which others."""

    format: Format | None = None
    options: Options = field(default_factory=Options)
    kind: FileKind = "any"
    earlier: Sequence[Document] = ()
    beside: Format | None = None
    """The format of the model that this data is for."""


def chosen_format(format: str | None, grammar: GrammarPath | None) -> Format | None:
    if format is not None and grammar is not None:
        raise ValueError("name a format or a grammar, not both")
    return (
        registry.format_of_grammar(grammar)
        if grammar is not None
        else registry.format_named(format)
        if format
        else None
    )


def format_for(file: Input, request: Request) -> Format:
    """The file's format. One that is empty, or of another kind than was asked for, is refused."""
    known = registry.builtin_formats()
    if not file.head.removeprefix(b"\xef\xbb\xbf").strip() and len(file.head) < 1 << 16:
        raise file.refusal("empty-file", "the file is empty")
    detected, asked = detect(file.head), request.format
    if asked:
        if detected is None and asked is known["svmlight"] and _is_table(file.head):
            message = "this looks like CSV, not SVMlight data: it has no index:value pairs"
            raise file.refusal("wrong-kind", message, "use --format csv", quoting=True)
        if detected and asked.name in known and {detected.kind, asked.kind} == {"model", "data"}:
            raise _wrong_kind(file, detected, asked.kind)
        return asked
    beside = request.beside or next((known["mysvm"] for earlier in request.earlier if earlier.sections), None)
    if beside and beside.kind == "any" and (detected is None or detected.name in ("svmlight", "mysvm")):
        stated = {name for earlier in request.earlier for name in earlier.settings or ()} & {"format", "delimiter"}
        if stated or (detected is None and not _is_table(file.head, blanks=False)) or detected is known["mysvm"]:
            return beside
    detected = detected or known["csv"]
    if "any" not in (request.kind, detected.kind) and detected.kind != request.kind:
        raise _wrong_kind(file, detected, request.kind)
    return detected


def _is_table(head: bytes, blanks: bool = True) -> bool:
    """Whether the first row has several fields. Without `blanks`, only other separators or words count."""
    row = next((line for line in head.splitlines() if line.strip() and not line.startswith(b"#")), b"")
    if blanks:
        return len(row.replace(b",", b" ").replace(b";", b" ").split()) > 1
    words = row.partition(b"#")[0].split()
    return (
        b";" in row
        or any(word.count(b",") > 1 or word.endswith(b",") or word[:1].isalpha() for word in words)
        or (len(words) == 1 and b"," in row)
    )


def _wrong_kind(file: Input, found: Format, wanted: str) -> InvalidFile:
    if found.name == "csv" and not any(char.isdigit() for char in decode(file.head[:200].partition(b"\n")[0])):
        return file.refusal(
            "unknown-format",
            f"this is not {_KINDS[wanted]} in any known format",
            "`ovoparse formats` lists them; --grammar adds one",
            quoting=True,
        )
    return file.refusal(
        "wrong-kind", f"this is {_KINDS[found.kind]} ({found.name}), not {_KINDS[wanted]}", quoting=True
    )


def check_encoding(file: Input, source: Source, format: Format, report: Report) -> None:
    """Spreadsheets write both of these into CSV, which has no tool of its own to mind."""
    if format.grammar is None:
        return
    if source.start:
        message = "the file opens with a byte-order mark, which the format's own tool would not skip"
        repair = Repair("remove it", Span(source, 0, source.start), "", safe=True)
        report.add("byte-order-mark", Span(source, 0, 0), message, severity="warning", repair=repair)
    if file.old_mac:
        message = "lines end in a carriage return alone, which the format's own tool would not take for a line end"
        report.add("line-ends", Span(source, source.start, source.start), message, severity="warning")


def driver_for(format: Format, earlier: Sequence[Document], report: Report, by_line: bool = False) -> Driver:
    return Driver(registry.grammar_of(format), report, format.transformer.steer(earlier), by_line)


def transform(
    driver: Driver, source: Source, format: Format, earlier: Sequence[Document], report: Report, last: bool = True
) -> Document | None:
    if (tree := driver.read(source, last)) is None:
        return None
    transformer = format.transformer(Context(format.name, driver.grammar, source, report, driver.guessed, earlier))
    if type(transformer).__module__.startswith("ovoparse."):
        return transformer.build(tree)
    try:
        return transformer.build(tree)
    except Exception as error:
        report.add(
            "plugin-failed", Span(source, source.start, source.start), f"the {format.name} plug-in failed: {error!r}"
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
            document = transform(driver_for(format, earlier, report, by_line), source, format, earlier, report)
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
    if outcome.errors > report.errors and _lines_tell_more(*files[0]):
        other, other_outcome = attempt(by_line=True)
        if 0 < other_outcome.errors <= outcome.errors:
            checked, outcome = other, other_outcome
    report.adopt(outcome)
    if checked:
        finish(checked, request.options, report)
    return checked


def _lines_tell_more(source: Source, format: Format) -> bool:
    if format.grammar is None or not registry.grammar_of(format).scanner.skips_newlines:
        return False
    plain, by_line = (driver_for(format, (), Report(), mode).opening(source) for mode in (False, True))
    return plain != by_line


def for_model(request: Request, model: Model) -> Request:
    """The request for data that a model will be given: its base, its width, and mySVM's row format."""
    options = replace(
        request.options,
        zero_based=request.options.zero_based or model.index_base == 0,
        nb_ins=model.nb_ins,
        any_width=not model.fixed_width,
    )
    if "delimiter" not in model.parameters:
        return replace(request, options=options)
    stated = {
        name: Value(model.parameters[name])
        for name in ("format", "delimiter")
        if model.parameters[name] != DEFAULTS[name]
    }
    earlier = Document(model.format, NOWHERE, settings=stated)
    return replace(request, options=options, earlier=[earlier], beside=registry.format_named("mysvm"))


def require_model(checked: Checked, report: Report) -> None:
    document, model = checked.document, checked.model
    if model is None:
        what = "examples without alphas, which are data" if document.data else "no example set"
        help = (
            "a mySVM model is its parameter file and the .svm file that training wrote" if document.sections else None
        )
        report.add("wrong-kind", document.span, f"this is not a model: it has {what}", help=help)
    elif document.sections and document.kernel is None and document.model:
        from ovoparse.checks.unstated import default_kernel_is_wrong

        wrong = default_kernel_is_wrong(model)
        report.add(
            "missing-kernel",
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
        return [Dataset(model.vectors, model.targets, alpha=model.coefficients[0], format=model.format)]
    if not checked.data:
        report.add("wrong-kind", checked.document.span, "this is not a data file: it has no examples")
    return checked.data
