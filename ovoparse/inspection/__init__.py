"""What a file holds, and how two models differ."""

from ovoparse.inspection.changes import Change, Diff, Place, Predictions
from ovoparse.inspection.comparing import diff
from ovoparse.inspection.summary import Info, info

__all__ = ["Change", "Diff", "Info", "Place", "Predictions", "diff", "info"]
