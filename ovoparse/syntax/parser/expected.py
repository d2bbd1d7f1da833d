"""Puts what the parser can take next into the user's words, as in "expected gamma or the end of the line"."""

from collections.abc import Mapping

from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import a, listed, quote
from ovoparse.syntax.parser.lexer import Lexer, is_fallback
from ovoparse.syntax.parser.tables import Move, StackState

# A longer list would bury the message, so it says "a keyword" instead.
_MAX_KEYWORDS_ALONE = 20
_MAX_KEYWORDS_AMONG_OTHERS = 5


def describe_expected(lexer: Lexer, state: StackState, run_titles: Mapping[str, str]) -> str:
    """All that can come next. `run_titles` has the words for runs, which the lexer does not know."""
    # Nobody needs to be told that a comment, or any text at all, could stand here.
    options = [
        option for option in lexer.options(state) if not is_fallback(option.terminal) and not option.terminal.is_comment
    ]
    others = [option for option in options if not option.terminal.is_keyword]
    max_keywords = _MAX_KEYWORDS_AMONG_OTHERS if others else _MAX_KEYWORDS_ALONE
    titles = []
    if len(options) - len(others) > max_keywords:
        titles.append("a keyword")
        options = others

    # "The end of the line" reads best after the other tokens.
    options.sort(key=lambda option: option.move is lexer.newline(state))
    titles += [describe_token(lexer, option.move) for option in options]
    titles += [run_titles[key] for key in state.moves if key in run_titles]
    distinct_titles = list(dict.fromkeys(titles))
    return listed(distinct_titles) or "the end of the file"


def describe_token(lexer: Lexer, move: Move) -> str:
    """The token of one move: by its text, by its meaning, or else by its kind."""
    terminal = lexer.terminals[move.terminal]
    if terminal.is_newline:
        return "the end of the line"
    if terminal.literal:
        return quote_token(decode(terminal.literal))
    if role := role_of(lexer, move):
        return lexer.roles.titles[role]
    if terminal.is_number:
        return "a number" if terminal.takes_fractions else "a whole number"
    if terminal.is_comment:
        return "a comment"
    return a(terminal.name.strip("_").lower().replace("_", " "))


def quote_token(text: str) -> str:
    """A token in a message. One that has quotes of its own gets no second pair."""
    if text == '"':
        return "a quote"
    is_quoted = len(text) > len('""') and text[0] == text[-1] == '"'
    return quote(text[1:-1] if is_quoted else text)


def role_of(lexer: Lexer, move: Move) -> str | None:
    """The rule with a title, such as `gamma`, that a move's token would be the value of."""
    for following in move.target.moves.values():
        # The first rule that the next token reduces is the innermost one around this token.
        if following.reduced and following.reduced[0] in lexer.roles.titles:
            return following.reduced[0]
    return None
