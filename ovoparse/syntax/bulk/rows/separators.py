"""Splits rows at their separators, and looks up the role of each slot between two of them.

text          1 3:0.5  7:2
separators    line end, blank, colon, blank, blank, colon, line end
slots         "1"     "3"    "0.5"  ""       "7"    "2"
roles         target  index  value  skipped  index  value
"""

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast.arrays import Flags, Indices
from ovoparse.syntax.bulk.rows.plan import RowPlan
from ovoparse.syntax.bulk.rows.role_table import BLANK, FIRST_ROLE, NB_CODES, NB_ORDINALS, SKIPPED

Codes = NDArray[np.uint8]
"""Codes of separators, or entries of the role table."""

_SHORT_GROUP = 6
"""So many separators in a row are stepped through. A search, which passes over the whole chunk, does the rest."""


def roles_of_slots(plan: RowPlan, codes: Codes, is_empty: Flags) -> Codes:
    """The role table's entry for each slot. Slot i lies between the separators with `codes[i]` and `codes[i + 1]`."""
    empty = np.flatnonzero(is_empty)
    before, after = _neighbours(codes, empty)
    index: NDArray[np.integer] = before * np.uint8(NB_CODES) + after
    if plan.table.sections:
        index = _places_in_sections(codes, is_empty, plan.table.sections) * NB_CODES**2 + index
    roles: Codes = plan.table.entries.take(index)
    roles[empty] = SKIPPED
    if plan.empty_field:
        is_field = codes[empty + 1] == plan.mark_codes[plan.empty_field.mark]
        roles[empty[is_field]] = FIRST_ROLE + plan.table.roles.index(plan.empty_field.role)
    return roles


def _neighbours(codes: Codes, empty: Indices) -> tuple[Codes, Codes]:
    """The code before and the code after each slot.

    Empty slots join separators into a group, and a token's neighbour there is the nearest that is no blank. In
    `3 : 0.5` the group is [blank, colon, blank], so `3` has a colon after it, and `0.5` a colon before it.
    """
    if not len(empty):
        return codes[:-1], codes[1:]
    # The empty slots [2, 3, 7] make the groups of separators 2 to 4, and 7 to 8.
    group_ends = np.flatnonzero(np.diff(empty) > 1)
    firsts = empty[np.append(0, group_ends + 1)]
    lasts = empty[np.append(group_ends, -1)] + 1
    seen_from_right = codes.copy()
    seen_from_right[lasts] = _nearest_mark(codes, near=lasts, far=firsts, step=-1)
    seen_from_left = codes.copy()
    seen_from_left[firsts] = _nearest_mark(codes, near=firsts, far=lasts, step=1)
    return seen_from_right[:-1], seen_from_left[1:]


def _nearest_mark(codes: Codes, near: Indices, far: Indices, step: int) -> Codes:
    """For each group of separators, the first code that is no blank on the way from `near` to `far`, if any."""
    found = codes.take(near)
    open_groups = np.flatnonzero((found == BLANK) & (near != far))
    for distance in range(step, step * _SHORT_GROUP, step):
        places = near.take(open_groups) + distance
        seen = codes.take(places)
        found[open_groups] = seen
        open_groups = open_groups[(seen == BLANK) & (places != far.take(open_groups))]
    if len(open_groups):
        # The text starts and ends with a line end, so there is always a mark on either side.
        marks = np.flatnonzero(codes != BLANK)
        following = np.searchsorted(marks, near[open_groups])
        nearest = marks.take(following if step > 0 else following - 1)
        is_in_group = (far[open_groups] - nearest) * step >= 0
        found[open_groups] = np.where(is_in_group, codes.take(nearest), BLANK)
    return found


def _places_in_sections(codes: Codes, is_empty: Flags, sections: frozenset[int]) -> NDArray[np.integer]:
    """The [section, ordinal] part of each slot's index into the role table.

    In `5 7 | 9`, the numbers are the fields 0 and 1 after the line end, and the field 0 after the bar.
    """
    openers = np.flatnonzero(np.isin(codes[:-1], list(sections), kind="table"))
    sizes = np.diff(openers, append=len(is_empty))
    is_field = ~is_empty
    fields_before = np.cumsum(is_field, dtype=np.int32) - is_field
    ordinals = np.minimum(fields_before - np.repeat(fields_before[openers], sizes), NB_ORDINALS - 1)
    places: NDArray[np.integer] = np.repeat(codes[openers] * np.uint8(NB_ORDINALS), sizes) + ordinals
    return places
