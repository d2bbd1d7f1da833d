"""How wide the written rows are, how their indices count, and how far sparse ones may be filled with zeros."""

from ovoparse.conversion.options import WriteOptions
from ovoparse.conversion.output_format import OutputFormat

_ALWAYS_FINE = 1 << 24
"""So many numbers do no harm, however few of them were stored."""
_MOST_GROWTH = 1000
"""Beyond that, the most numbers that are written for each stored one."""
_HIGHEST_C_INT = 2**31 - 1


def chosen_width(own_width: int, options: WriteOptions) -> int:
    """The number of features to write. The user may add features of 0, but not cut any off."""
    if options.width is None:
        return own_width
    if options.width < own_width:
        raise ValueError(f"the width cannot be {options.width:,}, since there are {own_width:,} features")
    return options.width


def check_filling(format: OutputFormat, *, nb_rows: int, width: int, nb_stored: int) -> None:
    """Refuse to write every zero where one huge index would fill the disk, or the memory, with them."""
    nb_cells = nb_rows * width
    grows_too_much = nb_cells > max(_ALWAYS_FINE, _MOST_GROWTH * nb_stored)
    # Rows that are dense already take no more room when they are written, however wide they are.
    gets_too_wide = width > format.widest_dense_row and nb_cells > nb_stored
    if grows_too_much or gets_too_wide:
        raise ValueError(
            f"{format.name} writes every zero, so {width:,} features would turn {nb_stored:,} numbers into "
            f"{nb_cells:,}; the limits are {format.widest_dense_row:,} features and, past {_ALWAYS_FINE:,} numbers, "
            f"{_MOST_GROWTH:,} times as many. Use a sparse format"
        )


def chosen_base(own_base: int, options: WriteOptions, format: OutputFormat) -> int:
    """The index of the first feature. Indices keep their written values unless the user asks for others."""
    base = own_base if options.index_base is None else options.index_base
    if base == 0 and not format.takes_index_zero:
        message = f"{format.name} counts features from 1, not from 0"
        if options.index_base is None:
            message += "; --index-base 1 (index_base=1) raises every index by one"
        raise ValueError(message)
    return base


def index_notes(width: int, base: int) -> list[str]:
    """The tools hold an index in a C int, though ovoparse reads higher ones."""
    highest = width - 1 + base
    if highest <= _HIGHEST_C_INT:
        return []
    return [f"index {highest} is past {_HIGHEST_C_INT}, the highest that the format's own tool can read"]
