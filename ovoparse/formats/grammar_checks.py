"""Checks a user's grammar, and says where in it each fault is."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lark.exceptions import LarkError, UnexpectedInput

from ovoparse import vocabulary
from ovoparse.checks.kernels import parameters_of
from ovoparse.diagnostics import Repair, Report, Source, Span
from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import listed, nearest, quote
from ovoparse.formats import spelling
from ovoparse.syntax import loading
from ovoparse.syntax.ebnf import Ebnf, Ref, Times
from ovoparse.syntax.grammar import Grammar

_NOT_CODE = re.compile(rb'"(?:\\.|[^"\\\n])*"|(?://|#)[^\n]*|/(?:\\.|[^/\\\n])+/')
_IMPORT = re.compile(rb"^[ \t]*%import[ \t]+(\.?)([\w.]+)([ \t]*\()?", re.MULTILINE)
_CHANGE = re.compile(rb"^[ \t]*%(override|extend)[ \t]+[?!]*(\w+).*(?:\n\s*\|.*)*", re.MULTILINE)
_FAULTS = (LarkError, re.error, AssertionError, RecursionError, UnicodeError, OSError, ValueError, OverflowError)


class GrammarText:
    """A grammar file, in which names can be looked up outside its strings and comments."""

    def __init__(self, path: Path) -> None:
        self.path, self.source = path, Source(str(path), path.read_bytes())
        self.code = _NOT_CODE.sub(lambda found: b" " * len(found[0]), self.source.data)

    def span(self, name: str, defined: bool = True) -> Span:
        """Where a name is defined, or else used, or else the top of the file."""
        word = re.escape(name.encode())
        patterns = [rb"(?m)^[ \t]*(?:%\w+[ \t]+)?[?!]*(" + word + rb")\b[^:\n]*:"] * defined + [
            rb"\b(" + word + rb")\b"
        ]
        found = next(filter(None, (re.search(pattern, self.code) for pattern in patterns)), None)
        return (
            Span(self.source, *found.span(1))
            if found and name
            else Span(self.source, self.source.start, self.source.start)
        )

    def imports(self) -> Iterator[tuple[Span, Path]]:
        for found in _IMPORT.finditer(self.code):
            parts = decode(found[2]).split(".")
            name = "/".join(parts if found[3] else parts[:-1]) + ".lark"
            if found[1] or name not in ("common.lark", "unicode.lark", "python.lark", "lark.lark"):
                yield (
                    Span(self.source, *found.span(2)),
                    loading.find_import(self.path, str(self.path.parent) if found[1] else None, name),
                )


def examine_grammar(path: Path, conflicts: bool = False) -> tuple[Grammar | None, Report]:
    """With `conflicts`, also those that Lark settles by itself, which takes a second analysis."""
    report, text = Report(), GrammarText(path)
    _check_file(text, (), report)
    if report.errors:
        return None, report
    try:
        grammar = Grammar(path, loading.read_grammar(path), vocabulary.ROLES)
    except _FAULTS as error:
        _report_failure(text, error, report)
        return None, report
    _check_changes(text, grammar.written, report)
    if "mysvm_file" not in grammar.written.names:
        _check_names(text, grammar.written, report)
        if not report.errors:
            _check_parts(text, grammar, report)
    for key, terminal in sorted(grammar.automaton.conflicts()) if conflicts else ():
        known = grammar.written.terminals.get(terminal)
        ahead = quote(known.name) if known else grammar.titles.get(terminal, "the next part")
        rule = _written(grammar.written, key)
        message = f"before {ahead}, {rule} could either end or go on; it will always go on"
        report.add(
            "grammar-conflict",
            text.span(rule),
            message,
            severity="warning",
            help="a keyword or a count between the two settles it",
        )
    return grammar, report


def _check_file(text: GrammarText, importers: tuple[Path, ...], report: Report) -> None:
    """The syntax of a grammar and of those that it imports, each in its own file."""
    source = text.source
    try:
        loading.check_syntax(loading.read_grammar(text.path))
    except UnicodeDecodeError as error:
        report.add("not-utf8", Span(source, error.start, error.start), "a grammar must be saved as UTF-8")
        return
    except LarkError as error:
        cause = error if isinstance(error, UnexpectedInput) else error.__context__
        lines = source.data[source.start :].split(b"\n")
        line = min(max(getattr(cause, "line", 1), 1), len(lines))
        offset = source.start + sum(len(before) + 1 for before in lines[: line - 1])
        offset += len(decode(lines[line - 1])[: max(getattr(cause, "column", 1), 1) - 1].encode())
        known = re.match(r"(?!Unexpected)(.*?), at line", str(error))
        word = b"".join(source.data[offset : source.line_end(offset)].split()[:1])
        message = (
            known[1][0].lower() + known[1][1:]
            if known
            else f"{quote(decode(word)) if word else 'the end of the line'} cannot stand here"
        )
        help = "a rule is `name: item item | item`; rule names are in lower case, terminals in upper case"
        report.add("grammar-syntax", Span(source, offset, offset + len(word)), message, help=help)
        return
    for span, target in text.imports():
        shipped = [file.stem for file in loading.builtin_folder().glob("*.lark")]
        if not target.is_file():
            near = nearest(target.stem, shipped)
            help = f"did you mean {near}?" if near else f"the shipped grammars are {listed(sorted(shipped), 'and')}"
            report.add("grammar-import", span, f"there is no grammar {quote(target.name)} to import", help=help)
        elif target.resolve() in (*importers, text.path.resolve()):
            report.add("grammar-import", span, f"{quote(target.name)} ends up importing itself")
        elif target.parent != loading.builtin_folder():
            _check_file(GrammarText(target), (*importers, text.path.resolve()), report)


def _written(ebnf: Ebnf, key: str) -> str:
    """The author's name for a rule of the rewritten grammar, or for a repetition in it."""
    found = re.search(r"r[0-9]+", key)
    return ebnf.rules[found[0]].written if found and found[0] in ebnf.rules else key


def _report_failure(text: GrammarText, error: BaseException, report: Report) -> None:
    message = str(error).strip()
    if message.startswith(("Reduce/Reduce", "Rules defined twice")):
        ebnf = loading.load(text.path, loading.read_grammar(text.path))
        keys = re.findall(r"<(\w+) :", message.split("\n\nReduce")[0])
        first, *others = dict.fromkeys(_written(ebnf, key) for key in keys or ["start"])
        message = (
            f"the same text can be {listed([first, *others])}, and nothing tells which"
            if others
            else f"{first} can match the same text in two ways"
        )
        remedy = "put a keyword or a mark between them, or repeat by a count with times{item, count}"
        report.add(
            "grammar-conflict",
            text.span(first),
            message,
            help=remedy,
            related=[(text.span(o), "the other") for o in others[:3]],
        )
        return
    named = re.search(r"'(\w+)'|(?:rule|terminal|name) (\w+)$", message)
    name = loading.plain_name(named[1] or named[2]) if named else ""
    span = text.span(name, defined="not defined" not in message)
    help = None
    if isinstance(error, re.error):
        message = f"a regular expression is faulty: {error.msg}"
        span = next(
            (Span(text.source, *m.span()) for m in _NOT_CODE.finditer(text.source.data) if _is_bad_regex(m[0])), span
        )
    elif "not defined" in message or "nonexisting" in message or "wasn't defined" in message:
        shared = re.findall(r"(?m)^(\w+)", loading.read_grammar(loading.builtin_folder() / "ovoparse.lark"))
        near = nearest(name, {*shared, *re.findall(r"(?m)^[?!]?(\w+)", decode(text.code))} - {name})
        help = (
            f"add `%import ovoparse ({name})`"
            if name in shared and "not defined" in message
            else near and f"did you mean {near}?"
        )
        help = help or ("define it" if "not defined" in message else "a dialect must import each name that it changes")
    report.add(
        "grammar-error",
        span,
        (message[:1].lower() + message[1:]).splitlines()[0] if message else "Lark cannot build this grammar",
        help=help,
    )


def _is_bad_regex(literal: bytes) -> bool:
    with suppress(re.error):
        return literal.startswith(b"/") and not literal.startswith(b"//") and not re.compile(literal[1:-1])
    return True


def _check_changes(text: GrammarText, ebnf: Ebnf, report: Report) -> None:
    """A change has no effect if the grammar is the same without it."""
    data = text.source.data
    for found in _CHANGE.finditer(text.code):
        with suppress(*_FAULTS):
            plain = loading.load(text.path, decode(data[text.source.start : found.start()] + data[found.end() :]))
            if (plain.rules, plain.terminals, plain.ignored) == (ebnf.rules, ebnf.terminals, ebnf.ignored):
                report.add(
                    "grammar-override",
                    Span(text.source, *found.span(2)),
                    f"this %{decode(found[1])} of {decode(found[2])} changes nothing",
                    help="import the name from the same grammar as start; "
                    "and change a whole terminal, not one that is part of another",
                )


def _check_names(text: GrammarText, ebnf: Ebnf, report: Report) -> None:
    absent = [name for name in vocabulary.NAMES - ebnf.names - {"kernel"} if len(name) >= 5]
    for name in sorted(ebnf.names - vocabulary.NAMES):
        right = nearest(name, absent)
        if right and vocabulary.LISTS.get(right) not in ebnf.names and (span := text.span(name)).end > span.start:
            report.add(
                "grammar-name",
                span,
                f"{name} means nothing to ovoparse; did you mean {right}?",
                severity="error" if len(right) >= 8 else "warning",
                help=f"if it is meant to have no meaning, call it _{name}",
                repair=Repair(f"write {right} here and wherever it is used", span, right),
            )


def _check_parts(text: GrammarText, grammar: Grammar, report: Report) -> None:
    ebnf = grammar.written
    joined = any(
        run.name == "number" and "value" in (run.parts or ("value",)) for run in grammar.rewritten.runs.values()
    )
    names, kind = ebnf.names, spelling.kind_of(ebnf)
    needs: list[tuple[str, str, bool]] = [
        ("index", "a value for each index", "index" not in names or bool(names & {"value", "low"}))
    ]
    if kind == "data":
        needs.append(("example", "value (or pair) in its example rule", bool(names & {"value", "number"})))
    elif kind == "model" and names & {"weight", "weight_vector"}:
        needs.append(
            ("weight_vector", "value (or pair) in its weight_vector rule", bool(names & {"weight", "value", "number"}))
        )
    elif kind == "model":
        free = "support_vector" not in names
        needs += [
            (
                "start",
                "its vectors: support_vector rows, or value or weight numbers (for data, example rows)",
                bool(names & {"value", "number"}),
            ),
            ("start", "coefficient", bool(names & {"coefficient", "number"})),
            ("start", "intercept", "intercept" in names or (free and "number" in names)),
        ]
        if joined:
            needs.append(("start", "nb_ins to tell its numbers apart", "nb_ins" in names))
            needs.append(
                (
                    "start",
                    "nb_svs or class_size to tell its numbers apart",
                    bool(names & {"nb_svs", "nb_svs_plus_one", "class_size"}),
                )
            )
    for kernel in sorted(names & set(vocabulary.KERNELS)):
        offered = {*spelling.kernel_parameters(ebnf, kernel), "coef0"}
        offered |= {"gamma"} if kernel != "rbf" or "gamma_defaults_to_auto" in names else set()
        needs += [(kernel, f"{name} for its {kernel} kernel", name in offered) for name in parameters_of(kernel)]
    if not names & set(vocabulary.KERNELS) and (stray := sorted(names & {"gamma", "degree", "coef0"})):
        needs.append((stray[0], f"a rule for the kernel that {stray[0]} belongs to, such as rbf or polynomial", False))
    reached = list(ebnf.walk(Ref(ebnf.start)))
    read = {ebnf.rules[node.key].name for node in reached if isinstance(node, Ref)}
    counts = sorted({node.count for node in reached if isinstance(node, Times)})
    needs += [(count, f"a place where {count} is read, to repeat by it", count in read) for count in counts]
    for place, what, is_met in needs:
        if not is_met:
            noun = {"data": "a data format", "model": "a model"}.get(kind, "a format")
            report.add("grammar-incomplete", text.span(place), f"{noun} needs {what}, and the grammar has none")
