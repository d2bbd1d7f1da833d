"""mySVM's files: a model is an example set with alphas, after the sections that say how it was trained."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.conversion import losses, names, sizes
from ovoparse.conversion.data.survey import Extra, Survey
from ovoparse.conversion.data.writing import DataFormat, Plan
from ovoparse.conversion.models import steps
from ovoparse.conversion.models.fitting import Fitting, ModelFormat
from ovoparse.conversion.options import WriteOptions
from ovoparse.diagnostics import Source
from ovoparse.formats.writers import mysvm
from ovoparse.model import Dataset, Model, kernels, rewrites
from ovoparse.model.matrix import Sparse

_USER_KERNEL_NAMES = ("user", "user2")
_MOST_FACTORS = 100
"""Each factor of a product is a `@kernel` section of its own."""
_SET_MARKER = re.compile(rb"^[ \t]*@examples\b", re.MULTILINE | re.IGNORECASE)


class MySvmModel(ModelFormat):
    name = "mysvm"
    suffixes = (".svm",)
    users_comment = losses.HASH_COMMENT

    def fit(self, model: Model, fitting: Fitting) -> Model:
        steps.require_single_value(model, fitting)
        for kernel in model.kernel.walk():
            _require_known(kernel, fitting)
        # mySVM can state no scaling but the one that it works out from its own rows.
        if not model.parameters.get("scale"):
            model = steps.without_scaling(model, fitting)
        if model.output.floor is not None:
            model = replace(model, parameters={**model.parameters, "min_prediction": model.output.floor})
        model = rewrites.as_expansion(steps.with_stated_task(model, fitting))
        model = steps.with_sign_as_class(model, fitting)
        model = _with_writable_polynomial(model, fitting)
        model = _with_an_example(_with_targets(model))
        return steps.with_index_base(model, fitting)

    def text(self, model: Model) -> Iterator[bytes]:
        return mysvm.model_file(model)


def _require_known(kernel: kernels.Kernel, fitting: Fitting) -> None:
    if kernels.Tool.MYSVM not in kernel.tools:
        raise fitting.refusal(f"a {kernel.kind} kernel")
    if isinstance(kernel, kernels.UserKernel) and kernel.name.lower() not in _USER_KERNEL_NAMES:
        raise fitting.refusal("a custom kernel from another tool")


def _with_writable_polynomial(model: Model, fitting: Fitting) -> Model:
    """mySVM's polynomial is always (x·s + 1)^degree. Any other is written as a product of equal lines."""
    kernel = model.kernel
    if not isinstance(kernel, kernels.Polynomial):
        return model
    # To the power 0, every polynomial is 1.
    if kernel.degree == 0 or (kernel.gamma == 1 and kernel.coef0 == 1):
        return model
    if kernel.degree > _MOST_FACTORS:
        why = f"it takes a factor for each degree, and the limit is {_MOST_FACTORS}"
        raise fitting.refusal(f"the kernel {kernel.formula}", why)
    return replace(steps.with_an_input(model), kernel=rewrites.as_product(kernel, model.nb_ins))


def _with_targets(model: Model) -> Model:
    """Each row of a classifier states its class, which is the sign of its coefficient."""
    if model.task != Task.CLASSIFICATION or model.targets is not None:
        return model
    return replace(model, targets=np.where(rewrites.coefficients_of(model)[0] > 0, 1.0, -1.0))


def _with_an_example(model: Model) -> Model:
    """A file is a model by having alphas, so one without vectors gets the origin, with an alpha of 0."""
    if model.nb_svs:
        return model
    origin = Sparse(data=np.empty(0), indices=np.empty(0, int), indptr=np.zeros(2, int), width=max(model.nb_ins, 1))
    return replace(model, vectors=origin, coefficients=np.zeros((1, 1)), targets=np.ones(1))


class MySvmData(DataFormat):
    name = "mysvm"
    suffixes = (".svm",)
    users_comment = losses.HASH_COMMENT
    label_rule = names.NUMBER
    extras = (Extra.ALPHA,)

    def index_base(self, survey: Survey, options: WriteOptions) -> int:
        # Dense rows had no indices that could change.
        if not survey.is_sparse:
            return 1
        return sizes.chosen_base(survey.index_base, options, self)

    def header(self, plan: Plan) -> bytes:
        return mysvm.data_header(plan.survey.nb_rows, plan.width, _row_format(plan))

    def rows(self, batch: Dataset, plan: Plan, *, is_first: bool) -> Iterator[bytes]:
        return mysvm.rows(batch, _row_format(plan))

    def has_several_sets(self, source: Iterable[Source]) -> bool:
        # Looking for the one byte first is many times quicker than the pattern.
        texts = (window.data for window in source if b"@" in window.data)
        return sum(len(_SET_MARKER.findall(text)) for text in texts) > 1


def _row_format(plan: Plan) -> str:
    """What the `format` line says: `sparse`, or the order of features (x), target (y) and alpha (a)."""
    survey = plan.survey
    # Features that are added are all 0, and there may be very many.
    is_sparse = survey.is_sparse or plan.width > survey.width
    preferred = "sparse" if is_sparse else "xy"
    return mysvm.order_for(preferred, plan.width, survey.has_targets, survey.has_alphas_throughout)
