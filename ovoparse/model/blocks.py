"""How many examples to evaluate at once: enough for an efficient matrix product, and few enough for the cache."""

from ovoparse.system.threads import thread_count

CACHED_CELLS = 1 << 16
"""Half a megabyte of float64, which stays in a core's own cache."""
_CELLS_FOR_FEW_PASSES = 4 * CACHED_CELLS
"""Most kernels pass over their block only a few times, and then fewer calls gain more than the cache does."""
_MOST_CELLS = 1 << 21
"""16 MB for each thread."""
_MOST_ROWS_FOR_A_PRODUCT = 256
_ROWS_FOR_EACH_COLUMN = 8


def block_rows(cells_per_row: int, columns: int, *, goes_by_feature: bool) -> int:
    """For a job whose widest array has `cells_per_row`, and whose product runs over `columns`."""
    if goes_by_feature:
        wanted = max(CACHED_CELLS // cells_per_row, 1)
    else:
        # Each block reads all the vectors, and the more columns they have, the more rows it takes to repay that.
        for_product = min(_MOST_ROWS_FOR_A_PRODUCT, _ROWS_FOR_EACH_COLUMN * columns)
        wanted = max(_CELLS_FOR_FEW_PASSES // cells_per_row, for_product)
    most_cells = _MOST_CELLS
    if 16 * cells_per_row >= _MOST_CELLS:
        # A product of 16 rows or fewer is slow, so a very wide job gets more memory.
        most_cells *= 4
    return min(wanted, most_cells // cells_per_row)


def evened_out(rows: int, nb_examples: int, cells_per_row: int) -> int:
    """At most `rows`, such that blocks are of equal size, and each thread gets as many."""
    if nb_examples * cells_per_row <= _CELLS_FOR_FEW_PASSES:
        return rows
    threads = thread_count()
    blocks_per_thread = _divide_up(nb_examples, threads * rows)
    return _divide_up(nb_examples, threads * blocks_per_thread)


def _divide_up(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)
