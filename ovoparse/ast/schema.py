"""What a format can state about a model, whether or not a given file states it."""

from dataclasses import dataclass

from ovoparse.ast.vocabulary import Count, Key, Role


@dataclass(frozen=True)
class Schema:
    """Tells the checker whether a part that a model lacks is missing, or is unknown to its format."""

    counts: frozenset[Count] = frozenset()
    """The counts that a file can declare."""
    keys: frozenset[Key] = frozenset()
    """`task` and `kernel` where a file has a choice of them, and `bias` where it can state one."""
    roles: frozenset[Role] = frozenset()
    """The fields that a file can hold, in lists or in rows."""
    has_weights: bool = False
    """The model is linear and stores its weights, in place of support vectors and dual coefficients."""
    intercept_is_for_one_class_only: bool = False
    """Every other task has its offset in the weights of the bias feature, as in LIBLINEAR."""
    values_have_no_keyword: bool = False
    """Nothing announces the vectors' values, so a file that ends before them lacks no key: it is cut short."""
    omits_zero_coefficients: bool = False
    """A row may leave out a dual coefficient of 0, so that a model may have none at all."""
    machines_hold_vectors: bool = False
    """Each machine has rows of its own, and does not refer to a pool."""
    rows_hold_coefficients: bool = False
    """A dual coefficient stands on the row of its vector."""

    def can_state(self, name: Count | Key | Role) -> bool:
        return name in self.counts or name in self.keys or name in self.roles


NO_SCHEMA = Schema()
"""Stands in a ModelNode that was built without one. The checker then goes by what the node holds."""
