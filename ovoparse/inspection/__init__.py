"""What a file holds (`info`, in `summary/`), and how two models differ (`diff`, in `comparison/`)."""

from ovoparse.inspection.comparison.changes import LIMIT, TOLERANCE, Change, Diff, Place, Predictions
from ovoparse.inspection.comparison.comparing import batches_for, compare, diff
from ovoparse.inspection.comparison.sides import Side
from ovoparse.inspection.summary.summarizing import Info, info

__all__ = [
    "LIMIT", "TOLERANCE", "Change", "Diff", "Info", "Place", "Predictions", "Side",
    "batches_for", "compare", "diff", "info",
]  # fmt: skip
