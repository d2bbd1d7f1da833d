"""The transformer for mySVM: the sections of one file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ovoparse.ast import Document, Rows, Table, Value
from ovoparse.checks.settings import DEFAULTS
from ovoparse.diagnostics import NOWHERE, Repair, Report, Span
from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import quote
from ovoparse.formats import mysvm_joining, mysvm_kernels, mysvm_rows
from ovoparse.formats.mysvm_kernels import Section
from ovoparse.formats.phrase import Phrase
from ovoparse.formats.transformer import Context, FormatTransformer
from ovoparse.syntax.characters import may_mark_thousands
from ovoparse.syntax.cursor import Leaf
from ovoparse.syntax.stepper import Steer

_CONVENTIONS = dict.fromkeys(
    ("indices_in_any_order", "counts_are_advisory", "extra_features_allowed", "negative_gamma_allowed"), NOWHERE
)
_FLAGS: Mapping[str, tuple[str, Any]] = {
    "pattern": ("task", "pattern"),
    "regression": ("task", "regression"),
    "distribution": ("task", "distribution"),
    "unbiased": ("biased", False),
    "no_scale": ("scale", False),
    "no_loo_estim": ("loo_estim", False),
}
_SIDED = {"l": "L", "epsilon": "epsilon", "quadratic_loss": "quadraticLoss"}
_OWN_READER = ("is_zero", "convergence_epsilon")
"""Besides example sets, only these take a decimal comma in mySVM."""
_BARE_FOLDS = 10


def _keys(rule: str) -> list[str]:
    """The parameters that a rule sets."""
    stem = rule.removesuffix("_pos").removesuffix("_neg")
    if stem in _SIDED:
        return [_SIDED[stem] + sign for sign in {"_pos": "+", "_neg": "-", "": "+-"}[rule[len(stem) :]]]
    return ["C" if rule == "c" else rule]


class MySvmTransformer(FormatTransformer):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._settings: dict[str, Value[Any]] = {}
        self._sections: list[Value[str]] = []
        self._kernels: list[Section] = []
        self._sets: list[Table] = []

    @classmethod
    def steer(cls, earlier: Sequence[Document]) -> Steer:
        return partial(mysvm_rows.choose_rows, earlier)

    # ---- @parameters

    def parameters(self, children: list[Phrase | Leaf]) -> Phrase:
        return self._section("parameters", children)

    def unmarked_parameters(self, children: list[Phrase | Leaf]) -> Phrase:
        return self._unmarked("parameters", self.parameters(children))

    def parameter(self, children: list[Phrase]) -> Phrase:
        (phrase,) = children
        key, leaf, name = next(_phrases(phrase, "set_"), None), phrase.value, phrase.keyword
        rule = key.name.removeprefix("set_") if key else ""
        if leaf is None:
            return phrase
        given: Value[Any] | None
        if phrase.name in ("real_parameter", "integer_parameter") and phrase.values:
            given = self._number(leaf, phrase.name == "real_parameter", name, warns=rule not in _OWN_READER)
        elif rule:
            rule, value = _FLAGS.get(rule, (rule, _BARE_FOLDS if phrase.name == "integer_parameter" else True))
            given = Value(value, leaf.span, name)
        elif phrase.name == "search_c":
            rule, given = "search_C", Value(decode(leaf.text[:1]).lower(), leaf.span, name)
        else:
            rule = phrase.name.removeprefix("default_")
            given = self._layout(rule, leaf)
        # `distribution` implies `pattern`, which therefore does not undo it.
        if given and (given.value, getattr(self._settings.get(rule), "value", None)) != ("pattern", "distribution"):
            self._settings |= dict.fromkeys(_keys(rule), given)
        return phrase

    def _number(self, leaf: Leaf, is_real: bool, name: str, warns: bool) -> Value[Any] | None:
        if warns and b"," in leaf.text:
            text = decode(leaf.text).replace(",", ".")
            written = decode(leaf.text)
            if may_mark_thousands(written):
                message = f"{quote(written)} may be {text} or {written.replace(',', '')}, and mySVM takes no comma here"
                help = "write a decimal point, or leave the comma out if it marks thousands"
                repair = Repair(f"write {text}", leaf.span, text)
                self.context.report.add("decimal-comma", leaf.span, message, help=help, repair=repair)
            else:
                message = f"{quote(written)} is read as {text}, but mySVM takes no decimal comma here"
                repair = Repair(f"write {text}", leaf.span, text, safe=True)
                self.context.report.add("decimal-comma", leaf.span, message, severity="warning", repair=repair)
        return self.value_of(leaf, "float" if is_real else "int", name)

    def _layout(self, name: str, leaf: Leaf) -> Value[str] | None:
        if value := (mysvm_rows.order_of if name == "format" else mysvm_rows.delimiter_of)(leaf):
            if name == "format" and value != "sparse" and value != (text := decode(leaf.text)):
                message = f"{quote(text)} is read as {quote(value)}, but mySVM minds the letter case"
                repair = Repair(f"write {quote(value)}", leaf.span, value, safe=True)
                self.context.report.add("keyword-case", leaf.span, message, severity="warning", repair=repair)
            return Value(value, leaf.span, name)
        rule = (
            "has x, and no letter twice"
            if name == "format"
            else "is one punctuation mark that numbers and pairs do not use"
        )
        self.context.report.add("out-of-range", leaf.span, f"a {name} {rule}, unlike {quote(leaf.span.text)}")
        return None

    def _section(self, name: str, children: Sequence[Phrase | Leaf]) -> Phrase:
        phrase = Phrase.of(name, children)
        if (first := next(phrase.leaves(), None)) and not first.guessed:
            self._sections.append(Value(name, first.span, decode(first.text)))
        return phrase

    def _unmarked(self, name: str, phrase: Phrase) -> Phrase:
        if (first := next(phrase.leaves(), None)) and not first.guessed:
            start = Span(first.span.source, first.span.start, first.span.start)
            repair = Repair(f"add the line `@{name}`", start, f"@{name}\n")
            message = f'expected "@{name}" before {quote(first.span.text)}'
            self.context.report.add("missing-token", first.span, message, repair=repair)
        return phrase

    # ---- @kernel

    def unmarked_kernel(self, children: list[Phrase | Leaf]) -> Phrase:
        return self._unmarked("kernel", self.kernel_section(children))

    def kernel_section(self, children: list[Phrase | Leaf]) -> Phrase:
        phrase = self._section("kernel", children)
        leaves = list(phrase.leaves())
        section, last_line = Section(leaves[0].span, is_partial=self.context.is_partial), 0
        if (kind := next(_phrases(phrase, "type_"), None)) and (word := kind.value):
            section.type = Value(kind.name.removeprefix("type_"), word.span, decode(word.text))
        for key in _phrases(phrase, "key_"):
            first, *rest = key.leaves()
            name = decode(first.text)
            values = [
                self._number(leaf, bool(leaf.terminal and leaf.terminal.takes(b"0.5")), name, True) for leaf in rest
            ]
            if first.guessed or None in values:
                continue
            if first.span.line == last_line:
                message = f"{quote(name)} is read, but mySVM drops all that follows the first key on a line"
                self.context.report.add("second-key", first.span, message, severity="warning")
            last_line = first.span.line
            section.keys.append((key.name.removeprefix("key_"), Value(name, first.span), [v for v in values if v]))
        self._kernels.append(section)
        return phrase

    # ---- @examples

    def first_set(self, children: list[Phrase | Leaf]) -> Phrase:
        phrase = Phrase.of("first_set", children)
        return self.example_set(children) if phrase.span else phrase

    def example_set(self, children: list[Phrase | Leaf]) -> Phrase:
        phrase = Phrase.of("example_set", children)
        span = (phrase.span or NOWHERE).whole_line
        if (
            all(isinstance(c, Leaf) and c.terminal for c in children[1:])
            and getattr(children[0], "name", "") == "set_marker"
        ):
            return phrase
        self._sections.append(Value("examples", span, "@examples"))
        stated: dict[str, Value[Any] | None] = {}
        blocks, widths, delimiters = [], [], []
        for child in children:
            if isinstance(child, Phrase):
                self._header(child, stated)
            elif isinstance(child.block, Rows):
                blocks.append(self._rows(child.block, stated))
                widths.append(stated.get("dimension"))
                delimiters.append(self._in_force("delimiter", stated) or " ")
        table = Table(
            tuple(blocks),
            "example",
            span,
            stated.get("nb_examples"),
            stated.get("dimension"),
            None,
            tuple(widths),
            _CONVENTIONS,
            stated.get("intercept"),
            delimiters[0] if delimiters else " ",
        )
        self._sets.append(table)
        return phrase

    def nb_examples(self, children: list[Phrase | Leaf]) -> Phrase:
        """Each set has its own, so it is not noted as a key of the file, which may be stated only once."""
        return Phrase.of("nb_examples", children)

    def _header(self, phrase: Phrase, stated: dict[str, Value[Any] | None]) -> None:
        name, leaf = phrase.name.removeprefix("row_"), phrase.value
        if name in ("format", "delimiter"):
            stated[name] = self._layout(name, leaf) if leaf else None
        elif (
            name != "set_marker" and leaf and (value := self._number(leaf, name == "intercept", phrase.keyword, False))
        ):
            before = stated.get(name)
            if name != "intercept" and value.value < 0:
                self.context.report.add(
                    "out-of-range", value.span, f"{value.name} must be at least 0, but is {value.value}"
                )
            elif name == "dimension" and before and value.value < before.value:
                message = f"the dimension can grow within a set, but not shrink from {before.value} to {value.value}"
                self.context.report.add("out-of-range", value.span, message, related=[(before.span, "it was set here")])
            else:
                stated[name] = value

    def _in_force(self, name: str, stated: Mapping[str, Value[Any] | None]) -> str | None:
        """The set's own `format` or `delimiter`, or else the default from @parameters."""
        given = stated.get(name, self._settings.get(name))
        return given.value if given else mysvm_rows.inherited(self.context.earlier, name)

    def _rows(self, rows: Rows, stated: Mapping[str, Value[Any] | None]) -> Rows:
        order = self._in_force("format", stated)
        if order is None and "format" in stated:
            return replace(rows, columns={}, damaged=np.ones(len(rows), np.bool_))
        if "sparse" not in rows.name:
            return replace(rows, parts=tuple(mysvm_rows.PARTS[letter] for letter in order or DEFAULTS["format"]))
        if order is None and not self.context.is_partial and not rows.source.offset:
            first = rows.row_span(0)
            repair = Repair(
                "add the line `format sparse`", Span(first.source, first.start, first.start), "format sparse\n"
            )
            self.context.report.add(
                "missing-key", first, "these rows are sparse, but no `format sparse` says so", repair=repair
            )
        return rows

    # ---- The whole

    def build(self, tree: Any) -> Document:
        self.transform(tree)
        source = self.context.source
        has_settings = any(section.value == "parameters" for section in self._sections)
        document = Document(
            self.context.format,
            Span(source, source.start, source.start),
            data=tuple(self._sets),
            settings=self._settings if has_settings else None,
            kernel=mysvm_kernels.fold(self._kernels, self.context.report),
            sections=tuple(self._sections),
        )
        return self.finish(document)

    @classmethod
    def join(cls, documents: Sequence[Document], report: Report) -> Document:
        return mysvm_joining.join(documents, report)


def _phrases(phrase: Phrase, prefix: str) -> Iterator[Phrase]:
    if phrase.name.startswith(prefix):
        yield phrase
    for child in phrase.children:
        if isinstance(child, Phrase):
            yield from _phrases(child, prefix)
