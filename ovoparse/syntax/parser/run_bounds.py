"""Works out how far a run may go. Its reader knows only its own items, and not what the grammar has after them."""

from collections.abc import Callable
from functools import partial

from ovoparse.diagnostics import Span
from ovoparse.syntax.bulk.numbers import NumberRun
from ovoparse.syntax.bulk.runs import RunBounds
from ovoparse.syntax.parser.actions import ReadRun, every_run
from ovoparse.syntax.parser.selector import ActionSelector
from ovoparse.syntax.parser.state import ParserState
from ovoparse.syntax.parser.tables import StackState


def bounds_of_run(actions: ActionSelector, state: ParserState, action: ReadRun) -> RunBounds:
    """The bounds of the run that `action` reads from `state` on."""
    other_runs = _runs_that_may_follow(actions, action.move.terminal)
    stacks = _stacks_after_run(actions, action.move.target, other_runs)
    stops = partial(_grammar_goes_on, actions, stacks, other_runs) if stacks else None
    if actions.lexer.is_nested and isinstance(action.run, NumberRun):
        stops = partial(_is_for_the_parser, actions, action.run, stops)
    # Rows are whole lines, so their run takes in the blanks and comments before the first.
    start = state.position if action.run.rule.is_rows else action.start
    end = _first_keyword_like_comment(actions, stacks, action.start)
    return RunBounds(actions.source, start, end, stops=stops, limit=actions.repetitions.items_due(state))


def _runs_that_may_follow(actions: ActionSelector, run_key: str) -> list[str]:
    # Where a format selects among its runs, they are variants of one another, and none follows another at once.
    if actions.run_selector is not every_run:
        return []
    return [key for key in actions.grammar.rewritten.runs if key != run_key]


def _stacks_after_run(actions: ActionSelector, after_run: StackState, other_runs: list[str]) -> list[StackState]:
    """The stacks in which text other than the run's can come next, either at once or after steps of repetitions."""
    steps = actions.grammar.rewritten.steps
    # A breadth-first search: the list grows while it is walked.
    stacks = [after_run]
    for stack in stacks:
        stacks += [move.target for key, move in stack.moves.items() if key in steps and move.target not in stacks]
    return [stack for stack in stacks if actions.lexer.options(stack) or any(key in stack.moves for key in other_runs)]


def _grammar_goes_on(actions: ActionSelector, stacks: list[StackState], other_runs: list[str], position: int) -> bool:
    """Whether text that is no item of the run is what follows the run, as against a faulty item."""
    data = actions.source.data
    for stack in stacks:
        move, start, _ = actions.lexer.scan(stack, data, position, len(data))
        if move or actions.is_near_keyword(stack, start):
            return True
        readers = (actions.grammar.run(key) for key in stack.moves if key in other_runs)
        if any(reader.fits(actions.source, start) for reader in readers):
            return True
    return False


def _is_for_the_parser(
    actions: ActionSelector, run: NumberRun, grammar_goes_on: Callable[[int], bool] | None, position: int
) -> bool:
    """In a nested file, text that is no number may be the trace of a lost bracket. So a run keeps only typos."""
    if grammar_goes_on and grammar_goes_on(position):
        return True
    word = Span(actions.source, position, actions.lexer.word_end(actions.source.data, position))
    typo = run.typo_in(word)
    return typo is None or typo.may_be_structural


def _first_keyword_like_comment(actions: ActionSelector, stacks: list[StackState], start: int) -> int:
    """The start of the first later line with a keyword that the run would skip as a comment, or the end of the text."""
    source = actions.source
    lexer = actions.lexer
    end = len(source.data)
    for stack in stacks:
        for option in lexer.options(stack):
            keyword = option.terminal.string
            if not keyword or lexer.skip(keyword, 0, len(keyword)) < len(keyword):
                continue
            found = _find(source.data, keyword, start, end)
            if found > source.line_end(start):
                end = source.line_start(found)
    return end


def _find(data: bytes, text: bytes, start: int, end: int) -> int:
    """As `bytes.find`. The search for a single byte is many times quicker, and most runs hold no comment."""
    first_byte = data.find(text[0], start, end)
    if first_byte < 0:
        return -1
    return data.find(text, first_byte, end)
