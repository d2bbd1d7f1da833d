"""The built-in formats, plug-ins, and formats that are just a grammar file."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import cast, get_args

from ovoparse.diagnostics import InvalidFile
from ovoparse.diagnostics.source import decode
from ovoparse.formats import spelling
from ovoparse.formats.base import FileKind, Format
from ovoparse.formats.mysvm.transformer import MySvmTransformer
from ovoparse.formats.rules import ROLES
from ovoparse.formats.transformer import FormatTransformer
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar.loading import builtin_folder, read_grammar

ENTRY_POINTS = "ovoparse.formats"
_IMPORT = re.compile(r"%import([\w. \t]+)")


def _builtin(name: str, description: str, kind: FileKind, keywords: str = "", signature: bytes = b"") -> Format:
    grammar = builtin_folder() / f"{name.replace('-', '_')}.lark"
    sign = re.compile(signature, re.MULTILINE) if signature else None
    return Format(name, grammar, description=description, kind=kind, keywords=tuple(keywords.split()), signature=sign)


@cache
def builtin_formats() -> dict[str, Format]:
    mysvm = _builtin(
        "mysvm",
        "mySVM parameters, kernels, examples and trained models",
        "any",
        "@parameters @kernel @examples",
        rb"^[ \t]*(?:@[A-Za-z]|# svm example set|(?:dim(?:ension)?|number|b) +[-+]?[0-9]"
        rb"|format +(?:sparse|[xya]+)\s|delimiter +\S)",
    )
    formats = [
        _builtin(
            "ovo",
            "one-versus-one classifier of SAVer and CAISAR",
            "model",
            "ovo",
            rb"^(?:linear|rbf|poly(?:nomial)?)\b(?![,;])[^A-Za-z\n]*(?:$|gamma|auto|scale)",
        ),
        _builtin(
            "libsvm",
            "LIBSVM model",
            "model",
            "svm_type kernel_type total_sv",
            rb"^(?:svm_type|kernel_type|total_sv|nr_sv) ",
        ),
        _builtin("liblinear", "LIBLINEAR model", "model", "solver_type nr_feature", rb"^(?:solver_type|nr_feature) "),
        _builtin(
            "svmlight-model",
            "SVMlight, SVM-rank or SVM-perf model",
            "model",
            "SVM-light",
            rb"\ASVM-\w+ Version|^\S* *# kernel type",
        ),
        replace(mysvm, transformer=MySvmTransformer),
        _builtin("svmlight", "sparse data of SVMlight, LIBSVM and scikit-learn", "data"),
        _builtin("saver-data", "SAVer data set", "data"),
        Format("csv", None, description="table with commas, semicolons, tabs or blanks", kind="data"),
        _builtin(
            "svm-scale",
            "range file of svm-scale",
            "ranges",
            "",
            rb"\A\s*([xyXY])(?: \1)?\s*\n(?:.*\n)?\s*\S+[ \t]+\S|\A\s*-?[01] 1\s*\n[0-9]+ \S+ \S+\s*\n[0-9]+ ",
        ),
    ]
    return {format.name: format for format in formats}


@light_dataclass
class Plugins:
    formats: dict[str, Format]
    broken: dict[str, str]
    """Why each of the others could not be loaded."""


@cache
def plugins() -> Plugins:
    from importlib.metadata import entry_points

    found = Plugins({}, {})
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            format = _sound(entry.load(), entry.value)
            if format.name in builtin_formats() or format.name in found.formats:
                raise ValueError(f"there is a format named {format.name} already")
            if not format.keywords and not format.signature:
                ebnf = grammar_of(format).written
                format = replace(format, keywords=tuple(spelling.opening_keywords(ebnf, ebnf.start)))
            found.formats[format.name] = format
        except InvalidFile as error:
            found.broken[entry.name] = str(error.diagnostics[0])
        except (Exception, SystemExit) as error:
            found.broken[entry.name] = f"{type(error).__name__}: {error}"
    return found


def _sound(format: object, target: str) -> Format:
    """Detection and listing read these fields of every plug-in, so a wrong one must not get that far."""
    if not isinstance(format, Format):
        raise TypeError(f"{target} is not an ovoparse.Format")
    keywords, signature, transformer = format.keywords, format.signature, format.transformer
    demands = {
        "name must be a word": isinstance(format.name, str) and len(format.name.split()) == 1,
        "grammar must be the path of a file": format.grammar is not None and Path(format.grammar).is_file(),
        "transformer must be a subclass of FormatTransformer": isinstance(transformer, type)
        and issubclass(transformer, FormatTransformer),
        "description must be a string": isinstance(format.description, str),
        "kind must be model, data, ranges or any": format.kind in get_args(FileKind),
        "keywords must be a tuple of words": not isinstance(keywords, str)
        and all(isinstance(word, str) and word.strip() for word in keywords),
        "signature must be a compiled pattern of bytes": signature is None
        or (isinstance(signature, re.Pattern) and isinstance(signature.pattern, bytes)),
    }
    if unmet := [demand for demand, is_met in demands.items() if not is_met]:
        raise ValueError(f"its {unmet[0]}")
    return format


def plugin_with_grammar(path: str | os.PathLike[str]) -> Format | None:
    installed = plugins().formats.values()
    return next((format for format in installed if format.grammar and os.path.samefile(format.grammar, path)), None)


def all_formats() -> dict[str, Format]:
    return {**builtin_formats(), **plugins().formats}


def format_named(name: str) -> Format:
    if found := builtin_formats().get(name) or plugins().formats.get(name):
        return found
    if name in plugins().broken:
        raise ValueError(f"the plug-in for {name} is broken: {plugins().broken[name]}")
    raise ValueError(f"there is no format {name!r}; the formats are {', '.join(all_formats())}")


def format_of_grammar(path: str | os.PathLike[str]) -> Format:
    """A grammar file alone runs no code of its own; one that is made from mySVM's gets that transformer."""
    format = Format(Path(path).stem, path)
    ebnf = grammar_of(format).written
    if "mysvm_file" in ebnf.names:
        return replace(format, transformer=MySvmTransformer, kind="any")
    return replace(format, kind=cast(FileKind, spelling.kind_of(ebnf)))


def grammar_of(format: Format) -> Grammar:
    """Raises `InvalidFile`, with places in the grammar, if it is faulty."""
    if format.grammar is None:
        raise ValueError(f"the {format.name} format has no grammar")
    path = Path(format.grammar)
    if path.parent == builtin_folder():
        return _shipped(path)
    return _users(path, _with_imports(path), format.transformer is not FormatTransformer)


def _with_imports(path: Path) -> tuple[tuple[Path, bytes], ...]:
    """A grammar and every file that it may import, each with its text: if one changes, so does the grammar."""
    texts = {path.resolve(): path.read_bytes()}
    pending = [(path, texts[path.resolve()])]
    while pending:
        importer, text = pending.pop()
        for imported in _imported_by(importer, text, root=path):
            if imported.resolve() not in texts and imported.is_file():
                texts[imported.resolve()] = imported.read_bytes()
                pending.append((imported, texts[imported.resolve()]))
    return tuple(texts.items())


def _imported_by(importer: Path, text: bytes, root: Path) -> Iterator[Path]:
    """`%import a.b.c` means the file a/b/c.lark or a name in a/b.lark, beside the importer or the first grammar."""
    for dotted in _IMPORT.findall(decode(text)):
        parts = re.findall(r"\w+", dotted)
        for folder in dict.fromkeys((importer.parent, root.parent)):
            yield Path(folder, "/".join(parts) + ".lark")
            yield Path(folder, "/".join(parts[:-1]) + ".lark")


@cache
def _shipped(path: Path) -> Grammar:
    return Grammar(path, read_grammar(path), ROLES)


@lru_cache(16)
def _users(path: Path, _stamps: object, has_code: bool) -> Grammar:
    from ovoparse.formats.lint.building import examine_grammar

    grammar, report = examine_grammar(path, has_code=has_code)
    if grammar is None or report.errors:
        raise InvalidFile(report.diagnostics())
    return grammar
