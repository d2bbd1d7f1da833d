"""Compiles a row rule for the fast way: an RE2 pattern that checks it, and a table that tells its fields apart.

The pattern may take less than the rule does, never more: Lark reads whatever it refuses.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import quote
from ovoparse.syntax.bulk.row_pattern import CONTROLS, row_pattern
from ovoparse.syntax.grammar import regexes
from ovoparse.syntax.grammar.ebnf import Alt, Ebnf, Node, Ref, Repeat, Seq, Term, Terminal
from ovoparse.syntax.grammar.regexes import NotPlain, byte_class
from ovoparse.syntax.parser.lexer import Lexer

BLANK, NEWLINE, COMMENT, FIRST_MARK, CODES = 0, 1, 2, 3, 16
UNKNOWN, SKIPPED, FIRST_ROLE = 0, 1, 2
ORDINALS = 4
"""A field's place after the last section mark is counted up to this."""

_Context = tuple[int, int, int]
_Walker = tuple[_Context, tuple[str, _Context] | None]


@dataclass
class RowPlan:
    line: str = ""
    empty_line: str = ""
    loops: list[bytes] = field(default_factory=list)
    """One pass of each repetition in the row."""
    marks: dict[bytes, Terminal] = field(default_factory=dict)
    blanks: frozenset[int] = frozenset()
    roles: list[str] = field(default_factory=list)
    table: NDArray[np.uint8] = field(default_factory=lambda: np.zeros(0, np.uint8))
    """The role's number for (mark before, mark after), and with `sections` for (section, ordinal) too."""
    sections: frozenset[int] = frozenset()
    comment: Terminal | None = None
    comment_role: str = ""
    decimal_comma: bool = False
    empty_field: tuple[bytes, str] | None = None
    """The separator that stands for a 0 when no field comes right before it, and that 0's role."""
    left_out: list[str] = field(default_factory=list)

    def code(self, mark: bytes) -> int:
        return FIRST_MARK + list(self.marks).index(mark)


def compile_row(ebnf: Ebnf, start: str, lexer: Lexer) -> RowPlan:
    """Raises `NotPlain` with the reason if the rule cannot be read the fast way."""
    plan = RowPlan(blanks=lexer.blanks, comment=next((t for t in lexer.remarks if t.is_comment), None))
    remark = plan.comment
    leaves: dict[str, tuple[Terminal, str]] = {}
    body = _Flattener(ebnf, lexer, plan, leaves).flatten(Ref(start), "")
    _check_alphabets(plan, leaves, lexer)
    fields, plan.loops = row_pattern(body, {key: terminal for key, (terminal, _) in leaves.items()}, plan.blanks)
    blank = byte_class(lexer.blanks)
    plan.empty_line = f"{blank}*{_optional(remark)}\\n"
    ending = f"{blank}*{_optional(plan.comment)}\\n"
    plan.line = f"{fields}{ending}|{plan.empty_line}"
    _RoleFinder(plan, leaves, body).fill()
    return plan


def _optional(comment: Terminal | None) -> str:
    return f"(?:{regexes.explicit(comment.parts)})?" if comment else ""


class _Flattener:
    """Inlines the rules of a row, down to its marks and fields. The newline and a last comment go."""

    def __init__(self, ebnf: Ebnf, lexer: Lexer, plan: RowPlan, leaves: dict[str, tuple[Terminal, str]]) -> None:
        self._ebnf, self._lexer, self._plan, self._leaves = ebnf, lexer, plan, leaves

    def flatten(self, node: Node, role: str) -> Node:
        match node:
            case Term(key):
                return self._leaf(key, role)
            case Ref(key):
                rule = self._ebnf.rules[key]
                if rule.name not in self._lexer.roles.fields:
                    return self.flatten(rule.body, role)
                terminals = [self._lexer.terminals[n.key] for n in self._ebnf.walk(node) if isinstance(n, Term)]
                if all(terminal.is_literal for terminal in terminals):
                    self._empty_field(rule.name, terminals)
                return self.flatten(rule.body, rule.name)
            case Seq(items):
                return Seq(tuple(self.flatten(item, role) for item in items))
            case Alt(items):
                kept = tuple(flat for item in items if (flat := self._if_plain(item, role)))
                return Alt(kept) if kept else self.flatten(items[0], role)
            case Repeat(item, least, most):
                if least == 0 and self._is_comment(item, role):
                    return Seq(())
                flat = self.flatten(item, role) if least else self._if_plain(item, role)
                return Repeat(flat, least, most) if flat and flat != Seq(()) else Seq(())
        raise NotPlain("it repeats by a count")

    def _empty_field(self, role: str, terminals: list[Terminal]) -> None:
        """A separator is an empty field, 0, where it does not end a field: a glued twin takes those."""
        mark = terminals[0].literal if len(terminals) == 1 else None
        twins = [
            t for t in self._lexer.terminals.values() if t.no_space_before and t.literal == mark and t.priority > 0
        ]
        if not (mark and len(mark) == 1 and twins and self._lexer.roles.fields[role] == "float"):
            raise NotPlain(f"{role} has no text of its own")
        self._plan.empty_field = mark, role

    def _if_plain(self, node: Node, role: str) -> Node | None:
        try:
            return self.flatten(node, role)
        except NotPlain as reason:
            self._plan.left_out.append(str(reason))
            return None

    def _is_comment(self, node: Node, role: str) -> bool:
        while isinstance(node, Ref):
            rule = self._ebnf.rules[node.key]
            node, role = rule.body, rule.name if rule.name in self._lexer.roles.fields else role
        if not (isinstance(node, Term) and (terminal := self._lexer.terminals[node.key]).is_comment):
            return False
        self._plan.comment, self._plan.comment_role = terminal, role
        return True

    def _leaf(self, key: str, role: str) -> Node:
        terminal = self._lexer.terminals[key]
        if terminal.is_newline:
            return Seq(())
        if terminal.is_literal and terminal.literal:
            self._plan.marks[terminal.literal], role = terminal, ""
        elif terminal.is_literal or terminal.alphabet & {32}:
            raise NotPlain(f"{terminal.name} is neither a fixed text nor a word without blanks")
        else:
            try:
                regexes.explicit(terminal.parts)
            except NotPlain as reason:
                raise NotPlain(f"{terminal.name} {reason}") from None
        self._leaves[f"{key} {role}"] = terminal, role
        return Term(f"{key} {role}")


def _check_alphabets(plan: RowPlan, leaves: Mapping[str, tuple[Terminal, str]], lexer: Lexer) -> None:
    """Marks are found by their bytes alone, so no field may hold one."""
    if len(plan.marks) > CODES - FIRST_MARK:
        raise NotPlain(f"it has more than {CODES - FIRST_MARK} different marks")
    signs = [mark for mark in plan.marks if not mark.isalnum()]
    signs += [bytes([blank]) for blank in lexer.blanks - CONTROLS]
    if plan.comment:
        signs.append(opener := bytes(plan.comment.first_bytes))
        if any(opener in mark for mark in plan.marks):
            raise NotPlain(f"{quote(decode(opener))} both opens a comment and is part of a mark")
    for terminal, role in leaves.values():
        if terminal.is_literal:
            continue
        if clash := next((sign for sign in signs if terminal.alphabet >= set(sign)), None):
            raise NotPlain(f"{terminal.name} can hold {quote(decode(clash))}, which also separates fields")
        plan.decimal_comma |= lexer.roles.fields.get(role) == "float" and 44 in terminal.alphabet


class _RoleFinder:
    """Walks the rule to learn in which surroundings each role can stand."""

    def __init__(self, plan: RowPlan, leaves: Mapping[str, tuple[Terminal, str]], body: Node) -> None:
        self._plan, self._leaves, self._body = plan, leaves, body
        self._found: dict[tuple[int, ...], set[str]] = {}
        self._sections = {NEWLINE, *map(plan.code, plan.marks)} - self._repeated(body, False)

    def fill(self) -> None:
        plan = self._plan
        for _, waiting in self._walk(self._body, {((NEWLINE, 0, NEWLINE), None)}):
            self._settle(waiting, NEWLINE)
            self._settle(waiting, COMMENT)
        plan.roles = sorted(set(plan.empty_field[1:] if plan.empty_field else ()).union(*self._found.values()) - {""})
        plain: dict[tuple[int, ...], set[str]] = {}
        for context, roles in self._found.items():
            plain.setdefault(context[2:], set()).update(roles)
        found, shape = plain, [CODES, CODES]
        if any(len(roles) > 1 for roles in plain.values()):
            found, shape, plan.sections = self._found, [CODES, ORDINALS, *shape], frozenset(self._sections)
        table = np.full(shape, UNKNOWN, np.uint8)
        for context, roles in found.items():
            if len(roles) > 1:
                raise NotPlain(f"no mark tells {' from '.join(sorted(role or 'other text' for role in roles))}")
            (role,) = roles
            table[context] = FIRST_ROLE + plan.roles.index(role) if role else SKIPPED
        table[..., COMMENT, :] = SKIPPED
        plan.table = table.ravel()

    def _code(self, key: str) -> int | None:
        terminal = self._leaves[key][0]
        return self._plan.code(terminal.literal) if terminal.is_literal and terminal.literal else None

    def _repeated(self, node: Node, inside: bool) -> set[int | None]:
        match node:
            case Seq(items) | Alt(items):
                return set().union(*(self._repeated(item, inside) for item in items))
            case Repeat(item, _, most):
                return self._repeated(item, inside or most != 1)
        return {self._code(node.key)} if inside and isinstance(node, Term) else set()

    def _settle(self, waiting: tuple[str, _Context] | None, after: int) -> None:
        if waiting:
            self._found.setdefault((*waiting[1], after), set()).add(waiting[0])

    def _walk(self, node: Node, walkers: set[_Walker]) -> set[_Walker]:
        match node:
            case Term(key):
                return {self._step(key, *walker) for walker in walkers}
            case Seq(items):
                for item in items:
                    walkers = self._walk(item, walkers)
            case Alt(items):
                return set().union(*(self._walk(item, walkers) for item in items))
            case Repeat(item, least, most):
                for _ in range(min(least, ORDINALS + 1)):
                    walkers = self._walk(item, walkers)
                for _ in range(4 * ORDINALS if most is None else min(most - least, 4 * ORDINALS)):
                    walkers = walkers | self._walk(item, walkers)
        return walkers

    def _step(self, key: str, context: _Context, waiting: tuple[str, _Context] | None) -> _Walker:
        section, ordinal, _ = context
        code = self._code(key)
        self._settle(waiting, code or BLANK)
        if code is None:
            return (section, min(ordinal + 1, ORDINALS - 1), BLANK), (self._leaves[key][1], context)
        return (code, 0, code) if code in self._sections else (section, ordinal, code), None
