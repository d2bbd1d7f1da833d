"""What a text must look like for the parser to read it as it read a traced round."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ovoparse.ast.arrays import Flags, Indices, Numbers, Text, indices
from ovoparse.diagnostics import Source
from ovoparse.diagnostics.source import NEWLINE
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.bulk.rounds import lexing
from ovoparse.syntax.bulk.rounds.atoms import NUMERAL, Atoms, atoms_in, text_between
from ovoparse.syntax.bulk.rounds.lexing import NUMBER_BYTES, Place, Rivals
from ovoparse.syntax.bulk.rounds.trace import Trace
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar import regexes
from ovoparse.syntax.grammar.ebnf import Kind
from ovoparse.syntax.grammar.regexes import NotPlain
from ovoparse.syntax.grammar.terminals import Terminal
from ovoparse.syntax.parser.patterns import WORD_BYTES
from ovoparse.syntax.parser.state import Token

_OUTLINED_PIECES = 16
"""A rival terminal is followed over so many tokens to see whether it must fail."""
_KINDS_IN_ROWS = (Kind.FLOAT, Kind.INT, Kind.TEXT)
_KINDS_OUTSIDE_ROWS = (Kind.FLOAT, Kind.TEXT)


class Byte(NamedTuple):
    """A byte that every round has at an `offset` from the start of one atom, or from the end of one numeral."""

    anchor: int
    offset: int
    value: int


@light_dataclass
class Slots:
    """The numerals of a round that may vary and have one role, or one terminal and no role."""

    role: str
    kind: Kind | None
    terminal: Terminal
    atoms: Indices
    """Their indices among the round's atoms."""
    numerals: Indices
    """Their indices among its numerals."""
    line_anchors: Indices
    """For each, the atom from which on a newline makes it open a line. -1 is the last atom of the round before."""
    is_in_run: Flags
    """Only a run keeps a record of the numbers that open a line."""


@light_dataclass
class Template:
    blanks: frozenset[int]
    size: int
    """The bytes of the traced round."""
    signs: Text
    """Of each atom."""
    nb_numerals: int
    after_starts: Indices
    """A line for each `Byte` that goes by the start of an atom."""
    after_ends: Indices
    """A line for each that goes by the end of a numeral."""
    slots: Sequence[Slots]
    texts: Mapping[str, list[tuple[int, bytes]]]
    """The fields whose text is fixed, as a class's name is for many rows: by role, the atom and the text of each."""
    row: str
    """The name of the row that a round holds, if it holds one."""
    row_atom: int


@light_dataclass
class _Piece:
    """A token of the round that has text, or a whole run."""

    step: int
    token: Token
    terminal: Terminal
    opening: Terminal
    """The terminal of its first text, which in a run may be a mark."""
    rivals: Rivals
    atoms: range
    varies: bool


def template_of(trace: Trace, grammar: Grammar, source: Source) -> Template:
    """Raises `NotPlain` if the round's likeness to another would not prove that both are read alike."""
    return _Builder(trace, grammar, source).template()


class _Builder:
    def __init__(self, trace: Trace, grammar: Grammar, source: Source) -> None:
        self._trace = trace
        self._grammar = grammar
        self._data = source.data
        self._blanks = grammar.lexer.blanks
        if grammar.lexer.skips_newlines:
            self._blanks |= {NEWLINE}
        self._end = trace.steps[-1].token.span.end
        self._atoms: Atoms = atoms_in(text_between(source.data, trace.start, self._end), self._blanks)
        self._starts = self._atoms.starts + trace.start
        self._numeral_of_atom = np.cumsum(self._atoms.signs == NUMERAL) - 1
        self._after_starts: list[Byte] = []
        self._after_ends: list[Byte] = []

    def template(self) -> Template:
        pieces = list(self._pieces())
        self._require_only_tokens(pieces)
        for index, following in enumerate([*pieces[1:], pieces[0]]):
            self._hold_to_text(pieces[index : index + _OUTLINED_PIECES], following)

        row = self._trace.row
        in_row = [piece for piece in pieces if row and piece.step in row.steps]
        if row and (not in_row or in_row[0].terminal.is_newline):
            raise NotPlain("the row starts with no text")
        return Template(
            blanks=self._blanks,
            size=self._end - self._trace.start,
            signs=self._atoms.signs,
            nb_numerals=len(self._atoms.numeral_ends),
            after_starts=indices(self._after_starts).reshape(-1, len(Byte._fields)),
            after_ends=indices(self._after_ends).reshape(-1, len(Byte._fields)),
            slots=self._all_slots(pieces),
            texts=self._fixed_fields(pieces),
            row=row.name if row else "",
            row_atom=in_row[0].atoms.start if row else 0,
        )

    # ---- The tokens

    def _pieces(self) -> Iterator[_Piece]:
        # The steps of a `times` take no text, so a token is looked for in several stacks.
        stacks = []
        for index, (stack, token) in enumerate(self._trace.steps):
            stacks.append(stack)
            if token.type not in self._grammar.rewritten.steps:
                yield self._piece(index, token, lexing.rivals_of(token.type, stacks, self._grammar))
                stacks = []

    def _piece(self, step: int, token: Token, rivals: Rivals) -> _Piece:
        first, stop = self._starts.searchsorted([token.span.start, token.span.end]).tolist()
        if first == stop or self._starts[first] != token.span.start:
            raise NotPlain("a token starts inside an atom")
        atoms = range(first, stop)
        if token.terminal is None:
            terminal, opening = self._terminals_of_run(token, atoms)
            return _Piece(step, token, terminal, opening, rivals, atoms, varies=True)
        terminal = token.terminal
        varies = not terminal.literal and NUMBER_BYTES.issuperset(token.text) and step not in self._trace.counts
        return _Piece(step, token, terminal, terminal, rivals, atoms, varies)

    def _terminals_of_run(self, token: Token, atoms: range) -> tuple[Terminal, Terminal]:
        """That of its numbers, and that of its first text."""
        rule = self._grammar.rewritten.runs[token.type]
        if not isinstance(token.block, Numbers):
            raise NotPlain("rows of one line have a bulk path of their own")
        terminals = self._grammar.lexer.terminals
        number = terminals[rule.number]
        mark = (rule.mark and terminals[rule.mark].literal) or b""
        is_sound = self._atoms.signs[atoms.start : atoms.stop].tobytes() == bytes([*mark, NUMERAL]) * len(token.block)
        if not is_sound or number.alphabet & {*mark, *self._blanks} or number.no_space_before or number.no_space_after:
            raise NotPlain("the run is more than numbers and their marks")
        return number, terminals[rule.mark or rule.number]

    def _require_only_tokens(self, pieces: Sequence[_Piece]) -> None:
        """A comment has atoms that are in no token, and so has text that recovery has skipped."""
        if not pieces or sum(len(piece.atoms) for piece in pieces) != len(self._starts):
            raise NotPlain("the round has text that is no token")
        around = self._data[self._end - 1 : self._end + 1]
        if len(around) < 2 or NUMBER_BYTES.issuperset(around) or pieces[0].opening.no_space_before:
            raise NotPlain("the next round does not start apart from this one")

    # ---- The bytes that must stay

    def _hold_to_text(self, upcoming: Sequence[_Piece], following: _Piece) -> None:
        """Notes the first piece's fixed text, and how it meets the next where blanks between them could matter."""
        piece = upcoming[0]
        end = piece.token.span.end
        next_byte = self._data[end : end + 1]
        is_before_numeral = next_byte[0] in NUMBER_BYTES and following.varies
        if piece.varies:
            gap_matters = self._check_number(piece, following, next_byte[0])
        else:
            gap_matters = self._hold_to_fixed_text(upcoming, b"" if is_before_numeral else next_byte)
        if not (gap_matters or piece.terminal.no_space_after or _minds_gap_before(following)):
            return

        last_byte = self._data[end - 1]
        if piece.varies:
            numeral = int(self._numeral_of_atom[piece.atoms[-1]])
            self._after_ends.append(Byte(numeral, offset=0, value=next_byte[0]))
        elif not is_before_numeral:
            self._after_starts.append(Byte(piece.atoms.start, offset=len(piece.token.text), value=next_byte[0]))
        elif following.step > piece.step and last_byte not in self._blanks:
            # The numeral's own first byte varies, so it is held to the byte before it.
            self._after_starts.append(Byte(following.atoms.start, offset=-1, value=last_byte))
        else:
            raise NotPlain("nothing shows that a number touches the text before it")

    def _check_number(self, piece: _Piece, following: _Piece, next_byte: int) -> bool:
        """Whether the gap behind it matters, as it does if the terminal could take what comes next."""
        terminal = piece.terminal
        if piece.opening is terminal:
            lexing.require_no_rival_for_number(terminal, piece.rivals)
        elif piece.rivals.runs:
            raise NotPlain("another run could take the mark")
        if next_byte in terminal.alphabet:
            raise NotPlain(f"{terminal.name} could take the text after it")
        # A numeral ends before any byte of a number, so only other bytes can lengthen the token.
        return bool((terminal.alphabet - NUMBER_BYTES) & (self._blanks | following.opening.first_bytes))

    def _hold_to_fixed_text(self, upcoming: Sequence[_Piece], next_byte: bytes) -> bool:
        """Whether the gap behind the first piece matters. `next_byte` is empty if it varies."""
        piece = upcoming[0]
        text = piece.token.text
        is_shown_by_its_sign = len(text) == 1 and text[0] not in NUMBER_BYTES
        if not is_shown_by_its_sign:
            self._after_starts += [Byte(piece.atoms.start, offset, value) for offset, value in enumerate(text)]
        try:
            could_go_on = lexing.depends_on_next_byte(text, next_byte, piece.terminal, piece.rivals)
        except NotPlain:
            # A rival that looks far ahead may still be sure to fail. To find that out takes longer.
            rivals = lexing.without_hopeless(piece.rivals, self._outline(upcoming))
            could_go_on = lexing.depends_on_next_byte(text, next_byte, piece.terminal, rivals)
        return could_go_on or text[-1] in WORD_BYTES or text[-1] in NUMBER_BYTES

    def _outline(self, pieces: Sequence[_Piece]) -> list[Place]:
        """One that these pieces have in every round."""
        outline = []
        for piece in pieces:
            if piece.varies:
                outline.append(Place(NUMBER_BYTES | piece.opening.alphabet | self._blanks, repeats=True))
            else:
                outline += [*lexing.outline_of(piece.token.text), Place(self._blanks, repeats=True)]
        return outline

    # ---- The fields

    def _all_slots(self, pieces: Sequence[_Piece]) -> list[Slots]:
        groups: dict[tuple[str, Terminal | None], list[_Piece]] = {}
        for piece in pieces:
            if piece.varies:
                role = self._trace.fields.get(piece.step, "")
                groups.setdefault((role, None if role else piece.terminal), []).append(piece)
        return [self._slots(role, group) for (role, _), group in groups.items()]

    def _slots(self, role: str, pieces: Sequence[_Piece]) -> Slots:
        terminal = pieces[0].terminal
        kind = self._grammar.roles.fields.get(role)
        if any(piece.terminal != terminal for piece in pieces):
            raise NotPlain(f"{role} has several terminals")
        if role and kind not in (_KINDS_IN_ROWS if self._trace.row else _KINDS_OUTSIDE_ROWS):
            raise NotPlain(f"{role} is not kept in an array")
        # This raises if RE2 cannot match the terminal.
        regexes.explicit(terminal.parts)

        # With marks, every second atom of a run is a number.
        strides = [1 if piece.opening is piece.terminal else 2 for piece in pieces]
        by_piece = [
            np.arange(piece.atoms.start + stride - 1, piece.atoms.stop, stride)
            for piece, stride in zip(pieces, strides, strict=True)
        ]
        atoms = np.concatenate(by_piece)
        lengths = list(map(len, by_piece))
        return Slots(
            role=role,
            kind=kind,
            terminal=terminal,
            atoms=atoms,
            numerals=self._numeral_of_atom[atoms],
            line_anchors=atoms - np.repeat(strides, lengths),
            is_in_run=np.repeat([piece.token.terminal is None for piece in pieces], lengths),
        )

    def _fixed_fields(self, pieces: Sequence[_Piece]) -> dict[str, list[tuple[int, bytes]]]:
        varying = {self._trace.fields.get(piece.step) for piece in pieces if piece.varies}
        texts: dict[str, list[tuple[int, bytes]]] = {}
        for piece in pieces:
            role = self._trace.fields.get(piece.step)
            if role is None or piece.varies:
                continue
            if not self._trace.row or self._grammar.roles.fields[role] != Kind.TEXT or role in varying:
                raise NotPlain(f"{role} is neither a numeral nor a name in a row")
            texts.setdefault(role, []).append((piece.atoms.start, piece.token.text))
        return texts


def _minds_gap_before(piece: _Piece) -> bool:
    """A keyword cannot touch the number before it, and some marks must."""
    starts_as_word = not piece.opening.first_bytes.isdisjoint(WORD_BYTES)
    rivals = (*piece.rivals.terminals, *piece.rivals.runs)
    must_touch = any(terminal.no_space_before for terminal in (piece.opening, *rivals))
    return must_touch or (starts_as_word and not piece.varies)
