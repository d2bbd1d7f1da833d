"""The Lark transformer for `mysvm.lark`: from the rules of one file to its sections, and from those to the AST."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TypeVar

from lark import Discard, v_args

from ovoparse.ast import Document, Rows, Value
from ovoparse.ast.parts import Scalar
from ovoparse.diagnostics import Code, Repair, Report, Span
from ovoparse.diagnostics.wording import quote
from ovoparse.formats.context import Context
from ovoparse.formats.mysvm import documents, joining, rows
from ovoparse.formats.mysvm.sections import (
    ExampleSet,
    Header,
    KernelKey,
    KernelSection,
    ParameterSection,
    Section,
    Setting,
    Word,
)
from ovoparse.formats.transformer import FormatTransformer
from ovoparse.syntax.grammar.ebnf import Kind
from ovoparse.syntax.parser.actions import RunSelector
from ovoparse.syntax.parser.characters import may_mark_thousands
from ovoparse.syntax.tree import Meta, Node, TreeToken
from ovoparse.syntax.visiting import flattened, rules, tokens_in

Wanted = TypeVar("Wanted")

_FLAGS: Mapping[str, tuple[str, Scalar]] = {
    "pattern": ("task", "pattern"),
    "regression": ("task", "regression"),
    "distribution": ("task", "distribution"),
    "unbiased": ("biased", False),
    "no_scale": ("scale", False),
    "no_loo_estim": ("loo_estim", False),
}
"""The parameter that a flag sets, and to what. Any other flag sets the parameter of its own name to True."""

_PARAMETERS: Mapping[str, tuple[str, ...]] = {
    "c": ("C",),
    "l": ("L+", "L-"),
    "l_pos": ("L+",),
    "l_neg": ("L-",),
    "epsilon": ("epsilon+", "epsilon-"),
    "epsilon_pos": ("epsilon+",),
    "epsilon_neg": ("epsilon-",),
    "quadratic_loss": ("quadraticLoss+", "quadraticLoss-"),
    "quadratic_loss_pos": ("quadraticLoss+",),
    "quadratic_loss_neg": ("quadraticLoss-",),
}
"""The parameters that a rule sets, where that is not the one of its own name."""

_TAKE_DECIMAL_COMMA = ("is_zero", "convergence_epsilon")
"""Besides example sets, mySVM reads only these with the routine that takes a decimal comma."""

_DEFAULT_FOLDS = 10
"""What `cross_validation` without a number means."""


class MySvmTransformer(FormatTransformer):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._handle_prefix("set_", self._keyword)
        self._handle_prefix("type_", self._keyword)
        self._handle_prefix("key_", self._kernel_key)

    def start(self, children: list[object]) -> Document:
        sections = [child for child in flattened(children) if isinstance(child, Section)]
        return documents.document(sections, self.context)

    def _keyword(self, tree: Node) -> object:
        """`"balance_cost" -> set_balance_cost`, `"radial" -> type_radial`"""
        token = tree.meta.token
        if token is None:
            return Discard
        _, _, meaning = tree.data.partition("_")
        return Word(meaning, token.span, str(token))

    # ---- @parameters

    @v_args(meta=True)
    def parameters(self, meta: Meta, children: list[object]) -> ParameterSection:
        return _parameter_section(meta, children)

    @v_args(meta=True)
    def unmarked_parameters(self, meta: Meta, children: list[object]) -> ParameterSection:
        self._report_unmarked("@parameters", meta)
        return _parameter_section(meta, children)

    def parameter(self, children: list[object]) -> list[Setting]:
        """A keyword that no rule below has taken is a flag."""
        settings = _all_of(Setting, children)
        for word in _all_of(Word, children):
            name, value = _FLAGS.get(word.meaning, (word.meaning, True))
            settings += _settings(name, Value(value, word.span, word.text))
        return settings

    @rules("real_parameter", "integer_parameter")
    def _numeric_parameter(self, tree: Node) -> list[Setting]:
        """`real_parameter: real_key REAL`"""
        words, token = _all_of(Word, tree.children), tree.meta.token
        if not words or token is None:
            return []
        word = words[0]
        if not token.has_value:
            return _settings(word.meaning, Value(_DEFAULT_FOLDS, word.span, word.text))
        if word.meaning not in _TAKE_DECIMAL_COMMA:
            self._report_decimal_comma(token)
        kind: Kind = "float" if tree.data == "real_parameter" else "int"
        return _settings(word.meaning, self.value_of(token, kind, word.text))

    @v_args(meta=True)
    def search_c(self, meta: Meta, _children: list[object]) -> list[Setting]:
        if meta.token is None:
            return []
        first_letter = meta.token[:1].lower()
        return _settings("search_C", Value(first_letter, meta.token.span, meta.keyword))

    @v_args(meta=True)
    def default_format(self, meta: Meta, _children: list[object]) -> list[Setting]:
        return _settings("format", self._row_format(meta.token))

    @v_args(meta=True)
    def default_delimiter(self, meta: Meta, _children: list[object]) -> list[Setting]:
        return _settings("delimiter", self._delimiter(meta.token))

    # ---- @kernel

    @v_args(meta=True)
    def kernel_section(self, meta: Meta, children: list[object]) -> KernelSection:
        types = _all_of(Word, children)
        return KernelSection(
            opening=_opening("kernel", meta),
            span=self.context.start if meta.first is None else meta.first.span,
            type=types[0] if types else None,
            keys=_all_of(KernelKey, children),
            is_partial=self.context.is_partial,
        )

    @v_args(meta=True)
    def unmarked_kernel(self, meta: Meta, children: list[object]) -> KernelSection:
        self._report_unmarked("@kernel", meta)
        section: KernelSection = self.kernel_section(meta, children)
        return section

    def _kernel_key(self, tree: Node) -> object:
        """`"range" INTEGER INTEGER -> key_range`"""
        keyword = tree.meta.first
        if keyword is None:
            return Discard
        # A keyword that a pattern reads, such as `param_i_1`, is among the children too.
        numbers = [token for token in tokens_in(tree.children) if token is not keyword]
        values = [self._kernel_value(token, str(keyword)) for token in numbers]
        if keyword.is_missing or None in values:
            return Discard
        word = Word(tree.data.removeprefix("key_"), keyword.span, str(keyword))
        return KernelKey(word, [value for value in values if value])

    def _kernel_value(self, token: TreeToken, title: str) -> Value[Scalar] | None:
        self._report_decimal_comma(token)
        takes_fractions = token.terminal is not None and token.terminal.takes(b"0.5")
        return self.value_of(token, "float" if takes_fractions else "int", title)

    # ---- @examples

    @v_args(meta=True)
    def first_set(self, meta: Meta, children: list[object]) -> object:
        """Examples at the top of a file, where they need no marker."""
        return Discard if meta.span is None else self.example_set(meta, children)

    @v_args(meta=True)
    def example_set(self, meta: Meta, children: list[object]) -> object:
        if not children:
            # A marker alone, such as `@examples` above a model's own opening comment.
            return Discard
        lines = [child for child in flattened(children) if isinstance(child, Header | Rows)]
        return ExampleSet((meta.span or self.context.start).whole_line, lines)

    def set_marker(self, _children: list[object]) -> object:
        return Discard

    @rules("dimension", "nb_examples")
    def _set_count(self, tree: Node) -> Header:
        """`"number" INTEGER -> nb_examples`"""
        count = self.value_of(tree.meta.token, "int", tree.meta.keyword)
        if count and int(count.value) < 0:
            message = f"{count.name} must be at least 0, but is {count.value}"
            self.context.report.add(Code.OUT_OF_RANGE, count.span, message)
            count = None
        return Header(tree.data, count)

    @v_args(meta=True)
    def intercept(self, meta: Meta, _children: list[object]) -> Header:
        return Header("intercept", self.value_of(meta.token, "float", meta.keyword))

    @v_args(meta=True)
    def row_format(self, meta: Meta, _children: list[object]) -> Header:
        return Header("format", self._row_format(meta.token))

    @v_args(meta=True)
    def row_delimiter(self, meta: Meta, _children: list[object]) -> Header:
        return Header("delimiter", self._delimiter(meta.token))

    def _ROW_RUN(self, token: TreeToken) -> object:
        """A run whose rows were in an earlier window of the file stays, since it shows that its set is not empty."""
        return token if token.block is None else token.block

    # ---- Values

    def _row_format(self, token: TreeToken | None) -> Value[Scalar] | None:
        if token is None:
            return None
        order = rows.order_of(token.leaf)
        if order is None:
            message = f"a format has x, and no letter twice, unlike {quote(token.span.text)}"
            self.context.report.add(Code.OUT_OF_RANGE, token.span, message)
            return None
        if order != "sparse" and order != str(token):
            message = f"{quote(token)} is read as {quote(order)}, but mySVM minds the letter case"
            repair = Repair(f"write {quote(order)}", token.span, order, safe=True)
            self.context.report.add(Code.KEYWORD_CASE, token.span, message, severity="warning", repair=repair)
        return Value(order, token.span, "format")

    def _delimiter(self, token: TreeToken | None) -> Value[Scalar] | None:
        if token is None:
            return None
        delimiter = rows.delimiter_of(token.leaf)
        if delimiter is None:
            rule = "a delimiter is one punctuation mark that numbers and pairs do not use"
            self.context.report.add(Code.OUT_OF_RANGE, token.span, f"{rule}, unlike {quote(token.span.text)}")
            return None
        return Value(delimiter, token.span, "delimiter")

    def _report_decimal_comma(self, token: TreeToken) -> None:
        if "," not in token:
            return
        with_point = token.replace(",", ".")
        if may_mark_thousands(token):
            message = f"{quote(token)} may be {with_point} or {token.replace(',', '')}, and mySVM takes no comma here"
            help = "write a decimal point, or leave the comma out if it marks thousands"
            suggestion = Repair(f"write {with_point}", token.span, with_point)
            self.context.report.add(Code.DECIMAL_COMMA, token.span, message, help=help, repair=suggestion)
            return
        message = f"{quote(token)} is read as {with_point}, but mySVM takes no decimal comma here"
        repair = Repair(f"write {with_point}", token.span, with_point, safe=True)
        self.context.report.add(Code.DECIMAL_COMMA, token.span, message, severity="warning", repair=repair)

    def _report_unmarked(self, marker: str, meta: Meta) -> None:
        if meta.first is None or meta.first.is_missing:
            return
        first = meta.first.span
        repair = Repair(f"add the line `{marker}`", Span(first.source, first.start, first.start), f"{marker}\n")
        message = f'expected "{marker}" before {quote(first.text)}'
        self.context.report.add(Code.MISSING_TOKEN, first, message, repair=repair)

    # ---- For the pipeline

    @classmethod
    def run_selector(cls, earlier: Sequence[Document]) -> RunSelector:
        return partial(rows.choose_rows, earlier)

    @classmethod
    def join(cls, documents: Sequence[Document], report: Report) -> Document:
        return joining.join(documents, report)


def _all_of(kind: type[Wanted], children: Sequence[object]) -> list[Wanted]:
    return [child for child in flattened(children) if isinstance(child, kind)]


def _parameter_section(meta: Meta, children: Sequence[object]) -> ParameterSection:
    return ParameterSection(_opening("parameters", meta), _all_of(Setting, children))


def _opening(section: str, meta: Meta) -> Value[str] | None:
    if meta.first is None or meta.first.is_missing:
        return None
    return Value(section, meta.first.span, str(meta.first))


def _settings(rule: str, value: Value[Scalar] | None) -> list[Setting]:
    if value is None:
        return []
    return [Setting(name, value) for name in _PARAMETERS.get(rule, (rule,))]
