"""Decides the parser's next move in a text: a token, a run, or a turn of a counted repetition."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from ovoparse.diagnostics import Code, Source, Span
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.bulk.numbers import NumberRun
from ovoparse.syntax.bulk.runs import RunBounds
from ovoparse.syntax.compiled import Grammar, Run
from ovoparse.syntax.parser.state import Loop, ParserState, Token
from ovoparse.syntax.parser.tables import END, Move, State

MAX_DEPTH = 400
"""How deep the parser's stack may get: a bound on a grammar's recursion in one file."""
_ONLY_SPACE = re.compile(rb"\s*\Z")
_ITEM_STEPS = 40

RunSelector = Callable[[Grammar, Mapping[str, Token], Sequence[str]], Sequence[tuple[str, Run]]]
"""Given what was seen and the runs that the grammar allows next, the readers to try, in order."""


def every_run(grammar: Grammar, _seen: Mapping[str, Token], keys: Sequence[str]) -> Sequence[tuple[str, Run]]:
    return [(key, grammar.run(key)) for key in keys]


@light_dataclass
class AtRun:
    move: Move
    run: Run
    start: int

    def fits(self, source: Source) -> bool:
        return self.run.fits(source, self.start)


@light_dataclass
class Stuck:
    position: int


class Stepper:
    """With `by_line`, a counted repetition goes by the lines where they and the count disagree."""

    def __init__(self, grammar: Grammar, source: Source, run_selector: RunSelector, by_line: bool = False) -> None:
        self.grammar, self.source, self.lexer = grammar, source, grammar.lexer
        self._run_selector, self.by_line = run_selector, by_line
        self._runs, self._steps = grammar.rewritten.runs, grammar.rewritten.steps

    def step(self, cursor: ParserState) -> ParserState | AtRun | Stuck | None:
        """What comes next, or None at the end of the text."""
        data, state = self.source.data, cursor.state
        move, start, end = self.lexer.scan(state, data, cursor.position, len(data))
        at_end = _ONLY_SPACE.match(data, start) is not None
        if state.depth > MAX_DEPTH:
            return Stuck(start)
        fallback = move is not None and self.lexer.terminals[move.terminal].priority < 0
        if fallback and self._near_keyword(state, start):
            return Stuck(start)
        keys = [key for key in state.moves if key in self._runs]
        if keys and not at_end and data[start] != 10:
            readers = self._run_selector(self.grammar, cursor.seen_at(state.moves[keys[0]]), keys)
            runs = [AtRun(state.moves[key], run, start) for key, run in readers]
            rivals = len(runs) > 1 or move or self._near_keyword(state, start)
            if fitting := next(
                (run for run in runs if (not rivals and not run.run.rule.mark) or run.fits(self.source)), None
            ):
                return fitting
            if not move and not runs[0].run.rule.mark and not self._near_keyword(state, start):
                return runs[0]
        if move:
            leaf = Token(
                move.terminal, Span(self.source, start, end), self.lexer.terminals[move.terminal], data[start:end]
            )
            return cursor.then(move, leaf, end)
        if turned := self._turn(cursor, start, at_end):
            return turned
        return None if at_end else Stuck(start)

    def reach(self, cursor: ParserState, at: AtRun) -> RunBounds:
        data, after = self.source.data, at.move.target
        follows = self._follows(after, at.move.terminal)
        end = len(data)
        for state in follows:
            for _, _, terminal, _ in self.lexer.options(state):
                # A keyword that looks like a comment would otherwise be skipped with the comments.
                if (text := terminal.string) and self.lexer.skip(text, 0, len(text)) == len(text):
                    found = (
                        data.find(text, max(at.start, data.find(text[0], at.start, end)), end)
                        if text[0] in data
                        else -1
                    )
                    end = self.source.line_start(found) if found > self.source.line_end(at.start) else end
        step = self._steps.get(cursor.state.entered_by)
        due = cursor.loops[-1].due if step and step.phase == "again" else None
        stops = partial(self._goes_on, follows, at.move.terminal) if follows else None
        start = cursor.position if at.run.rule.is_rows else at.start
        return RunBounds(self.source, start, end, stops, due if due and due > 0 else None)

    def advance(self, cursor: ParserState, steps: int) -> tuple[ParserState, bool]:
        """How far the parse gets in some steps, and whether nothing stopped it."""
        for _ in range(steps):
            following = self.step(cursor)
            if not isinstance(following, ParserState):
                if isinstance(following, AtRun):
                    return cursor, following.fits(self.source) and self._fills_line(following)
                return cursor, following is None and END in cursor.state.moves
            cursor = following
        return cursor, True

    def _fills_line(self, at: AtRun) -> bool:
        """Whether free numbers reach the end of their line, so far as its last word shows."""
        if at.run.rule.is_rows or at.run.rule.mark or self.lexer.skips_newlines:
            return True
        last = self.source.data[at.start : self.source.line_end(at.start)].rsplit(None, 1)[-1]
        return self.lexer.match(at.run.rule.number)(last, 0, len(last)) is not None

    def _follows(self, state: State, run: str) -> list[State]:
        """The states after a run in which something else can come."""
        states = [state]
        for state in states:
            states += [m.target for key, m in state.moves.items() if key in self._steps and m.target not in states]
        others = [key for key in self._runs if key != run and self._runs[key].name not in self._siblings(run)]
        return [s for s in states if self.lexer.options(s) or any(key in s.moves for key in others)]

    def _siblings(self, run: str) -> set[str]:
        """Where a format steers, its runs are variants of one another, and none follows another at once."""
        return {rule.name for rule in self._runs.values()} if self._run_selector is not every_run else set()

    def _goes_on(self, states: list[State], run: str, position: int) -> bool:
        data = self.source.data
        for state in states:
            move, start, _ = self.lexer.scan(state, data, position, len(data))
            others = [key for key in state.moves if key in self._runs and key != run and not self._siblings(run)]
            if (
                move
                or self._near_keyword(state, start)
                or any(self.grammar.run(k).fits(self.source, start) for k in others)
            ):
                return True
        return False

    def _near_keyword(self, state: State, start: int) -> bool:
        data = self.source.data
        return (
            self.lexer.near_keyword(state, data[start : min(start + 64, self.lexer.word_end(data, start))]) is not None
        )

    def turn(self, cursor: ParserState, move: Move, words: int = 0) -> ParserState:
        step, loops, block = self._steps[move.terminal], cursor.loops, None
        if step.phase == "begin":
            loops = (*loops, Loop(step.count, step.item, cursor.seen_at(move).get(step.count)))
        elif step.phase == "again":
            counts_itself = any(key in self._runs for key in move.target.moves)
            loops = (*loops[:-1], replace(loops[-1], found=loops[-1].found + (not counts_itself), words=words))
        else:
            loops, block = loops[:-1], loops[-1]
        leaf = Token(move.terminal, Span(self.source, cursor.position, cursor.position), block=block)
        return cursor.then(move, leaf, cursor.position, loops)

    def _turn(self, cursor: ParserState, start: int, at_end: bool) -> ParserState | None:
        moves = {self._steps[key].phase: move for key, move in cursor.state.moves.items() if key in self._steps}
        if "done" not in moves:
            is_over = at_end and END in cursor.state.moves
            return self.turn(cursor, moves["begin"]) if "begin" in moves and not is_over else None
        loop = cursor.loops[-1]
        words = len(self.source.data[start : start + 4096].partition(b"\n")[0].split())
        again, done = self.turn(cursor, moves["again"], words), self.turn(cursor, moves["done"])
        if at_end or self._stalls(cursor):
            return done
        due = loop.due
        if self.by_line or due is None:
            after = self._item(again, cursor.state)
            fills_line = (
                after and not self.source.data[after.position : after.position + 4096].partition(b"\n")[0].strip()
            )
            similar = not loop.found or words <= loop.words + (after is not None)
            if self.lexer.skips_newlines and self.by_line:
                return again if fills_line or (similar and (due or 0) > 0) else done
            return again if after and (fills_line or not self._can_go_on(done)) else done
        wanted, other = (again, done) if due > 0 else (done, again)
        if self._can_go_on(wanted) or self._is_mistyped_number(wanted):
            return wanted
        return other if self._can_go_on(other) else wanted

    def _is_mistyped_number(self, cursor: ParserState) -> bool:
        """Whether a run starts here with a slip such as 0,5, which would also pass for one more name."""
        following = self.step(cursor)
        if not isinstance(following, AtRun) or not isinstance(following.run, NumberRun):
            return False
        word = Span(self.source, following.start, self.lexer.word_end(self.source.data, following.start))
        slip = following.run.slip_in(word)
        return slip is not None and slip.repair is not None and (slip.repair.safe or slip.code == Code.DECIMAL_COMMA)

    def _stalls(self, cursor: ParserState) -> bool:
        """Whether the last item took no text, so that another would take none either."""
        for earlier in cursor.history():
            if earlier.position != cursor.position:
                break
            if earlier is not cursor and earlier.state is cursor.state and earlier.loops[:-1] == cursor.loops[:-1]:
                return True
        return False

    def _can_go_on(self, cursor: ParserState) -> bool:
        for _ in range(_ITEM_STEPS):
            following, sound = self.advance(cursor, 1)
            if not sound or following is cursor or following.position > cursor.position:
                return sound
            cursor = following
        return True

    def _item(self, cursor: ParserState, loop_state: State) -> ParserState | None:
        """The cursor after one item of a repetition, if the text has one."""
        done = next(key for key in loop_state.moves if key in self._steps and self._steps[key].phase == "done")
        for _ in range(_ITEM_STEPS):
            following, sound = self.advance(cursor, 1)
            if not sound or following is cursor or done in following.state.moves:
                return following if sound else None
            cursor = following
        return cursor
