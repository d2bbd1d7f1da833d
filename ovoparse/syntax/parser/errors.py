"""The record of a syntax error, and the errors that only say what was expected and what was found."""

from collections.abc import Mapping
from dataclasses import replace

from ovoparse.diagnostics import Code, Repair, Report, Severity, Source, Span
from ovoparse.diagnostics.source import NEWLINE, decode
from ovoparse.diagnostics.wording import is_undecodable, quote
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.parser.expected import describe_expected
from ovoparse.syntax.parser.lexer import MAX_TOKEN, Lexeme, Lexer, is_fallback
from ovoparse.syntax.parser.tables import StackState

HASH = ord("#")
_COMMENT_OPENERS = ("#", "//", "%")
"""How people open a comment, whether or not the format has any."""


@light_dataclass
class ParseError:
    """A syntax error, after which reading resumes at `end`."""

    code: Code
    span: Span
    message: str
    end: int
    help: str | None = None
    repair: Repair | None = None
    severity: Severity = Severity.ERROR
    corrected: bytes = b""
    """The text that is read in place of a word with a typo."""
    tokens: list[Lexeme] | None = None
    """The tokens of that text, with their places in it. None if no text was found that fits."""

    @property
    def may_be_structural(self) -> bool:
        """Whether, in a nested file, a word with this typo may as well have lost a bracket, a comma or a quote."""
        if self.code == Code.STRAY_PUNCTUATION:
            return self.repair is None or not self.repair.safe
        return self.code in (Code.RUN_TOGETHER, Code.MISSING_TOKEN, Code.MISSPELT_KEYWORD)

    def report(self, report: Report) -> None:
        report.add(
            self.code,
            self.span,
            self.message,
            severity=self.severity,
            help=self.help,
            repair=self.repair,
            is_syntax=True,
            # The parser has recovered from any earlier error on the line, so this one is no echo of it.
            even_if_misread=True,
        )


def unexpected(
    lexer: Lexer, state: StackState, source: Source, start: int, run_titles: Mapping[str, str]
) -> ParseError:
    """What was expected and what was found, at the first place in the word at `start` that does not fit."""
    data = source.data
    word = Span(source, start, lexer.word_end(data, start))
    state, misfit = _take_what_fits(lexer, state, word)
    expected = describe_expected(lexer, state, run_titles)

    if misfit == word.end and _is_at_end_of_file(word):
        return truncated(source, expected)
    if word.text and misfit == word.end:
        # After "3:" the gap is plain to see, and elsewhere the word shows the place better.
        span = word.after if word.text.endswith((":", "=")) else word
        return ParseError(Code.MISSING_TOKEN, span, f"expected {expected} after {quote(word.text)}", end=word.end)
    if not word.text and data[start] == NEWLINE:
        place = max(source.text_end(start), source.line_start(start))
        message = f"the line ends where {expected} is due"
        return ParseError(Code.MISSING_TOKEN, Span(source, place, place), message, end=word.end)
    return _unexpected_text(lexer, word, misfit, expected)


def truncated(source: Source, expected: str) -> ParseError:
    """The error of a file that ends too early."""
    place = source.text_end(len(source.data))
    message = f"the file ends where {expected} is due"
    span = Span(source, place, place)
    return ParseError(Code.TRUNCATED_FILE, span, message, end=len(source.data), help="it looks cut short")


def _take_what_fits(lexer: Lexer, state: StackState, word: Span) -> tuple[StackState, int]:
    """The state and the position after the first tokens of a word, such as the "3:" of "3:x"."""
    data = word.source.data
    # The lexer must see the byte after the word, to judge whether a token may end there.
    visible_end = min(len(data), word.end + 1)
    position = word.start
    while position < word.end:
        move, _, token_end = lexer.scan(state, data, position, visible_end)
        if move is None or token_end > word.end or is_fallback(lexer.terminals[move.terminal]):
            break
        state, position = move.target, token_end

    # The lexer refuses the colon of "3: " for the blank after it, but what the text lacks is the value.
    for option in lexer.options(state):
        if option.terminal.no_space_after and option.terminal.literal == data[position : word.end]:
            return option.move.target, word.end
    return state, position


def _is_at_end_of_file(word: Span) -> bool:
    """Whether only a few blanks follow a word, and not even a line end."""
    data = word.source.data
    return len(data) - word.end < MAX_TOKEN and not data[word.end :].strip(b" \t")


def _unexpected_text(lexer: Lexer, word: Span, misfit: int, expected: str) -> ParseError:
    """The error of a word that does not fit from the position `misfit` on."""
    source = word.source
    # A separator that is out of place is an empty word, but there must be something to show and to skip.
    end = max(word.end, word.start + 1)
    if source.data[word.start] == HASH:
        # The words of a comment are one fault, not one each.
        end = max(word.end, source.text_end(source.line_end(word.start)))

    found = decode(source.data[misfit:end])
    message = f"expected {expected}, found {quote(found)}"
    if misfit > word.start:
        message += f" in {quote(word.text)}"
    error = ParseError(Code.UNEXPECTED_TEXT, Span(source, misfit, end), message, end=end)

    if any(map(is_undecodable, found)):
        return replace(error, code=Code.NOT_UTF8, help="these bytes are not UTF-8; save the file as UTF-8")
    if word.text.startswith(_COMMENT_OPENERS) and not _has_keywords_with_hash(lexer):
        return replace(error, help="this format has no such comments", end=source.line_end(word.start))
    return error


def _has_keywords_with_hash(lexer: Lexer) -> bool:
    return any(terminal.is_literal and HASH in terminal.first_bytes for terminal in lexer.terminals.values())
