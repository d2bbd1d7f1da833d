"""How a file is to be read, and which format that comes to."""

import os
from codecs import BOM_UTF8
from collections.abc import Sequence
from dataclasses import field, replace

from ovoparse.ast import Document, Value
from ovoparse.checks.options import Options
from ovoparse.checks.settings import DEFAULTS
from ovoparse.diagnostics import NOWHERE, Code, InvalidFile
from ovoparse.formats import Format, registry, strangers
from ovoparse.formats.base import FileKind
from ovoparse.formats.detection import detect, identify, is_certain
from ovoparse.formats.opening import Opening
from ovoparse.formats.tabular import has_numbers, is_plain_table
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model import Model
from ovoparse.system.binary import Stranger
from ovoparse.system.input import MAX_HEAD, Input
from ovoparse.system.suffixes import promised_kind

GrammarPath = str | os.PathLike[str]

_KINDS = {"model": "a model", "data": "a data file", "ranges": "a range file"}


@light_dataclass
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
    if grammar is not None:
        return registry.format_of_grammar(grammar)
    return registry.format_named(format) if format else None


def format_for(file: Input, request: Request) -> Format:
    """The file's format. One that is empty, foreign, or of another kind than was asked for, is refused."""
    if not file.head.removeprefix(BOM_UTF8).strip() and len(file.head) < MAX_HEAD:
        raise file.refusal(Code.EMPTY_FILE, "the file is empty")
    if request.format:
        _refuse_other_than(request.format, file)
        return request.format
    found = identify(file.head, file.name)
    if beside := _format_beside(file, request, found):
        return beside
    if isinstance(found, Stranger):
        if not _is_said_to_be_table(file, request):
            raise refusal_of(file, found)
        found = registry.builtin_formats()["csv"]
    promised = promised_kind(file.name)
    if "any" not in (promised, found.kind) and found.kind != promised:
        raise _broken_promise(file, found, promised)
    if "any" not in (request.kind, found.kind) and found.kind != request.kind:
        raise _wrong_kind(file, found, request.kind)
    return found


def refusal_of(file: Input, stranger: Stranger) -> InvalidFile:
    return file.refusal(stranger.code, stranger.message, stranger.help, quoting=True)


def _refuse_other_than(asked: Format, file: Input) -> None:
    """A named format is taken at the user's word, unless the file is plainly something else."""
    known = registry.builtin_formats()
    if asked is not known["csv"] and is_certain(asked, file.head, file.name):
        return
    stranger = strangers.by_content(Opening(file.head))
    if asked is not known.get(asked.name):
        # A user's grammar may well be for XML or JSON, but not for a stand-in such as a Git LFS pointer.
        if stranger and stranger.may_be_ours:
            raise refusal_of(file, stranger)
        return
    if stranger and not (asked is known["csv"] and is_plain_table(file.head)):
        raise refusal_of(file, stranger)
    detected = detect(file.head)
    if detected and {detected.kind, asked.kind} == {"model", "data"}:
        raise _wrong_kind(file, detected, asked.kind)
    if detected is None and asked is known["svmlight"] and _is_csv(file):
        message = "this looks like CSV, not SVMlight data: it has no index:value pairs"
        raise file.refusal(Code.WRONG_KIND, message, "use --format csv", quoting=True)


def _is_csv(file: Input) -> bool:
    opening = Opening(file.head)
    is_table = identify(file.head) is registry.builtin_formats()["csv"]
    return is_table and b":" not in opening.excerpts[0] and _is_table(file.head)


def _format_beside(file: Input, request: Request, found: Format | Stranger) -> Format | None:
    """mySVM, for a file of rows that belongs to one of its models or parameter files."""
    known = registry.builtin_formats()
    beside = request.beside or next((known["mysvm"] for earlier in request.earlier if earlier.sections), None)
    if not beside or beside.kind != "any":
        return None
    if found is known["mysvm"]:
        return beside
    if isinstance(found, Stranger):
        has_plain_rows = not strangers.by_content(Opening(file.head))
    else:
        has_plain_rows = found is known["csv"]
    states_rows = any({"format", "delimiter"} & set(earlier.settings or ()) for earlier in request.earlier)
    if states_rows and (has_plain_rows or found is known["svmlight"]):
        return beside
    return beside if has_plain_rows and not _is_table(file.head, blanks=False) else None


def _is_said_to_be_table(file: Input, request: Request) -> bool:
    """Whether an option says how to read a table, so that the table's reader is the one to explain the file."""
    options, opening = request.options, Opening(file.head)
    stated = (options.label_column, options.header, options.columns, options.decimal, options.skip_columns or None)
    return (
        any(value is not None for value in stated) and not strangers.by_content(opening) and has_numbers(opening.text)
    )


def _broken_promise(file: Input, found: Format, promised: str) -> InvalidFile:
    message = f"this is {_KINDS[found.kind]} ({found.name}), not {_KINDS[promised]} as its name says"
    help = f"if its header was lost, restore it; otherwise rename it, or use --format {found.name}"
    return file.refusal(Code.WRONG_KIND, message, help, quoting=True)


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
    return file.refusal(
        Code.WRONG_KIND, f"this is {_KINDS[found.kind]} ({found.name}), not {_KINDS[wanted]}", quoting=True
    )


def for_model(request: Request, model: Model) -> Request:
    """The request for data that a model will be given: its base, its width, and mySVM's row format."""
    options = replace(
        request.options,
        zero_based=request.options.zero_based or model.index_base == 0,
        nb_ins=model.nb_ins,
        any_width=not model.fixed_width,
        feature_names=model.feature_names,
        model=model,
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
