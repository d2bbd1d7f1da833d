"""LIBLINEAR's models: a hyperplane for each class, with every weight written."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ovoparse.conversion import losses, names
from ovoparse.conversion.models import steps
from ovoparse.conversion.models.fitting import Fitting, ModelFormat
from ovoparse.formats.writers import liblinear
from ovoparse.model import Model, rewrites
from ovoparse.model.decision import Logistic
from ovoparse.model.kernels import Linear, Tool, kinds_known_to


class Liblinear(ModelFormat):
    name = "liblinear"
    suffixes = (".model",)
    # Its models of text have tens of millions of features, and it writes a line for each.
    widest_dense_row = 1 << 26
    users_comment = losses.HASH_COMMENT
    probabilities = (Logistic,)

    def fit(self, model: Model, fitting: Fitting) -> Model:
        has_support_vectors = model.coefficients is not None
        if has_support_vectors and model.nb_classes > 2:
            why = "it has one hyperplane for each class, and this model has one for each pair"
            raise fitting.refusal(f"{model.nb_classes} classes that vote in pairs", why)

        model = steps.with_stated_task(model, fitting)
        model = steps.with_class_names(names.INTEGER, model, fitting)
        if has_support_vectors and model.nb_classes == 1:
            # The one class always wins, so any hyperplane will do.
            model = replace(model, kernel=Linear(), vectors=np.zeros((1, 1)), coefficients=None, intercepts=np.zeros(1))
        model = rewrites.as_weights(steps.with_kernel_among(kinds_known_to(Tool.LIBLINEAR), model, fitting))
        model = steps.without_other_probabilities(model, fitting)

        # A value above 0 means the first label.
        model = rewrites.with_positive(model, 0)
        model = steps.with_index_base(model, fitting)
        steps.require_room_for_zeros(model, fitting)
        return model

    def text(self, model: Model) -> Iterator[bytes]:
        return liblinear.model_file(model)
