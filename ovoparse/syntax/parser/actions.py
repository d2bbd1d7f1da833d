"""What the parser can do next, and the outcome of trying some of it."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ovoparse.diagnostics import Source
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.compiled import Grammar, Run
from ovoparse.syntax.parser.state import ParserState, Token
from ovoparse.syntax.parser.tables import Move

RunSelector = Callable[[Grammar, Mapping[str, Token], Sequence[str]], Sequence[tuple[str, Run]]]
"""Given the values seen so far and the keys of the runs that the grammar allows next, the readers to try, in order."""


def every_run(grammar: Grammar, _seen: Mapping[str, Token], keys: Sequence[str]) -> Sequence[tuple[str, Run]]:
    """The run selector of a format whose rows do not depend on its header."""
    return [(key, grammar.run(key)) for key in keys]


@light_dataclass
class ReadRun:
    """The action of reading a run that begins at `start`."""

    move: Move
    run: Run
    start: int

    def fits(self, source: Source) -> bool:
        """Whether the run's first item is there."""
        return self.run.fits(source, self.start)


@light_dataclass
class Reject:
    """The error action: the text at `position` fits nothing that can come next."""

    position: int


Action = ParserState | ReadRun | Reject
"""A shift is given as the state that it leads to."""


class Lookahead(NamedTuple):
    """The outcome of a trial parse: the state that it `reached`, and whether it met no error."""

    reached: ParserState
    is_viable: bool
