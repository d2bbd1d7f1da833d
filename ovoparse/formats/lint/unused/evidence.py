"""Refuses a file whose own text shows that what its grammar drops would change the numbers.

Other files are read as the grammar says, so one that could drop a sign still serves for those that have none.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from lark import Tree

from ovoparse.ast.vocabulary import Convention, Role
from ovoparse.diagnostics import Code, Report, Source
from ovoparse.diagnostics.wording import quote
from ovoparse.formats.lint.unused import signs
from ovoparse.formats.lint.unused.pieces import Piece, pieces_of
from ovoparse.formats.lint.unused.uses import MINUS_SIGNS, is_punctuation, takes_plus
from ovoparse.formats.subject import Subject, subject_of
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar.ebnf import Ebnf
from ovoparse.syntax.grammar.loading import read_grammar
from ovoparse.syntax.parser.parser import Parser
from ovoparse.syntax.parser.state import Token

_LONE_DASH = re.compile(b"(?:%b)[\\s(]" % b"|".join(MINUS_SIGNS))
_HIDDEN_INDEX = "_index"
_SHOWN_INDEX = "index_that_is_dropped"


def check_dropped_text(tree: Tree[Token], source: Source, grammar: Grammar, report: Report) -> None:
    """For a file without syntax errors."""
    _check_signs(tree, source, grammar, report)
    has_hidden_index = any(rule.written == _HIDDEN_INDEX for rule in grammar.written.rules.values())
    if has_hidden_index and subject_of(grammar.written) == Subject.MODEL:
        _check_indices(source, grammar, report)


# ---- Signs


def _check_signs(tree: Tree[Token], source: Source, grammar: Grammar, report: Report) -> None:
    dropped = signs.dropped_signs(grammar.written)
    if not dropped:
        return
    # Any word can be a dash, and that alone must not cost a large file a second reading.
    if all(sign.terminal.takes_words for sign in dropped) and not _LONE_DASH.search(source.data):
        return
    # The bulk path keeps no marks, so the text is read again without its shortcuts. A later window has only rows.
    if source.offset == 0:
        tree = Parser(grammar, Report()).read(source, last=False) or tree
    is_subtracted = any(tree.find_data(Convention.INTERCEPT_SUBTRACTED))
    lost: tuple[Piece, Piece] | None = None
    may_be_bullets = _may_be_bullets(grammar.written)
    for sign, number in _signed_numbers(pieces_of(tree, grammar), dropped):
        is_minus = sign.text in MINUS_SIGNS
        if is_minus and number.text.startswith(b"-") and may_be_bullets:
            # In `- -0.5` the number has a sign of its own, which shows that the dashes are bullets.
            return
        is_negated = is_subtracted and number.rule == Role.INTERCEPT
        if is_minus != is_negated and not _is_zero(number):
            lost = lost or (sign, number)
    if lost:
        sign, number = lost
        message = f"the grammar drops this sign, so the {number.rule} after it would be read with the wrong one"
        report.add(Code.GRAMMAR_DROPS, sign.span, message, help=signs.ADVICE)


def _may_be_bullets(ebnf: Ebnf) -> bool:
    """Whether one place in a file can show that none of its dashes is a sign."""
    has_plus = any(takes_plus(terminal) and not terminal.takes_words for terminal in ebnf.terminals.values())
    # Data is read in windows, which must all be judged alike. A model is seen whole.
    return not has_plus and subject_of(ebnf) == Subject.MODEL


def _signed_numbers(pieces: Iterable[Piece], dropped: list[signs.DroppedSign]) -> Iterator[tuple[Piece, Piece]]:
    """Each plus or minus that is not used, with the number after it."""
    # Numbers that stand side by side are read under one name.
    names = {sign.number for sign in dropped} | {Role.NUMBER}
    without_brackets = (piece for piece in pieces if not (piece.terminal and signs.is_bracket(piece.terminal)))
    for sign, number in pairwise(without_brackets):
        if not sign.is_used and number.is_used and number.rule in names and sign.text in (*MINUS_SIGNS, b"+"):
            yield sign, number


def _is_zero(number: Piece) -> bool:
    return not number.text.strip(b"0.")


# ---- Indices


def _check_indices(source: Source, grammar: Grammar, report: Report) -> None:
    """A rule called `_index` reads places that its author chose to drop. That is harmless if they only count up."""
    showing = _with_index_shown(grammar)
    tree = Parser(showing, Report()).read(source)
    if tree is None:
        return
    everything = pieces_of(tree, showing, enters_rows=False)
    pieces = [piece for piece in everything if not (piece.terminal and is_punctuation(piece.terminal))]
    indices = [piece for piece in pieces if _is_index(piece)]
    misplaced = _first_out_of_place(indices)
    if misplaced is None:
        return
    followers = {after.rule for piece, after in pairwise(pieces) if _is_index(piece)}
    if followers <= {Role.WEIGHT, Role.VALUE}:
        advice = "sparse numbers are a weight_vector or a support_vector row, with an index for each value"
    elif _are_all_places(indices):
        advice = "places among the vectors are each a vector_number, in a machine"
    else:
        # Such as the vectors' numbers in the training set.
        return
    message = f"the grammar drops the index {quote(misplaced.span.text)}, and takes the numbers in the file's order"
    advice += "; if that order is right, read it as `ignored`, under the convention vocabulary_2"
    report.add(Code.GRAMMAR_DROPS, misplaced.span, message, help=advice)


@lru_cache(4)
def _with_index_shown(grammar: Grammar) -> Grammar:
    """A rule whose name starts with `_` leaves no node in the tree, so this twin has another name for it."""
    text = re.sub(rf'(?<![\w"]){_HIDDEN_INDEX}\b', _SHOWN_INDEX, read_grammar(grammar.path))
    return Grammar(grammar.path, text, grammar.roles, grammar.rewrites)


def _is_index(piece: Piece) -> bool:
    return piece.rule == _SHOWN_INDEX and piece.text.isdigit()


def _first_out_of_place(indices: list[Piece]) -> Piece | None:
    """They may count from 0 or from 1, and start again."""
    if not indices:
        return None
    base = int(indices[0].text)
    if base > 1:
        return indices[0]
    for before, index in pairwise(indices):
        if int(index.text) not in (base, int(before.text) + 1):
            return index
    return None


def _are_all_places(indices: list[Piece]) -> bool:
    places = {int(index.text) for index in indices}
    return min(places) <= 1 and max(places) - min(places) + 1 == len(places)
