"""Inlines the rules of a row, down to its marks (fixed texts, such as `:` or `qid`) and its fields."""

from typing import NamedTuple

from ovoparse.ast.columns import is_cell
from ovoparse.syntax.bulk.ascii import SPACE
from ovoparse.syntax.bulk.rows.quotes import is_in_quotes, plainly_quoted
from ovoparse.syntax.grammar import regexes
from ovoparse.syntax.grammar.ebnf import Alt, Ebnf, Kind, Node, Ref, Repeat, Seq, Term, Terminal
from ovoparse.syntax.grammar.regexes import NotPlain
from ovoparse.syntax.parser.lexer import Lexer

NO_ROLE = ""
_NOTHING = Seq(())


class Symbol(NamedTuple):
    """A terminal at one place of the row, and the role of the field that it is there."""

    terminal: Terminal
    role: str


class EmptyField(NamedTuple):
    """A separator that stands for a 0 of this `role` where no field comes right before it, as in `1,,3`."""

    mark: bytes
    role: str


class FlatRow:
    """A row rule as one expression, without its newline and its last comment.

    A choice or an optional part that the bulk path cannot read is left out, so that only the rows which have it
    take the token path. Raises `NotPlain` if every row has such a part.
    """

    def __init__(self, ebnf: Ebnf, start: str, lexer: Lexer) -> None:
        self._ebnf = ebnf
        self._lexer = lexer
        self.symbols: dict[str, Symbol] = {}
        """What the key of each `Term` in `body` stands for."""
        self.marks: dict[bytes, Terminal] = {}
        self.comment = next((terminal for terminal in lexer.comments if terminal.is_comment), None)
        """The comment that may end a row, whether the grammar ignores it or the row rule names it."""
        self.comment_role = NO_ROLE
        self.empty_field: EmptyField | None = None
        self.quotes: frozenset[int] = frozenset()
        """The bytes between two of which a cell may hold separators."""
        self.left_out: list[str] = []
        """The reason for each part that was left out."""
        self.body = self._flatten(Ref(start), NO_ROLE)

    def _flatten(self, node: Node, role: str) -> Node:
        """`role` is that of the innermost field rule around the node."""
        match node:
            case Term(key):
                return self._terminal(key, role)
            case Ref():
                return self._rule(node, role)
            case Seq(items):
                return Seq(tuple(self._flatten(item, role) for item in items))
            case Alt(items):
                kept = tuple(flat for item in items if (flat := self._flatten_or_leave_out(item, role)))
                if not kept:
                    # Raises, with the first choice's reason.
                    return self._flatten(items[0], role)
                return Alt(kept)
            case Repeat():
                return self._repetition(node, role)
        raise NotPlain("it repeats by a count")

    def _flatten_or_leave_out(self, node: Node, role: str) -> Node | None:
        try:
            return self._flatten(node, role)
        except NotPlain as reason:
            self.left_out.append(str(reason))
            return None

    def _rule(self, reference: Ref, role: str) -> Node:
        rule = self._ebnf.rules[reference.key]
        if rule.name not in self._lexer.roles.fields:
            return self._flatten(rule.body, role)
        terminals = [self._lexer.terminals[node.key] for node in self._ebnf.walk(reference) if isinstance(node, Term)]
        if all(terminal.is_literal for terminal in terminals):
            self.empty_field = self._as_empty_field(rule.name, terminals)
        return self._flatten(rule.body, rule.name)

    def _as_empty_field(self, role: str, terminals: list[Terminal]) -> EmptyField:
        """A field that is only a separator is a 0, if a twin of higher priority takes those that end a field."""
        mark = terminals[0].literal if len(terminals) == 1 else None
        has_twin = any(
            other.literal == mark and other.no_space_before and other.priority > 0
            for other in self._lexer.terminals.values()
        )
        if mark and len(mark) == 1 and has_twin and self._lexer.roles.fields[role] == Kind.FLOAT:
            return EmptyField(mark, role)
        raise NotPlain(f"{role} has no text of its own")

    def _repetition(self, node: Repeat, role: str) -> Node:
        item: Node | None
        if node.least > 0:
            item = self._flatten(node.item, role)
        elif comment := self._as_comment(node.item, role):
            self.comment, self.comment_role = comment
            return _NOTHING
        else:
            item = self._flatten_or_leave_out(node.item, role)
        if item is None or item == _NOTHING:
            return _NOTHING
        return Repeat(item, node.least, node.most)

    def _as_comment(self, node: Node, role: str) -> Symbol | None:
        while isinstance(node, Ref):
            rule = self._ebnf.rules[node.key]
            node = rule.body
            if rule.name in self._lexer.roles.fields:
                role = rule.name
        if isinstance(node, Term) and self._lexer.terminals[node.key].is_comment:
            return Symbol(self._lexer.terminals[node.key], role)
        return None

    def _terminal(self, key: str, role: str) -> Node:
        terminal = self._lexer.terminals[key]
        if terminal.is_newline:
            return _NOTHING
        if terminal.is_literal and terminal.literal:
            self.marks[terminal.literal] = terminal
            role = NO_ROLE
        elif is_cell(role) and is_in_quotes(terminal):
            terminal = plainly_quoted(terminal, self.comment)
            self.quotes |= terminal.first_bytes
        else:
            _require_plain_word(terminal)
        # One terminal can have several roles in a row, as a number that is a target or a value.
        symbol_key = f"{key} {role}"
        self.symbols[symbol_key] = Symbol(terminal, role)
        return Term(symbol_key)


def _require_plain_word(terminal: Terminal) -> None:
    if terminal.is_literal or SPACE in terminal.alphabet:
        raise NotPlain(f"{terminal.name} is neither a fixed text nor a word without blanks")
    try:
        regexes.explicit(terminal.parts)
    except NotPlain as reason:
        raise NotPlain(f"{terminal.name} {reason}") from None
