"""How a file is to be read, and which format that comes to."""

import os
from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from dataclasses import field, replace

from ovoparse.ast import Document
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Code, InvalidFile
from ovoparse.formats import registry
from ovoparse.formats.base import FileKind, Format
from ovoparse.formats.csv import CSV
from ovoparse.formats.detection import detect, identify, is_certain, strangers, tabular
from ovoparse.formats.detection.opening import Opening
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model import Model
from ovoparse.system.binary import Stranger
from ovoparse.system.input import MAX_HEAD, Input
from ovoparse.system.suffixes import promised_kind

GrammarPath = str | os.PathLike[str]

_NOUNS: Mapping[str, str] = {FileKind.MODEL: "a model", FileKind.DATA: "a data file", FileKind.RANGES: "a range file"}


@light_dataclass
class Request:
    """All that a caller says about the files that it wants read."""

    format: Format | None = None
    """None has it detected."""
    options: Options = field(default_factory=Options)
    kind: FileKind = FileKind.ANY
    earlier: Sequence[Document] = ()
    """Documents whose defaults hold for these files too."""
    beside: Format | None = None
    """The format of the files that these belong with, which may claim them as its own."""

    def without_ast(self) -> "Request":
        """For a caller that wants only Datasets, which then take over the AST's arrays instead of copying them."""
        return replace(self, options=replace(self.options, keeps_ast=False))


def chosen_format(format: str | None, grammar: GrammarPath | None) -> Format | None:
    """The format that the user has named or has given a grammar for, if any."""
    if format is not None and grammar is not None:
        raise ValueError("name a format or a grammar, not both")
    if grammar is not None:
        return registry.format_of_grammar(grammar)
    if format:
        return registry.format_named(format)
    return None


def for_model(request: Request, model: Model) -> Request:
    """The request for data that a model will be given: with its index base, its width and its row format."""
    options = replace(
        request.options,
        zero_based=request.options.zero_based or model.index_base == 0,
        nb_ins=model.nb_ins,
        any_width=not model.fixed_width,
        feature_names=model.feature_names,
        model=model,
    )
    for format in registry.builtin_formats().values():
        if defaults := format.defaults_for_data(model):
            return replace(request, options=options, earlier=[defaults], beside=format)
    return replace(request, options=options)


def format_for(file: Input, request: Request) -> Format:
    """The file's format. One that is empty, foreign, or of another kind than was asked for, raises `InvalidFile`."""
    # A head of the greatest size may have more after it.
    if not file.head.removeprefix(BOM_UTF8).strip() and len(file.head) < MAX_HEAD:
        raise file.refusal(Code.EMPTY_FILE, "the file is empty")
    if request.format:
        _refuse_other_than(request.format, file)
        return request.format

    found = identify(file.head, file.name)
    if request.beside and _is_claimed_by(request.beside, file, found, request.earlier):
        return request.beside
    if isinstance(found, Stranger):
        if not _is_said_to_be_table(file, request.options):
            raise refusal_of(file, found)
        found = CSV

    promised = promised_kind(file.name)
    if _are_at_odds(found.kind, promised):
        raise _broken_promise(file, found, promised)
    if _are_at_odds(found.kind, request.kind):
        raise _wrong_kind(file, found, request.kind)
    return found


def _is_claimed_by(beside: Format, file: Input, found: Format | Stranger, earlier: Sequence[Document]) -> bool:
    if isinstance(found, Format):
        return beside.claims_companion(file.head, found.name, earlier)
    is_plainly_foreign = strangers.by_content(Opening(file.head)) is not None
    return not is_plainly_foreign and beside.claims_companion(file.head, None, earlier)


def _is_said_to_be_table(file: Input, options: Options) -> bool:
    """Whether an option says how to read a table, so that the table's reader is the one to explain the file."""
    opening = Opening(file.head)
    return options.describe_table and not strangers.by_content(opening) and tabular.has_numbers(opening.text)


def _are_at_odds(kind: str, other: str) -> bool:
    return FileKind.ANY not in (kind, other) and kind != other


# ---- A format that the user has named


def _refuse_other_than(named: Format, file: Input) -> None:
    """A named format is taken at the user's word, unless the file is plainly something else."""
    # A model's lines of numbers can pass for a table's rows, so that certainty proves nothing here.
    if named is not CSV and is_certain(named, file.head, file.name):
        return
    stranger = strangers.by_content(Opening(file.head))
    if stranger and _rules_out(stranger, named, file):
        raise refusal_of(file, stranger)
    if registry.is_builtin(named):
        _refuse_mistaken_builtin(named, file)


def _rules_out(stranger: Stranger, named: Format, file: Input) -> bool:
    if not registry.is_builtin(named):
        # A user's grammar may well be for XML or JSON, but not for a stand-in such as a Git LFS pointer.
        return stranger.may_be_ours
    return not (named is CSV and tabular.is_plain_table(file.head))


def _refuse_mistaken_builtin(named: Format, file: Input) -> None:
    """Reading on would give an error for each line, where one can say what the mistake is."""
    detected = detect(file.head)
    if detected and {detected.kind, named.kind} == {FileKind.MODEL, FileKind.DATA}:
        raise _wrong_kind(file, detected, named.kind)
    if detected is None and named is registry.SVMLIGHT and _is_csv(file.head):
        message = "this looks like CSV, not SVMlight data: it has no index:value pairs"
        raise file.refusal(Code.WRONG_KIND, message, "use --format csv", quoting=True)


def _is_csv(head: bytes) -> bool:
    opening = Opening(head)
    if identify(head) is not CSV or b":" in opening.excerpt:
        return False
    # One column of numbers is SVMlight data too: targets without features.
    rows = (line for line in head.splitlines() if line.strip() and not line.startswith(b"#"))
    cells = next(rows, b"").replace(b",", b" ").replace(b";", b" ").split()
    return len(cells) > 1


# ---- Refusals


def refusal_of(file: Input, stranger: Stranger) -> InvalidFile:
    return file.refusal(stranger.code, stranger.message, stranger.help, quoting=True)


def _broken_promise(file: Input, found: Format, promised: str) -> InvalidFile:
    message = f"this is {_NOUNS[found.kind]} ({found.name}), not {_NOUNS[promised]} as its name says"
    help = f"if its header was lost, restore it; otherwise rename it, or use --format {found.name}"
    return file.refusal(Code.WRONG_KIND, message, help, quoting=True)


def _wrong_kind(file: Input, found: Format, wanted: FileKind) -> InvalidFile:
    message = f"this is {_NOUNS[found.kind]} ({found.name}), not {_NOUNS[wanted]}"
    return file.refusal(Code.WRONG_KIND, message, quoting=True)
