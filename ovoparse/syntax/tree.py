"""The parse tree as a Lark user expects it: keywords and punctuation left out, and positions in `meta`."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import lark
from lark import Tree

from ovoparse.ast.arrays import Numbers, Rows
from ovoparse.diagnostics import Span
from ovoparse.diagnostics.source import decode, encode
from ovoparse.syntax.grammar.ebnf import Terminal
from ovoparse.syntax.grammar.rewrite import RunRule
from ovoparse.syntax.parser.state import Loop, Token

START = "start"

# The types of the tokens that stand for more than a terminal. A grammar's own terminals cannot be confused with them,
# since one whose name starts with an underscore is left out of the tree.
ROW_RUN = "_ROW_RUN"
NUMBER_RUN = "_NUMBER_RUN"
END_OF_TIMES = "_END_OF_TIMES"
_ANONYMOUS = "__ANON"


class TreeToken(lark.Token):
    """A Lark token that knows its `span`. Its text is what was meant, where a typo was read through.

    Error recovery may insert a token that the file lacks, which `is_missing` and has no text. A whole run is one
    token, with its arrays in `block`.
    """

    span: Span
    terminal: Terminal | None
    is_missing: bool
    block: Numbers | Rows | Loop | None
    role: str
    parsed_token: Token

    def __new__(cls, type: str, parsed_token: Token) -> "TreeToken":
        # Lark's constructor wants the line and column, which are worked out only if a method asks for them.
        token = str.__new__(cls, decode(parsed_token.text))
        token.type = type
        token.value = str(token)
        token.start_pos = parsed_token.span.start
        token.end_pos = parsed_token.span.end
        token.span = parsed_token.span
        token.terminal = parsed_token.terminal
        token.is_missing = parsed_token.is_missing
        token.block = parsed_token.block
        token.role = parsed_token.role
        token.parsed_token = parsed_token
        return token

    @property
    def line(self) -> int:  # type: ignore[override]
        return self.span.line

    @property
    def column(self) -> int:  # type: ignore[override]
        return self.span.source.position(self.span.start)[1]

    def respelt(self, text: str) -> "TreeToken":
        """A token of the same place with another text."""
        return TreeToken(self.type, Token(self.type, self.span, self.terminal, encode(text)))

    @property
    def has_value(self) -> bool:
        """Whether it is a number or a name, and no keyword, punctuation or run."""
        return self.terminal is not None and not self.terminal.is_literal


class Meta(lark.tree.Meta):
    """Where a rule's text is, and the tokens in it that matter most. Line ends do not count."""

    span: Span | None = None
    """None for a rule that took no text."""
    first: TreeToken | None = None
    """In `gamma: "g" "=" NUMBER ";"` the `g`, by which messages call the value."""
    last: TreeToken | None = None
    """There the `;`."""
    last_value: TreeToken | None = None
    """There the number."""
    jumped: Sequence[Token] = ()
    """What the parser jumped over right behind the rule. It belongs to the rule that has the next token."""

    def __init__(self) -> None:
        self.empty = True

    @property
    def line(self) -> int | None:  # type: ignore[override]
        return self.span.line if self.span else None

    @property
    def column(self) -> int | None:  # type: ignore[override]
        return self.span.source.position(self.span.start)[1] if self.span else None

    @property
    def is_missing(self) -> bool:
        """Whether error recovery inserted the rule, which the file lacks."""
        return self.first is not None and self.first.is_missing

    @property
    def keyword(self) -> str:
        """The keyword that the rule opens with, if any."""
        if self.first is None or self.first.terminal is None or not self.first.terminal.is_keyword:
            return ""
        return str(self.first)

    @property
    def token(self) -> TreeToken | None:
        """The token that gives the rule its value: the last that has one, or else the last keyword."""
        token = self.last if self.last_value is None else self.last_value
        if token is None or token.is_missing or self.is_missing:
            return None
        return token

    def add_token(self, token: TreeToken) -> None:
        self._reach(token.span)
        if self.first is None:
            self.first = token
        self.last = token
        if token.has_value:
            self.last_value = token

    def add_run(self, token: TreeToken) -> None:
        self._reach(token.span)

    def add_rule(self, inner: "Meta") -> None:
        if inner.span:
            self._reach(inner.span)
        if self.first is None:
            self.first = inner.first
        if inner.last is not None:
            self.last = inner.last
        if inner.last_value is not None:
            self.last_value = inner.last_value

    def _reach(self, span: Span) -> None:
        self.span = self.span.to(span) if self.span else span
        self.empty = False


class Node(Tree[object]):
    """A rule that the parse went through. A transformer replaces its children by what their methods return."""

    meta: Meta


def shaped(parsed: Tree[Token], runs: Mapping[str, RunRule], reserved: Collection[str]) -> Node:
    """The tree for a transformer, from the one that has every token.

    Its root is `start`. Another rule of that name, or of a `reserved` one, gets an underscore at its end, as a Python
    name does that would hide a keyword.
    """
    if parsed.data != START:
        parsed = Tree(START, [parsed])
    nodes: dict[int, Node] = {}
    for subtree in parsed.iter_subtrees():
        name = str(subtree.data)
        if subtree is not parsed and (name == START or name in reserved):
            name += "_"
        meta = Meta()
        children = list(_shaped_children(subtree, nodes, runs, meta))
        nodes[id(subtree)] = Node(name, children, meta)
    return nodes[id(parsed)]


def _shaped_children(
    parsed: Tree[Token], nodes: Mapping[int, Node], runs: Mapping[str, RunRule], meta: Meta
) -> Iterator[object]:
    """The children that a method is to get. All of them, the others too, are added to `meta`."""
    for child in parsed.children:
        if meta.jumped:
            yield from map(_jumped_block, meta.jumped)
        meta.jumped = nodes[id(child)].meta.jumped if isinstance(child, Tree) else child.jumped or ()
        if isinstance(child, Tree):
            node = nodes[id(child)]
            meta.add_rule(node.meta)
            yield node
        elif child.terminal and not child.terminal.is_newline:
            token = TreeToken(_type_of(child.terminal), child)
            meta.add_token(token)
            if token.has_value:
                yield token
        elif child.type in runs:
            token = TreeToken(ROW_RUN if runs[child.type].is_rows else NUMBER_RUN, child)
            if child.block is not None:
                meta.add_run(token)
            yield token
        elif isinstance(child.block, Loop):
            yield TreeToken(END_OF_TIMES, child)


def _jumped_block(token: Token) -> TreeToken:
    """To a transformer, it is a run."""
    return TreeToken(ROW_RUN if isinstance(token.block, Rows) else NUMBER_RUN, token)


def _type_of(terminal: Terminal) -> str:
    """A terminal that is written in place has its pattern for a name, which must not be taken for a method's."""
    is_named = terminal.name.isidentifier() and terminal.name.isupper()
    return terminal.name if is_named else _ANONYMOUS
