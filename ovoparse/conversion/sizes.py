"""How wide the written rows are, how their indices count, and how far sparse ones may be filled with zeros."""

from ovoparse.conversion.options import WriteOptions

_ALWAYS_FINE = 1 << 24
_MOST_GROWTH = 1000
_MOST_IN_A_ROW = 1 << 22
_MOST_WEIGHTS = 1 << 26
_C_INT = 2**31 - 1


def chosen_width(own: int, wishes: WriteOptions) -> int:
    if wishes.width is not None and wishes.width < own:
        raise ValueError(f"the width cannot be {wishes.width:,}, since there are {own:,} features")
    return wishes.width or own


def check_filling(nb_rows: int, width: int, nb_values: int, format: str) -> None:
    """One huge index must not fill the disk, or the memory, with zeros."""
    cells, most_width = nb_rows * width, _MOST_WEIGHTS if format == "liblinear" else _MOST_IN_A_ROW
    if cells > max(_ALWAYS_FINE, _MOST_GROWTH * nb_values) or (width > most_width and cells > nb_values):
        raise ValueError(
            f"{format} writes every zero, so {width:,} features would turn {nb_values:,} numbers into {cells:,}; "
            f"the limits are {most_width:,} features and, past {_ALWAYS_FINE:,} numbers, {_MOST_GROWTH:,} times "
            "as many. Use a sparse format"
        )


def chosen_base(own: int, wishes: WriteOptions, format: str, takes_zero: bool) -> int:
    """Indices keep their written values unless the user asks for others."""
    base = own if wishes.index_base is None else wishes.index_base
    if not base and not takes_zero:
        advice = "; --index-base 1 (index_base=1) raises every index by one" * (wishes.index_base is None)
        raise ValueError(f"{format} counts features from 1, not from 0{advice}")
    return base


def index_notes(width: int, base: int) -> list[str]:
    highest = width - 1 + base
    return [f"index {highest} is past {_C_INT}, the highest that the format's own tool can read"] * (highest > _C_INT)
