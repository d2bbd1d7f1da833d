"""What a file holds (`info`), and how two models differ (`diff`)."""

from ovoparse.inspection.changes import LIMIT, TOLERANCE, Change, Diff, Place, Predictions
from ovoparse.inspection.comparing import batches_for, compare, diff
from ovoparse.inspection.sides import Side
from ovoparse.inspection.summary import Info, info

__all__ = [
    "LIMIT", "TOLERANCE", "Change", "Diff", "Info", "Place", "Predictions", "Side",
    "batches_for", "compare", "diff", "info",
]  # fmt: skip
