"""A user's format with other conventions than its grammar states, to try which of them its tool follows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ovoparse.ast import Document, Value
from ovoparse.ast.parts import Declaration, Marker, Part
from ovoparse.ast.vocabulary import STATES_OF_VECTORS, Convention, Key, MachineRule, Role, Task
from ovoparse.formats.base import Format, Reader
from ovoparse.formats.grammar_reader import GrammarReader
from ovoparse.formats.lint.meaning.groups import has_weights
from ovoparse.formats.transformer import FormatTransformer, parts_in

Change = Convention | Task
"""It is removed if the grammar has it, and otherwise added."""

_CHANGES: Sequence[Change] = (
    Convention.INTERCEPT_SUBTRACTED,
    Convention.POSITIVE_FAVOURS_SECOND,
    Convention.POSITIVE_FAVOURS_FIRST,
    Convention.TWO_CLASSES_REVERSED,
    Convention.COEFFICIENTS_BY_VECTOR,
    Convention.WEIGHTS_BY_CLASS,
    Convention.HIGHEST_SCORE_WINS,
    Convention.WEIGHTS_FOR_BOTH_CLASSES,
    Convention.ZERO_BASED,
    Convention.ZERO_FAVOURS_POSITIVE,
    Task.CLASSIFICATION,
    Task.REGRESSION,
    Task.ONE_CLASS,
)
"""Those that bear on predictions. The other conventions only say what is checked."""
_FOR_WEIGHTS = (Convention.WEIGHTS_BY_CLASS, Convention.HIGHEST_SCORE_WINS, Convention.WEIGHTS_FOR_BOTH_CLASSES)
_NOT_FOR_MACHINES = (Convention.TWO_CLASSES_REVERSED, Convention.COEFFICIENTS_BY_VECTOR)


@dataclass(frozen=True)
class Variant(Format):
    added: frozenset[Change] = frozenset()
    removed: frozenset[Change] = frozenset()

    def reader(self, *arguments: Any, **keywords: Any) -> Reader:
        reader = super().reader(*arguments, **keywords)
        assert isinstance(reader, GrammarReader)
        return replace(reader, transformer=_transformer(self.added, self.removed))


def changes_for(format: Format) -> list[Change]:
    """Those after which the grammar would not be refused."""
    ebnf = format.compiled_grammar().written
    refused: set[Change] = set()
    if not has_weights(ebnf):
        refused.update(_FOR_WEIGHTS)
    if Role.WEIGHT not in ebnf.names:
        refused.add(Convention.WEIGHTS_BY_CLASS)
    if MachineRule.MACHINE in ebnf.names:
        refused.update(_NOT_FOR_MACHINES)
    stated_state = [state for state in STATES_OF_VECTORS if state in ebnf.names]
    return [change for change in (*_CHANGES, *stated_state[:1]) if change not in refused]


def variant_of(format: Format, changes: Sequence[Change]) -> Variant:
    stated = format.compiled_grammar().written.names
    removed = frozenset(change for change in changes if change in stated)
    added = frozenset(changes) - removed
    # Scaled vectors are stored in one of two states, so to remove one is to add the other.
    if not removed.isdisjoint(STATES_OF_VECTORS):
        added |= frozenset(STATES_OF_VECTORS) - removed
    return Variant(format.name, format.grammar, added=added, removed=removed)


def _transformer(added: frozenset[Change], removed: frozenset[Change]) -> type[FormatTransformer]:
    class Changing(FormatTransformer):
        def start(self, children: list[object]) -> Document | None:
            parts: list[object] = [part for part in parts_in(children) if _stated_by(part) not in removed]
            for change in added:
                if isinstance(change, Task):
                    parts.append(Declaration(Key.TASK, Value(change, self.context.start, change)))
                else:
                    parts.append(Marker(change, self.context.start))
            return super().start(parts)

    return Changing


def _stated_by(part: Part) -> object:
    if isinstance(part, Marker):
        return part.convention
    if isinstance(part, Declaration) and part.key == Key.TASK:
        return part.value.value
    return None
