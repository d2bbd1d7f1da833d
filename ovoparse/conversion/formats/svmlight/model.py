"""Models as SVMlight writes them: one value, and no word of what it is for."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.conversion.models import steps
from ovoparse.conversion.models.fitting import Fitting, ModelFormat
from ovoparse.conversion.models.probes import values_on
from ovoparse.formats.writers import svmlight
from ovoparse.model import Model, rewrites
from ovoparse.model.kernels import Tool, UserKernel, kinds_known_to
from ovoparse.model.matrix import Matrix, Sparse, all_finite, to_sparse


class SvmlightModel(ModelFormat):
    name = "svmlight-model"
    suffixes = (".model", ".svmlight")
    # The header's comments are part of the format. Those of the vectors come from the training data.
    users_comment = re.compile(rb":[-+.0-9eE]+[ \t]*#[ \t]*\S")

    def fit(self, model: Model, fitting: Fitting) -> Model:
        steps.require_single_value(model, fitting)
        kinds = list(kinds_known_to(Tool.SVMLIGHT))
        if isinstance(model.kernel, UserKernel) and model.kernel.name == svmlight.CUSTOM_KERNEL:
            # Code that was compiled into SVMlight can be named again, though no other tool's can.
            kinds.append(UserKernel.kind)
        model = steps.with_kernel_among(kinds, model, fitting)

        if model.task in (Task.CLASSIFICATION, Task.ONE_CLASS):
            fitting.note("svmlight-model keeps no task, so it predicts a value: above 0 means 1, any other -1")
        model = steps.without_idle_rows(rewrites.as_expansion(model))
        model = steps.with_sign_as_class(model, fitting)
        return steps.with_index_base(model, fitting)

    def text(self, model: Model) -> Iterator[bytes]:
        return svmlight.model_file(model)

    def caveats(self, model: Model, probes: Matrix) -> list[str]:
        caveat = "SVMlight's own programs round features to 32 bits"
        vectors = _rounded_to_float32(model.vectors)
        inputs = _rounded_to_float32(probes)
        if not (all_finite(vectors.data) and all_finite(inputs.data)):
            return [f"{caveat}, which some of this model's are too large for"]
        rounded_values = values_on(replace(model, vectors=vectors), inputs)
        largest_move = abs(rounded_values - values_on(model, probes)).max()
        return [f"{caveat}, which moves this model's values by up to {largest_move:.2g} on the probes"]


def _rounded_to_float32(rows: Matrix) -> Sparse:
    sparse = to_sparse(rows)
    with np.errstate(over="ignore"):
        return replace(sparse, data=sparse.data.astype(np.float32).astype(np.float64))
