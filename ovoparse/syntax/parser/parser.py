"""Drives Lark's parser over a file, whole or a window at a time, and gives the parse tree."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lark import Tree

from ovoparse.ast.arrays import RowCount, Rows
from ovoparse.diagnostics import Code, Report, Source, Span
from ovoparse.diagnostics.wording import quote
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.parser.actions import MAX_DEPTH, AtRun, RunSelector, Stepper, Stuck, every_run
from ovoparse.syntax.parser.budget import can_explain
from ovoparse.syntax.parser.recovery import Recovery
from ovoparse.syntax.parser.state import ParserState, Token
from ovoparse.syntax.parser.tables import END
from ovoparse.syntax.parser.typos import ParseError


class Parser:
    """With `by_line`, line ends count as evidence even though the grammar skips them.

    That places a slip in a free-form header, where a lost token shifts all the others.
    """

    def __init__(
        self, grammar: Grammar, report: Report, run_selector: RunSelector = every_run, by_line: bool = False
    ) -> None:
        self.grammar, self._report, self._run_selector, self._by_line = grammar, report, run_selector, by_line
        self._cursor = ParserState(grammar.start, 0)
        self.guessed = False
        """Whether recovery dropped or made up text, so that what seems absent may only be unread."""
        self.gave_up = False

    def read(self, source: Source, last: bool = True) -> Tree[Any] | None:
        """The tree of the text so far, with the rows of this window only. None if nothing can be made of it."""
        self._enter(source)
        for at in self._up_to_runs():
            self._read_run(at)
        slip, finished = self._recovery.complete(self._cursor)
        if slip and last and not self.gave_up:
            self._report_slip(slip)
        if self.gave_up or END not in finished.state.moves:
            return None
        tree = self.grammar.automaton.tree(self.grammar.written.start, finished.leaves())
        if not last:
            self._forget_rows()
        return tree

    def opening(self, source: Source) -> list[tuple[str, int]]:
        """The tokens before the first run, to compare two ways of reading."""
        self._enter(source)
        next(self._up_to_runs(), None)
        return [(leaf.type, leaf.span.start) for leaf in self._cursor.leaves()] + [("", self._cursor.position)]

    def _enter(self, source: Source) -> None:
        self._stepper = Stepper(self.grammar, source, self._run_selector, self._by_line)
        self._recovery = Recovery(self._stepper)
        self._cursor = replace(self._cursor, position=source.start)

    def _up_to_runs(self) -> Iterator[AtRun]:
        while not self.gave_up and (following := self._stepper.step(self._cursor)):
            if self._by_line and self._mend_layout(following):
                continue
            if isinstance(following, ParserState):
                if len(following.loops) > len(self._cursor.loops) and (loop := following.loops[-1]).declared:
                    self._count(loop.count, loop.declared)
                self._cursor = following
            elif isinstance(following, AtRun):
                yield following
            else:
                self._recover(following)

    def _recover(self, stuck: Stuck) -> None:
        source = self._stepper.source
        place = Span(source, stuck.position, stuck.position)
        if self._cursor.state.depth > MAX_DEPTH:
            self._report.add(Code.TOO_DEEP, place, f"rules are nested more than {MAX_DEPTH} deep here")
            self.gave_up = True
        elif not can_explain(self._report):
            self._report.add(Code.MORE_FAULTS, place, "there are too many syntax errors to read on from here")
            self.gave_up = True
        else:
            slip, self._cursor = self._recovery.recover(self._cursor)
            self._report_slip(slip)

    def _report_slip(self, slip: ParseError) -> None:
        slip.report(self._report)
        if slip.tokens is None:
            self.guessed = True
            self._report.add_misread_line(slip.span.whole_line)

    def _read_run(self, at: AtRun) -> None:
        cursor, source = self._cursor, self._stepper.source
        reach = self._stepper.reach(cursor, at)
        block, end = at.run.read(reach, self._report)
        if end <= at.start:
            # The run took nothing, so what stands here is neither its item nor, after all, its sequel.
            self._recover(Stuck(at.start))
            return
        if isinstance(block, Rows) and at.run.rule.counted:
            block = replace(block, repeats=tuple(self._row_counts(at, cursor)))
        loops = cursor.loops
        if (step := self.grammar.rewritten.steps.get(cursor.state.entered_by)) and step.phase == "again":
            loops = (*loops[:-1], replace(loops[-1], found=loops[-1].found + len(block)))
        leaf = Token(at.move.terminal, Span(source, at.start, end), block=block, role=at.run.rule.name)
        self._cursor = cursor.then(at.move, leaf, end, loops)

    def _row_counts(self, at: AtRun, cursor: ParserState) -> Iterator[RowCount]:
        seen = cursor.seen_at(at.move)
        for role, name in at.run.rule.counted:
            if (declared := seen.get(name)) and (due := self._count(name, declared)) is not None:
                yield RowCount(role, due, name, declared.span)

    def _count(self, name: str, declared: Token) -> int | None:
        """A count's value, or None with a report. The transformer reports on the counts that it knows."""
        count = declared.as_count
        if count is None and not declared.guessed and name not in self.grammar.roles.titles:
            message = f"{name} is a count and must be a whole number, but is {quote(declared.span.text)}"
            self._report.add(Code.NOT_INTEGER, declared.span, message)
        return count

    def _forget_rows(self) -> None:
        """Let go of this window: keep the tokens, but none of its rows and no token twice over."""
        kept: list[ParserState] = []
        for cursor in reversed(list(self._cursor.history())):
            leaf = cursor.leaf
            if leaf and isinstance(leaf.block, Rows):
                leaf = Token(leaf.type, Span(Source(leaf.span.source.name, b""), 0, 0))
            if kept and leaf and kept[-1].state is cursor.state and (not leaf.terminal or leaf.terminal.is_newline):
                continue
            kept.append(replace(cursor, leaf=leaf, previous=kept[-1] if kept else None, position=0))
        self._cursor = replace(kept[-1], seen=self._cursor.seen, loops=self._cursor.loops, last=self._cursor.last)

    def _mend_layout(self, following: ParserState | AtRun | Stuck) -> bool:
        """Report and mend a phrase that goes on past its line's end, or text after one that is complete."""
        cursor, source, titles = self._cursor, self._stepper.source, self.grammar.roles.titles
        if isinstance(following, AtRun):
            moves, start = [following.move], following.start
        elif isinstance(following, Stuck):
            moves, start = list(cursor.state.moves.values()), following.position
        elif following.leaf and following.leaf.terminal:
            moves, start = [cursor.state.moves[following.leaf.type]], following.leaf.span.start
        else:
            return False
        if not cursor.last or not cursor.leaf or cursor.leaf.guessed or not can_explain(self._report):
            return False
        if cursor.leaf.block is not None and cursor.leaf.role:
            return False

        def ends_phrase(reduced: tuple[str, ...]) -> bool:
            return any(name not in titles for name in reduced)

        new_line = source.data.find(b"\n", cursor.last.span.end, start) >= 0
        complete = cursor.leaf.terminal is None or any(ends_phrase(move.reduced) for move in moves)
        if new_line == complete or (complete and isinstance(following, Stuck)):
            return False
        if new_line:
            self._cursor = self._recovery.until(cursor, lambda s: any(ends_phrase(m.reduced) for m in s.moves.values()))
            if self._cursor is cursor:
                return False
            self._report_slip(self._recovery.missing(cursor, self._cursor, start))
        else:
            if (rest := Span(source, start, source.text_end(source.line_end(start)))).end <= start:
                return False
            self._report_slip(
                ParseError(Code.UNEXPECTED_TEXT, rest, "expected the end of the line, found more", rest.end)
            )
            self._cursor = replace(cursor, position=rest.end)
        return True
