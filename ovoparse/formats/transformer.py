"""The shared Lark transformer: from a parse tree whose rules have the vocabulary's names to the AST.

This is what becomes of the example at the top of `ovo.lark`:

    ovo 2 2      nb_ins, nb_classes       Declaration(nb_ins, 2), Declaration(nb_classes, 2)
    rbf 0.5      gamma, and rbf above it  Declaration(gamma, 0.5), which rbf makes KernelNode(rbf, {gamma: 0.5})
    cat 1        class_name, class_size   Field(class_name, "cat"), Field(class_size, 1)
    dog 1
    -1.0 1.0     a run, so one token      Field(number, an array of all seven), for the checker to divide
    ...
                 two_classes_reversed     Marker(two_classes_reversed), and so for the other conventions
                 start                    Document(model=ModelNode(...)), of all these

A rule that only gives structure, such as `header` or `class_entry`, has no method. Lark's `__default__` keeps it as a
tree, and the rules above it look through that. A grammar may put any rule inside any other, so each method hands on
the nodes below it that it has no use for.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from lark import Discard, Tree, v_args
from lark.exceptions import VisitError

from ovoparse.ast import Document, KernelNode, Numbers, Repetition, Rows, Value
from ovoparse.ast.columns import cell_at
from ovoparse.ast.parts import Declaration, Fallback, Field, Heading, Marker, Part, Row, Scalar, Unsupported
from ovoparse.ast.vocabulary import (
    GAMMA_WORDS,
    LISTS,
    MINUS,
    SINCE_VERSION_2,
    TASKS,
    UNSUPPORTED,
    ColumnKind,
    Convention,
    Count,
    Key,
    MachineRule,
    Role,
    RowKind,
    Task,
)
from ovoparse.diagnostics import Span
from ovoparse.diagnostics.source import decode, encode
from ovoparse.formats import assembly
from ovoparse.formats.assembly.columns import column_node
from ovoparse.formats.assembly.machines import machine_parts
from ovoparse.formats.context import Context
from ovoparse.formats.rules import KERNEL_PARAMETERS, KERNELS, NAMES, ROLES
from ovoparse.formats.signs import apply_signs
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar.ebnf import Kind
from ovoparse.syntax.parser.state import Loop, Token
from ovoparse.syntax.parser.values import convert, report_unconvertible
from ovoparse.syntax.tree import Node, TreeToken, shaped
from ovoparse.syntax.visiting import TreeTransformer, flattened, rules

_VALUE_RULES = frozenset({*Count, *KERNEL_PARAMETERS, Key.BIAS, MachineRule.NB_TERMS, *Role})


class FormatTransformer(TreeTransformer[Document | None]):
    """A subclass may add or override the method of any rule or terminal, as with Lark, and override `finish`."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self._handle_prefix(UNSUPPORTED, self._unsupported)
        for name in context.grammar.written.defaults:
            setattr(self, name, v_args(tree=True)(self._default))
        # Without `vocabulary_2` such a rule has another name, but a subclass's own method for it is still meant.
        for name in SINCE_VERSION_2:
            if any(name in vars(own) for own in type(self).__mro__ if own is not FormatTransformer):
                setattr(self, f"{name}_", getattr(self, name))

    def _handle_prefix(self, prefix: str, method: Callable[[Node], object]) -> None:
        """Makes a method that of each rule whose name starts so, and that has none of its own."""
        for name in self.context.grammar.written.names:
            if name.startswith(prefix) and not hasattr(self, name):
                setattr(self, name, v_args(tree=True)(method))

    # ---- The whole file

    def start(self, children: list[object]) -> Document | None:
        """None for a variant of the format that cannot be read."""
        return assembly.document(parts_in(children), self.context)

    def finish(self, document: Document) -> Document:
        """A subclass's last word on the AST, before it is checked."""
        return document

    # ---- What a file states once

    @rules(*Count, MachineRule.NB_TERMS)
    def _count(self, tree: Node) -> list[Part]:
        """`nb_ins: INTEGER`"""
        return self._declaration(tree, Kind.INT)

    @rules(Key.BIAS)
    def _bias(self, tree: Node) -> list[Part]:
        """`bias: "bias" NUMBER`"""
        return self._declaration(tree, Kind.FLOAT)

    @rules(*TASKS)
    def _task(self, tree: Node) -> list[Part]:
        """`regression: "epsilon_svr" | "nu_svr"`"""
        parts = parts_in(tree.children)
        if tree.meta.is_missing:
            return parts
        task = Value(Task(tree.data), self._opening(tree), tree.meta.keyword or tree.data)
        return [*parts, Declaration(Key.TASK, task)]

    @rules(*KERNELS)
    def _kernel(self, tree: Node) -> list[Part]:
        """`rbf: "rbf" gamma`. Parameters that stand outside the kernel's rule join it in `start`."""
        parts = parts_in(tree.children)
        if tree.meta.is_missing:
            return parts
        parameters: dict[str, Value[Scalar]] = {}
        others: list[Part] = []
        for part in parts:
            if isinstance(part, Declaration) and part.key in KERNEL_PARAMETERS and part.key not in parameters:
                parameters[part.key] = part.value
            else:
                others.append(part)
        return [KernelNode(tree.data, self._opening(tree), _kernel_name(tree), parameters), *others]

    @rules(*KERNEL_PARAMETERS)
    def _kernel_parameter(self, tree: Node) -> list[Part]:
        """`gamma: NUMBER`"""
        kind, _ = KERNEL_PARAMETERS[tree.data]
        return self._declaration(tree, kind)

    @rules(*GAMMA_WORDS)
    def _gamma_word(self, tree: Node) -> list[Part]:
        """`gamma_auto: "auto"`"""
        parts = parts_in(tree.children)
        if tree.meta.is_missing:
            return parts
        return [*parts, Declaration("gamma", Value(GAMMA_WORDS[tree.data], self._span(tree), "gamma"))]

    @rules(*Convention)
    def _convention(self, tree: Node) -> list[Part]:
        """`two_classes_reversed:`"""
        return [*parts_in(tree.children), Marker(Convention(tree.data), self._span(tree))]

    def _default(self, tree: Node) -> list[Part]:
        """`default{coef0, "1"}`. The lint has seen to it that the text is of its rule's kind."""
        default = self.context.grammar.written.defaults[tree.data]
        value = default.text if default.rule == Role.CLASS_NAME else float(default.text)
        return [Fallback(default.rule, Value(value, self.context.start, self.context.word_for(default.rule)))]

    def _unsupported(self, tree: Node) -> list[Part]:
        """`unsupported_tree_kernels: TREE_VERSION`"""
        if tree.meta.is_missing:
            return []
        variant = tree.data.removeprefix(UNSUPPORTED).replace("_", " ")
        return [Unsupported(variant, self._span(tree))]

    # ---- Fields, and the lists and rows that hold them

    @rules(*Role)
    def _field(self, tree: Node) -> list[Part]:
        """`class_name: WORD`, `coefficient: NUMBER`"""
        role, meta, parts = Role(tree.data), tree.meta, parts_in(tree.children)
        if meta.span is None:
            return parts
        if role == Role.CLASS_SIZE:
            given = self._value(tree, Kind.INT, "the class size")
        else:
            given = self._value(tree, ROLES.fields[role], ROLES.titles[role])
        span = meta.span if meta.token is None else meta.token.span
        if role == Role.CELL and given:
            given = Value(cell_at(span.start, span.end))
        # In `class_name: "yes" | "no"` the keyword is the value, and heads nothing.
        keyword = "" if meta.last_value is None else meta.keyword
        return [*parts, Field(role, span, given.value if given else None, keyword)]

    @rules(*LISTS)
    def _list(self, tree: Node) -> list[Part]:
        """`intercepts: "rho" intercept*`"""
        fields, others = _fields_and_others(parts_in(tree.children), keep_headings=True)
        if tree.meta.is_missing:
            return others
        return [*others, Heading(LISTS[tree.data], self._opening(tree), tree.meta.keyword, fields)]

    @rules(*ColumnKind)
    def _column(self, tree: Node) -> list[Part]:
        """`nominal_column: "@attribute" column_name "{" category+ "}"`"""
        fields, others = _fields_and_others(parts_in(tree.children), keep_headings=False)
        return [*others, column_node(ColumnKind(tree.data), self._span(tree), fields, self.context)]

    @rules(*RowKind)
    def _row(self, tree: Node) -> list[Part]:
        """`support_vector: "[" value+ "]"`. Rows that are lines and repeat do not come here, but as a run."""
        if tree.meta.span is None:
            return parts_in(tree.children)
        # A list inside a row is the row's own, and heads nothing in the file.
        fields, others = _fields_and_others(parts_in(tree.children), keep_headings=False)
        return [*others, Row(RowKind(tree.data), tree.meta.span, fields)]

    @rules(MachineRule.MACHINE)
    def _machine(self, tree: Node) -> list[Part]:
        """`machine: nb_terms intercept coefficients vector_numbers`"""
        parts = parts_in(tree.children)
        if tree.meta.span is None:
            return parts
        return machine_parts(parts, tree.meta.span, self.context)

    # ---- Runs. The parser reads each in bulk and makes it one token, so these are methods of terminals.

    def _NUMBER_RUN(self, token: TreeToken) -> object:
        """`weight*`"""
        if not isinstance(token.block, Numbers):
            return Discard
        return Field(Role(token.role), token.span, token.block)

    def _ROW_RUN(self, token: TreeToken) -> object:
        """`support_vector*`, whose `Rows` are a node of the AST as they come."""
        if isinstance(token.block, Rows) and token.role in ROLES.fields:
            return _names_in(token.block)
        return Discard if token.block is None else token.block

    def _END_OF_TIMES(self, token: TreeToken) -> object:
        """`times{class_entry, nb_classes}`, which leaves a node only if it has more or fewer items than its count."""
        loop = token.block
        if not isinstance(loop, Loop) or not loop.due or loop.declared is None:
            return Discard
        count = Value(loop.found + loop.due, loop.declared.span, self.context.word_for(loop.count))
        return Repetition(count, ROLES.as_written(loop.item), loop.found)

    # ---- From tokens to values

    def value_of(self, token: TreeToken | None, kind: Kind, title: str) -> Value[Scalar] | None:
        """A token as an `int`, a `float` or `text`. None if it is missing, or if it is none, which is reported."""
        if token is None or token.is_missing:
            return None
        if kind == Kind.TEXT:
            return Value(str(token), token.span, title)
        number = convert(kind, encode(token))
        if not isinstance(number, int | float):
            report_unconvertible(kind, token.span, title, self.context.report)
            self.context = replace(self.context, is_partial=True)
            return None
        return Value(number, token.span, title)

    def _value(self, tree: Node, kind: Kind, title: str) -> Value[Scalar] | None:
        """The value of a rule: its last token, or what a subclass's method made of that."""
        token = tree.meta.token
        if token is None:
            return None
        # A token is a string too, so this finds the tokens that are left and the bare values that replaced others.
        given = [child for child in flattened(tree.children) if isinstance(child, Scalar)]
        if not given:
            # The value is a keyword, as in `class_name: "yes" | "no"`, and keywords are not among the children.
            return self.value_of(token, kind, title)
        last = given[-1]
        if isinstance(last, TreeToken):
            return self.value_of(last, kind, title)
        # A bare value takes the token's place, so that it is converted, checked and placed as the token would be.
        return self.value_of(token.respelt(str(last)), kind, title)

    def _declaration(self, tree: Node, kind: Kind) -> list[Part]:
        parts = parts_in(tree.children)
        value = self._value(tree, kind, self.context.word_for(tree.data))
        if value is None:
            return parts
        if isinstance(value.value, str):
            value = Value(value.value.strip(), value.span, tree.data)
        return [*parts, Declaration(tree.data, value)]

    def _span(self, tree: Node) -> Span:
        return tree.meta.span or self.context.start

    def _opening(self, tree: Node) -> Span:
        return self._span(tree) if tree.meta.first is None else tree.meta.first.span

    def _visit_rule(self, rule: Tree[object], children: list[object]) -> object:
        """A subclass's method for a value may return the bare number or text, which then gets its node here."""
        result = super()._visit_rule(rule, children)
        if isinstance(result, Scalar) and rule.data in _VALUE_RULES:
            # Run the method that the subclass overrode, as if the rule had read that value.
            shared_method = getattr(FormatTransformer, rule.data)
            return shared_method(self, Node(rule.data, [*parts_in(children), result], rule.meta))
        return result

    # ---- For the pipeline

    def build(self, parsed: Tree[Token]) -> Document | None:
        if MINUS in self.context.grammar.written.names:
            apply_signs(parsed, self.context.report)
        tree = shaped(parsed, self.context.grammar.rewritten.runs, reserved=_MEMBERS)
        try:
            document = self.transform(tree)
        except VisitError as wrapped:
            # Lark wraps whatever a method raises, a lack of memory too, which the callers know by its type.
            raise wrapped.orig_exc from None
        return None if document is None else self.finish(document)


_MEMBERS = frozenset({"context", "finish", "value_of", "build", "transform"})
"""A user's rule may have any name, and must not be taken for one of these."""


def has_meaning(grammar: Grammar, name: str) -> bool:
    """Whether a rule does more for the shared transformer than give structure."""
    return name in NAMES or name in SINCE_VERSION_2 or name in grammar.written.defaults or name.startswith(UNSUPPORTED)


def _names_in(block: Rows) -> list[Field]:
    """Names outside rows that were read in bulk, as `_field` gives each."""
    role = Role(block.name)
    return [
        Field(role, Span(block.source, start, start + len(text)), decode(text))
        for start, text in zip(block.starts.tolist(), block.columns[role].values, strict=True)
    ]


def parts_in(children: Sequence[object]) -> list[Part]:
    """The nodes below a rule, in the file's order."""
    return [child for child in flattened(children) if isinstance(child, Part)]


def _fields_and_others(parts: Sequence[Part], keep_headings: bool) -> tuple[list[Field], list[Part]]:
    fields: list[Field] = []
    others: list[Part] = []
    for part in parts:
        if isinstance(part, Field):
            fields.append(part)
        elif isinstance(part, Heading) and not keep_headings:
            fields += part.fields
        else:
            others.append(part)
    return fields, others


def _kernel_name(tree: Node) -> str:
    """What messages call a kernel: the file's word, unless that is only the key before it, as in `kernel = rbf`."""
    keyword = tree.meta.keyword
    is_key = any(word in keyword.lower() for word in ("kernel", "type"))
    if is_key or not keyword:
        return str(tree.data)
    return keyword
