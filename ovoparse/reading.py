"""What the pipeline gives for a set of files, and how a caller that wants one kind of content asks for it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ovoparse.ast import Document
from ovoparse.checks.cardinality import Shape
from ovoparse.diagnostics import Code, Report
from ovoparse.formats import Format
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model import Dataset, Model, Ranges

if TYPE_CHECKING:
    from ovoparse.lowering.places import Places


@light_dataclass
class Reading:
    """With errors there is no `model`, `data` or `ranges`, but `shape` holds what could be settled."""

    format: Format
    """That of the first file."""
    document: Document
    shape: Shape | None = None
    base: int = 1
    """The index of the model's first feature."""
    model: Model | None = None
    places: "Places | None" = None
    """Where each of the model's numbers stands in its file."""
    data: Sequence[Dataset] = ()
    ranges: Ranges | None = None

    def require_model(self, report: Report) -> None:
        """Report it if files without errors hold no model that is fit to evaluate."""
        document = self.document
        if self.model is not None:
            self.format.check_complete(document, self.model, report)
            return
        content = "examples without alphas, which are data" if document.data else "no example set"
        help = self.format.missing_model_help(document)
        report.add(Code.WRONG_KIND, document.span, f"this is not a model: it has {content}", help=help)

    def require_data(self, report: Report) -> Sequence[Dataset]:
        """The example sets of files without errors. A model's own counts if it keeps one and there is no other."""
        if self.data:
            return self.data
        model = self.model
        if model and self.format.model_holds_examples and model.coefficients is not None:
            alphas = model.coefficients[0]
            return [Dataset(model.vectors, model.targets, alpha=alphas, format=model.format, is_checked=True)]
        report.add(Code.WRONG_KIND, self.document.span, "this is not a data file: it has no examples")
        return []
