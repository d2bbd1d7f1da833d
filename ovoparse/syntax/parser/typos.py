"""Names the cause of a word that the grammar refuses, by finding the repair that makes it fit."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from ovoparse.diagnostics import Code, Repair, Report, Source, Span
from ovoparse.diagnostics.record import Severity
from ovoparse.diagnostics.source import decode, encode
from ovoparse.diagnostics.wording import counted, quote
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.parser import characters
from ovoparse.syntax.parser.lexer import MAX_TOKEN, Lexer, Token
from ovoparse.syntax.parser.tables import State

_FRACTION = re.compile(r"[+-]?[0-9]*\.[0-9]*(?:[eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+")
_ZEROS = re.compile(rb"\0+")
_SPLIT_UP_TO = 80


@light_dataclass
class ParseError:
    """A fault, after which reading resumes at `end`. With `tokens`, the text was meant to be `meant`."""

    code: Code
    span: Span
    message: str
    end: int
    help: str | None = None
    repair: Repair | None = None
    severity: Severity = Severity.ERROR
    meant: bytes = b""
    tokens: list[Token] | None = None

    def report(self, report: Report) -> None:
        report.add(
            self.code,
            self.span,
            self.message,
            severity=self.severity,
            help=self.help,
            repair=self.repair,
            is_syntax=True,
            even_if_misread=True,
        )


class _Word:
    def __init__(self, lexer: Lexer, state: State, source: Source, start: int) -> None:
        self.lexer, self.state, self.source = lexer, state, source
        self.span = Span(source, start, lexer.word_end(source.data, start))
        self.text = self.span.text

    def part(self, first: int, last: int) -> Span:
        start = self.span.start
        return Span(self.source, start + len(encode(self.text[:first])), start + len(encode(self.text[:last])))

    def fits(self, text: str) -> list[Token] | None:
        return self.lexer.walk(self.state, encode(text))

    def mended(
        self, slip: ParseError, text: str, verb: str | None, safe: bool, span: Span | None = None
    ) -> ParseError | None:
        """The slip with its repair, if `text` in place of the word (or of `span`) fits."""
        if (tokens := self.fits(text)) is None:
            return None
        span = span or self.span
        repair = Repair(verb, span, text, safe) if verb else None
        return replace(slip, end=span.end, repair=repair, meant=encode(text), tokens=tokens)


def named_cause(lexer: Lexer, state: State, source: Source, start: int) -> ParseError | None:
    """The slip in the word at `start`, if it is of a kind that has a name."""
    end = lexer.word_end(source.data, start)
    if zeroed := _zeroed(source, start, end):
        return zeroed
    if end - start > MAX_TOKEN:
        message = f"this token has {end - start:,} bytes; the limit is {MAX_TOKEN:,}"
        return ParseError(Code.TOKEN_TOO_LONG, Span(source, start, end), message, end, "are separators missing?")
    word = _Word(lexer, state, source, start)
    if not word.text:
        return None
    causes: list[Callable[[_Word], ParseError | None]] = [
        _keyword_case,
        _assignment,
        _characters,
        _misspelt,
        _fraction,
        _torn,
        _fused,
        _spreadsheet,
    ]
    return next((slip for cause in causes if (slip := cause(word))), None)


def unexpected(lexer: Lexer, state: State, source: Source, start: int, others: Mapping[str, str]) -> ParseError:
    """What was expected and found at the first place in the word at `start` that does not fit."""
    data = source.data
    end, position = lexer.word_end(data, start), start
    while position < end:
        move, _, after = lexer.scan(state, data, position, min(len(data), end + 1))
        if move is None or after > end or lexer.terminals[move.terminal].priority < 0:
            break
        state, position = move.target, after
    word, rest = decode(data[start:end]), decode(data[position:end])
    for _, move, terminal, _ in lexer.options(state):
        if terminal.no_space_after and terminal.literal == data[position:end]:
            state, position, rest = move.target, end, ""
    expected = lexer.expected(state, others)
    if not rest and not data[end : end + MAX_TOKEN].strip(b" \t") and end + MAX_TOKEN > len(data):
        return truncated(source, expected)
    if word and not rest:
        span = Span(source, end, end) if position > start and word[-1] in ":=" else Span(source, start, end)
        return ParseError(Code.MISSING_TOKEN, span, f"expected {expected} after {quote(word)}", end)
    if not word and data[start] == 10:
        place = max(source.text_end(start), source.line_start(start))
        return ParseError(Code.MISSING_TOKEN, Span(source, place, place), f"the line ends where {expected} is due", end)
    end = max(end, source.text_end(source.line_end(start)) if data[start] == 35 else start + 1)
    span = Span(source, position, end)
    inside = f" in {quote(word)}" if position > start else ""
    slip = ParseError(Code.UNEXPECTED_TEXT, span, f"expected {expected}, found {quote(span.text)}{inside}", end)
    if any("\udc80" <= char <= "\udcff" for char in span.text):
        return replace(slip, code=Code.NOT_UTF8, help="these bytes are not UTF-8; save the file as UTF-8")
    if word.startswith(("#", "//", "%")) and not any(
        35 in t.first_bytes for t in lexer.terminals.values() if t.is_literal
    ):
        return replace(slip, help="this format has no such comments", end=source.line_end(start))
    return slip


def truncated(source: Source, expected: str) -> ParseError:
    end = source.text_end(len(source.data))
    message = f"the file ends where {expected} is due"
    return ParseError(Code.TRUNCATED_FILE, Span(source, end, end), message, len(source.data), "it looks cut short")


def _keyword_case(word: _Word) -> ParseError | None:
    right = word.lexer.near_keyword(word.state, encode(word.text))
    if right is None or right.lower() != word.text.lower() or right == word.text:
        return None
    message = f"{quote(word.text)} is read as {quote(right)}, but the format's own tool minds the letter case"
    slip = ParseError(Code.KEYWORD_CASE, word.span, message, 0, severity=Severity.WARNING)
    return word.mended(slip, right, f"write {quote(right)}", safe=True)


def _assignment(word: _Word) -> ParseError | None:
    if not (found := re.fullmatch(r"([A-Za-z_]+)([=:])(.*)", word.text)):
        return None
    if word.lexer.near_keyword(word.state, encode(found[1])) != found[1]:
        return None
    message = f"a blank follows {quote(found[1])} in this format, not {quote(found[2])}"
    slip, text = (
        ParseError(Code.STRAY_PUNCTUATION, word.part(*found.span(2)), message, 0),
        f"{found[1]} {found[3]}".strip(),
    )
    return word.mended(slip, text, f"write {quote(text)}", safe=True)


def _misspelt(word: _Word) -> ParseError | None:
    if (right := word.lexer.near_keyword(word.state, encode(word.text))) in (None, word.text):
        return None
    message = f"unknown keyword {quote(word.text)}; did you mean {quote(str(right))}?"
    return word.mended(
        ParseError(Code.MISSPELT_KEYWORD, word.span, message, 0), str(right), f"write {quote(str(right))}", False
    )


def _characters(word: _Word) -> ParseError | None:
    """The first look-alike names the slip. Its repair puts right as many of them as it takes."""
    first, is_certain = None, True
    for typo in characters.typos(word.text):
        first = first or ParseError(typo.code, word.part(typo.place, typo.place + 1), typo.message, 0, typo.help)
        is_certain = is_certain and typo.is_certain
        verb = f"write {quote(typo.meant)}" if typo.meant else "remove it"
        if mended := word.mended(first, typo.meant, verb, is_certain):
            return mended
    return None


def _zeroed(source: Source, start: int, end: int) -> ParseError | None:
    """Zero bytes are what a crash or a failed copy leaves in place of text."""
    if (zeros := _ZEROS.search(source.data, start, end)) is None:
        return None
    message = f"{counted(len(zeros[0]), 'zero byte')} in place of text: a part of the file seems lost"
    help = "get the file again from where it came; to remove the zeros would hide the loss"
    return ParseError(Code.ZEROED_BYTES, Span(source, *zeros.span()), message, end, help)


def all_commas(lexer: Lexer, first: ParseError) -> ParseError | None:
    """A decimal comma and all the later ones of its line, up to a comment, as one slip. None if any is in doubt."""
    if first.code != Code.DECIMAL_COMMA or not first.repair or not first.repair.safe:
        return None
    source, start = first.span.source, first.repair.span.start
    text = source.data[start : source.line_end(start)]
    for opener in frozenset().union(*(remark.first_bytes for remark in lexer.remarks)):
        text = text.partition(bytes([opener]))[0]
    if characters.may_mark_thousands(decode(text)):
        return None
    span, meant = Span(source, start, start + len(text)), characters.with_points(decode(text))
    return replace(first, end=span.end, meant=encode(meant), repair=Repair("write points", span, meant, safe=True))


def _fraction(word: _Word) -> ParseError | None:
    for found in _FRACTION.finditer(word.text):
        tokens = word.fits(f"{word.text[: found.start()]}1{word.text[found.end() :]}")
        start = len(encode(word.text[: found.start()]))
        move = next((move for move, first, last in tokens or () if (first, last) == (start, start + 1)), None)
        if move is None or not found[0].strip("+-."):
            continue
        terminal = word.lexer.terminals[move.terminal]
        if terminal.is_number and not terminal.takes_fractions:
            code = Code.INDEX_NOT_INTEGER if word.lexer.role(move) == "index" else Code.NOT_INTEGER
            title = word.lexer.title(move) if word.lexer.role(move) else "this"
            message = f"{title} must be written as a whole number, but is {found[0]}"
            slip = ParseError(code, word.part(*found.span()), message, word.span.end)
            if (value := float(found[0])).is_integer() and abs(value) < 2**53:
                text = f"{word.text[: found.start()]}{int(value)}{word.text[found.end() :]}"
                return word.mended(slip, text, f"write {int(value)}", safe=False) or slip
            return slip
    return None


def _torn(word: _Word) -> ParseError | None:
    """A blank beside a mark that allows none, or in its place."""
    lexer, data = word.lexer, word.source.data
    start = lexer.skip_blanks(data, word.span.end, len(data))
    both = Span(word.source, word.span.start, min(lexer.word_end(data, start), start + MAX_TOKEN))
    rest = decode(data[start : both.end])
    marks = [
        decode(t.literal) for t in lexer.terminals.values() if t.no_space_after and t.no_space_before and t.literal
    ]
    if not rest or start == word.span.end or not marks:
        return None
    if word.text[-1] in marks or rest[0] in marks:
        side, mark = ("after", word.text[-1]) if word.text[-1] in marks else ("before", rest[0])
        slip = ParseError(Code.STRAY_BLANK, Span(word.source, word.span.end, start), f"a blank {side} {quote(mark)}", 0)
        # "1, 5" may be a list or two numbers, and a row's "1 :5" a target and a pair that lost its index.
        opens_line = word.span.start == word.span.whole_line.start
        is_certain = mark != "," and not (side == "before" and opens_line)
        return word.mended(slip, word.text + rest, "remove the blank", is_certain, both)
    for mark in marks:
        slip = ParseError(Code.MISSING_TOKEN, word.span, f"{quote(mark)} is missing after {quote(word.text)}", 0)
        if mended := word.mended(slip, word.text + mark + rest, f"write {quote(word.text + mark + rest)}", False, both):
            return mended
    return None


def _spreadsheet(word: _Word) -> ParseError | None:
    """What a spreadsheet adds when it saves: quotes around a field, and separators after the last."""
    if quoted := re.fullmatch(r'(?:[^"]*:)?"([^"]+)"', text := word.text):
        slip = ParseError(
            Code.STRAY_PUNCTUATION, word.span, f"{quote(quoted[1])} stands in quotes, which the format forbids", 0
        )
        return word.mended(slip, text.replace('"', ""), "remove the quotes", safe=True)
    rest = word.source.data[word.span.end : word.source.line_end(word.span.end)]
    if (bare := text.rstrip(",;")) != text and not rest.strip():
        message = f"the line ends in {quote(text[-1])} with no value after it"
        slip = ParseError(Code.STRAY_PUNCTUATION, word.part(len(bare), len(text)), message, 0)
        return word.mended(slip, bare, "remove it, if no value was lost", safe=False)
    return None


def _fused(word: _Word) -> ParseError | None:
    text = word.text
    cuts = range(1, len(text)) if len(text) <= _SPLIT_UP_TO and re.search("[0-9]", text) and ".." not in text else ()
    tried = ((split, word.fits(split)) for split in (f"{text[:cut]} {text[cut:]}" for cut in cuts))
    # Free text would take any second half.
    splits = [
        split for split, tokens in tried if tokens and 32 not in word.lexer.terminals[tokens[-1][0].terminal].alphabet
    ]
    if not splits:
        return None
    slip = ParseError(Code.RUN_TOGETHER, word.span, f"{quote(text)} is two items run together", 0, "a blank is missing")
    return word.mended(slip, splits[0], f"write {quote(splits[0])}" if len(splits) == 1 else None, safe=False)
