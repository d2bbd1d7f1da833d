"""The edits that may undo a slip in a nested file, each with the error that it would explain."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from ovoparse.diagnostics import Code, Repair, Span
from ovoparse.diagnostics.source import decode, encode
from ovoparse.diagnostics.wording import listed, nearest
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.grammar.ebnf import Terminal
from ovoparse.syntax.parser.errors import ParseError
from ovoparse.syntax.parser.expected import describe_expected, describe_token, quote_token
from ovoparse.syntax.parser.lexer import MAX_KEYWORD
from ovoparse.syntax.parser.nesting.layout import CLOSERS, place_in_gap, place_of_value
from ovoparse.syntax.parser.patterns import WORD_BYTES
from ovoparse.syntax.parser.selector import ActionSelector
from ovoparse.syntax.parser.state import ParserState
from ovoparse.syntax.parser.tables import StackState

_PIECE = re.compile(
    rb"""
      <[^<>\n]{0,200}>?                  # a tag
    | "[^"\n]{0,200}"                    # a string
    | [^\s<\[\]{}(),:;]{1,200}           # a word or a number
    | \S                                 # a mark
    """,
    re.VERBOSE,
)
"""What a user would call one item, be it a token of the grammar or not."""
_NUMBER = re.compile(rb"[+-]?[0-9]+\.?[0-9]*(?:[eE][+-]?[0-9]+)?")
_END_OF_FILE = "the end of the file"
_DELIMITERS = b"\"'<>/"
"""These stand inside a token, so that to lose one spoils the token and not the structure."""
_MAX_SEQUENCES = 100
"""Of each length, at one place."""
_MAX_STEPS = 20
"""A bound on the stacks that steps of repetitions lead to, without any text."""


@light_dataclass
class Edit:
    """`text` in place of `span`, and the error to report if that makes the file fit."""

    span: Span
    text: bytes
    error: ParseError
    title: str = ""
    """What the error says was expected, if that is one keyword."""
    rivals: Sequence[tuple[bytes, str]] = ()
    """The text and the title of each other keyword that could stand there, and may fit as well."""

    def error_among(self, titles: list[str]) -> ParseError:
        """The error if the rivals with these titles fit too. To suggest one of them would be a guess."""
        if not titles:
            return self.error
        rest = self.error.message.removeprefix(f"expected {self.title}")
        return replace(self.error, message=f"expected {listed([self.title, *titles])}{rest}", repair=None)


@light_dataclass
class _Filler:
    """A token that can come next, as text."""

    text: bytes
    title: str
    is_exact: bool
    """Whether the token has only this text. Otherwise the text is a stand-in, which no fix may suggest."""
    stack: StackState
    """The stack after it."""

    @property
    def is_keyword(self) -> bool:
        return self.is_exact and self.text.lower() != self.text.upper()


class Site:
    """The place after a parser state: the `gap` of white space there, and the `piece` of text behind it."""

    def __init__(self, actions: ActionSelector, state: ParserState) -> None:
        self._actions = actions
        self._lexer = actions.lexer
        self._source = actions.source
        self._data = actions.source.data
        self.state = state
        _, start, _ = self._lexer.scan(state.stack, self._data, state.position, len(self._data))
        self.gap = Span(self._source, state.position, start)
        self.piece = self._piece_at(start)
        self._fillers = list(self._fillers_in(state.stack))

    # ---- Something is lost

    def lost_tokens(self) -> Iterator[Edit]:
        for filler in self._fillers:
            yield self._with_rivals(self._insertion([filler]), filler)

    def lost_sequences(self, length: int) -> Iterator[Edit]:
        """Several tokens in a row, as when a line is lost."""
        sequences = [[filler] for filler in self._fillers]
        for _ in range(length - 1):
            longer = ([*first, last] for first in sequences for last in self._fillers_in(first[-1].stack))
            sequences = list(islice(longer, _MAX_SEQUENCES))
        return map(self._insertion, sequences)

    def lost_delimiters(self) -> Iterator[Edit]:
        """A quote or an angle bracket, as in `"gamma: 0.5` or `0.5/gamma>`."""
        piece = self.piece
        first_bytes = {byte for terminal in self._lexer.terminals.values() for byte in terminal.first_bytes}
        delimiters = [bytes([byte]) for byte in _DELIMITERS if byte in first_bytes or ord("<") in first_bytes]
        for position in range(piece.start, min(piece.end, piece.start + MAX_KEYWORD) + 1):
            place = Span(self._source, position, position)
            for delimiter in delimiters:
                name = quote_token(decode(delimiter))
                error = _error(Code.MISSING_TOKEN, place, f"{name} is missing {self._beside(position)}")
                yield _with_fix(error, place, delimiter, f"insert {name}")

    def _insertion(self, fillers: list[_Filler]) -> Edit:
        first = fillers[0]
        text = b""
        for filler in fillers:
            text += _spaced(text, filler.text, b"")
        is_value = not first.is_exact and not first.text.startswith(b"<")
        position = place_of_value(self.gap) if is_value else place_in_gap(self.gap, first.text)
        place = Span(self._source, position, position)
        text = _spaced(self._data[max(0, position - 1) : position], text, self._data[position : position + 1])

        titles = listed([filler.title for filler in fillers], "and")
        error = _error(Code.MISSING_TOKEN, place, f"expected {titles} {self._beside(position)}")
        if all(filler.is_exact for filler in fillers):
            return _with_fix(error, place, text, f"insert {quote_token(decode(text.strip()))}")
        return Edit(place, text, error)

    def _beside(self, position: int) -> str:
        """Words for a place, by the text next to it on its line."""
        line_start = self._source.line_start(position)
        before = self._data[max(line_start, position - MAX_KEYWORD) : position]
        if pieces := _PIECE.findall(before.rsplit(maxsplit=1)[-1] if before.strip() else b""):
            return f"after {quote_token(decode(pieces[-1]))}"
        if self.piece.text:
            return f"before {quote_token(self.piece.text)}"
        return "at the end of the file"

    # ---- Something is too much

    def doubled(self) -> Iterator[Edit]:
        """A token that repeats the one before. Equal numbers are common, so those are left to `stray`."""
        text = encode(self.piece.text)
        is_number = text[-1:].isdigit() or text.endswith(b".")
        # A separator after a blank more likely lost the value before it.
        is_apart = len(text) == 1 and text in b",;" and self.gap.end > self.gap.start
        on_one_line = b"\n" not in self._data[self.gap.start : self.gap.end]
        if text and on_one_line and not is_number and not is_apart and self._data.endswith(text, 0, self.gap.start):
            error = _error(Code.UNEXPECTED_TEXT, self.piece, f"{quote_token(self.piece.text)} is doubled")
            yield _with_fix(error, self.gap.to(self.piece), b"", "remove it")

    def repeated_line(self) -> Iterator[Edit]:
        line = self.piece.whole_line
        if line.start == 0 or not line.text:
            return
        line_above = Span(self._source, line.start - 1, line.start - 1).whole_line
        if line.text == line_above.text:
            error = _error(Code.UNEXPECTED_TEXT, line, "this line repeats the one before")
            yield _with_fix(error, line_above.after.to(line), b"", "remove it")

    def stray(self) -> Iterator[Edit]:
        if self.piece.text:
            yield _with_fix(self.unexpected(), self.piece, b"", "remove it")

    def stray_delimiters(self) -> Iterator[Edit]:
        """A quote or an angle bracket inside a piece, as in `""gamma"`."""
        for position in range(self.piece.start, min(self.piece.end + 1, len(self._data))):
            if self._data[position] in _DELIMITERS:
                span = Span(self._source, position, position + 1)
                error = _error(Code.UNEXPECTED_TEXT, span, f"there is one {quote_token(span.text)} too many")
                yield _with_fix(error, span, b"", "remove it")

    def stray_line(self) -> Iterator[Edit]:
        """The rest of the line, as when it holds an entry that the format does not have."""
        end = self._source.text_end(self._source.line_end(self.piece.start))
        if end > self.piece.end:
            yield Edit(Span(self._source, self.piece.start, end), b"", self.unexpected())

    # ---- Something is wrong

    def misspelt(self) -> Iterator[Edit]:
        """The nearest keyword. It may have blanks and marks in it, so the text is cut to about its length."""
        keywords = [decode(filler.text) for filler in self._fillers if filler.is_exact]
        start = self.piece.start
        ends = {self.piece.end, self._piece_at(self.piece.end).end}
        ends.update(start + len(keyword) + extra for keyword in keywords for extra in (-1, 0, 1))
        for end in sorted(ends):
            word = Span(self._source, start, end)
            keyword = nearest(word.text, keywords) if self.piece.end <= end < start + MAX_KEYWORD else None
            if keyword and not word.text.startswith(keyword) and word.text == word.text.strip():
                yield _respelling(word, keyword)

    def replaced(self) -> Iterator[Edit]:
        piece = self.piece
        if not piece.text:
            return
        # A key such as `gamma:` is one token of two pieces.
        spans = [piece]
        if self._data.startswith(b":", piece.end):
            spans.append(Span(self._source, piece.start, piece.end + 1))
        # A keyword that fits is no garbled name or value, although much may parse if it is taken for one.
        fits = any(filler.is_exact and filler.text == encode(piece.text) for filler in self._fillers)
        fillers = [filler for filler in self._fillers if filler.is_exact or not fits]
        for span in spans:
            for filler in fillers:
                error = _error(Code.UNEXPECTED_TEXT, span, f"expected {filler.title}, found {quote_token(span.text)}")
                if filler.is_exact:
                    yield self._with_rivals(_with_fix(error, span, filler.text, f"write {filler.title}"), filler)
                else:
                    yield Edit(span, filler.text, error)

    def replaced_beside_number(self) -> Iterator[Edit]:
        """Text in place of the mark before or after a number, which makes one piece with it, as in `0.5; 2`."""
        number = _NUMBER.search(self._data, self.piece.start, self.piece.end)
        if number is None:
            return
        terminals = self._lexer.terminals.values()
        marks = [decode(terminal.literal) for terminal in terminals if terminal.literal and terminal.is_literal]
        before = Span(self._source, self.piece.start, number.start())
        # A number that runs into anything but a token is no token itself, so the parser stops before it.
        after = self._piece_at(number.end())
        for span in (before, after):
            if keyword := nearest(span.text, marks):
                yield _respelling(span, keyword)
            for mark in marks if span.text else ():
                error = _error(
                    Code.UNEXPECTED_TEXT, span, f"expected {quote_token(mark)}, found {quote_token(span.text)}"
                )
                yield _with_fix(error, span, encode(mark), f"write {quote_token(mark)}")

    def unexpected(self) -> ParseError:
        """The error that only says what could have stood in place of the piece."""
        found = self.piece
        following = self._piece_at(found.end)
        # A sound number is refused for what it runs into, so that is shown too.
        if _NUMBER.fullmatch(self._data, found.start, found.end) and following.text not in ("", ",", "]", "}", ")"):
            found = found.to(following)
        return _error(Code.UNEXPECTED_TEXT, found, f"expected {self.expected()}, found {quote_token(found.text)}")

    def expected(self) -> str:
        grammar = self._actions.grammar
        run_titles = dict(grammar.titles)
        for key, run in grammar.rewritten.runs.items():
            if run.mark:
                run_titles[key] = quote_token(decode(_text_of(self._lexer.terminals[run.mark])))
        stacks = self._stacks_after_steps(self.state.stack)
        titles = [describe_expected(self._lexer, stack, run_titles) for stack in stacks]
        # A stack that takes only steps is described as the end of the file.
        return listed([title for title in dict.fromkeys(titles) if title != _END_OF_FILE]) or _END_OF_FILE

    # ---- What can come next

    def _with_rivals(self, edit: Edit, filler: _Filler) -> Edit:
        if not filler.is_keyword:
            return edit
        others = (other for other in self._fillers if other.is_keyword and other is not filler)
        rivals = [(edit.text.replace(filler.text, other.text), other.title) for other in others]
        return replace(edit, title=filler.title, rivals=rivals)

    def _piece_at(self, start: int) -> Span:
        found = _PIECE.match(self._data, start)
        return Span(self._source, start, found.end() if found else start)

    def _fillers_in(self, stack: StackState) -> Iterator[_Filler]:
        """Marks and keywords come before values, and closing brackets first of all, since they are lost most often."""
        fillers: dict[bytes, _Filler] = {}
        for reached in self._stacks_after_steps(stack):
            for key, move in reached.moves.items():
                if terminal := self._lexer.terminals.get(key):
                    title = describe_token(self._lexer, move)
                    filler = _Filler(_text_of(terminal), title, terminal.literal is not None, move.target)
                elif (run := self._actions.grammar.rewritten.runs.get(key)) and not run.is_rows:
                    filler = _Filler(b"0", self._actions.grammar.titles[key], False, move.target)
                    if run.mark:
                        mark = _text_of(self._lexer.terminals[run.mark])
                        filler = _Filler(mark, quote_token(decode(mark)), True, move.target)
                else:
                    continue
                fillers.setdefault(filler.text, filler)
        fillers.pop(b"", None)
        return iter(sorted(fillers.values(), key=_rank))

    def _stacks_after_steps(self, stack: StackState) -> list[StackState]:
        steps = self._actions.grammar.rewritten.steps
        # A breadth-first search: the list grows while it is walked.
        stacks = [stack]
        for reached in stacks:
            if len(stacks) < _MAX_STEPS:
                stacks += [move.target for key, move in reached.moves.items() if key in steps]
        return list(dict.fromkeys(stacks))


def _rank(filler: _Filler) -> tuple[bool, bool, bool]:
    """Of the values a number is tried first, and a word such as `true` only in place of a keyword."""
    is_word = filler.text.isalpha()
    return is_word, not filler.is_exact, not filler.text.startswith(CLOSERS)


def _text_of(terminal: Terminal) -> bytes:
    """Some text that a terminal takes, or none if no example of it is known."""
    if terminal.literal:
        return terminal.literal
    return next(iter(terminal.examples), b"")


def _spaced(before: bytes, text: bytes, after: bytes) -> bytes:
    """The text with a blank on each side where it would otherwise run into a word."""
    if before and before[-1] in WORD_BYTES and text[0] in WORD_BYTES:
        text = b" " + text
    if after and after[0] in WORD_BYTES and (text[-1] in WORD_BYTES or text.endswith((b"-", b":"))):
        text += b" "
    return text


def _error(code: Code, span: Span, message: str) -> ParseError:
    return ParseError(code, span, message, end=span.end)


def _respelling(word: Span, keyword: str) -> Edit:
    error = _error(
        Code.MISSPELT_KEYWORD, word, f"unknown keyword {quote_token(word.text)}; did you mean {quote_token(keyword)}?"
    )
    return _with_fix(error, word, encode(keyword), f"write {quote_token(keyword)}")


def _with_fix(error: ParseError, span: Span, text: bytes, message: str) -> Edit:
    """Another edit may fit as well, or a value may be lost too, so the fix is never safe."""
    return Edit(span, text, replace(error, repair=Repair(message, span, decode(text), safe=False)))
