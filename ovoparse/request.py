"""How a file is to be read, and which format that comes to."""

import os
from collections.abc import Sequence
from dataclasses import field, replace

from ovoparse.ast import Document, Value
from ovoparse.checks.options import Options
from ovoparse.checks.settings import DEFAULTS
from ovoparse.diagnostics import NOWHERE, InvalidFile
from ovoparse.diagnostics.source import decode
from ovoparse.formats import Format, registry
from ovoparse.formats.detection import detect
from ovoparse.formats.format import FileKind
from ovoparse.internal import internal
from ovoparse.model import Model
from ovoparse.system.input import Input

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
    if grammar is not None:
        return registry.format_of_grammar(grammar)
    return registry.format_named(format) if format else None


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


def for_model(request: Request, model: Model) -> Request:
    """The request for data that a model will be given: its base, its width, and mySVM's row format."""
    options = replace(
        request.options,
        zero_based=request.options.zero_based or model.index_base == 0,
        nb_ins=model.nb_ins,
        any_width=not model.fixed_width,
        feature_names=model.feature_names,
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
