"""LIBSVM's models."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ovoparse.conversion import losses, names
from ovoparse.conversion.models import steps
from ovoparse.conversion.models.fitting import Fitting, ModelFormat
from ovoparse.formats.writers import libsvm
from ovoparse.model import Model, rewrites
from ovoparse.model.decision import Density, Platt
from ovoparse.model.kernels import Tool, kinds_known_to


class Libsvm(ModelFormat):
    name = "libsvm"
    suffixes = (".model", ".libsvm")
    takes_index_zero = True
    users_comment = losses.HASH_COMMENT
    probabilities = (Platt, Density)

    def fit(self, model: Model, fitting: Fitting) -> Model:
        model = steps.with_stated_task(model, fitting)
        model = steps.with_kernel_among(kinds_known_to(Tool.LIBSVM), model, fitting)
        model = steps.with_class_names(names.INTEGER, model, fitting)
        model = steps.without_other_probabilities(model, fitting)
        if model.nb_classes == 1:
            # One class has no pairs, so LIBSVM keeps no vectors and no intercept for it.
            nothing = np.empty((0, 0))
            return replace(model, vectors=nothing, coefficients=nothing, intercepts=np.empty(0), class_sizes=(0,))

        model = rewrites.without_negative_gamma(rewrites.as_expansion(model))
        model = steps.without_idle_rows(model)
        # A value above 0 means the first label, and each class's vectors stand together.
        model = rewrites.grouped_by_class(rewrites.with_positive(model, 0))
        return steps.with_index_base(model, fitting)

    def text(self, model: Model) -> Iterator[bytes]:
        return libsvm.model_file(model)
