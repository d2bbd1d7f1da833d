"""The Lark transformer for `mysvm.lark`: from the rules of one file to its sections, and from those to the AST."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from lark import Discard, v_args

from ovoparse.ast import Document, Rows, Value
from ovoparse.ast.parts import Scalar
from ovoparse.diagnostics import Code, Repair, Span
from ovoparse.diagnostics.wording import quote
from ovoparse.formats.context import Context
from ovoparse.formats.mysvm import documents, values
from ovoparse.formats.mysvm.rows import RowKey
from ovoparse.formats.mysvm.sections import (
    ExampleSet,
    Header,
    KernelKey,
    KernelSection,
    ParameterSection,
    Section,
    SectionKind,
    SetKey,
    Setting,
    Word,
)
from ovoparse.formats.transformer import FormatTransformer
from ovoparse.syntax.grammar.ebnf import Kind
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
    """Each section's rule returns a node of `sections.py`, and `start` makes the Document of those."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        # The grammar has an alias for each keyword, so that all of its spellings have one name.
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
            # Only `cross_validation` may have a line end in place of its number.
            return _settings(word.meaning, Value(_DEFAULT_FOLDS, word.span, word.text))
        if word.meaning not in _TAKE_DECIMAL_COMMA:
            values.report_decimal_comma(token, self.context.report)
        kind = Kind.FLOAT if tree.data == "real_parameter" else Kind.INT
        return _settings(word.meaning, self.value_of(token, kind, word.text))

    @v_args(meta=True)
    def search_c(self, meta: Meta, _children: list[object]) -> list[Setting]:
        """`"search_C" SEARCH_MODE`, of which mySVM reads only the first letter."""
        if meta.token is None:
            return []
        first_letter = meta.token[:1].lower()
        return _settings("search_C", Value(first_letter, meta.token.span, meta.keyword))

    @v_args(meta=True)
    def default_format(self, meta: Meta, _children: list[object]) -> list[Setting]:
        return _settings("format", values.row_format(meta.token, self.context.report))

    @v_args(meta=True)
    def default_delimiter(self, meta: Meta, _children: list[object]) -> list[Setting]:
        return _settings("delimiter", values.delimiter(meta.token, self.context.report))

    # ---- @kernel

    @v_args(meta=True)
    def kernel_section(self, meta: Meta, children: list[object]) -> KernelSection:
        types = _all_of(Word, children)
        return KernelSection(
            opening=_opening(SectionKind.KERNEL, meta),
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
        given = [self._kernel_value(token, str(keyword)) for token in numbers]
        if keyword.is_missing or None in given:
            return Discard
        word = Word(tree.data.removeprefix("key_"), keyword.span, str(keyword))
        return KernelKey(word, [value for value in given if value])

    def _kernel_value(self, token: TreeToken, title: str) -> Value[Scalar] | None:
        values.report_decimal_comma(token, self.context.report)
        takes_fractions = token.terminal is not None and token.terminal.takes_fractions
        return self.value_of(token, Kind.FLOAT if takes_fractions else Kind.INT, title)

    # ---- @examples

    @v_args(meta=True)
    def first_set(self, meta: Meta, children: list[object]) -> object:
        """Examples at the top of a file, where they need no marker."""
        if meta.span is None:
            return Discard
        return self.example_set(meta, children)

    @v_args(meta=True)
    def example_set(self, meta: Meta, children: list[object]) -> object:
        if not children:
            # A marker alone, such as `@examples` above a model's own opening comment.
            return Discard
        lines = [child for child in flattened(children) if isinstance(child, Header | Rows)]
        return ExampleSet((meta.span or self.context.start).whole_line, lines)

    def set_marker(self, _children: list[object]) -> object:
        return Discard

    @rules(SetKey.DIMENSION, SetKey.NB_EXAMPLES)
    def _set_count(self, tree: Node) -> Header:
        """`"number" INTEGER -> nb_examples`"""
        count = self.value_of(tree.meta.token, Kind.INT, tree.meta.keyword)
        if count and int(count.value) < 0:
            message = f"{count.name} must be at least 0, but is {count.value}"
            self.context.report.add(Code.OUT_OF_RANGE, count.span, message)
            count = None
        return Header(SetKey(tree.data), count)

    @v_args(meta=True)
    def intercept(self, meta: Meta, _children: list[object]) -> Header:
        return Header(SetKey.INTERCEPT, self.value_of(meta.token, Kind.FLOAT, meta.keyword))

    @v_args(meta=True)
    def row_format(self, meta: Meta, _children: list[object]) -> Header:
        return Header(RowKey.FORMAT, values.row_format(meta.token, self.context.report))

    @v_args(meta=True)
    def row_delimiter(self, meta: Meta, _children: list[object]) -> Header:
        return Header(RowKey.DELIMITER, values.delimiter(meta.token, self.context.report))

    def _ROW_RUN(self, token: TreeToken) -> object:
        """A run whose rows were in an earlier window of the file stays, since it shows that its set is not empty."""
        return token if token.block is None else token.block

    # ---- A file that has lost its first line

    def _report_unmarked(self, marker: str, meta: Meta) -> None:
        if meta.first is None or meta.first.is_missing:
            return
        first = meta.first.span
        repair = Repair(f"add the line `{marker}`", Span(first.source, first.start, first.start), f"{marker}\n")
        message = f'expected "{marker}" before {quote(first.text)}'
        self.context.report.add(Code.MISSING_TOKEN, first, message, repair=repair)


def _all_of(kind: type[Wanted], children: Sequence[object]) -> list[Wanted]:
    return [child for child in flattened(children) if isinstance(child, kind)]


def _parameter_section(meta: Meta, children: Sequence[object]) -> ParameterSection:
    return ParameterSection(_opening(SectionKind.PARAMETERS, meta), _all_of(Setting, children))


def _opening(section: SectionKind, meta: Meta) -> Value[str] | None:
    if meta.first is None or meta.first.is_missing:
        return None
    return Value(section, meta.first.span, str(meta.first))


def _settings(rule: str, value: Value[Scalar] | None) -> list[Setting]:
    """The parameters that a rule sets to a value. There are none if that could not be read."""
    if value is None:
        return []
    return [Setting(name, value) for name in _PARAMETERS.get(rule, (rule,))]
