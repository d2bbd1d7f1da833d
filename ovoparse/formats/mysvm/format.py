"""How mySVM differs from the other formats. The work is in the modules beside this one."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ovoparse.ast import Document
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Code, Report, Severity, Source
from ovoparse.formats.base import FileKind, Format
from ovoparse.formats.mysvm import companions, joining, rows, settings, streaming
from ovoparse.formats.mysvm.transformer import MySvmTransformer
from ovoparse.model import Model
from ovoparse.syntax.grammar.loading import builtin_folder
from ovoparse.syntax.parser.actions import RunSelector
from ovoparse.system import input
from ovoparse.system.input import Input
from ovoparse.system.suffixes import promised_kind

if TYPE_CHECKING:
    from ovoparse.audit.objective import Objective

_SIGNATURE = re.compile(
    rb"^[ \t]*(?:@[A-Za-z]"
    rb"|# svm example set"
    rb"|(?:dim(?:ension)?|number|b) +[-+]?[0-9]"
    rb"|format +(?:sparse|[xya]+)\s"
    rb"|delimiter +\S)",
    re.MULTILINE,
)
_PART_OF_MODEL = re.compile(rb"^\s*(?:# svm example set|@kernel|@parameters)", re.MULTILINE | re.IGNORECASE)
"""Training heads its result with the comment. The parameters count too, since a model is incomplete without them."""


class MySvmFormat(Format):
    """Parameters, a kernel and example sets, in any files. An example set with alphas is a trained model."""

    comes_in_sets = True
    model_holds_examples = True
    # Its other headers, such as `b 1` above rows of numbers, could be anybody's.
    telltale_line = re.compile(rb"^\s*(?:@(?:parameters|kernel|examples)\b|# svm example set|format )", re.MULTILINE)
    dialect_rule = "mysvm_file"

    @classmethod
    def run_selector(cls, earlier: Sequence[Document]) -> RunSelector:
        return partial(rows.choose_rows, earlier)

    # ---- Files that belong together

    def join(self, documents: Sequence[Document], report: Report) -> Document:
        return joining.join(documents, report)

    def claims_companion(self, head: bytes, detected: str | None, earlier: Sequence[Document]) -> bool:
        return companions.is_mysvm(head, detected, earlier)

    def defaults_for_data(self, model: Model) -> Document | None:
        return companions.row_defaults(model)

    # ---- Checks of its own

    def check(self, document: Document, report: Report) -> None:
        if document.settings is not None:
            settings.check_settings(document.settings, report)

    def check_complete(self, document: Document, model: Model, report: Report) -> None:
        """Training does not write the kernel into its result, so it is easily left behind."""
        if document.model is None or not self.lacks_kernel(document):
            return
        from ovoparse.audit.default_kernel import default_kernel_is_wrong

        span = document.model.span
        help = "give the parameter file too: ovoparse predict param.dat train.dat.svm new.dat"
        if default_kernel_is_wrong(model, self.objective(model.parameters)):
            message = "no @kernel section is given, and the model's own margin shows that it is not dot"
            report.add(Code.MISSING_KERNEL, span, message, help=help)
        else:
            message = "no @kernel section is given, so the kernel is taken to be dot"
            report.add(Code.MISSING_KERNEL, span, message, severity=Severity.WARNING, help=help)

    def missing_model_help(self, document: Document) -> str | None:
        if not document.sections:
            return None
        return "a mySVM model is its parameter file and the .svm file that training wrote"

    def lacks_kernel(self, document: Document) -> bool:
        return document.kernel is None

    def objective(self, parameters: Mapping[str, object]) -> "Objective":
        return settings.objective_of(parameters)

    def holds_model(self, head: bytes) -> bool:
        return _PART_OF_MODEL.search(head) is not None

    # ---- Reading in windows

    def can_stream(self, file: Input, earlier: Sequence[Document]) -> bool:
        """Only a file of nothing but examples can. Finding that out is not worth it for a small one."""
        is_small = len(file.head) < input.HEAD
        if is_small or promised_kind(file.name) == FileKind.MODEL:
            return False
        whole_lines = file.head[: file.head.rfind(b"\n") + 1] or file.head
        # The reading that follows reports the faults, so those of this one are dropped.
        reader = self.reader(Options(), Report(), earlier=earlier)
        opening = reader.read(Source(file.name, whole_lines), is_last=False)
        if opening is None or not streaming.has_only_examples(opening):
            return False
        return not streaming.may_have_more_than_examples(file)

    def check_streamable(self, document: Document, report: Report) -> bool:
        return streaming.check_no_model(document, report)


MYSVM = MySvmFormat(
    name="mysvm",
    grammar=builtin_folder() / "mysvm.lark",
    transformer=MySvmTransformer,
    description="mySVM parameters, kernels, examples and trained models",
    kind=FileKind.ANY,
    keywords=("@parameters", "@kernel", "@examples"),
    signature=_SIGNATURE,
)
