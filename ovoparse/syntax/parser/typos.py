"""Names the typo in a word that the grammar refuses, by finding a respelling that it takes.

Each kind of typo proposes a text, and the lexer says whether that fits. So no kind needs to know any format.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from ovoparse.ast.vocabulary import Role
from ovoparse.diagnostics import Code, Repair, Severity, Source, Span
from ovoparse.diagnostics.source import decode, encode
from ovoparse.diagnostics.wording import counted, quote
from ovoparse.syntax.parser import characters
from ovoparse.syntax.parser.errors import ParseError
from ovoparse.syntax.parser.expected import describe_token, role_of
from ovoparse.syntax.parser.lexer import MAX_TOKEN, Lexeme, Lexer, is_free_text
from ovoparse.syntax.parser.patterns import joins_words
from ovoparse.syntax.parser.tables import Move, StackState

_FRACTION = re.compile(r"[+-]?[0-9]*\.[0-9]*(?:[eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+")
"""A number with a point or an exponent."""
_ASSIGNMENT = re.compile(r"(?P<keyword>[A-Za-z_]+)(?P<sign>[=:])(?P<value>.*)")
_QUOTED_FIELD = re.compile(r'(?:[^"]*:)?"(?P<field>[^"]+)"')
_ZEROS = re.compile(rb"\0+")

_MAX_SPLIT_LENGTH = 80
"""A longer word is not tried as two, since every place in it costs a trial."""
_MAX_EXACT_INTEGER = 2**53
"""From here on a double does not hold every whole number, so its digits may not be those that were typed."""


class _Word:
    """A word that the grammar refuses, and the state in which other texts are tried in its place."""

    def __init__(self, lexer: Lexer, state: StackState, span: Span) -> None:
        self.lexer = lexer
        self.state = state
        self.span = span
        self.source = span.source
        self.text = span.text

    def part(self, start: int, end: int) -> Span:
        """The span of some of its characters."""
        offset = self.span.start
        return Span(self.source, offset + len(encode(self.text[:start])), offset + len(encode(self.text[:end])))

    def tokens_of(self, text: str) -> list[Lexeme] | None:
        """The tokens of a text in the word's place, or None if it does not fit either."""
        return self.lexer.walk(self.state, encode(text))

    def near_keyword(self, text: str) -> str | None:
        return self.lexer.near_keyword(self.state, encode(text))

    def error(self, code: Code, span: Span, message: str, help: str | None = None) -> ParseError:
        """An error after which reading resumes at the end of the word."""
        return ParseError(code, span, message, end=self.span.end, help=help)

    def repair(self, text: str, *, safe: bool, message: str | None = None) -> Repair:
        """The repair that puts `text` in place of the word."""
        return Repair(message or f"write {quote(text)}", self.span, text, safe)

    def with_repair(self, error: ParseError, repair: Repair) -> ParseError | None:
        """The error with a repair and the tokens of its text, or None if that text does not fit either."""
        tokens = self.tokens_of(repair.text)
        if tokens is None:
            return None
        return replace(error, end=repair.span.end, repair=repair, corrected=encode(repair.text), tokens=tokens)


def find_typo(lexer: Lexer, state: StackState, source: Source, start: int) -> ParseError | None:
    """The error in the word at `start`, if it is of a kind that has a name."""
    span = Span(source, start, lexer.word_end(source.data, start))
    # These come first, since their words can be far too long to try respellings on.
    if error := _zeroed_bytes(span) or _too_long(span):
        return error
    word = _Word(lexer, state, span)
    if not word.text:
        return None
    for find in _TYPO_FINDERS:
        if error := find(word):
            return error
    return None


def with_later_commas(lexer: Lexer, first: ParseError) -> ParseError | None:
    """A decimal comma and all the later ones of its line, up to a comment, as one error. None if any is in doubt."""
    if first.code != Code.DECIMAL_COMMA or not first.repair or not first.repair.safe:
        return None
    source = first.span.source
    start = first.repair.span.start
    rest_of_line = source.data[start : source.line_end(start)]
    for comment in lexer.comments:
        for opener in comment.first_bytes:
            rest_of_line, _, _ = rest_of_line.partition(bytes([opener]))

    span = Span(source, start, start + len(rest_of_line))
    if characters.may_mark_thousands(span.text):
        return None
    text = characters.with_points(span.text)
    return replace(first, end=span.end, corrected=encode(text), repair=Repair("write points", span, text, safe=True))


def _zeroed_bytes(word: Span) -> ParseError | None:
    """Zero bytes are what a crash or a failed copy leaves in place of text."""
    zeros = _ZEROS.search(word.source.data, word.start, word.end)
    if zeros is None:
        return None
    message = f"{counted(len(zeros[0]), 'zero byte')} in place of text: a part of the file seems lost"
    help = "get the file again from where it came; to remove the zeros would hide the loss"
    return ParseError(Code.ZEROED_BYTES, Span(word.source, *zeros.span()), message, end=word.end, help=help)


def _too_long(word: Span) -> ParseError | None:
    length = word.end - word.start
    if length <= MAX_TOKEN:
        return None
    message = f"this token has {length:,} bytes; the limit is {MAX_TOKEN:,}"
    return ParseError(Code.TOKEN_TOO_LONG, word, message, end=word.end, help="are separators missing?")


def _keyword_case(word: _Word) -> ParseError | None:
    """`RBF` for `rbf`. It has one reading, so it is only a warning."""
    keyword = word.near_keyword(word.text)
    if keyword is None or keyword == word.text or keyword.lower() != word.text.lower():
        return None
    message = f"{quote(word.text)} is read as {quote(keyword)}, but the format's own tool minds the letter case"
    warning = ParseError(Code.KEYWORD_CASE, word.span, message, end=word.span.end, severity=Severity.WARNING)
    return word.with_repair(warning, word.repair(keyword, safe=True))


def _assignment(word: _Word) -> ParseError | None:
    """`nr_class=3` for `nr_class 3`."""
    found = _ASSIGNMENT.fullmatch(word.text)
    if found is None:
        return None
    keyword, sign, value = found.groups()
    if word.near_keyword(keyword) != keyword:
        return None
    message = f"a blank follows {quote(keyword)} in this format, not {quote(sign)}"
    error = word.error(Code.STRAY_PUNCTUATION, word.part(*found.span("sign")), message)
    return word.with_repair(error, word.repair(f"{keyword} {value}".strip(), safe=True))


def _wrong_characters(word: _Word) -> ParseError | None:
    """`1.O5` for `1.05`. The first wrong character names the error, and the repair puts right as many as it takes."""
    error = None
    is_certain = True
    for typo in characters.typos(word.text):
        if error is None:
            error = word.error(typo.code, word.part(typo.place, typo.place + 1), typo.message, help=typo.help)
        is_certain = is_certain and typo.is_certain
        repair = word.repair(typo.corrected, safe=is_certain)
        if not typo.corrected:
            repair = replace(repair, message="remove it")
        if repaired := word.with_repair(error, repair):
            return repaired
    return None


def _misspelt_keyword(word: _Word) -> ParseError | None:
    """`rfb` for `rbf`. The nearest keyword is a guess, so the repair is never safe."""
    keyword = word.near_keyword(word.text)
    if keyword is None or keyword == word.text:
        return None
    message = f"unknown keyword {quote(word.text)}; did you mean {quote(keyword)}?"
    error = word.error(Code.MISSPELT_KEYWORD, word.span, message)
    return word.with_repair(error, word.repair(keyword, safe=False))


def _fraction_for_integer(word: _Word) -> ParseError | None:
    """`3.0:1` for `3:1`."""
    for fraction in _FRACTION.finditer(word.text):
        has_digits = bool(fraction[0].strip("+-."))
        if has_digits and (move := _integer_move_at(word, fraction)):
            return _not_integer(word, fraction, move)
    return None


def _integer_move_at(word: _Word, fraction: re.Match[str]) -> Move | None:
    """The move that would take a whole number in place of a fraction, if it takes only whole numbers."""
    start = len(encode(word.text[: fraction.start()]))
    for move, token_start, token_end in word.tokens_of(_substituted(fraction, "1")) or ():
        if (token_start, token_end) == (start, start + 1):
            terminal = word.lexer.terminals[move.terminal]
            if terminal.is_number and not terminal.takes_fractions:
                return move
    return None


def _not_integer(word: _Word, fraction: re.Match[str], move: Move) -> ParseError:
    role = role_of(word.lexer, move)
    code = Code.INDEX_NOT_INTEGER if role == Role.INDEX else Code.NOT_INTEGER
    title = describe_token(word.lexer, move) if role else "this"
    message = f"{title} must be written as a whole number, but is {fraction[0]}"
    error = word.error(code, word.part(*fraction.span()), message)

    value = float(fraction[0])
    if not value.is_integer() or abs(value) >= _MAX_EXACT_INTEGER:
        return error
    digits = str(int(value))
    repair = word.repair(_substituted(fraction, digits), safe=False, message=f"write {digits}")
    return word.with_repair(error, repair) or error


def _substituted(found: re.Match[str], text: str) -> str:
    """The string that was searched, with `text` in place of the match."""
    return found.string[: found.start()] + text + found.string[found.end() :]


def _split_word(word: _Word) -> ParseError | None:
    """`3: 0.5` or `3 0.5` for `3:0.5`: a blank beside punctuation that allows none, or in its place."""
    lexer = word.lexer
    data = word.source.data
    start = lexer.skip_blanks(data, word.span.end, len(data))
    following = Span(word.source, start, min(lexer.word_end(data, start), start + MAX_TOKEN))
    if start == word.span.end or not following.text:
        return None

    terminals = lexer.terminals.values()
    joiners = [decode(terminal.literal) for terminal in terminals if joins_words(terminal) and terminal.literal]
    if word.text[-1] in joiners or following.text[0] in joiners:
        return _stray_blank(word, following, is_after_joiner=word.text[-1] in joiners)

    for joiner in joiners:
        joined = word.text + joiner + following.text
        error = word.error(Code.MISSING_TOKEN, word.span, f"{quote(joiner)} is missing after {quote(word.text)}")
        repair = Repair(f"write {quote(joined)}", word.span.to(following), joined, safe=False)
        if repaired := word.with_repair(error, repair):
            return repaired
    return None


def _stray_blank(word: _Word, following: Span, *, is_after_joiner: bool) -> ParseError | None:
    if is_after_joiner:
        joiner = word.text[-1]
        message = f"a blank after {quote(joiner)}"
    else:
        joiner = following.text[0]
        message = f"a blank before {quote(joiner)}"
    error = word.error(Code.STRAY_BLANK, Span(word.source, word.span.end, following.start), message)

    # "1, 5" may be a list or two numbers, and a row's "1 :5" a target and a pair that lost its index.
    may_be_target = not is_after_joiner and word.span.start == word.source.line_start(word.span.start)
    is_certain = joiner != "," and not may_be_target
    repair = Repair("remove the blank", word.span.to(following), word.text + following.text, safe=is_certain)
    return word.with_repair(error, repair)


def _run_together(word: _Word) -> ParseError | None:
    """`2.5-3.5` for `2.5 -3.5`."""
    text = word.text
    # A doubled point is more likely one key struck twice than the two numbers "1." and ".5".
    if len(text) > _MAX_SPLIT_LENGTH or not re.search("[0-9]", text) or ".." in text:
        return None
    every_split = (f"{text[:cut]} {text[cut:]}" for cut in range(1, len(text)))
    splits = [split for split in every_split if _is_two_items(word, split)]
    if not splits:
        return None

    message = f"{quote(text)} is two items run together"
    error = word.error(Code.RUN_TOGETHER, word.span, message, help="a blank is missing")
    repaired = word.with_repair(error, word.repair(splits[0], safe=False))
    if repaired and len(splits) > 1:
        # Any of the splits lets the parser go on, but none can be recommended.
        return replace(repaired, repair=None)
    return repaired


def _is_two_items(word: _Word, split: str) -> bool:
    tokens = word.tokens_of(split)
    if not tokens:
        return False
    last_move, _, _ = tokens[-1]
    # Free text would take any second half.
    return not is_free_text(word.lexer.terminals[last_move.terminal])


def _spreadsheet_punctuation(word: _Word) -> ParseError | None:
    """What a spreadsheet adds when it saves: quotes around a field, and separators after the last."""
    text = word.text
    if quoted := _QUOTED_FIELD.fullmatch(text):
        message = f"{quote(quoted['field'])} stands in quotes, which the format forbids"
        error = word.error(Code.STRAY_PUNCTUATION, word.span, message)
        return word.with_repair(error, word.repair(text.replace('"', ""), safe=True, message="remove the quotes"))

    bare = text.rstrip(",;")
    if bare == text or word.source.data[word.span.end : word.source.line_end(word.span.end)].strip():
        return None
    message = f"the line ends in {quote(text[-1])} with no value after it"
    error = word.error(Code.STRAY_PUNCTUATION, word.part(len(bare), len(text)), message)
    return word.with_repair(error, word.repair(bare, safe=False, message="remove it, if no value was lost"))


_TYPO_FINDERS: tuple[Callable[[_Word], ParseError | None], ...] = (
    _keyword_case,
    _assignment,
    _wrong_characters,
    _misspelt_keyword,
    _fraction_for_integer,
    _split_word,
    _run_together,
    _spreadsheet_punctuation,
)
"""The first that finds a typo names the error, so an exact explanation stands before a looser one that fits too."""
